"""Laying curved faces flat, where that needs no stretching: pipes, columns and cones."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiling import inlined, kernel
from .uv import Polygons, level_axis
from .vectors import cross, dot, minus, norm, normalized, row

_LEAST_COSINE = 0.8  # between two faces of one curve
_MOST_TORN = 0.15  # of the edges within a piece; a closed pipe needs one seam


@kernel
def unroll(polygons: Polygons, edge: Ints, normals: Floats, curved: Bools) -> tuple[Floats, Bools]:
    """Return each corner's place in the plane, and which faces could be unrolled.

    `edge` is the one that starts at each corner.
    """
    start, points = polygons
    face = np.empty(len(edge), np.int64)
    following = np.arange(1, len(edge) + 1)
    for f in range(len(curved)):
        face[start[f] : start[f + 1]] = f
        following[start[f + 1] - 1] = start[f]
    twin = _pair_corners(edge)

    flat = np.zeros((len(edge), 2))
    is_unrolled = np.zeros(len(curved), np.bool_)
    piece = np.full(len(curved), -1)
    queue = np.empty(len(curved), np.int64)
    for seed in range(len(curved)):
        if not curved[seed] or piece[seed] >= 0:
            continue
        level = level_axis(row(normals, seed))
        uphill = cross(row(normals, seed), level)
        for c in range(start[seed], start[seed + 1]):
            flat[c, 0], flat[c, 1] = dot(row(points, c), level), dot(row(points, c), uphill)
        piece[seed], queue[0] = seed, seed
        done, count, joined, torn = 0, 1, 0, 0
        # Loose faces would each be laid by themselves, and the texture would be in shreds.
        is_welded = twin[start[seed] : start[seed + 1]].max() >= 0
        while done < count:
            f = queue[done]
            done += 1
            for c in range(start[f], start[f + 1]):
                g = face[twin[c]]
                if (
                    twin[c] < 0
                    or not curved[g]
                    or dot(row(normals, f), row(normals, g)) < _LEAST_COSINE
                ):
                    continue
                if piece[g] < 0:
                    _hinge(polygons, normals, c, following[c], g, flat)
                    piece[g], queue[count] = seed, g
                    count += 1
                length = norm(minus(row(points, following[c]), row(points, c)))
                gap = max(_gap(flat, c, following[twin[c]]), _gap(flat, following[c], twin[c]))
                joined += 1
                if not gap <= 1e-3 * length:
                    torn += 1
        for i in range(count):
            is_unrolled[queue[i]] = is_welded and torn <= _MOST_TORN * joined
    return flat, is_unrolled


@kernel
def _pair_corners(edge: Ints) -> Ints:
    """For each corner, one of another face on the same edge, or -1."""
    twin = np.full(len(edge), -1)
    waiting = np.full(len(edge) and edge.max() + 1, -1)
    for corner in range(len(edge)):
        other = waiting[edge[corner]]
        waiting[edge[corner]] = corner if other < 0 else -1
        if other >= 0:
            twin[corner], twin[other] = other, corner
    return twin


@inlined
def _gap(flat: Floats, a: int, b: int) -> float:
    return abs(flat[a, 0] - flat[b, 0]) + abs(flat[a, 1] - flat[b, 1])


@inlined
def _hinge(polygons: Polygons, normals: Floats, a: int, b: int, face: int, flat: Floats) -> None:
    """Lay a face beside the edge between two corners that lie flat already."""
    start, points = polygons
    ahead = normalized(minus(row(points, b), row(points, a)))
    left = cross(row(normals, face), ahead)
    u, v, _ = normalized((flat[b, 0] - flat[a, 0], flat[b, 1] - flat[a, 1], 0.0))
    for c in range(start[face], start[face + 1]):
        offset = minus(row(points, c), row(points, a))
        x, y = dot(offset, ahead), dot(offset, left)
        flat[c, 0], flat[c, 1] = flat[a, 0] + x * u - y * v, flat[a, 1] + x * v + y * u
