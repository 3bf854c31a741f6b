"""The nearest point of a set of triangles."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import inlined, lean_kernel
from .boxtree import STACK_DEPTH, BoxTree, build_tree
from .triangles import closest_point, measure
from .vectors import Vector, corner, cross, dot, minus, row


class Nearest(NamedTuple):
    triangle: Ints  # (N,) -1 where none is near enough
    weights: Floats  # (N, 3) of its corners
    distance: Floats  # (N,)


class Finder:
    def __init__(self, corners: Floats) -> None:
        self._middle = corners[0, 0].copy()  # the tree's boxes are single precision
        self._corners = corners - self._middle
        self.areas, self.normals, self.lengths = measure(self._corners)
        self._tree = build_tree(self._corners)

    def nearest(
        self,
        points: Floats,
        within: Floats | float = np.inf,
        groups: tuple[Ints, Ints] | None = None,
    ) -> Nearest:
        """With `groups`, of the triangles and of the points, a point passes over its own group."""
        count = len(points)
        found = Nearest(
            np.full(count, -1, np.int32), np.zeros((count, 3)), np.full(count, within, np.float64)
        )
        theirs, own = (np.asarray(x, np.int32) for x in groups or ((), ()))
        pending = np.empty(STACK_DEPTH, np.int32)
        points = np.ascontiguousarray(points - self._middle)
        _search(self._tree, self._corners, self.normals, points, theirs, own, pending, found)
        return found

    def places(self, found: Nearest) -> Floats:
        return np.einsum("nk,nkd->nd", found.weights, self._corners[found.triangle]) + self._middle


@inlined
def _squared_gap(boxes: Floats, node: int, point: Vector) -> float:
    total = 0.0
    for axis in range(3):
        low, high = boxes[node, axis], boxes[node, axis + 3]
        slack = 2e-7 * max(abs(low), abs(high))
        total += max(low - point[axis] - slack, point[axis] - high - slack, 0.0) ** 2
    return total


@lean_kernel
def _search(
    tree: BoxTree,
    corners: Floats,
    normals: Floats,
    points: Floats,
    theirs: Ints,
    own: Ints,
    pending: Ints,
    found: Nearest,
) -> None:
    boxes, child = tree
    for i in range(len(points)):
        point, best, depth = row(points, i), found.distance[i] ** 2, 1
        pending[0] = 0
        while depth:
            depth -= 1
            left = child[pending[depth]]
            if _squared_gap(boxes, pending[depth], point) > best:
                continue
            if left >= 0:
                nearer = int(
                    _squared_gap(boxes, left + 1, point) < _squared_gap(boxes, left, point)
                )
                pending[depth], pending[depth + 1] = left + 1 - nearer, left + nearer
                depth += 2
                continue
            t, normal = ~left, row(normals, ~left)
            if dot(normal, normal) < 0.5 or (len(own) and theirs[t] == own[i]):
                continue
            spot, squared = closest_point(corners, normals, t, point)
            if squared <= best:
                best, found.triangle[i], total = squared, t, 0.0
                for k in range(3):
                    a = minus(corner(corners, t, k + 1), spot)
                    b = minus(corner(corners, t, k + 2), spot)
                    found.weights[i, k] = max(dot(cross(a, b), normal), 1e-300)
                    total += found.weights[i, k]
                for k in range(3):
                    found.weights[i, k] /= total
        found.distance[i] = np.sqrt(best)
