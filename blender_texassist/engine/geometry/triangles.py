"""Measures and connectivity of triangles given by their corners, shape (T, 3, 3).

Half-edge 3t + k runs from corner k of triangle t to the next corner.
"""

from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import inlined, kernel, lean_kernel
from .vectors import Vector, along, corner, cross, dot, minus, norm, normalized, row, store


@kernel
def measure(corners: Floats) -> tuple[Floats, Floats, Floats]:
    """Area (T,), unit normal (T, 3) and edge lengths (T, 3)."""
    count = len(corners)
    area, normal, lengths = np.empty(count), np.empty((count, 3)), np.empty((count, 3))
    for t in range(count):
        a, b, c = corner(corners, t, 0), corner(corners, t, 1), corner(corners, t, 2)
        doubled = cross(minus(b, a), minus(c, a))
        area[t] = 0.5 * norm(doubled)
        store(normal, t, normalized(doubled))
        store(lengths, t, (norm(minus(b, a)), norm(minus(c, b)), norm(minus(a, c))))
    return area, normal, lengths


@kernel
def cosines(normal: Floats, a: Ints, b: Ints) -> Floats:
    """Between the normals of each triangle a[i] and b[i]."""
    result = np.empty(len(a))
    for i in range(len(a)):
        result[i] = dot(row(normal, a[i]), row(normal, b[i]))
    return result


def find_twins(corners: Floats, owner: Ints) -> Ints:
    """The other half-edge of each half-edge, (3T,); -1 unless exactly two share the edge.

    Corners of one owner at one position count as one vertex, so loose triangles connect.
    """
    return pair_edges(weld_corners(corners, owner))


def weld_corners(corners: Floats, owner: Ints) -> Ints:
    """The vertex of each corner, (3T,): the first corner of its owner at the same position."""
    return first_alike(corners.reshape(-1, 3), np.repeat(owner, 3))


def first_alike(points: Floats, owner: Ints) -> Ints:
    """For each point, the first of its owner's that is at exactly the same place."""
    return _weld(np.ascontiguousarray(points, np.float64), owner)


@inlined
def _bits(points: Floats, i: int) -> tuple[Any, Any, Any]:
    x, y, z = points[i, 0] + 0.0, points[i, 1] + 0.0, points[i, 2] + 0.0  # -0.0 becomes 0.0
    return (
        np.float64(x).view(np.uint64),
        np.float64(y).view(np.uint64),
        np.float64(z).view(np.uint64),
    )


@inlined
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(32))


@kernel
def _weld(points: Floats, owner: Ints) -> Ints:
    table = np.full(2 * len(points) + 1, -1, np.int32)
    vertex = np.empty(len(points), np.int32)
    for i in range(len(points)):
        bits = _bits(points, i)
        key = _mix(_mix(_mix(np.uint64(owner[i]), bits[0]), bits[1]), bits[2])
        slot = int(np.int64(_mix(key, key >> np.uint64(7)) % np.uint64(len(table))))
        while table[slot] >= 0:
            j = table[slot]
            if _bits(points, j) == bits and owner[i] == owner[j]:
                break
            slot = (slot + 1) % len(table)
        if table[slot] < 0:
            table[slot] = i
        vertex[i] = table[slot]
    return vertex


@inlined
def _edge_key(vertex: Ints, edge: int) -> np.uint64:
    a, b = vertex[edge], vertex[edge - edge % 3 + (edge + 1) % 3]
    return np.uint64(min(a, b)) << np.uint64(32) | np.uint64(max(a, b))


@kernel
def pair_edges(vertex: Ints) -> Ints:
    """As `find_twins`, from the vertex of each corner."""
    table = np.full(2 * len(vertex) + 1, -1, np.int32)
    twin = np.full(len(vertex), -1, np.int32)
    crowded = np.zeros(len(vertex), np.bool_)
    for edge in range(len(vertex)):
        key = _edge_key(vertex, edge)
        slot = int(np.int64(_mix(np.uint64(0), key) % np.uint64(len(table))))
        while table[slot] >= 0 and _edge_key(vertex, table[slot]) != key:
            slot = (slot + 1) % len(table)
        first = table[slot]
        if first < 0:
            table[slot] = edge
        elif twin[first] >= 0:
            crowded[first] = True
            twin[twin[first]] = -1
            twin[first] = -1
        elif not crowded[first]:
            twin[first], twin[edge] = edge, first
    return twin


@lean_kernel
def closest_point(
    corners: Floats, normals: Floats, triangle: int, point: Vector
) -> tuple[Vector, float]:
    """The point of a triangle that is nearest to `point`, and their squared distance."""
    normal = row(normals, triangle)
    height = dot(minus(point, corner(corners, triangle, 0)), normal)
    best, best_squared = along(point, normal, -height), np.inf
    for k in range(3):
        start = corner(corners, triangle, k)
        edge, offset = minus(corner(corners, triangle, k + 1), start), minus(point, start)
        if dot(cross(edge, offset), normal) < 0.0:
            on_edge = along(start, edge, min(max(dot(offset, edge) / dot(edge, edge), 0.0), 1.0))
            gap = minus(point, on_edge)
            if dot(gap, gap) < best_squared:
                best, best_squared = on_edge, dot(gap, gap)
    return best, height * height if best_squared == np.inf else best_squared


@inlined
def squared_gap_to_box(corners: Floats, triangle: int, point: Vector) -> float:
    """From `point` to a triangle's bounding box: a quick lower bound for `closest_point`."""
    squared = 0.0
    for axis in range(3):
        a, b, c = corners[triangle, 0, axis], corners[triangle, 1, axis], corners[triangle, 2, axis]
        squared += max(min(a, b, c) - point[axis], point[axis] - max(a, b, c), 0.0) ** 2
    return squared
