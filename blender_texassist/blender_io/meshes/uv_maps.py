"""A mesh's UVs and corner positions, read and written alike in Object and Edit Mode."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import bmesh
import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.geometry.uv import Polygons
from .. import stored
from .edit_snapshots import snapshot_of
from .shapes import corner_vertices, face_starts, has_modifiers, positions


@contextmanager
def readable_mesh(obj: bpy.types.Object) -> Iterator[bpy.types.Mesh]:
    """The object's own mesh, without modifiers, in a form whose attributes can be read."""
    if not obj.data.is_editmode:
        yield obj.data
        return
    if has_modifiers(obj) or obj.mode != "EDIT":
        next(
            x for x in bpy.data.objects if x.data == obj.data and x.mode == "EDIT"
        ).update_from_editmode()
    else:  # five times quicker
        obj = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    try:
        yield obj.to_mesh()
    finally:
        obj.to_mesh_clear()


def uv_map_name(mesh: bpy.types.Mesh) -> str | None:
    """The map that image textures use by default."""
    layers = list(mesh.uv_layers)
    return next((str(x.name) for x in (*(x for x in layers if x.active_render), *layers)), None)


def read_corner_values(mesh: bpy.types.Mesh, name: str | None, width: int = 2) -> Floats:
    """Read a UV for each face corner, or zeros where the attribute is missing."""
    values = np.zeros((len(mesh.loops), width), np.float32)
    if name is not None and name in mesh.attributes:
        mesh.attributes[name].data.foreach_get("vector", values.ravel())
    return np.ascontiguousarray(values[:, :2])


def read_polygons(mesh: bpy.types.Mesh, matrix: Floats) -> Polygons:
    start = np.append(face_starts(mesh), np.int32(len(mesh.loops)))
    # Far from the origin, float32 UVs would be too coarse. All neighbours drop the same amount.
    offset = matrix[:3, 3] - 8192.0 * np.round(matrix[:3, 3] / 8192.0)
    points: Floats = positions(mesh) @ matrix[:3, :3].T
    return Polygons(start, (points + offset)[corner_vertices(mesh)])


def write_corner_values(
    mesh: bpy.types.Mesh, name: str, values: Floats, faces: Ints, start: Ints
) -> None:
    """Write (C, 2) values to the face corners. They must differ from the mesh's only on `faces`."""
    is_uv_map = name != stored.OLD_UV
    if not is_uv_map:  # two-float corner attributes would show up as UV maps
        values = np.column_stack([values, np.zeros(len(values), np.float32)])
    if not mesh.is_editmode:
        if name not in mesh.attributes:
            if is_uv_map:
                mesh.uv_layers.new(name=name, do_init=False)
            else:
                mesh.attributes.new(name, "FLOAT_VECTOR", "CORNER")
        mesh.attributes[name].data.foreach_set("vector", values.ravel())
        return
    snapshot_of(mesh).pop(name, None)
    edited = bmesh.from_edit_mesh(mesh)
    layers = edited.loops.layers.uv if is_uv_map else edited.loops.layers.float_vector
    layer = layers.get(name) or layers.new(name)
    edited.faces.ensure_lookup_table()
    for face, first, end in zip(
        faces.tolist(), start[faces].tolist(), start[faces + 1].tolist(), strict=True
    ):
        for loop, value in zip(edited.faces[face].loops, values[first:end].tolist(), strict=True):
            if is_uv_map:
                loop[layer].uv = value
            else:
                loop[layer] = value
