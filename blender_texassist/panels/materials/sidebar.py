"""The panels for giving materials."""

from pathlib import Path
from typing import NamedTuple

import bpy

from ...engine.errors import TexAssistError
from ...materials.current import solved_session
from ...materials.display import ASSIGN_TOOL, Display, is_assign_tool_active, material_in_focus
from ...materials.library.choices import Choice, identifier_of, title_of
from ...materials.library.previews import icon_of
from ...runtime.state import state
from ..tab import Folded, Tab, main_row
from .notices import current_summary, draw_notice_line

_LISTED = 4


class TEXASSIST_PT_main(Tab):
    """Its rows are the same in every state, so that no button moves from under the pointer."""

    bl_label = "Materials"
    tool = "MATERIALS"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.texassist
        row = main_row(layout)
        row.operator("texassist.propagate", icon="MATERIAL")
        row.prop(settings, "live", toggle=True, icon="PAUSE" if settings.live else "PLAY")
        draw_notice_line(layout, context)
        summary = current_summary(context)
        column = layout.column(align=True)
        column.scale_y = 0.8
        for name in ("confirmed", "guessed", "unassigned"):
            share = getattr(summary, name, 0.0)
            column.progress(factor=share, text=f"{share:.0%} {name}" if summary else name)

        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        tool = grid.row(align=True)
        tool.enabled = context.mode == "OBJECT"
        is_active = is_assign_tool_active(context.workspace)
        tool.operator("wm.tool_set_by_id", text="Assign Tool", depress=is_active).name = ASSIGN_TOOL
        grid.prop(settings, "overlay", toggle=True)
        grid.operator("texassist.next_question")
        grid.operator("texassist.analyze")
        grid.operator("texassist.choose_replacement", text="Replace…")
        grid.operator("texassist.clear_guesses")
        grid.prop(settings, "scope", text="")
        collection = grid.row(align=True)
        collection.enabled = settings.scope == "COLLECTION"
        collection.prop(settings, "collection", text="")
        column = layout.column(align=True)
        row = column.row(align=True)
        row.prop(settings, "library", text="", placeholder="Library folder")
        row.operator("texassist.reload_library", text="", icon="FILE_REFRESH")
        column.operator("texassist.suggest", icon="ASSET_MANAGER")
        column = layout.column(align=True)
        column.operator("texassist.make_placeholders", icon="COLOR")
        column.operator("texassist.finish", icon="CHECKMARK")


class TEXASSIST_PT_choices(Tab):
    bl_label = "This Surface"
    bl_parent_id = "TEXASSIST_PT_main"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        focus = state.of(Display).focus(context)
        self._draw_ranking(context, focus)
        column = layout.column(align=True)
        row = column.row(align=True)
        row.enabled = focus is not None
        row.operator("texassist.search_material", text="Other Material…", icon="VIEWZOOM")
        if (material := material_in_focus(context)) is not None:
            column.prop(material.texassist, "tile_size", text=f"Tile of {material.name}")
        else:
            column.label(text="")
        everything = context.mode == "OBJECT" and not context.selected_objects and focus is None
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.operator(
            "texassist.confirm", text="Confirm All" if everything else "Confirm", icon="CHECKMARK"
        )
        grid.operator("texassist.reject", icon="X")
        grid.operator("texassist.select_alike", text="Alike", icon="RESTRICT_SELECT_OFF")
        grid.operator("texassist.select_unsure", text="Unsure", icon="RESTRICT_SELECT_OFF")

    def _draw_ranking(
        self, context: bpy.types.Context, focus: tuple[bpy.types.Object, int] | None
    ) -> None:
        choices, hint = _choices(context, focus)
        column = self.layout.column(align=True)
        column.scale_y = 1.15
        for choice in choices:
            row = column.split(factor=0.7, align=True) if choice.note else column
            row.operator(
                "texassist.apply_material",
                text=title_of(choice.material),
                icon_value=icon_of(choice.material),
                depress=choice.is_shown,
                translate=False,
            ).material = identifier_of(choice.material)
            if choice.note:
                row.progress(factor=choice.confidence, text=choice.note)
        for place in range(len(choices), _LISTED):
            column.label(text="" if place else hint)


class _Choice(NamedTuple):
    material: Choice
    is_shown: bool
    confidence: float
    note: str


def _choices(
    context: bpy.types.Context, focus: tuple[bpy.types.Object, int] | None
) -> tuple[list[_Choice], str]:
    """The best materials for a face, and what to say if there are none."""
    if focus is None:
        return [], "Click a face" if context.mode == "EDIT_MESH" else "Click with the Assign tool"
    session = solved_session(context.scene)
    if session is None or session.solution is None:
        return [], "Press Analyze to rank materials"
    from ...materials.library.offers import with_offers
    from ...materials.suggestions import ranked_materials

    survey = session.survey
    try:
        face = survey.face_number(*focus)
    except TexAssistError:
        return [], "A new face: press Analyze"
    survey.codes.refresh()
    choices: list[_Choice] = []
    ranked = ranked_materials(session, session.solution, face)
    for material, confidence in with_offers(session, face, ranked)[:_LISTED]:
        note = f"{confidence:.0%}"
        if session.solution.label[face] >= 0:
            note = "" if choices else "yours"
        is_shown = material == survey.codes.material(int(survey.code[face]))
        choices.append(_Choice(material, is_shown, confidence, note))
    return choices, "No example matches it yet"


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
