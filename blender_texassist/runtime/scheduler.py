"""Keeping up with the artist: a handler notes what changed, and a timer works on it in pieces."""

import bpy

from ..layers import watcher as surfaces
from ..materials.live import watcher as ranking
from . import kernels as startup

_PARTS = (ranking, surfaces)


def register() -> None:
    for part in _PARTS:
        for name, handler in part.HANDLERS:
            getattr(bpy.app.handlers, name).append(handler)
        for announcement, listener in part.LISTENERS:
            announcement.listeners.append(listener)


def unregister() -> None:
    for part in _PARTS:
        for announcement, listener in part.LISTENERS:
            announcement.listeners.remove(listener)
        for name, handler in part.HANDLERS:
            if handler in (handlers := getattr(bpy.app.handlers, name)):
                handlers.remove(handler)
        if bpy.app.timers.is_registered(part.tick):
            bpy.app.timers.unregister(part.tick)
        part.forget()
    startup.stop()
