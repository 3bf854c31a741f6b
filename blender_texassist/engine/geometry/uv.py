"""Measuring and projecting texture coordinates on polygons."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiling import inlined, kernel
from .vectors import Vector, along, cross, dot, minus, norm, normalized, row, scaled, store


class Polygons(NamedTuple):
    start: Ints  # (F + 1,) face f has corners start[f]:start[f + 1]
    points: Floats  # (C, 3) of each corner


@kernel
def measure_polygons(polygons: Polygons) -> tuple[Floats, Floats]:
    """Area (F,) and unit normal (F, 3)."""
    start, points = polygons
    area, normal = np.empty(len(start) - 1), np.empty((len(start) - 1, 3))
    for f in range(len(area)):
        total, origin = (0.0, 0.0, 0.0), row(points, start[f])
        for c in range(start[f] + 1, start[f + 1] - 1):
            total = along(
                total, cross(minus(row(points, c), origin), minus(row(points, c + 1), origin)), 0.5
            )
        area[f] = norm(total)
        store(normal, f, normalized(total))
    return area, normal


@kernel
def checksums(start: Ints, uv: Floats, stored: Ints) -> Ints:
    """A checksum of each face's UVs that is never 0, of the same kind as its `stored` one.

    Odd ones are those of version 0.2.0, which miss a doubling of all values. The rest are even.
    """
    bits = uv.view(np.int32)
    found = np.empty(len(start) - 1, np.int32)
    for f in range(len(found)):
        is_odd, total = stored[f] & 1, 17
        for c in range(start[f], start[f + 1]):
            total = total * 1000003 + bits[c, 0] * 8191 + bits[c, 1]
            total = total & 0x7FFFFFFF if is_odd else total % 1_073_741_789
        found[f] = total | 1 if is_odd else 2 * total + 2
    return found


@kernel
def measure_uvs(start: Ints, uv: Floats) -> tuple[Floats, Bools]:
    """Each face's UV area, and whether it has no UVs at all."""
    area, missing = np.zeros(len(start) - 1), np.ones(len(start) - 1, np.bool_)
    for f in range(len(area)):
        first, size = start[f], 0.0
        for c in range(first, start[f + 1]):
            u, v = float(uv[c, 0]) - uv[first, 0], float(uv[c, 1]) - uv[first, 1]
            size = max(size, u * u + v * v)
            if abs(uv[c, 0]) + abs(uv[c, 1]) > 0:  # which NaN is not
                missing[f] = False
            if c + 1 < start[f + 1]:
                area[f] += 0.5 * abs(
                    u * (uv[c + 1, 1] - uv[first, 1]) - v * (uv[c + 1, 0] - uv[first, 0])
                )
        area[f] = area[f] if area[f] > 1e-6 * size else 0.0
    return area, missing


@kernel
def measure_stretch(polygons: Polygons, uv: Floats) -> Floats:
    """How much longer a texel is than it is wide, at each face's first corner; at least 1."""
    start, points = polygons
    stretch = np.ones(len(start) - 1)
    for f in range(len(stretch)):
        o, p, q = start[f], start[f] + 1, start[f + 1] - 1
        a, b = minus(row(points, p), row(points, o)), minus(row(points, q), row(points, o))
        along_u = along(scaled(a, uv[q, 1] - uv[o, 1]), b, uv[o, 1] - uv[p, 1])
        along_v = along(scaled(b, uv[p, 0] - uv[o, 0]), a, uv[o, 0] - uv[q, 0])
        size = norm(cross(along_u, along_v))
        if size > 0.0:
            half = 0.5 * (dot(along_u, along_u) + dot(along_v, along_v)) / size
            stretch[f] = half + np.sqrt(max(half * half - 1.0, 0.0))
    return stretch


@inlined
def level_axis(normal: Vector) -> Vector:
    """The direction in a face that U follows."""
    level = (-normal[1], normal[0], 0.0)
    if dot(level, level) < 0.02:  # a floor that is barely tilted has no uphill to speak of
        level = along((1.0, 0.0, 0.0), normal, -normal[0])
    return normalized(level)


@kernel
def project(
    polygons: Polygons,
    normals: Floats,
    curved: Bools,
    is_unrolled: Bools,
    flat: Floats,
    faces: Ints,
    scale: Floats,
    turned: Bools,
    uv: Floats,
) -> None:
    """Give `faces` UVs with U level and V uphill, continuous over each plane.

    `scale` and `turned` follow `faces`. Unrolled faces take their corners' `flat` places. Other
    curved ones face the nearest axis, which keeps the texture whole.
    """
    start, points = polygons
    for i, f in enumerate(faces):
        normal = row(normals, f)
        if curved[f]:
            x, y, z = abs(normal[0]) * 1.001, abs(normal[1]), abs(normal[2]) * 1.002
            top = max(x, y, z)
            normal = normalized(
                (normal[0] * (x == top), normal[1] * (y == top), normal[2] * (z == top))
            )
        level = level_axis(normal)
        uphill = cross(normal, level)
        for c in range(start[f], start[f + 1]):
            u, v = dot(row(points, c), level), dot(row(points, c), uphill)
            u, v = (flat[c, 0], flat[c, 1]) if is_unrolled[f] else (u, v)
            u, v = (v, -u) if turned[i] else (u, v)
            uv[c, 0], uv[c, 1] = u * scale[i, 0], v * scale[i, 1]
