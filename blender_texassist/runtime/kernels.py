"""Getting a tool's numba kernels ready without freezing the window. Cheap to import.

Compiling happens once, in a helper process that fills the cache.
"""

import subprocess
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import bpy

from ..engine import kernel_cache
from ..engine.errors import TexAssistError
from ..engine.progress import Progress, Steps
from .helper_process import PACKAGE, last_words, start_helper

COMPILING = Progress("Preparing for first use, up to a minute")
LOADING = Progress("Loading libraries")
START_UP_STAGES = (COMPILING, LOADING)

# These belong to the process, and outlast any file.
_compilers: "dict[Kernels, subprocess.Popen[bytes]]" = {}
_loaded: "set[Kernels]" = set()


class Kernels(NamedTuple):
    """A set of kernels that are compiled and loaded together."""

    name: str
    module: str  # such as ".engine.spread.warm_up"; its warm_up() calls each kernel once

    def is_ready(self) -> bool:
        """Say whether calling them cannot freeze a window."""
        return self in _loaded or bpy.app.background

    def get_ready(self) -> Steps[None]:
        """Compile them if need be, and load them.

        It reads none of Blender's data, so the artist may go on working between its steps.
        """
        if self.is_ready():
            return
        marker = self._marker()
        log = marker.with_name(f"{self.name}.log")
        if not marker.exists() and self not in _compilers:
            marker.parent.mkdir(parents=True, exist_ok=True)
            _compilers[self] = start_helper(".runtime.kernels", " ".join(self), log)
        while self in _compilers and _compilers[self].poll() is None:
            yield COMPILING
        _compilers.pop(self, None)
        if not marker.exists():
            raise TexAssistError(f"The kernels could not be compiled. {last_words(log)}")
        yield LOADING
        self.load()

    def load(self) -> None:
        """Load them in this process, compiling those that are not in the cache."""
        import_module(self.module, PACKAGE).warm_up()
        self._marker().touch()
        _loaded.add(self)

    def _marker(self) -> Path:
        """Return the file whose presence says that the cache is complete."""
        return kernel_cache.folder() / f"{self.name}.complete"


def main(argument: str) -> None:
    """Fill the cache. This is what the helper process runs."""
    Kernels(*argument.split()).load()


def stop_compiling() -> None:
    for process in _compilers.values():
        process.kill()
        process.wait()
    _compilers.clear()
