"""A finer copy of a mesh with large faces, on which a front can curve inside them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .surface import number_edges


class Subdivision(NamedTuple):
    points: Floats  # the given ones first
    triangles: Ints  # (T, 3)
    parent: Ints  # (T,) the triangle that each is a part of
    weights: Floats  # (T, 3, 3) each corner, as a mix of the parent's corners


def side_lengths(points: Floats, triangles: Ints) -> Floats:
    sides = points.take(triangles[:, [1, 2, 0]], axis=0) - points.take(triangles, axis=0)
    return np.sqrt(np.einsum("tkd,tkd->tk", sides, sides))


class _Triangles(NamedTuple):
    """Triangles in the middle of a round. All are (T, 3) unless noted."""

    vertices: Ints
    weights: Floats  # (T, 3, 3) as in Subdivision
    middle: Ints  # the new vertex that is to halve each side, or -1
    lengths: Floats  # of the sides, as the round began
    parent: Ints  # (T,)


def refine(points: Floats, triangles: Ints, longest: float, most_added: int) -> Subdivision:
    """Halve the longest edges, again and again, until none is longer or enough were added."""
    parent: Ints = np.arange(len(triangles))
    weights: Floats = np.broadcast_to(np.eye(3, dtype=np.float32), (len(triangles), 3, 3))
    finished = []
    added = 0
    while True:
        lengths = side_lengths(points, triangles)
        is_open = (lengths.max(axis=1) > longest) & (added < most_added)
        finished.append((triangles[~is_open], parent[~is_open], weights[~is_open]))
        if not is_open.any():
            return Subdivision(points, *map(np.concatenate, zip(*finished, strict=True)))
        triangles = triangles[is_open]
        lengths = lengths[is_open]
        points, middle = _add_midpoints(points, triangles, lengths, longest)
        added += np.count_nonzero(middle >= 0)
        pieces = _Triangles(triangles, weights[is_open], middle, lengths, parent[is_open])
        while pieces.middle.max() >= 0:
            pieces = _bisect(pieces)
        triangles, weights, _, _, parent = pieces


def _add_midpoints(
    points: Floats, triangles: Ints, lengths: Floats, longest: float
) -> tuple[Floats, Ints]:
    """Add a point on each of the longest edges. Return all points, and the new one of each side."""
    edge, half_edge = number_edges(triangles.ravel(), len(points))
    is_cut = lengths.ravel()[half_edge] > max(longest, 0.7 * lengths.max())
    cut = half_edge[is_cut]
    middle = np.where(is_cut, len(points) + np.cumsum(is_cut) - 1, -1)[edge].reshape(-1, 3)
    ends = triangles.ravel()[[cut, cut - cut % 3 + (cut + 1) % 3]]
    return np.concatenate([points, points[ends].mean(axis=0)]), middle


def _bisect(pieces: _Triangles) -> _Triangles:
    """Halve each triangle at its longest cut side. One half replaces it, and one is appended."""
    split = np.flatnonzero(pieces.middle.max(axis=1) >= 0)
    side = np.where(pieces.middle[split] >= 0, pieces.lengths[split], -1).argmax(axis=1)
    turned = split[:, None], (side[:, None] + [0, 1, 2]) % 3  # so that this side comes first

    def turned_copy() -> _Triangles:
        return _Triangles(
            pieces.vertices[turned],
            pieces.weights[turned],
            pieces.middle[turned],
            pieces.lengths[turned],
            pieces.parent[split],
        )

    first, second = turned_copy(), turned_copy()
    first.vertices[:, 1] = second.vertices[:, 0] = first.middle[:, 0]
    first.weights[:, 1] = second.weights[:, 0] = first.weights[:, :2].mean(axis=1)
    first.middle[:, [0, 1]] = -1  # each half keeps one whole side, which may be cut later
    second.middle[:, [0, 2]] = -1
    for column, half in zip(pieces, first, strict=True):
        column[split] = half
    return _Triangles._make(map(np.concatenate, zip(pieces, second, strict=True)))
