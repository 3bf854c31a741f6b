"""Operators gather their inputs, make one workflow call, and report."""

import bpy

from . import stretch
from .layers import spread
from .layers import stack as layers
from .materials import assign_tool as tool
from .materials import finding, pointer, scene_wide, verdicts

_CLASSES = [
    value
    for module in (pointer, scene_wide, verdicts, finding, tool, layers, spread, stretch)
    for name, value in vars(module).items()
    if name.startswith("TEXASSIST_OT_")
]
_register, _unregister = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register()
    if not bpy.app.background:
        bpy.utils.register_tool(tool.AssignTool, separator=True)


def unregister() -> None:
    if not bpy.app.background:
        bpy.utils.unregister_tool(tool.AssignTool)
    _unregister()
