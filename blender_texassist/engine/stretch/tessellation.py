"""Triangles over texture space: small along the outlines of features, and large far from them."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import Delaunay, cKDTree

from ..arrays import Bools, Floats, Ints
from ..compiling import kernel
from ..errors import TexAssistError
from ..geometry.raster import rasterise
from .regions import CORE, FREE, SEAM

MOST_POINTS = 1_000_000  # on one page
FAINTEST = 20  # of 255: anything darker is not rigid at all
_LEVELS = np.digitize(np.arange(256), (FAINTEST, 75, CORE, 180, 235)).astype(np.int8)
_FINEST, _COARSEST = 2.5, 16.0  # pixels between the points of an outline
_HELD = -1  # in place of a feature's number


class Tessellation(NamedTuple):
    points: Floats  # (N, 2) in pixels
    is_pinned: Bools  # (N,)
    triangles: Ints  # (T, 3), none of them all pinned
    grey: Floats  # (T,) from 0 to 1


def tessellate(greys: Ints, labels: Ints, held: Ints) -> Tessellation | None:
    """Triangulate a page along its features, or return None if nothing rigid could move."""
    levels = np.where(held == FREE, _LEVELS.take(greys), np.int8(-1))
    if levels.max() <= 0:
        return None
    places, owner, is_corner = _outlines(levels, labels)
    area = _areas(labels)
    outline = np.bincount(owner.clip(0), minlength=labels.max() + 1).clip(1)
    # Fine enough to tell the two sides of a scar apart, and for a disc to stay round.
    spacing = np.minimum(1.5 * area / outline, 0.17 * np.sqrt(area)).clip(_FINEST, _COARSEST)
    usual = spacing[0] = max(np.median(spacing[1:]), 4.0) if len(area) > 1 else _COARSEST / 2
    order = np.lexsort((~is_corner, owner))
    kept = order[_thin_out(places[order], owner[order], spacing, levels.shape)]
    places = places[kept] - 0.5
    owner = owner[kept]
    filling = _fill(places, owner, levels, usual)
    points = np.concatenate([places, filling])
    owner = np.r_[owner, np.zeros(len(filling), np.int32)]
    if len(points) > MOST_POINTS:
        raise TexAssistError(
            f"The mask is too finely detailed: a tile needs {len(points):,} points, "
            f"and the limit is {MOST_POINTS:,}."
        )
    if len(points) < 4:
        return None
    points += np.random.default_rng(0).uniform(-0.01, 0.01, points.shape)  # a grid has many ties
    triangles = Delaunay(points).simplices.astype(np.int32)
    is_pinned = owner == _HELD
    triangles = triangles[~is_pinned[triangles].all(axis=1)]
    trespassing = rasterise(points, triangles, *held.shape[::-1])[held == SEAM]
    is_pinned[triangles[trespassing[trespassing >= 0]]] = True
    triangles = triangles[~is_pinned[triangles].all(axis=1)]

    x, y = np.rint(points[triangles].mean(axis=1)).astype(int).T
    owners = owner[triangles]
    # One that reaches from a feature to another is the gap between them.
    is_gap = ((owners > 0) & (owners != owners.max(axis=1, keepdims=True))).any(axis=1)
    grey = np.where(is_gap | (greys[y, x] < FAINTEST), 0.0, greys[y, x] / 242).clip(max=1.0)
    return Tessellation(points, is_pinned, triangles, grey) if grey.any() else None


@kernel
def _areas(labels: Ints) -> Floats:
    areas = np.zeros(labels.max() + 1)
    for label in labels.ravel():
        if label:
            areas[label] += 1
    return areas


@kernel
def _outlines(levels: Ints, labels: Ints) -> tuple[Ints, Ints, Bools]:
    """The corners between pixels of different levels, whose outline they are, and if it turns."""
    height, width = levels.shape
    found = []
    for y in range(1, height):
        for x in range(1, width):
            a, b, c, d = levels[y, x], levels[y, x - 1], levels[y - 1, x], levels[y - 1, x - 1]
            own = max(labels[y, x], labels[y, x - 1], labels[y - 1, x], labels[y - 1, x - 1])
            if a == b and a == c and a == d:
                continue
            lowest, alike = min(a, b, c, d), 0
            for j in range(max(y - 4, 0), min(y + 4, height)):
                for i in range(max(x - 4, 0), min(x + 4, width)):
                    alike += levels[j, i] <= lowest
            window = (min(y + 4, height) - max(y - 4, 0)) * (min(x + 4, width) - max(x - 4, 0))
            found.append(
                (
                    x,
                    y,
                    _HELD if lowest < 0 else np.int64(own),
                    np.int64(abs(2 * alike - window) > 0.38 * window),
                )
            )
    table = np.empty((len(found), 4), np.int32)
    for row, item in enumerate(found):
        table[row, 0], table[row, 1], table[row, 2], table[row, 3] = item
    return table[:, :2].copy(), table[:, 2].copy(), table[:, 3] != 0


@kernel
def _thin_out(places: Ints, owner: Ints, spacing: Floats, shape: tuple[int, ...]) -> Bools:
    """Keep a point unless an earlier one of the same outline is near. Outlines come in runs."""
    taken, is_kept = np.full(shape, _HELD - 1, np.int32), np.zeros(len(places), np.bool_)
    for n in range(len(places)):
        x, y, radius = places[n, 0], places[n, 1], spacing[max(owner[n], 0)]
        if taken[y, x] == owner[n]:
            continue
        is_kept[n] = True
        for j in range(max(y - int(radius), 0), min(y + int(radius) + 1, shape[0])):
            half = int(np.sqrt(radius * radius - (j - y) ** 2))
            for i in range(max(x - half, 0), min(x + half + 1, shape[1])):
                taken[j, i] = owner[n]
    return is_kept


def _fill(outline: Floats, owner: Ints, levels: Ints, usual: float) -> Floats:
    """Points of a grid that gets twice as coarse each time the distance to a feature doubles."""
    step = max(round(1.5 * usual), 4)
    y, x = np.mgrid[step // 2 : levels.shape[0] : step, step // 2 : levels.shape[1] : step].reshape(
        2, -1
    )
    x, y = x[levels[y, x] >= 0], y[levels[y, x] >= 0]
    grid = np.column_stack([x, y]).astype(np.float64)
    if not len(outline) or not len(grid):
        return grid
    room = cKDTree(outline).query(grid)[0]
    far = cKDTree(outline[owner != _HELD]).query(grid)[0] if (owner != _HELD).any() else room
    # Inside a feature it stays fine, to follow the mesh's own bends.
    doublings = np.log2(np.clip(far / step, 1, np.where(levels[y, x] > 0, 2, 16))).astype(int)
    is_on_its_grid = ((x // step) % (1 << doublings) == 0) & ((y // step) % (1 << doublings) == 0)
    return grid[is_on_its_grid & (room > 0.6 * step)]
