"""Where compiled kernels are kept. Cheap to import: it does not load numba."""

import hashlib
import os
from functools import cache
from pathlib import Path

# An installed extension points this at its own user folder before any kernel is imported.
root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "texassist"


@cache
def _source_digest() -> str:
    # numba misses edits to a helper in another file, and cannot share a cache
    # between two names of one module: both go into the key.
    digest = hashlib.sha256(__name__.encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def folder() -> Path:
    return root / _source_digest()
