"""Joining split vertices, and dropping the triangles that a front cannot cross."""

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Bools, Floats, Ints
from ..geometry.groups import components
from ..geometry.triangles import first_alike
from .surface import number_edges

_HAIR = 1e-6  # of the whole size: open edges this near are one


def weld(points: Floats, triangles: Ints, owner: Ints) -> tuple[Floats, Ints]:
    """The distinct points, and which of them each vertex is. Owners are never joined."""
    first = first_alike(points, owner)
    corners = first[triangles].ravel()
    edge, halves = number_edges(corners, len(points))
    border = halves[np.bincount(edge) == 1]
    if len(border):
        ends = np.unique(corners[np.concatenate([border, border - border % 3 + (border + 1) % 3])])
        ends = ends[np.isfinite(points[ends]).all(axis=1)]
        hair = _HAIR * np.ptp(points[ends], axis=0).max(initial=0.0) if len(ends) else 0.0
        a, b = ends[cKDTree(points[ends]).query_pairs(hair, output_type="ndarray").T]
        if len(a):
            group = components(len(points), a[owner[a] == owner[b]], b[owner[a] == owner[b]])
            first = np.unique(group, return_index=True)[1][group[first]]
    is_kept = first == np.arange(len(points))
    return points[is_kept], (np.cumsum(is_kept, dtype=np.int32) - 1)[first]


def is_proper(points: Floats, triangles: Ints) -> Bools:
    a, b, c = triangles.T
    is_sound = np.isfinite(points @ np.ones(3))
    return (a != b) & (b != c) & (c != a) & is_sound[a] & is_sound[b] & is_sound[c]


def distinct(triangles: Ints) -> Ints:
    """Drop repeated triangles. A two-sided face would double every path that crosses it."""
    a, b, c = triangles.T
    keys = np.empty((len(triangles), 3))
    keys[:, 0] = np.minimum(np.minimum(a, b), c)
    keys[:, 1] = np.maximum(np.maximum(a, b), c)
    keys[:, 2] = a + b + c
    return triangles[first_alike(keys, np.zeros(len(keys), np.int32)) == np.arange(len(keys))]
