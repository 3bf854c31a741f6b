"""Operators for stretch compensation."""

import bpy
from bpy.props import IntProperty, StringProperty

from ..engine.errors import TexAssistError
from ..engine.progress import Steps
from ..stretch.kernels import STRETCH
from .base import InstantOperator, SteppedOperator, counted


def stretched_object(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active mesh, or while an armature or a cage is posed, a mesh that it deforms."""
    obj = context.active_object
    if obj is None or obj.type == "MESH":
        return obj
    meshes = [x for x in context.scene.objects if x.type == "MESH"]
    deformed = [x for x in meshes if any(getattr(m, "object", None) == obj for m in x.modifiers)]
    return next((x for x in deformed if x.texassist.stretch.mask), next(iter(deformed), None))


def _active_mesh() -> bpy.types.Object:
    if (obj := stretched_object(bpy.context)) is None:
        raise TexAssistError("There is no mesh to work on. Select one.")
    return obj


class TEXASSIST_OT_bake_stretch(SteppedOperator):
    """Bake offsets that keep the mask's features rigid, and wire them into the materials"""

    bl_idname = "texassist.bake_stretch"
    bl_label = "Bake Stretch"
    kernels = STRETCH
    stopped = "Stopped. The materials are as they were, and the next bake carries on from here"

    frame_start: IntProperty(
        name="Start", description="By default the scene's", min=0, options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(
        name="End", description="By default the scene's", min=0, options={"SKIP_SAVE"}
    )
    directory: StringProperty(
        name="Folder",
        description="By default beside the .blend",
        subtype="DIR_PATH",
        options={"SKIP_SAVE"},
    )

    def work(self) -> Steps[str]:
        from ..blender_io.images import absolute
        from ..stretch.baking import compensate_stretch

        obj = _active_mesh()
        scene = bpy.context.scene
        settings = obj.texassist.stretch
        first, last = (
            getattr(self if self.properties.is_property_set(name) else scene, name)
            for name in ("frame_start", "frame_end")
        )
        rest_frame = settings.chosen_rest_frame()
        folder = absolute(self.directory) if self.directory else None
        frames = range(first, last + 1)
        report = yield from compensate_stretch(obj, settings.mask, frames, rest_frame, folder)
        return str(report)


class TEXASSIST_OT_remove_stretch(InstantOperator):
    """Give this object back its materials without offsets. The baked files stay"""

    bl_idname = "texassist.remove_stretch"
    bl_label = "Remove Stretch Compensation"

    def act(self) -> str:
        from ..stretch.offset_wiring import remove_stretch

        return f"Restored the materials of {counted(remove_stretch([_active_mesh()]), 'object')}"
