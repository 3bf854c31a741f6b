"""Where the mouse pointer is. Blender tells only an operator, so one is run to find out."""

from dataclasses import dataclass

import bpy

from ...runtime.state import state

Pointer = tuple[bpy.types.Window, int, int]


@dataclass
class LastPointer:
    """Where the operator texassist.note_pointer leaves its answer."""

    position: tuple[int, int] | None = None


def find_pointer() -> Pointer | None:
    if bpy.app.background:
        return None
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    state.forget(LastPointer)
    with bpy.context.temp_override(window=window):
        bpy.ops.texassist.note_pointer("INVOKE_DEFAULT")
    position = state.of(LastPointer).position
    return None if position is None else (window, *position)
