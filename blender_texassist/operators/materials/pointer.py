"""Where the pointer is. Only an operator is told that."""

from typing import ClassVar

import bpy

from ...materials.live.pointer import LastPointer
from ...runtime.state import state


class TEXASSIST_OT_note_pointer(bpy.types.Operator):
    bl_idname = "texassist.note_pointer"
    bl_label = "Note Pointer"
    bl_options: ClassVar[set[str]] = {"INTERNAL"}

    def invoke(self, _context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        state.of(LastPointer).position = event.mouse_x, event.mouse_y
        return {"FINISHED"}
