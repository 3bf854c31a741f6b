"""The panels for giving materials."""

from pathlib import Path

import bpy

from ...engine.errors import TexAssistError
from ...materials.current import existing_session, solved_session
from ...materials.display import (
    ASSIGN_TOOL,
    Display,
    Summary,
    is_assign_tool_active,
    material_in_focus,
)
from ...materials.kernels import ASSIGN
from ...runtime.state import state
from ..tab import Folded, Tab, draw_state, main_row, paragraph

_LISTED = 6


class TEXASSIST_PT_main(Tab):
    bl_label = "Materials"
    tool = "MATERIALS"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.texassist
        summary = state.of(Display).summary if existing_session(context.scene) else None
        if summary is None or not summary.confirmed + summary.guessed:
            box = layout.box()
            paragraph(
                box,
                context,
                "Give materials to a few faces, then press Propagate. "
                "With Live on, the scene follows every click.",
            )
            if context.mode == "OBJECT" and not is_assign_tool_active(context.workspace):
                box.operator(
                    "wm.tool_set_by_id", text="Use the Assign Tool", icon="EYEDROPPER"
                ).name = ASSIGN_TOOL
        row = main_row(layout)
        row.operator("texassist.propagate", icon="MATERIAL")
        row.prop(settings, "live", toggle=True, icon="PAUSE" if settings.live else "PLAY")
        draw_state(layout, context, [ASSIGN], state.of(Display).problem)
        if summary is not None:
            self._draw_summary(context, summary)
        row = layout.row(align=True)
        row.prop(settings, "scope", text="")
        if settings.scope == "COLLECTION":
            row.prop(settings, "collection", text="")
        row.prop(settings, "overlay", toggle=True, icon="OVERLAY")
        column = layout.column(align=True)
        column.operator("texassist.next_question", icon="QUESTION")
        row = column.row(align=True)
        row.operator("texassist.analyze")
        row.operator("texassist.clear_guesses")
        column.operator("texassist.make_placeholders", icon="COLOR")
        row = layout.row(align=True)
        row.operator("texassist.choose_replacement", text="Replace…", icon="UV_SYNC_SELECT")
        row.operator("texassist.finish", icon="CHECKMARK")

    def _draw_summary(self, context: bpy.types.Context, summary: Summary) -> None:
        column = self.layout.column(align=True)
        for name in ("confirmed", "guessed", "unassigned"):
            share = getattr(summary, name)
            column.progress(factor=share, text=f"{share:.0%} {name}")
        if summary.lone_material:
            box = self.layout.box()
            paragraph(
                box,
                context,
                f'"{summary.lone_material}" covers nearly everything. Is it a blockout material?',
            )
            box.operator("texassist.mark_placeholder").material = summary.lone_material
        for name, reason in summary.skipped[:2]:
            paragraph(self.layout, context, f'Skipped "{name}": {reason}', "INFO")
        if summary.skipped[2:]:
            self.layout.label(text=f"and {len(summary.skipped) - 2} more", icon="BLANK1")


