"""Casting rays through a WideTree."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..arrays import Floats, Ints
from ..compiling import inlined, lean_kernel, parallel_kernel, prange
from .vectors import Vector, corner, cross, dot, minus, row
from .wide_tree import Scratch, WideTree, build_wide_tree, entered, line_along, new_scratch

_RAYS_PER_TASK = 256


class TreeCaster:
    """Unlike with embreex, all cores cast, and the set-up is quick."""

    batch_size = 1 << 16

    def __init__(self, corners: Floats, tree: WideTree | None = None) -> None:
        self._corners = corners
        self._tree = tree or build_wide_tree(corners)

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Ints]:
        distance = np.full(len(origins), reach, np.float32)
        triangle = np.full(len(origins), -1, np.int32)
        _cast(self._corners, self._tree, origins, directions, distance, triangle)
        return distance, triangle


@parallel_kernel
def _cast(
    corners: Floats,
    tree: WideTree,
    origins: Floats,
    directions: Floats,
    distance: Floats,
    triangle: Ints,
) -> None:
    for task in prange((len(origins) + _RAYS_PER_TASK - 1) // _RAYS_PER_TASK):
        scratch = new_scratch()
        for ray in range(task * _RAYS_PER_TASK, min((task + 1) * _RAYS_PER_TASK, len(origins))):
            distance[ray], triangle[ray] = _first_hit(
                corners, tree, row(origins, ray), row(directions, ray), distance[ray], scratch
            )


@lean_kernel
def _first_hit(
    corners: Floats,
    tree: WideTree,
    origin: Vector,
    direction: Vector,
    reach: np.float32,
    scratch: Scratch,
) -> tuple[np.float32, int]:
    pending, pending_entries, entries = scratch
    line, hit = line_along(origin, direction, 0.0), -1
    pending[0], pending_entries[0] = 0, 0.0
    depth = 1
    while depth:
        depth -= 1
        if pending_entries[np.uint64(depth)] > reach:
            continue
        node, first = pending[np.uint64(depth)], depth
        bits = entered(tree.boxes, node, line, reach, entries)
        while bits:
            slot = np.uint64(trailing_zeros(bits))
            bits &= bits - 1
            child = tree.child[np.uint64(node), slot]
            if child < 0:
                distance = _to_triangle(corners, ~child, origin, direction)
                if distance < reach:
                    reach, hit = np.float32(distance), ~child
                continue
            place = depth  # sorted in, so that the nearest is taken next
            while place > first and pending_entries[np.uint64(place - 1)] < entries[slot]:
                pending[np.uint64(place)] = pending[np.uint64(place - 1)]
                pending_entries[np.uint64(place)] = pending_entries[np.uint64(place - 1)]
                place -= 1
            pending[np.uint64(place)], pending_entries[np.uint64(place)] = child, entries[slot]
            depth += 1
    return reach, hit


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
