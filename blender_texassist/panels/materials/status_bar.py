"""The Assign tool's keys, in the status bar."""

import bpy

from ...materials.display import is_assign_tool_active

_KEYS = (
    (("MOUSE_LMB",), "Assign"),
    (("EVENT_SHIFT", "MOUSE_LMB"), "Part"),
    (("EVENT_CTRL", "MOUSE_LMB"), "Object"),
    (("EVENT_SHIFT", "EVENT_CTRL", "MOUSE_LMB"), "Copies"),
    (("EVENT_ALT", "MOUSE_LMB"), "Namesakes"),
    (("EVENT_E",), "Pick Up"),
    (("EVENT_CTRL", "MOUSE_MMB_SCROLL"), "Choices"),
    (("EVENT_C",), "Confirm"),
    (("EVENT_D",), "Not This One"),
)


def draw_keys(header: bpy.types.Header, context: bpy.types.Context) -> None:
    if not is_assign_tool_active(context.workspace) or context.window.modal_operators:
        return
    for icons, text in _KEYS:
        row = header.layout.row(align=True)
        for icon in icons[:-1]:
            row.label(icon=icon)
            row.separator(factor=1.5)  # the Ctrl icon is wider than its cell
        row.label(text=text, icon=icons[-1])
    header.layout.separator(factor=3.0)
