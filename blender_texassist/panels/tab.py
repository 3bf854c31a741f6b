"""What the panels of the TexAssist tab share."""

import textwrap
from collections.abc import Sequence

import bpy

from ..runtime.jobs import Status
from ..runtime.kernels import Kernels
from ..runtime.state import state


def paragraph(
    layout: bpy.types.UILayout,
    context: bpy.types.Context,
    text: str,
    icon: str = "NONE",
    width: float = 0,
) -> None:
    """Wrap text to the region, or to a `width` in pixels before the interface's scale."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    margin = 8 if icon == "NONE" else 11
    letters = (
        int((width or context.region.width / context.preferences.system.ui_scale) / 6.6) - margin
    )
    for number, line in enumerate(textwrap.wrap(text, max(letters, 12))):
        column.label(
            text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False
        )


def main_row(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    """Add a tall row, for the buttons that a tool starts with."""
    row = layout.row(align=True)
    row.scale_y = 1.4
    return row


def draw_state(
    layout: bpy.types.UILayout, context: bpy.types.Context, kernels: Sequence[Kernels], problem: str
) -> None:
    """Draw the progress of any work with these kernels, or else what went wrong."""
    progress = state.of(Status).progress
    running = [progress[x] for x in kernels if x in progress]
    if running:
        layout.progress(factor=running[0].done, text=running[0].stage)
    elif problem:
        paragraph(layout, context, problem, "ERROR")


class Tab(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "TexAssist"
    tool = ""  # shown only while this one is chosen

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return cls.tool in ("", context.window_manager.texassist.tool)


class TEXASSIST_PT_tools(Tab):
    bl_label = "TexAssist"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.row().prop(context.window_manager.texassist, "tool", expand=True)


class Folded(Tab):
    bl_options = {"DEFAULT_CLOSED"}
