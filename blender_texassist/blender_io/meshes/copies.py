"""How many copies of a mesh a batch looks at. All get the same materials, so a few will do."""

from collections.abc import Sequence

import numpy as np

MOST_COPIES = 1000
# What all the copies after the first may add up to.
_MOST_TRIANGLES = 300_000
_MOST_OBJECTS = 1000


def copies_to_keep(copies: Sequence[int], triangles: Sequence[int]) -> int:
    """The most copies of any one mesh. Both arguments have a number for each mesh."""
    further = np.array(copies, np.int64) - 1
    for most in range(min(MOST_COPIES, max(copies, default=1)), 1, -1):
        kept = further.clip(0, most - 1)
        if kept.sum() <= _MOST_OBJECTS and kept @ triangles <= _MOST_TRIANGLES:
            return most
    return 1
