"""Decorators for numba kernels, cached outside the add-on's own folder."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from . import kernel_cache

F = TypeVar("F", bound=Callable[..., Any])

# Inside kernels. Narrow numbers fill vector registers, and unsigned ones index without a check.
real: Any = np.float32
whole: Any = np.int32
unsigned: Any = np.uint32
prange: Callable[[int], range] = numba.prange
thread_count: Callable[[], int] = numba.get_num_threads


def _compiler(**options: Any) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        # The setting is shared with every other add-on that uses numba, so put it back.
        config: Any = numba.config
        theirs = config.CACHE_DIR
        config.CACHE_DIR = str(kernel_cache.folder())
        try:
            return cast(F, numba.njit(cache=True, error_model="numpy", **options)(function))
        finally:
            config.CACHE_DIR = theirs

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
