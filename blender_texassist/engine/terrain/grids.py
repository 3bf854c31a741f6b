"""A height map as a mesh."""

import numpy as np

from ..arrays import Floats, Ints
from ..errors import TexAssistError

MOST_HEIGHTS = 4097**2


def grid_mesh(heights: Floats, cell: float) -> tuple[Floats, Ints, Floats]:
    """Vertices, quads and each vertex's UV, centred on the origin. Row 0 is the south edge.

    Heights that are not numbers, as elevation files mark missing data, leave holes.
    """
    if heights.ndim != 2 or min(heights.shape) < 2 or heights.dtype.kind not in "iuf":
        raise TexAssistError(
            f"A height map is a grid of at least 2 by 2 numbers, not {heights.shape}."
        )
    if heights.size > MOST_HEIGHTS:
        raise TexAssistError(f"The height map is past the limit of {MOST_HEIGHTS:,} heights.")
    rows, columns = heights.shape
    y, x = np.divmod(np.arange(heights.size), columns)
    vertices = np.column_stack(
        [(x - (columns - 1) / 2) * cell, (y - (rows - 1) / 2) * cell, heights.ravel()]
    )
    quads = np.flatnonzero((x < columns - 1) & (y < rows - 1))[:, None] + [
        0,
        1,
        columns + 1,
        columns,
    ]
    known = np.isfinite(vertices[:, 2])
    quads = (np.cumsum(known) - 1)[quads[known[quads].all(axis=1)]]
    if not len(quads):
        raise TexAssistError("The height map has no heights in it.")
    return vertices[known], quads, np.column_stack([x / (columns - 1), y / (rows - 1)])[known]
