"""An image with a patch for each large face, to hold what varies inside that face."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import kernel
from ..geometry.packing import pack
from ..geometry.raster import barycentric, point
from ..geometry.uv import Polygons, measure_polygons

_RIM = 3  # texels that a patch takes besides its face, for blending at the edges
_NARROWEST = 2


def lay_out(polygons: Polygons, texel: float) -> tuple[Floats, tuple[int, int]]:
    """Each corner's place in texels, and the size of the image."""
    start, points = polygons
    face = np.repeat(np.arange(len(start) - 1), np.diff(start))
    following = np.arange(len(points)) + 1
    following[start[1:] - 1] = start[:-1]
    sides = points[following] - points
    lengths = np.linalg.norm(sides, axis=1)
    longest = np.lexsort((lengths, face))[start[1:] - 1]
    across = sides[longest] / lengths[longest, None]
    frames = np.stack([across, np.cross(measure_polygons(polygons)[1], across)], axis=1)
    flat = np.einsum("cad,cd->ca", frames[face], points - points[start[face]])
    low = np.minimum.reduceat(flat, start[:-1])
    extent = np.maximum.reduceat(flat, start[:-1]) - low
    sizes = np.maximum(np.ceil(extent / texel), _NARROWEST).astype(np.int64)
    width = max(int(np.sqrt((sizes + _RIM).prod(axis=1).sum())) + 1, int(sizes[:, 0].max()) + _RIM)
    corners, height = pack(sizes + _RIM, width)
    scale = sizes / np.maximum(extent, 1e-30)
    return (flat - low[face]) * scale[face] + corners[face] + 1, (width, height)


class Texels(NamedTuple):
    size: tuple[int, int]
    vertices: Ints  # (height * width, 3)
    weights: Floats  # likewise; all 0 for a texel that no face shows

    def fill(self, values: Floats, pixels: Floats, channel: int) -> None:
        """Blend one value for each vertex into a channel of (height, width, 4) pixels."""
        _blend(
            np.ascontiguousarray(values, np.float32),
            self.vertices,
            self.weights,
            pixels.reshape(-1, 4),
            channel,
        )


def find_texels(places: Floats, triangles: Ints, size: tuple[int, int]) -> Texels:
    """Find the triangle and weights of each texel, from the (T, 3, 2) places of the corners."""
    points = np.ascontiguousarray(places.reshape(-1, 2), np.float64)
    return Texels(size, *_weigh(points, triangles, *size))


@kernel
def _weigh(points: Floats, triangles: Ints, width: int, height: int) -> tuple[Ints, Floats]:
    vertices = np.zeros((width * height, 3), np.int32)
    weights = np.zeros((width * height, 3), np.float32)
    # A texel takes the triangle that it is least outside, so values run on past a face's edge.
    outside = np.full(width * height, np.inf)
    for t in range(len(triangles)):
        a, b, c = point(points, 3 * t), point(points, 3 * t + 1), point(points, 3 * t + 2)
        left, right = int(min(a[0], b[0], c[0])), int(max(a[0], b[0], c[0]) + 1)
        low, high = int(min(a[1], b[1], c[1])), int(max(a[1], b[1], c[1]) + 1)
        for y in range(low, min(high + 1, height)):
            for x in range(left, min(right + 1, width)):
                at_b, at_c = barycentric(a, b, c, x, y)
                beyond, texel = -min(at_b, at_c, 1 - at_b - at_c), y * width + x
                if beyond < outside[texel] and (
                    at_b != 0 or at_c != 0 or (x == a[0] and y == a[1])
                ):
                    outside[texel] = beyond
                    vertices[texel, 0], vertices[texel, 1], vertices[texel, 2] = triangles[t]
                    weights[texel, 0] = 1 - at_b - at_c
                    weights[texel, 1] = at_b
                    weights[texel, 2] = at_c
    return vertices, weights


@kernel
def _blend(values: Floats, vertices: Ints, weights: Floats, pixels: Floats, channel: int) -> None:
    for i in range(len(vertices)):
        total = np.float32(0)
        for k in range(3):
            total += values[np.uint32(vertices[i, k])] * weights[i, k]
        pixels[i, channel] = total
