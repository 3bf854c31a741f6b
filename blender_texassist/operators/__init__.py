"""Operators gather their inputs, make one call into their tool, and report."""

import bpy

from . import stretch
from .layers import spread, stack
from .materials import assign_tool, finding, library, pointer, scene_wide, verdicts

_MATERIALS = pointer, scene_wide, verdicts, finding, library, assign_tool
_CLASSES = [
    value
    for module in (*_MATERIALS, stack, spread, stretch)
    for name, value in vars(module).items()
    if name.startswith("TEXASSIST_OT_") and value.__module__ == module.__name__
]
_register, _unregister = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register()
    if not bpy.app.background:
        bpy.utils.register_tool(assign_tool.AssignTool, separator=True)


def unregister() -> None:
    if not bpy.app.background:
        bpy.utils.unregister_tool(assign_tool.AssignTool)
    _unregister()
