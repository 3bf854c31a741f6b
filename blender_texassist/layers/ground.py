"""Giving objects what their masks read: curvature, and values that agree across tiles."""

from collections.abc import Sequence

import bpy
import numpy as np

from ..blender_io import stored
from ..blender_io.meshes import carriers
from ..blender_io.meshes.mesh_values import all_evaluated, matrix_of, world_normals, world_positions
from ..blender_io.meshes.shapes import border_vertices
from ..engine.arrays import Floats, Ints
from .curvature import measure_curvature
from .model import layers_of
from .relief import read_curvatures
from .stack import masks_of


def prepare_ground(
    stack: bpy.types.NodeTree, objects: Sequence[bpy.types.Object], *, afresh: bool
) -> None:
    """Add what the stack now reads, and remove the rest. With `afresh`, measure the seams again."""
    layers = layers_of(stack)
    masks = {mask for layer in layers for mask in masks_of(layer)}
    bends = any(mask.reads_curvature for mask in masks)
    is_triplanar = any(layer.mapping == "TRIPLANAR" for layer in layers)
    tilts = is_triplanar or any(mask.reads_normal for mask in masks)
    for obj in objects:
        carriers.keep_modifier(obj, stored.CURVATURE_GROUP, measure_curvature if bends else None)

    has_seams = len(objects) > 1
    wanted = {stored.SEAM_NORMAL: has_seams and tilts, stored.SEAM_CURVATURE: has_seams and bends}
    present = {
        name: any(name in carriers.holder(obj).attributes for obj in objects) for name in wanted
    }
    if present == wanted and not afresh:
        return
    carriers.discard(objects, list(wanted))
    if any(wanted.values()):
        _close_seams(objects, bends=bends)


def _close_seams(tiles: Sequence[bpy.types.Object], *, bends: bool) -> None:
    """Store what each tile's border lacks of the mean of the tiles that meet there."""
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
        close(stored.SEAM_CURVATURE, [read_curvatures(obj.data) for obj in all_evaluated(tiles)])
