"""Decorators for numba kernels, cached outside the add-on's own folder."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import IndexDataCacheFile
from numba.core.serialize import dumps

from . import kernel_cache

F = TypeVar("F", bound=Callable[..., Any])

# Inside kernels. Narrow numbers fill vector registers, and unsigned ones index without a check.
real: Any = np.float32
whole: Any = np.int32
unsigned: Any = np.uint32
prange: Callable[[int], range] = numba.prange
thread_count: Callable[[], int] = numba.get_num_threads


class _SelfMendingFiles(IndexDataCacheFile):
    """A damaged file counts as missing, so its kernel is compiled again. numba would fail on it."""

    def save(self, key: Any, data: Any) -> None:
        # Two processes may give one file's name to two signatures, so it says whose it is.
        content = dumps((key, data))
        with suppress(OSError):  # a full disk only costs the next start its time
            super().save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling noise can raise anything
            checksum, content = super().load(key)
            if zlib.crc32(content) == checksum:
                saved_key, data = pickle.loads(content)
                return data if saved_key == key else None
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}


def _compiler(**options: Any) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        # The setting is shared with every other add-on that uses numba, so put it back.
        config: Any = numba.config
        theirs = config.CACHE_DIR
        config.CACHE_DIR = str(kernel_cache.folder())
        try:
            compiled: Any = numba.njit(cache=True, error_model="numpy", **options)(function)
        finally:
            config.CACHE_DIR = theirs
        if not config.DISABLE_JIT:
            compiled._cache._cache_file.__class__ = _SelfMendingFiles
        return cast(F, compiled)

    return decorate


# Fused multiply-add is the only liberty taken: infinities and the order of sums are kept.
kernel = _compiler(fastmath={"contract"})
inlined = _compiler(fastmath={"contract"}, forceinline=True)
# For a kernel that makes no arrays. Counting references to those it is given can halve its speed.
lean_kernel = _compiler(fastmath={"contract"}, _nrt=False)
# Only explicit prange loops run on threads; array expressions would triple the compile time.
parallel_kernel = _compiler(
    fastmath={"contract"},
    parallel={
        "prange": True,
        **dict.fromkeys(
            (
                "comprehension",
                "reduction",
                "inplace_binop",
                "setitem",
                "numpy",
                "stencil",
                "fusion",
            ),
            False,
        ),
    },
)
