"""Scenes as plain arrays."""

import numpy as np

from blender_texassist.engine.assign.layout import Soup, lay_out
from blender_texassist.engine.assign.learned.description.descriptors import describe
from blender_texassist.engine.assign.learned.description.parts import describe_parts
from blender_texassist.engine.assign.learned.model import shipped_weights
from blender_texassist.engine.assign.learned.scene import prepare
from blender_texassist.engine.progress import drain


def quad(origin, u, v):
    o, u, v = (np.array(x, float) for x in (origin, u, v))
    return np.array([[o, o + u, o + u + v], [o, o + u + v, o + v]])


def cuboid(low, size):
    x, y, z = np.diag(np.array(size, float))
    high = np.add(low, size)
    sides = [(low, y, x), (low, x, z), (low, z, y), (high, -x, -y), (high, -z, -x), (high, -y, -z)]
    return [quad(*side) for side in sides]


def sheet(points):
    """Triangles over a grid of points (rows, columns, 3)."""
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def sphere(rings, radius=1.0):
    down, around = np.meshgrid(
        np.linspace(0, np.pi, rings + 1),
        np.arange(2 * rings + 1) % (2 * rings) * np.pi / rings,
        indexing="ij",
    )
    ring = np.sin(down).round(12)
    return sheet(
        radius * np.stack([ring * np.cos(around), ring * np.sin(around), np.cos(down)], axis=2)
    )


def town(seed, count=25):
    rng = np.random.default_rng(seed)
    pieces = [quad((-2, -2, 0), (44, 0, 0), (0, 44, 0))]
    for cell in range(count):
        pieces += cuboid(
            (8 * (cell % 5) + rng.random(), 8 * (cell // 5) + rng.random(), 0), rng.uniform(1, 6, 3)
        )
    return pieces


def layout_of(pieces, *, given=True):
    """With `given`, surface i is piece i."""
    corners = np.concatenate(pieces)
    surface = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    count = len(corners)
    soup = Soup(
        corners,
        np.arange(count),
        np.zeros(count, np.int32),
        surface if given else np.full(count, -1),
    )
    return drain(lay_out(soup))


def learned_scene(layout):
    descriptors = drain(describe(layout))
    parts = describe_parts(descriptors, layout.cues)
    return drain(prepare(descriptors, parts, shipped_weights()))
