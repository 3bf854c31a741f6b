"""Tells the handlers that a setting changed, which the depsgraph does not."""

from collections.abc import Callable

import bpy

Listener = Callable[[bpy.types.ID], None]  # is given the data that holds the setting


class Announcement:
    def __init__(self) -> None:
        self.listeners: list[Listener] = []

    def callback(self) -> Callable[[bpy.types.PropertyGroup, object], None]:
        def announce(group: bpy.types.PropertyGroup, _context: object) -> None:
            for listener in self.listeners:
                listener(group.id_data)

        return announce


RANKING, LAYERS, SOURCES, PREVIEW = (Announcement() for _ in range(4))
announce, announce_layers = RANKING.callback(), LAYERS.callback()
announce_sources, announce_preview = SOURCES.callback(), PREVIEW.callback()
