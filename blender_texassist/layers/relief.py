"""The lie of the land: its range of heights and slopes, its curvature, and the seams of tiles."""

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
from ..blender_io.meshes.shapes import border_vertices
from ..engine.arrays import Floats, Ints
from .curvature import measure_curvature
from .stack import masks_of

_SAMPLES = 20_000


class Relief(NamedTuple):
    size: float  # the longest side of the bounding box
    lowest: float
    highest: float
    heights: Floats  # of a sample of the vertices

    def level(self, share: float) -> float:
        """Midway between this share of the range and the top of this share of the ground."""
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
    """In radians, from an evaluated object's "vertex_normals" or "polygon_normals"."""
    mesh = obj.data
    matrix = matrix_of(obj)
    up = world_normals(getattr(mesh, normals), matrix)[:, 2]
    return np.arccos(np.clip(-up if faces_down(mesh, matrix) else up, -1.0, 1.0))


def curvature_radius(objects: Sequence[bpy.types.Object]) -> float:
    """That of the sharper ridges and hollows."""
    for obj in objects:
        carriers.keep_modifier(obj, stored.CURVATURE_GROUP, measure_curvature)
    bends = np.concatenate([_curvatures(obj.data) for obj in all_evaluated(objects)])
    return 1.0 / max(float(np.nanquantile(np.abs(bends), 0.9)), 1.0 / measure_relief(objects).size)


def _curvatures(mesh: bpy.types.Mesh) -> Floats:
    values = read_values(mesh, stored.CURVATURE)
    return np.zeros((len(mesh.vertices), 1)) if values is None else values


def prepare_ground(
    stack: bpy.types.NodeTree, objects: Sequence[bpy.types.Object], *, afresh: bool
) -> None:
    """Give the objects what the stack's masks read."""
    layers = stack.texassist.layers
    kinds = {kind for layer in layers for kind in masks_of(layer)}
    bends = "Curvature" in kinds
    tilts = bool(kinds & {"Slope", "Facing", "Curvature"}) or any(
        x.mapping == "TRIPLANAR" for x in layers
    )
    for obj in objects:
        carriers.keep_modifier(obj, stored.CURVATURE_GROUP, measure_curvature if bends else None)
    names = stored.SEAM_NORMAL, stored.SEAM_CURVATURE
    wanted = [x and len(objects) > 1 for x in (tilts, bends)]
    if not afresh and wanted == [
        any(x in carriers.holder(obj).attributes for obj in objects) for x in names
    ]:
        return
    carriers.discard(objects, names)
    if wanted[0]:
        _close_seams(objects, bends=bends)


def _close_seams(tiles: Sequence[bpy.types.Object], *, bends: bool) -> None:
    """A tile's border knows nothing of its neighbour, so each gets what it lacks of their mean."""
    from ..engine.terrain.seams import meeting_points, to_the_mean

    shapes = all_evaluated(tiles)
    borders = [border_vertices(obj.data) for obj in shapes]
    # Flat faces have normals of their own, and so no seam.
    flat = {obj.original for obj in shapes if obj.data.normals_domain == "FACE"}
    tile = np.repeat(np.arange(len(tiles)), [len(x) for x in borders])
    if not len(tile):
        return
    pairs = list(zip(tiles, borders, strict=True))
    points = [world_positions(obj)[x] for obj, x in zip(shapes, borders, strict=True)]
    meeting: Ints = meeting_points(np.nan_to_num(np.concatenate(points)), tile)

    def close(name: str, values: list[Floats]) -> None:
        lacking = to_the_mean(
            np.concatenate([x[border] for x, (_, border) in zip(values, pairs, strict=True)]),
            meeting,
        )
        stores = {}
        ends = np.cumsum([len(border) for border in borders])
        for (obj, border), own, value in zip(pairs, np.split(lacking, ends), values, strict=False):
            if own.any() and not (name == stored.SEAM_NORMAL and obj in flat):
                whole = np.zeros_like(value)
                whole[border] = own
                stores[obj] = {name: ("POINT", whole.squeeze())}
        carriers.store(stores)

    normals = [world_normals(obj.data.vertex_normals, matrix_of(obj)) for obj in shapes]
    close(stored.SEAM_NORMAL, normals)
    if bends:
        close(stored.SEAM_CURVATURE, [_curvatures(obj.data) for obj in all_evaluated(tiles)])
