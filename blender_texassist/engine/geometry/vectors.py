"""Three-vectors as tuples, which kernels keep in registers."""

import math

from ..arrays import Floats
from ..compiling import inlined

Vector = tuple[float, float, float]


@inlined
def row(array: Floats, index: int) -> Vector:
    return float(array[index, 0]), float(array[index, 1]), float(array[index, 2])


@inlined
def store(array: Floats, index: int, a: Vector) -> None:
    array[index, 0], array[index, 1], array[index, 2] = a


@inlined
def corner(corners: Floats, triangle: int, k: int) -> Vector:
    k %= 3
    return corners[triangle, k, 0], corners[triangle, k, 1], corners[triangle, k, 2]


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def along(origin: Vector, direction: Vector, distance: float) -> Vector:
    return (
        origin[0] + direction[0] * distance,
        origin[1] + direction[1] * distance,
        origin[2] + direction[2] * distance,
    )


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def norm(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inlined
def normalized(a: Vector) -> Vector:
    return scaled(a, 1.0 / max(norm(a), 1e-300))


@inlined
def tangent_frame(normal: Vector) -> tuple[Vector, Vector]:
    """The level and the uphill direction in a plane; X and Y where the plane itself is level."""
    level = (-normal[1], normal[0], 0.0)
    if dot(level, level) < 1e-4:
        level = along((1.0, 0.0, 0.0), normal, -normal[0])
    level = normalized(level)
    return level, cross(normal, level)
