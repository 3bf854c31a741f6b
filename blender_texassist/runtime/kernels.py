"""Getting a tool's kernels ready without freezing the window. Cheap to import.

Compiling happens once, in a helper process that fills the cache.
"""

import subprocess
import sys
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import bpy

from ..engine import kernel_cache
from ..engine.errors import TexAssistError
from ..engine.progress import Progress, Steps, T
from .helper_process import last_words, start_helper

ASSIGN, BAKE, SPREAD, STRETCH = "assign", "bake", "spread", "stretch"  # packages of the engine

COMPILING = Progress("Preparing for first use, up to a minute")
LOADING = Progress("Loading libraries")
STAGES = (COMPILING, LOADING)  # whoever steps the work hands the window back at these

_helpers: "dict[str, subprocess.Popen[bytes]]" = {}
_loaded: set[str] = set()


def _marker(tool: str) -> Path:
    return kernel_cache.folder() / f"{tool}-{sys.implementation.cache_tag}-numba-{version('numba')}"


def is_ready(tool: str) -> bool:
    return tool in _loaded or bpy.app.background


def get_ready(tool: str) -> Steps[None]:
    """Reads none of Blender's data, so the artist may go on working between its steps."""
    if is_ready(tool):
        return
    marker = _marker(tool)
    log = marker.with_name(f"{tool}.log")
    if not marker.exists() and tool not in _helpers:
        marker.parent.mkdir(parents=True, exist_ok=True)
        _helpers[tool] = start_helper(".runtime.kernels", tool, log)
    while tool in _helpers and _helpers[tool].poll() is None:
        yield COMPILING
    _helpers.pop(tool, None)
    if not marker.exists():
        raise TexAssistError(f"The kernels could not be compiled. {last_words(log)}")
    yield LOADING
    main(tool)


def advance(steps: Steps[T], seconds: float) -> tuple[Progress | None, T | None]:
    """For about this long. Returns how far the work has got, or None and its result."""
    deadline = time.perf_counter() + seconds
    try:
        while (progress := next(steps)) not in STAGES and time.perf_counter() < deadline:
            pass
    except StopIteration as end:
        return None, end.value
    return progress, None


def main(tool: str) -> None:
    warm_up = import_module(f"..engine.{tool}.warm_up", __package__).warm_up
    if tool == ASSIGN:
        from ..materials.live import updating as live  # noqa: F401  (imports all the rest)
        from ..materials.options import chosen_caster

        warm_up(chosen_caster())
    else:
        warm_up()
    _marker(tool).touch()
    _loaded.add(tool)


def stop() -> None:
    while _helpers:
        helper = _helpers.popitem()[1]
        helper.kill()
        helper.wait()
