"""Getting the engine ready without freezing the window. Cheap to import.

Compiling takes about a minute, once, and happens in a helper process that fills the cache.
"""

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import bpy

from ..engine import kernel_cache
from ..engine.errors import TexAssistError
from ..engine.progress import Progress, Steps
from .helper_process import last_words, start_helper

COMPILING = Progress("Preparing for first use, about a minute")
LOADING = Progress("Loading libraries")
STAGES = (COMPILING, LOADING)  # whoever steps the work hands the window back at these

_helper: "subprocess.Popen[bytes] | None" = None
_loaded = False


def _marker() -> Path:
    return kernel_cache.folder() / f"ready-{sys.implementation.cache_tag}-numba-{version('numba')}"


def is_ready() -> bool:
    return _loaded or bpy.app.background


def get_ready() -> Steps[None]:
    """Reads none of Blender's data, so the artist may go on working between its steps."""
    global _helper
    if is_ready():
        return
    marker = _marker()
    log = marker.with_name("compile.log")
    if not marker.exists() and _helper is None:
        marker.parent.mkdir(parents=True, exist_ok=True)
        _helper = start_helper(".workflows.startup", "", log)
    while _helper is not None and _helper.poll() is None:
        yield COMPILING
    _helper = None
    if not marker.exists():
        raise TexAssistError(f"The kernels could not be compiled. {last_words(log)}")
    yield LOADING
    main("")


def main(_argument: str) -> None:
    global _loaded
    from ..engine.assign.warm_up import warm_up
    from . import live  # noqa: F401  (imports all the rest)
    from .options import chosen_caster

    warm_up(chosen_caster())
    _marker().touch()
    _loaded = True


def stop() -> None:
    global _helper
    if _helper is not None:
        _helper.kill()
        _helper.wait()
    _helper = None
