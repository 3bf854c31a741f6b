"""Passes over every face of a scene that each click makes, and that numpy is slow at."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..compiling import kernel


@kernel
def look_up(table: NDArray[Any], index: Ints) -> NDArray[Any]:
    """Return table[index], where -1 is the last. numpy would first widen every index."""
    found = np.empty(len(index), table.dtype)
    for i in range(len(index)):
        found[i] = table[index[i]]
    return found


@kernel
def occurring(values: Ints, counted: Bools, size: int) -> Bools:
    """Say for each number below `size` whether a counted face has it."""
    found = np.zeros(size, np.bool_)
    for face in range(len(values)):
        if counted[face]:
            found[values[face]] = True
    return found


@kernel
def area_of_each(values: Ints, counted: Bools, area: Floats, size: int) -> Floats:
    """Return the area of the counted faces that have each number below `size`."""
    total = np.zeros(size)
    value, run = 0, 0.0  # neighbours are mostly alike, and a sum in a register is quicker
    for face in range(len(values)):
        if counted[face]:
            if values[face] != value:
                total[value] += run
                value, run = values[face], 0.0
            run += area[face]
    total[value] += run
    return total
