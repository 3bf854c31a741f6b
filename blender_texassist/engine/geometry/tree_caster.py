"""Casting rays through a BoxTree, for work that has few rays for each triangle."""

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import inlined, lean_kernel, parallel_kernel, prange
from .boxtree import STACK_DEPTH, BoxTree, build_tree
from .vectors import Vector, corner, cross, dot, minus, row

_RAYS_PER_TASK = 256
_Single = tuple[np.float32, np.float32, np.float32]
_ZERO = np.float32(0.0)
_ROUNDING = np.float32(1.00001)  # so that a ray does not slip past the flat box of a flat triangle


class TreeCaster:
    """A ray costs twice Embree's, but all cores cast, and the set-up is ten times as quick."""

    batch_size = 1 << 16

    def __init__(self, corners: Floats, tree: BoxTree | None = None) -> None:
        self._corners = corners
        self._tree = tree or build_tree(corners)

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Ints]:
        distance = np.full(len(origins), reach, np.float32)
        triangle = np.full(len(origins), -1, np.int32)
        _cast(self._corners, self._tree, origins, directions, distance, triangle)
        return distance, triangle


@parallel_kernel
def _cast(
    corners: Floats,
    tree: BoxTree,
    origins: Floats,
    directions: Floats,
    distance: Floats,
    triangle: Ints,
) -> None:
    for task in prange((len(origins) + _RAYS_PER_TASK - 1) // _RAYS_PER_TASK):
        pending = np.empty(STACK_DEPTH, np.int32)
        for ray in range(task * _RAYS_PER_TASK, min((task + 1) * _RAYS_PER_TASK, len(origins))):
            distance[ray], triangle[ray] = _first_hit(
                corners, tree, row(origins, ray), row(directions, ray), distance[ray], pending
            )


@lean_kernel
def _first_hit(
    corners: Floats,
    tree: BoxTree,
    origin: Vector,
    direction: Vector,
    reach: np.float32,
    pending: Ints,
) -> tuple[np.float32, int]:
    boxes, child = tree
    start = np.float32(origin[0]), np.float32(origin[1]), np.float32(origin[2])
    inverse = (
        np.float32(1.0 / (direction[0] + 1e-30)),
        np.float32(1.0 / (direction[1] + 1e-30)),
        np.float32(1.0 / (direction[2] + 1e-30)),
    )
    hit = -1
    pending[0] = child[0]
    depth = 1
    while depth:
        depth -= 1
        left = int(pending[np.uint64(depth)])
        while left >= 0:
            near, far = np.uint64(left), np.uint64(left + 1)
            to_near = _entry(boxes, near, start, inverse, reach)
            to_far = _entry(boxes, far, start, inverse, reach)
            if to_far < to_near:
                near, far, to_near, to_far = far, near, to_far, to_near
            if to_near > reach:
                break
            pending[np.uint64(depth)] = child[far]
            depth += int(to_far <= reach)
            left = int(child[near])
        if left < 0:
            distance = _to_triangle(corners, ~left, origin, direction)
            if distance < reach:
                reach, hit = np.float32(distance), ~left
    return reach, hit


@inlined
def _entry(
    boxes: Floats, node: np.uint64, start: _Single, inverse: _Single, reach: np.float32
) -> np.float32:
    """How far the ray goes before it enters a node's box; infinity if it misses."""
    enters, leaves = _ZERO, reach
    for axis in range(3):
        a = (boxes[node, axis] - start[axis]) * inverse[axis]
        b = (boxes[node, axis + 3] - start[axis]) * inverse[axis]
        enters = max(enters, min(a, b))
        leaves = min(leaves, max(a, b))
    return enters if enters <= leaves * _ROUNDING else np.float32(np.inf)


@inlined
def _to_triangle(corners: Floats, triangle: int, origin: Vector, direction: Vector) -> float:
    """The distance to a triangle, from either side, by Möller and Trumbore; infinity for a miss."""
    first = corner(corners, triangle, 0)
    side = minus(corner(corners, triangle, 1), first)
    other_side = minus(corner(corners, triangle, 2), first)
    offset = minus(origin, first)
    across, upward = cross(direction, other_side), cross(offset, side)
    scale = 1.0 / dot(side, across)
    u, v = dot(offset, across) * scale, dot(direction, upward) * scale
    distance = dot(other_side, upward) * scale
    return distance if u >= 0.0 and v >= 0.0 and u + v <= 1.0 and distance > 0.0 else np.inf
