"""The one object that holds what TexAssist keeps in memory about the open file.

A tool declares a class whose fields all have defaults, and asks for `state.of(ThatClass)` wherever
it needs it. Nothing has to reset it: all of it is dropped when the file is closed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import bpy

from ..blender_io.meshes.edit_snapshots import forget_snapshots

Part = TypeVar("Part")


class State:
    def __init__(self) -> None:
        self.updates_suppressed = False  # not cleared, since TexAssist itself may open a file
        self._parts: dict[type, Any] = {}

    def of(self, kind: type[Part]) -> Part:
        """Return the open file's instance of `kind`, which is made on first use."""
        if kind not in self._parts:
            self._parts[kind] = kind()
        return self._parts[kind]

    def forget(self, kind: type) -> None:
        self._parts.pop(kind, None)

    def clear(self) -> None:
        self._parts.clear()
        forget_snapshots()


state = State()


@contextmanager
def suppress_updates() -> Iterator[None]:
    """Keep the changes made in this block from being taken for the artist's."""
    was_suppressed = state.updates_suppressed
    state.updates_suppressed = True
    try:
        yield
    finally:
        flush_updates()
        state.updates_suppressed = was_suppressed


def flush_updates() -> None:
    """Make Blender report now what has changed, and not at its next redraw."""
    bpy.context.view_layer.update()
