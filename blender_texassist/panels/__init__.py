"""Panels and overlays draw what is cached, and never compute a ranking."""

import bpy

from . import layers, stretch, tab
from .materials import overlay, status_bar
from .materials import sidebar as materials

_register, _unregister = bpy.utils.register_classes_factory(
    (tab.TEXASSIST_PT_tools, *materials.PANELS, *layers.PANELS, *stretch.PANELS)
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
