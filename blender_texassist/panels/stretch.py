"""The panel of stretch compensation."""

import bpy

from ..operators.stretch import stretched_object
from ..runtime.jobs import Status
from ..runtime.state import state
from ..stretch.kernels import STRETCH
from ..stretch.watcher import Previews
from .tab import Tab, draw_state, main_row, paragraph


class TEXASSIST_PT_stretch(Tab):
    bl_label = "Stretch Compensation"
    tool = "STRETCH"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        obj = stretched_object(context)
        scene = context.scene
        if obj is None:
            paragraph(
                layout, context, "Select a deforming mesh to keep its scales and scars rigid."
            )
            return
        settings = obj.texassist.stretch
        if obj != context.active_object:
            layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        if settings.mask is None:
            paragraph(
                layout, context, "Choose a mask that is white where the texture must stay rigid."
            )
        layout.template_ID(settings, "mask", open="image.open")
        if settings.mask is not None:
            row = layout.row(align=True)
            row.prop(settings, "use_rest_frame")
            if settings.use_rest_frame:
                row.prop(settings, "rest_frame", text="")
            layout.row().prop(settings, "preview", expand=True)
            if settings.preview != "OFF" and (
                strains := state.of(Previews).strains.get(obj.session_uid)
            ):
                layout.label(text=f"Strain: {strains[0]:.1%} before, {strains[1]:.1%} after")
            text = f"Bake Frames {scene.frame_start} to {scene.frame_end}"
            main_row(layout).operator("texassist.bake_stretch", text=text, icon="RENDER_ANIMATION")
        draw_state(layout, context, [STRETCH], state.of(Status).problems.get(obj.session_uid, ""))
        if settings.baked:
            layout.operator("texassist.remove_stretch", text="Remove Compensation", icon="TRASH")


PANELS = (TEXASSIST_PT_stretch,)
