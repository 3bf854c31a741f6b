"""A solved page as the pixels of an offset image."""

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import parallel_kernel, prange
from ..geometry.raster import rasterise
from .matrices import inverse, sides, times
from .pages import PageLayout
from .solver import SolvedPose, Solver


def draw(
    solver: Solver, solution: SolvedPose, layout: PageLayout, number: int, atlas: Floats
) -> None:
    """Draw a page into the atlas's (H, W, 4) pixels: UV offset, twist, and 1 + strain."""
    width, height = (layout.pages[number].size // layout.shrink).tolist()
    places = (solver.points + solution.moves + 0.5) / layout.shrink - 0.5
    extras = np.zeros((len(solver.triangles), 2))
    extras[solver.is_rigid] = np.column_stack([solution.twist, 1 + solution.after])
    covering = rasterise(places, solver.triangles, width, height)
    offsets = -solution.moves / layout.density
    (left, bottom) = layout.corner[number].tolist()
    _draw(places, solver.triangles, offsets, extras, covering, atlas, left, bottom)


@parallel_kernel
def _draw(
    places: Floats,
    triangles: Ints,
    offsets: Floats,
    extras: Floats,
    covering: Ints,
    atlas: Floats,
    left: int,
    bottom: int,
) -> None:
    # Each triangle's offset is a plane. The last row, all zero, is for texels that have none.
    planes = np.zeros((len(triangles) + 1, 8), np.float32)
    for t in prange(len(triangles)):
        g = times(sides(offsets, triangles, t), inverse(sides(places, triangles, t)))
        a = triangles[t, 0]
        planes[t, 0], planes[t, 1], planes[t, 3], planes[t, 4] = g
        planes[t, 2] = offsets[a, 0] - g[0] * places[a, 0] - g[1] * places[a, 1]
        planes[t, 5] = offsets[a, 1] - g[2] * places[a, 0] - g[3] * places[a, 1]
        planes[t, 6], planes[t, 7] = extras[t, 0], extras[t, 1]
    for y in prange(len(covering)):
        row, up = atlas[bottom + np.int64(y), left:], np.float32(y)
        for x in range(covering.shape[1]):
            t, across = covering[y, x], np.float32(x)
            row[x, 0] = planes[t, 0] * across + planes[t, 1] * up + planes[t, 2]
            row[x, 1] = planes[t, 3] * across + planes[t, 4] * up + planes[t, 5]
            row[x, 2], row[x, 3] = planes[t, 6], planes[t, 7]
