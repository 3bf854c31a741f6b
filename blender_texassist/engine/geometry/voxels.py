"""Sparse voxelization: the voxels that each surface passes through, with a point in each."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import kernel
from .vectors import along, corner, minus, norm, store

_BITS = 21
_MIDDLE = 2 ** (_BITS - 1) + 0.371  # off the round coordinates that walls lie on
MOST_VOXELS_ACROSS = 2 ** (_BITS - 1) - 2  # either side of the origin
STEPS = np.array([sign << (_BITS * axis) for axis in range(3) for sign in (1, -1)])


class Voxels(NamedTuple):
    """One entry for each surface in each voxel, sorted by surface and then by key."""

    key: Ints  # (N,) packed coordinates; adding one of STEPS gives a neighbour's key
    surface: Ints  # (N,)
    triangle: Ints  # (N,)
    point: Floats  # (N, 3) on that triangle, near the middle of the voxel


def keys_of(points: Floats, size: float) -> Ints:
    return (points / size + _MIDDLE).astype(np.int64) @ STEPS[::2]


def voxelize(corners: Floats, surface: Ints, sizes: Floats) -> Voxels:
    """`sizes` is the voxel size for each surface."""
    size = sizes[surface]
    nothing = np.empty(0, np.int64)
    count = _scan(corners, size, nothing, nothing, np.empty((0, 3)))
    key = np.empty(count, np.int64)
    triangle = np.empty(count, np.int64)
    point = np.empty((count, 3))
    _scan(corners, size, key, triangle, point)
    off_middle = (((point / size[triangle, None] + _MIDDLE) % 1.0 - 0.5) ** 2).sum(axis=1)
    order = np.lexsort((off_middle, key, surface[triangle]))
    owner = surface[triangle[order]]
    first = (np.diff(key[order], prepend=-1) != 0) | (np.diff(owner, prepend=-1) != 0)
    kept = order[first]
    return Voxels(key[kept], owner[first], triangle[kept], point[kept])


@kernel
def _scan(corners: Floats, sizes: Floats, keys: Ints, triangles: Ints, points: Floats) -> int:
    """Walk each triangle in rows along its longest edge. With empty outputs, only count."""
    count = 0
    for t in range(len(corners)):
        size, step = sizes[t], 0.5 * sizes[t]
        base, longest = 0, 0.0
        for k in range(3):
            length = norm(minus(corner(corners, t, k + 1), corner(corners, t, k)))
            if length > longest:
                base, longest = k, length
        a = corner(corners, t, base)
        b = corner(corners, t, base + 1)
        apex = corner(corners, t, base + 2)
        rows = int(min(norm(minus(apex, a)), norm(minus(apex, b))) / step) + 1
        for r in range(rows + 1):
            left, right = along(a, minus(apex, a), r / rows), along(b, minus(apex, b), r / rows)
            columns, last = int(norm(minus(right, left)) / step) + 1, -1
            for c in range(columns + 1):
                point = along(left, minus(right, left), c / columns)
                key = 0
                for axis in range(3):
                    key |= int(point[axis] / size + _MIDDLE) << (_BITS * axis)
                if key == last:
                    continue
                if len(keys):
                    keys[count], triangles[count] = key, t
                    store(points, count, point)
                count, last = count + 1, key
    return count
