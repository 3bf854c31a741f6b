"""A finer copy of a mesh with large faces, on which a front can curve inside them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .surface import number_edges


class Refined(NamedTuple):
    points: Floats  # the given ones first
    triangles: Ints  # (T, 3)
    parent: Ints  # (T,) the triangle that each is a part of
    weights: Floats  # (T, 3, 3) each corner, as a mix of the parent's corners


def side_lengths(points: Floats, triangles: Ints) -> Floats:
    sides = points.take(triangles[:, [1, 2, 0]], axis=0) - points.take(triangles, axis=0)
    return np.sqrt(np.einsum("tkd,tkd->tk", sides, sides))


def refine(points: Floats, triangles: Ints, longest: float, most_added: int) -> Refined:
    """Halve the longest edges, again and again, until none is longer or enough were added."""
    parent = np.arange(len(triangles))
    weights = np.broadcast_to(np.eye(3, dtype=np.float32), (len(triangles), 3, 3))
    finished = []
    added = 0
    while True:
        lengths = side_lengths(points, triangles)
        is_open = (lengths.max(axis=1) > longest) & (added < most_added)
        finished.append((triangles[~is_open], parent[~is_open], weights[~is_open]))
        if not is_open.any():
            return Refined(points, *map(np.concatenate, zip(*finished, strict=True)))
        triangles, parent, weights, lengths = (
            x[is_open] for x in (triangles, parent, weights, lengths)
        )
        edge, half = number_edges(triangles.ravel(), len(points))
        is_cut = lengths.ravel()[half] > max(longest, 0.7 * lengths.max())
        cut = half[is_cut]
        middle = np.where(is_cut, len(points) + np.cumsum(is_cut) - 1, -1)[edge].reshape(-1, 3)
        ends = triangles.ravel()[[cut, cut - cut % 3 + (cut + 1) % 3]]
        points = np.concatenate([points, points[ends].mean(axis=0)])
        added = added + np.count_nonzero(middle >= 0)
        while len(split := np.flatnonzero(middle.max(axis=1) >= 0)):
            # Turn each so that its longest cut edge comes first, and halve it there.
            side = np.where(middle[split] >= 0, lengths[split], -1).argmax(axis=1)
            turned = split[:, None], (side[:, None] + [0, 1, 2]) % 3
            one, other = (
                [x[turned] for x in (triangles, weights, middle, lengths)] for _ in range(2)
            )
            one[0][:, 1] = other[0][:, 0] = one[2][:, 0]
            one[1][:, 1] = other[1][:, 0] = one[1][:, :2].mean(axis=1)
            one[2][:, :2] = other[2][:, ::2] = -1
            triangles[split], weights[split], middle[split], lengths[split] = one
            triangles, weights, middle, lengths, parent = (
                np.concatenate(pair)
                for pair in zip(
                    (triangles, weights, middle, lengths, parent),
                    (*other, parent[split]),
                    strict=True,
                )
            )
