"""Whole attributes of real numbers, and the meshes that the layer tools may write them to."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

import bpy
import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.errors import TexAssistError
from .shapes import face_starts, positions

# What an attribute's items call their value, and how many numbers that is.
FIELDS = {
    "FLOAT": ("value", 1),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}
_TYPES = {1: "FLOAT", 3: "FLOAT_VECTOR", 4: "FLOAT_COLOR"}


def read_values(mesh: bpy.types.Mesh, name: str) -> Floats | None:
    """Read an attribute as (items, width). Return None if it is missing or not of real numbers."""
    attribute = mesh.attributes.get(name)
    if attribute is None or attribute.data_type not in FIELDS:
        return None
    field, width = FIELDS[attribute.data_type]
    values = np.empty((len(attribute.data), width), np.float32)
    attribute.data.foreach_get(field, values.ravel())
    return values


def write_values(mesh: bpy.types.Mesh, name: str, domain: str, values: Floats) -> None:
    """Write an attribute from values of shape (items,), (items, 3) or (items, 4)."""
    kind = _TYPES[values.shape[1] if values.ndim > 1 else 1]
    attribute = mesh.attributes.get(name)
    if attribute is None or (attribute.data_type, attribute.domain) != (kind, domain):
        remove_values(mesh, [name])
        attribute = mesh.attributes.new(name, kind, domain)
    attribute.data.foreach_set(FIELDS[kind][0], np.ascontiguousarray(values, np.float32).ravel())
    mesh.update_tag()


def remove_values(mesh: bpy.types.Mesh, names: Iterable[str]) -> None:
    for name in names:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
            mesh.update_tag()


def corner_faces(mesh: bpy.types.Mesh) -> Ints:
    first = face_starts(mesh)
    return np.repeat(np.arange(len(first), dtype=np.int32), np.diff(first, append=len(mesh.loops)))


def matrix_of(obj: bpy.types.Object) -> Floats:
    return np.array(obj.matrix_world, np.float64)


def in_world(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def world_positions(obj: bpy.types.Object) -> Floats:
    """Return the vertices of an evaluated object, in the world."""
    return in_world(positions(obj.data), matrix_of(obj))


def world_normals(normals: bpy.types.bpy_prop_collection, matrix: Floats) -> Floats:
    values = np.empty((len(normals), 3), np.float32)
    normals.foreach_get("vector", values.ravel())
    turned = values @ np.linalg.pinv(matrix[:3, :3])
    return turned / np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-30)


def faces_down(mesh: bpy.types.Mesh, matrix: Floats) -> bool:
    """Whether this is ground with its faces turned over, which a camera sees from behind."""
    normals = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertex_normals.foreach_get("vector", normals.ravel())
    up = normals[:: len(normals) // 500 + 1] @ np.linalg.pinv(matrix[:3, :3])[:, 2]
    return bool((up < 0).mean() > 0.9)


def evaluated(obj: bpy.types.Object) -> bpy.types.Object:
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def all_evaluated(objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """Evaluate many objects. Each request for the depsgraph takes as long as the scene is large."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    return [obj.evaluated_get(depsgraph) for obj in objects]


def visible_meshes() -> list[bpy.types.Object]:
    objects = [x for x in bpy.context.view_layer.objects if x.type == "MESH" and x.visible_get()]
    return [x.original for x in all_evaluated(objects) if x.data.polygons]


def check_evaluated(obj: bpy.types.Object) -> None:
    if not obj.is_evaluated and (obj.modifiers or obj.data.shape_keys):
        raise TexAssistError(
            f'"{obj.name}" or its collection is disabled in viewports, so Blender does not '
            "work out its shape. Enable it."
        )


def editable_meshes(objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """The meshes among them. Lights, cameras and the like are passed over."""
    meshes = list(dict.fromkeys(obj for obj in objects if obj.type == "MESH"))
    if not meshes:
        raise TexAssistError("There is no mesh to work on. Select one.")
    in_scene = set(bpy.context.scene.objects)
    for obj, shape in zip(meshes, all_evaluated(meshes), strict=True):
        if obj not in in_scene:
            raise TexAssistError(f'"{obj.name}" is not in this scene.')
        check_evaluated(shape)
        if not (obj.is_editable and obj.data.is_editable) or obj.data.override_library:
            raise TexAssistError(f'"{obj.name}" is linked from another file. Make it local first.')
        if not obj.data.is_editmode and not shape.data.polygons:
            raise TexAssistError(f'"{obj.name}" has no faces.')
    return meshes


@contextmanager
def out_of_edit_mode() -> Iterator[None]:
    """Leave Edit Mode for a while, since attributes can be neither read nor written there."""
    if bpy.context.mode != "EDIT_MESH":
        yield
        return
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        bpy.ops.object.mode_set(mode="EDIT")


def visible_objects(view_layer: bpy.types.ViewLayer) -> list[bpy.types.Object]:
    # Local view is a way of looking; it must not decide which examples count.
    in_local_view = getattr(bpy.context.space_data, "local_view", None) is not None
    with bpy.context.temp_override(area=None) if in_local_view else nullcontext():
        return [obj for obj in view_layer.objects if obj and obj.visible_get(view_layer=view_layer)]
