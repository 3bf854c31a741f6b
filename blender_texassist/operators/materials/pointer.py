"""Where the pointer is. Only an operator is told that."""

from typing import ClassVar

import bpy

_seen: list[tuple[int, int]] = []


class TEXASSIST_OT_note_pointer(bpy.types.Operator):
    bl_idname = "texassist.note_pointer"
    bl_label = "Note Pointer"
    bl_options: ClassVar[set[str]] = {"INTERNAL"}

    def invoke(self, _context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        _seen.append((event.mouse_x, event.mouse_y))
        return {"FINISHED"}


def find_pointer() -> tuple[bpy.types.Window, int, int] | None:
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    with bpy.context.temp_override(window=window):
        bpy.ops.texassist.note_pointer("INVOKE_DEFAULT")
    return (window, *_seen.pop()) if _seen else None
