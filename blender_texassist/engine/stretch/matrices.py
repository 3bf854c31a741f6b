"""Two-by-two matrices as tuples, row by row."""

import math

from ..arrays import Floats, Ints
from ..compiling import inlined

Matrix = tuple[float, float, float, float]


@inlined
def matrix(array: Floats, index: int) -> Matrix:
    return array[index, 0], array[index, 1], array[index, 2], array[index, 3]


@inlined
def times(a: Matrix, b: Matrix) -> Matrix:
    return (
        a[0] * b[0] + a[1] * b[2],
        a[0] * b[1] + a[1] * b[3],
        a[2] * b[0] + a[3] * b[2],
        a[2] * b[1] + a[3] * b[3],
    )


@inlined
def determinant(a: Matrix) -> float:
    return a[0] * a[3] - a[1] * a[2]


@inlined
def inverse(a: Matrix) -> Matrix:
    scale = 1.0 / determinant(a)
    return a[3] * scale, -a[1] * scale, -a[2] * scale, a[0] * scale


@inlined
def sides(points: Floats, triangles: Ints, t: int) -> Matrix:
    """Return the matrix whose columns run from a triangle's first corner to the other two."""
    a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
    return (
        points[b, 0] - points[a, 0],
        points[c, 0] - points[a, 0],
        points[b, 1] - points[a, 1],
        points[c, 1] - points[a, 1],
    )


@inlined
def strain(a: Matrix) -> float:
    """The most that any length changes, as a share of itself."""
    mean = math.sqrt((a[0] + a[3]) ** 2 + (a[2] - a[1]) ** 2) / 2
    spread = math.sqrt((a[0] - a[3]) ** 2 + (a[2] + a[1]) ** 2) / 2
    return max(abs(mean + spread - 1), abs(abs(mean - spread) - 1))
