"""A symmetric system that is factored once, and then solved for X and Y together."""

from typing import Any

import numpy as np
from scipy.sparse import tril
from scipy.sparse.linalg import splu

from ..arrays import Complexes, Floats, Ints
from ..compiling import lean_kernel


class Factors:
    """The LDL factors of a sparse symmetric matrix."""

    def __init__(self, matrix: Any) -> None:
        options = {"SymmetricMode": True}
        factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options=options)
        lower = tril(factors.L, -1, format="csc")
        self._lower = lower.indptr.astype(np.uint32), lower.indices.astype(np.uint32), lower.data
        self._diagonal = factors.U.diagonal()
        self._place = factors.perm_c.copy()
        self._order = np.argsort(self._place)

    def solve(self, forces: Floats) -> Floats:
        """Solve for the two columns of (N, 2) forces, in one pass over the factors."""
        values = forces.take(self._order, axis=0)
        _substitute(*self._lower, self._diagonal, values.view(np.complex128).ravel())
        return values.take(self._place, axis=0)


@lean_kernel
def _substitute(
    start: Ints, rows: Ints, lower: Floats, diagonal: Floats, values: Complexes
) -> None:
    """Substitute forward and back. X and Y are one complex number, and so move as one."""
    for column in range(len(diagonal)):
        value = values[column]
        for entry in range(start[column], start[column + 1]):
            values[rows[entry]] -= complex(value.real * lower[entry], value.imag * lower[entry])
    for column in range(len(diagonal) - 1, -1, -1):
        x, y = values[column].real / diagonal[column], values[column].imag / diagonal[column]
        for entry in range(start[column], start[column + 1]):
            later = values[rows[entry]]
            x, y = x - later.real * lower[entry], y - later.imag * lower[entry]
        values[column] = complex(x, y)