class TEXASSIST_PT_choices(Tab):
    bl_label = "This Surface"
    bl_parent_id = "TEXASSIST_PT_main"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        focus = state.of(Display).focus(context)
        if focus is None:
            how = (
                "Click a face"
                if context.mode == "EDIT_MESH"
                else "Click with the Assign tool, or a face in Edit Mode,"
            )
            paragraph(layout, context, f"{how} to see its ranked materials.")
        else:
            self._draw_ranking(context, *focus)
            layout.operator("texassist.search_material", text="Other Material…", icon="VIEWZOOM")
        everything = context.mode == "OBJECT" and not context.selected_objects and focus is None
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.operator(
            "texassist.confirm", text="Confirm All" if everything else "Confirm", icon="CHECKMARK"
        )
        grid.operator("texassist.reject", icon="X")
        grid.operator("texassist.select_alike", text="Alike", icon="RESTRICT_SELECT_OFF")
        grid.operator("texassist.select_unsure", text="Unsure", icon="RESTRICT_SELECT_OFF")

    def _draw_ranking(self, context: bpy.types.Context, obj: bpy.types.Object, index: int) -> None:
        session = solved_session(context.scene)
        if session is None or session.solution is None:
            paragraph(self.layout, context, "Press Analyze or Propagate to rank materials.")
            return
        from ...materials.suggestions import ranked_materials

        try:
            face = session.survey.face_number(obj, index)
        except TexAssistError:
            paragraph(self.layout, context, "This face is new. Press Analyze to rank it.")
            return
        session.survey.codes.refresh()
        ranked = ranked_materials(session, session.solution, face)
        is_example = session.solution.label[face] >= 0
        if not ranked:
            paragraph(self.layout, context, "No example matches this face yet.")
        column = self.layout.column(align=True)
        column.scale_y = 1.3
        for place, (material, confidence) in enumerate(ranked[:_LISTED]):
            row = column if is_example and place else column.split(factor=0.7, align=True)
            is_shown = session.survey.codes.of(material) == session.survey.code[face]
            icon = self.layout.icon(material)
            button = row.operator(
                "texassist.apply_material",
                text=material.name,
                icon_value=icon,
                depress=bool(is_shown),
                translate=False,
            )
            button.material = material.name_full
            if is_example and place == 0:
                row.progress(factor=1.0, text="yours")
            elif not is_example:
                row.progress(factor=confidence, text=f"{confidence:.0%}")


class _Section(Folded):
    bl_parent_id = "TEXASSIST_PT_main"


class TEXASSIST_PT_files(_Section):
    bl_label = "Other Files"

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        column.operator("texassist.browse_source", text="Transfer from File…", icon="IMPORT")
        column.operator("texassist.browse_style", text="Save Style…", icon="EXPORT")
        for index, source in enumerate(context.scene.texassist.sources):
            row = self.layout.row(align=True)
            row.label(text=f"Learning from {Path(source.filepath).name}", translate=False)
            row.operator("texassist.forget_source", text="", icon="X").index = index


class TEXASSIST_PT_leave_alone(_Section):
    bl_label = "Leave Alone"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        obj = context.active_object
        grid = layout.column(align=True)
        row = grid.row(align=True)
        row.operator("texassist.freeze", icon="FREEZE")
        row.operator("texassist.ignore", icon="HIDE_ON")
        grid.operator("texassist.release", icon="UNLOCKED")
        if obj is not None and obj.type == "MESH":
            layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
            layout.prop(obj.texassist, "use", text="")
            if obj.active_material is not None:
                layout.label(text=obj.active_material.name, icon="MATERIAL", translate=False)
                layout.prop(obj.active_material.texassist, "role", text="")
        if context.collection != context.scene.collection:
            layout.prop(
                context.collection.texassist, "ignore", text=f"Ignore {context.collection.name}"
            )


class TEXASSIST_PT_uvs(_Section):
    bl_label = "UVs"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.texassist
        layout.prop(settings, "make_uvs")
        layout.prop(settings, "turn_uvs")
        layout.operator("texassist.redo_stretched_uvs", icon="UV")
        if (material := material_in_focus(context)) is not None:
            layout.prop(material.texassist, "tile_size", text=f"Tile of {material.name}")


class TEXASSIST_PT_advanced(_Section):
    bl_label = "Advanced"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.texassist
        layout.row().prop(settings, "method", expand=True)
        layout.prop(settings, "threshold", slider=True)
        layout.prop(settings, "vary_copies")
        if settings.method == "PAPER":
            column = layout.column(align=True)
            for name in ("voxel_size", "disc_radius", "reach", "gamma", "tau", "rounds"):
                column.prop(settings, name)
        column = layout.column(align=True)
        column.operator(
            "texassist.toggle_probes",
            depress=state.of(Display).probes is not None,
            icon="LIGHTPROBE_VOLUME",
        )
        if state.of(Display).probes is not None:
            column.prop(settings, "probe_attribute", text="")


PANELS = (
    TEXASSIST_PT_main,
    TEXASSIST_PT_choices,
    TEXASSIST_PT_files,
    TEXASSIST_PT_leave_alone,
    TEXASSIST_PT_uvs,
    TEXASSIST_PT_advanced,
)
