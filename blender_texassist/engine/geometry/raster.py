"""Which triangle covers each texel. Points are in texels, with texel centres on whole numbers."""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import (
    inlined,
    kernel,
    lean_kernel,
    parallel_kernel,
    prange,
    thread_count,
    unsigned,
    whole,
)

Point = tuple[float, float]


def rasterise(points: Floats, triangles: Ints, width: int, height: int) -> Ints:
    """(height, width), and -1 where there is none. Triangles that share an edge leave no gap."""
    covering = np.full((height, width), -1, np.int32)
    _fill(
        np.ascontiguousarray(points, np.float64),
        np.ascontiguousarray(triangles, np.int32),
        covering,
        thread_count(),
    )
    return covering


@inlined
def point(points: Floats, index: int) -> Point:
    return points[index, 0], points[index, 1]


@inlined
def _slant(low: Point, high: Point) -> float:
    return (high[0] - low[0]) / (high[1] - low[1])


@inlined
def _ceiling(value: float, least: int, most: int) -> int:
    return math.ceil(min(max(value, least), most))


@parallel_kernel
def _fill(points: Floats, triangles: Ints, covering: Ints, bands: int) -> None:
    for band in prange(bands):
        rows = len(covering)
        _fill_rows(
            points,
            triangles,
            covering,
            whole(band * rows // bands),
            whole((band + 1) * rows // bands),
        )


@lean_kernel
def _fill_rows(points: Floats, triangles: Ints, covering: Ints, first: int, end: int) -> None:
    width = covering.shape[1]
    for t in range(len(triangles)):
        a = point(points, unsigned(triangles[t, 0]))
        b, c = point(points, unsigned(triangles[t, 1])), point(points, unsigned(triangles[t, 2]))
        if max(a[1], b[1], c[1]) < first or min(a[1], b[1], c[1]) > end:
            continue
        if not math.isfinite(a[0] + a[1] + b[0] + b[1] + c[0] + c[1]):
            continue
        a, b = (a, b) if a[1] <= b[1] else (b, a)
        b, c = (b, c) if b[1] <= c[1] else (c, b)
        a, b = (a, b) if a[1] <= b[1] else (b, a)
        # An edge is always followed from its lower end, so both its triangles find the same X.
        long, lower, upper = _slant(a, c), _slant(a, b), _slant(b, c)
        for y in range(_ceiling(a[1], first, end), _ceiling(c[1], first, end)):
            one = a[0] + (y - a[1]) * long
            other = a[0] + (y - a[1]) * lower if y < b[1] else b[0] + (y - b[1]) * upper
            left, right = _ceiling(min(one, other), 0, width), _ceiling(max(one, other), 0, width)
            for x in range(unsigned(left), unsigned(right)):
                covering[unsigned(y), x] = t


@inlined
def barycentric(a: Point, b: Point, c: Point, x: float, y: float) -> Point:
    """The shares of b and c. They run on outside the triangle, and are 0 where it has no area."""
    bx, by, cx, cy = b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]
    area = bx * cy - by * cx
    scale = 1.0 / area if area != 0.0 else 0.0
    x, y = x - a[0], y - a[1]
    return (x * cy - y * cx) * scale, (y * bx - x * by) * scale


@kernel
def margin_texels(covering: Ints, width: int) -> tuple[Ints, Ints]:
    """The bare texels within `width` of covered ones, and a nearest covered one of each; flat."""
    rows, columns = covering.shape
    flat = covering.ravel()
    bare = 0
    for texel in range(len(flat)):
        bare += flat[texel] < 0
    targets, count = np.empty(bare, np.int32), 0
    if not bare:
        return targets, targets
    source = np.full(len(flat), -1, np.int32)
    done = 0
    for ring in range(width + 1):
        # The first round starts from every covered texel, and later ones from the last ring.
        end = count
        for item in range(len(flat)) if ring == 0 else range(done, end):
            texel = item if ring == 0 else targets[item]
            if ring == width or (ring == 0 and flat[texel] < 0):
                continue
            y, x = divmod(texel, columns)
            for other, inside in (
                (texel - 1, x > 0),
                (texel + 1, x + 1 < columns),
                (texel - columns, y > 0),
                (texel + columns, y + 1 < rows),
            ):
                if inside and flat[other] < 0 and source[other] < 0:
                    source[other] = texel if ring == 0 else source[texel]
                    targets[count] = other
                    count += 1
        done = end
    return targets[:count], source[targets[:count]]
