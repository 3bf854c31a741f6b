"""The one line in which the Materials panel says things, and what it opens to."""

from typing import NamedTuple

import bpy

from ...materials.current import existing_session
from ...materials.display import Display, Summary
from ...materials.kernels import ASSIGN
from ...materials.live.library_watcher import shown_catalogue
from ...runtime.jobs import Status
from ...runtime.state import state
from ..tab import paragraph

_WIDTH = 16  # of the opened notices, in Blender's units of 20 pixels
_MOST_NAMED = 6


class Notice(NamedTuple):
    headline: str
    icon: str
    details: list[str]
    blockout_material: str = ""  # the name of one to offer as a placeholder


def current_summary(context: bpy.types.Context) -> Summary | None:
    return state.of(Display).summary if existing_session(context.scene) else None


def _some(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_NAMED
    return lines[:_MOST_NAMED] + [f"And {more} more."] * (more > 0)


def _notices(context: bpy.types.Context) -> list[Notice]:
    """The most pressing comes first."""
    notices = []
    summary = current_summary(context)
    if problem := state.of(Display).problem:
        notices.append(Notice("Live is stuck", "ERROR", [problem]))
    if problems := shown_catalogue().problems:
        notices.append(Notice("Part of the library is left out", "INFO", _some(problems)))
    if summary and (name := summary.lone_material):
        text = f'"{name}" covers nearly everything. Mark it, and your materials can take its place.'
        notices.append(Notice("Is that a blockout material?", "QUESTION", [text], name))
    if summary and (skipped := summary.skipped):
        lines = _some([f'"{name}": {reason}.' for name, reason in skipped])
        headline = f"{len(skipped)} object{'s are' if skipped[1:] else ' is'} left out"
        notices.append(Notice(headline, "INFO", lines))
    if summary and summary.guessed:
        text = "Correct a wrong surface, and others like it follow. Finish when all looks right."
        notices.append(Notice("Correct what is wrong", "HELP", [text]))
    elif summary and summary.unassigned < 1e-6:
        text = "Press Finish to remove TexAssist's notes from the file before you hand it over."
        notices.append(Notice("Nothing is left to guess", "CHECKMARK", [text]))
    else:
        text = "Give materials to a few faces, with the Assign tool or in any other way. Then "
        text += "press Propagate. With Live on, the scene follows every click. "
        text += "Or choose a library and press Suggest, which needs no example."
        notices.append(Notice("Start with a few faces", "HELP", [text]))
    return notices


def draw_notice_line(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    running = state.of(Status).progress
    if (progress := running.get(ASSIGN) or running.get(None)) is not None:
        layout.progress(factor=progress.done, text=progress.stage)
        return
    notice = _notices(context)[0]
    row = layout.row()
    row.alert = notice.icon == "ERROR"
    row.popover(TEXASSIST_PT_notices.__name__, text=notice.headline, icon=notice.icon)


class TEXASSIST_PT_notices(bpy.types.Panel):
    bl_label = "Notices"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = _WIDTH

    def draw(self, context: bpy.types.Context) -> None:
        for notice in _notices(context):
            box = self.layout.box()
            box.label(text=notice.headline, icon=notice.icon)
            for text in notice.details:
                paragraph(box, context, text, width=20 * _WIDTH)
            if notice.blockout_material:
                box.operator("texassist.mark_placeholder").material = notice.blockout_material
