"""The lie of the land: its range of heights and slopes, and its curvature."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ..blender_io import stored
from ..blender_io.meshes import carriers
from ..blender_io.meshes.mesh_values import (
    all_evaluated,
    faces_down,
    matrix_of,
    read_values,
    world_normals,
    world_positions,
)
from ..engine.arrays import Floats
from .curvature import measure_curvature

_SAMPLES = 20_000


class Relief(NamedTuple):
    size: float  # the longest side of the bounding box
    lowest: float
    highest: float
    heights: Floats  # of a sample of the vertices

    def level(self, share: float) -> float:
        """Return the height midway between this share of the range and this quantile of it."""
        span = self.highest - self.lowest
        if span < 0.004 * self.size:  # a plain, whose hills are yet to be sculpted
            return self.highest + 0.2 * self.size * share
        return float(np.quantile(self.heights, share) + self.lowest + share * span) / 2


def measure_relief(objects: Sequence[bpy.types.Object]) -> Relief:
    points = np.concatenate([world_positions(obj) for obj in all_evaluated(objects)])
    low, high = ([x(points[:, axis]) for axis in range(3)] for x in (np.nanmin, np.nanmax))
    heights = points[:: len(points) // _SAMPLES + 1, 2]
    size = float(np.subtract(high, low).max()) or 1.0
    return Relief(size, float(low[2]), float(high[2]), heights[np.isfinite(heights)])


def slopes(obj: bpy.types.Object, normals: str) -> Floats:
    """Return radians of slope from an evaluated object's "vertex_normals" or "polygon_normals"."""
    mesh = obj.data
    matrix = matrix_of(obj)
    up = world_normals(getattr(mesh, normals), matrix)[:, 2]
    return np.arccos(np.clip(-up if faces_down(mesh, matrix) else up, -1.0, 1.0))


def curvature_radius(objects: Sequence[bpy.types.Object], relief: Relief) -> float:
    """Measure the radius of the sharper ridges and hollows."""
    for obj in objects:
        carriers.keep_modifier(obj, stored.CURVATURE_GROUP, measure_curvature)
    bends = np.concatenate([read_curvatures(obj.data) for obj in all_evaluated(objects)])
    return 1.0 / max(float(np.nanquantile(np.abs(bends), 0.9)), 1.0 / relief.size)


def read_curvatures(mesh: bpy.types.Mesh) -> Floats:
    values = read_values(mesh, stored.CURVATURE)
    return np.zeros((len(mesh.vertices), 1)) if values is None else values
