"""Panels and overlays draw what is cached, and never compute a ranking."""

import bpy

from . import layers, stretch, tab
from .materials import notices, overlay, sidebar, status_bar

_register, _unregister = bpy.utils.register_classes_factory(
    (
        tab.TEXASSIST_PT_tools,
        notices.TEXASSIST_PT_notices,
        *sidebar.PANELS,
        *layers.PANELS,
        *stretch.PANELS,
    )
)


def register() -> None:
    _register()
    if not bpy.app.background:
        overlay.register()
        bpy.types.STATUSBAR_HT_header.prepend(status_bar.draw_keys)


def unregister() -> None:
    if not bpy.app.background:
        bpy.types.STATUSBAR_HT_header.remove(status_bar.draw_keys)
        overlay.unregister()
    _unregister()
