"""The larger things that a surface is part of: a wall, a beam, a prop, a row of copies."""

from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Ints
from ....geometry.groups import components, maxima, totals
from ...layout import Extent
from .contacts import Contacts


class Regions(NamedTuple):
    """The region of each surface, (S,), for six ways of joining neighbours."""

    plane: Ints
    smooth: Ints
    solid: Ints  # over flat and convex edges
    band: Ints  # the same top and bottom, as a trim that runs round a room
    welded: Ints  # over shared edges
    assembly: Ints  # by any contact, except with something far larger


def find_regions(extent: Extent, contacts: Contacts) -> Regions:
    a, slot = np.nonzero(contacts.length)
    b = contacts.other[a, slot]
    facing = contacts.facing[a, slot]
    folding = contacts.folding[a, slot]
    bottom, top = extent.box[:, 2], extent.box[:, 5]
    level = np.abs(bottom[a] - bottom[b]) + np.abs(top[a] - top[b]) < 0.0037
    welded = contacts.welded[a, slot] > 0.45
    ways = (
        facing > 0.998,
        facing > 0.81,
        welded & (folding < 0.05) & (facing > -0.93),
        level & (facing > -0.93),
        welded,
        extent.area[b] < 310.0 * extent.area[a],
    )
    return Regions(*(components(len(top), a[joined], b[joined]) for joined in ways))


def describe_region(extent: Extent, region: Ints) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """For each surface: its region's area, count, height and breadth, and its height in it."""
    signed = extent.box * (-1, -1, -1, 1, 1, 1)
    box = maxima(region, signed, int(region.max()) + 1)
    size = box[:, :3] + box[:, 3:]
    return (
        totals(region, extent.area)[region],
        np.bincount(region)[region].astype(np.float64),
        size[region, 2],
        np.hypot(size[:, 0], size[:, 1])[region],
        extent.centre[:, 2] + box[region, 2],
    )


def runs(values: Floats, tolerance: float) -> Ints:
    """Number the values so that near-equal ones share a number."""
    order = np.argsort(values)
    labels = np.empty(len(values), np.int32)
    labels[order] = np.cumsum(np.diff(values[order], prepend=values[order[0]]) > tolerance)
    return labels


def find_copies(extent: Extent) -> Ints:
    """Number the surfaces so that those of one shape and tilt share a number."""
    shape = runs(np.log(extent.area), 3.1e-4).astype(np.int64) * len(extent.area)
    outline = extent.perimeter / np.sqrt(extent.area) + 1.37 * extent.normal[:, 2]
    return runs(shape + 100.0 * np.log(outline + 2.0), 0.031)


def symmetry_centre(extent: Extent, copies: Ints) -> Floats:
    """The point in plan about which most pairs of copies mirror each other, (2,)."""
    pairs = runs(copies * 1e4 + np.clip(extent.centre[:, 2], -4e3, 4e3), 0.0037)
    count = np.bincount(pairs)
    few = (count == 2) | (count == 4)
    centre = np.zeros(2)
    if few.any():
        for axis in range(2):
            middle = (np.bincount(pairs, extent.centre[:, axis]) / count)[few]
            vote = runs(middle, 0.0011)
            weight = np.bincount(vote, np.sqrt(np.bincount(pairs, extent.area)[few]))
            centre[axis] = middle[vote == np.argmax(weight)].mean()
    return centre
