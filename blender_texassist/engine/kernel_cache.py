"""Where compiled kernels are kept. Cheap to import: it does not load numba.

There is a folder for each version of the sources, and in that one for each kind of machine, since
a farm's machines may share a home folder.
"""

import hashlib
import os
import re
import shutil
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

# An installed extension points this at its own user folder before any kernel is imported.
root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "texassist"

_MOST_VERSIONS = 4
_MOST_IDLE_SECONDS = 30 * 24 * 3600


def _source_digest() -> str:
    # numba misses edits to a helper in another file, and cannot share a cache
    # between two names of one module: both go into the key.
    digest = hashlib.sha256(__name__.encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _machine_digest() -> str:
    from llvmlite import binding

    processor = os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name()
    features = os.environ.get("NUMBA_CPU_FEATURES") or binding.get_host_cpu_features().flatten()
    traits = binding.get_process_triple(), processor, features, sys.implementation.cache_tag
    return hashlib.sha256(repr((*traits, version("numba"))).encode()).hexdigest()[:12]


def folder() -> Path:
    return _taken_into_use(root)


@cache
def _taken_into_use(parent: Path) -> Path:
    ours = parent / _source_digest()
    with suppress(OSError):
        ours.mkdir(parents=True, exist_ok=True)
        os.utime(ours)
        clear_old_versions(parent)
    return ours / _machine_digest()


def clear_old_versions(parent: Path) -> None:
    """Remove all but those that were used last. A version that still needs its own compiles it."""
    versions = [x for x in parent.iterdir() if re.fullmatch("[0-9a-f]{16}", x.name)]
    last_used = sorted(((x.stat().st_mtime, x) for x in versions), reverse=True)
    for place, (when, path) in enumerate(last_used):
        if place >= _MOST_VERSIONS or time.time() - when > _MOST_IDLE_SECONDS:
            shutil.rmtree(path, ignore_errors=True)
