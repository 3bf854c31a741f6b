"""Adding TexAssist to Blender, and taking it out again. Loads neither numba nor scipy."""

import atexit
import typing
from pathlib import Path
from typing import Any

import bpy

from . import cli, operators, panels, properties
from .engine import kernel_cache
from .layers.effect import StackEffect
from .layers.watcher import watcher as field_watcher
from .materials.library.previews import forget_previews
from .materials.live.library_watcher import watcher as library_watcher
from .materials.live.watcher import watcher as ranking_watcher
from .runtime import kernels, scheduler
from .stand_ins import effects
from .stretch.effect import OffsetEffect
from .stretch.watcher import watcher as preview_watcher

_PARTS = (properties, operators, panels)
EFFECTS = (StackEffect(), OffsetEffect())
WATCHERS = (ranking_watcher, preview_watcher, field_watcher, library_watcher)
_commands: list[Any] = []


def register() -> None:
    effects.register(EFFECTS)
    if properties.is_registered():  # perhaps by the extension, while a script imports the package
        return
    if __package__.startswith("bl_ext."):
        kernel_cache.root = Path(
            bpy.utils.extension_path_user(__package__, path="kernels", create=True)
        )
    for part in _PARTS:
        part.register()
    scheduler.register(WATCHERS)
    _commands.append(bpy.utils.register_cli_command("texassist", cli.run_as_program))
    if not bpy.app.binary_path:
        atexit.unregister(_let_bpy_exit)
        atexit.register(_let_bpy_exit)


def _let_bpy_exit() -> None:
    """The bpy 4.5 module hangs at exit while anything still refers to it."""
    unregister()
    # The glTF add-on leaves bpy types in typing's caches, which our compiled libraries keep alive.
    for clear_cache in getattr(typing, "_cleanups", ()):
        clear_cache()


def unregister() -> None:
    if not _commands:
        return
    bpy.utils.unregister_cli_command(_commands.pop())
    scheduler.unregister()
    kernels.stop_compiling()
    forget_previews()
    for part in reversed(_PARTS):
        part.unregister()
