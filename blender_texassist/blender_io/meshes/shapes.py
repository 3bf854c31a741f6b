"""The triangles of an evaluated mesh, and the editable faces that they come from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Floats, Ints
from ...engine.errors import TexAssistError
from .. import stored
from .attributes import faces_of, read_attribute, remove_attribute
from .edit_snapshots import keep_snapshot

_FACE_NUMBER = "texassist_face_number"  # exists only while numbered_faces() runs


@dataclass(frozen=True, eq=False)
class Shape:
    vertices: Floats  # (V, 3) object space
    triangles: Ints  # (T, 3)
    polygon: Ints  # (T,) the evaluated face
    source: Ints  # (T,) the face of the editable mesh; -1 where a modifier made it from nothing
    cutter: Ints  # (T,) the Boolean cutter whose mesh has that face, or -1 for the object's own
    given: Ints  # (T,) the artist's surface, numbered from 0, or -1


def has_modifiers(obj: bpy.types.Object) -> bool:
    return any(modifier.show_viewport for modifier in obj.modifiers)


@contextmanager
def evaluated_mesh(evaluated: bpy.types.Object) -> Iterator[bpy.types.Mesh]:
    if not evaluated.data.is_editmode:
        yield evaluated.data
        return
    try:
        mesh = evaluated.to_mesh()
        original = evaluated.original
        if original.type == "MESH" and not has_modifiers(original):
            keep_snapshot(original.data, mesh)
        yield mesh
    finally:
        evaluated.to_mesh_clear()


def _array(mesh: bpy.types.Mesh, name: str, field: str, width: int, dtype: type) -> NDArray[Any]:
    attribute = mesh.attributes.get(name)
    values: NDArray[Any] = np.empty(width * len(attribute.data) if attribute else 0, dtype)
    if len(values):
        attribute.data.foreach_get(field, values)
    return values


def positions(mesh: bpy.types.Mesh) -> Floats:
    points = _array(mesh, "position", "vector", 3, np.float32).reshape(-1, 3)
    points[np.isinf(points)] = np.nan  # as unusable, and quiet in arithmetic
    return points


def corner_vertices(mesh: bpy.types.Mesh) -> Ints:
    return _array(mesh, ".corner_vert", "value", 1, np.int32)


def corner_edges(mesh: bpy.types.Mesh) -> Ints:
    return _array(mesh, ".corner_edge", "value", 1, np.int32)


def face_starts(mesh: bpy.types.Mesh) -> Ints:
    """The first corner of each face."""
    starts = np.arange(0, 3 * len(mesh.polygons), 3, dtype=np.int32)
    if len(mesh.loops) != 3 * len(starts):
        mesh.polygons.foreach_get("loop_start", starts.view(np.uint32))
    return starts


def edge_vertices(mesh: bpy.types.Mesh) -> Ints:
    return _array(mesh, ".edge_verts", "value", 2, np.int32).reshape(-1, 2)


def border_vertices(mesh: bpy.types.Mesh) -> Ints:
    faces = np.bincount(corner_edges(mesh), minlength=len(mesh.edges))
    return np.unique(edge_vertices(mesh)[faces == 1])


def _given_surfaces(mesh: bpy.types.Mesh) -> Ints | None:
    given = read_attribute(mesh, stored.SURFACE)
    if given is None and stored.SURFACE in mesh.attributes:
        raise TexAssistError(
            f'The attribute {stored.SURFACE} of the mesh "{mesh.name}" must be an integer on faces.'
        )
    return given


def fingerprint(mesh: bpy.types.Mesh) -> int:
    """Return a hash that changes whenever the shape does, and never with a material."""
    given = _given_surfaces(mesh)
    arrays = positions(mesh), corner_vertices(mesh), *([] if given is None else [given])
    return hash((len(mesh.polygons), *(array.tobytes() for array in arrays)))


def triangle_corners(mesh: bpy.types.Mesh) -> tuple[Ints, Ints]:
    """The face corners (T, 3) and the face (T,) of each triangle."""
    faces, corners = len(mesh.polygons), len(mesh.loops)
    if corners == 3 * faces:
        return np.arange(corners, dtype=np.int32).reshape(-1, 3), np.arange(faces, dtype=np.int32)
    loops = np.empty(3 * (corners - 2 * faces), np.int32)
    face = np.empty(corners - 2 * faces, np.int32)
    # Blender takes these as unsigned, and copies any other type item by item, 300 times slower.
    mesh.loop_triangles.foreach_get("loops", loops.view(np.uint32))
    mesh.loop_triangle_polygons.foreach_get("value", face)
    return loops.reshape(-1, 3), face


def read_shape(mesh: bpy.types.Mesh, numbers: Sequence[range] | None) -> Shape:
    """Read the triangles of an evaluated mesh.

    `numbers` are those that numbered_faces() gave its source and then each cutter, or None if
    it is its own source.
    """
    loops, polygon = triangle_corners(mesh)
    source = polygon
    cutter = np.full_like(polygon, -1)
    if numbers is not None:
        tags = read_attribute(mesh, _FACE_NUMBER)
        tags = np.zeros_like(polygon) if tags is None else tags[polygon]
        source = np.full_like(polygon, -1)
        for place, span in enumerate(numbers, start=-1):
            is_from_it = (tags >= span.start) & (tags < span.stop) & (source < 0)
            source[is_from_it] = tags[is_from_it] - span.start
            cutter[is_from_it] = place
    given = _given_surfaces(mesh)
    surface = np.full_like(polygon, -1)
    if given is not None:
        surface = np.unique(given, return_inverse=True)[1][polygon]
    return Shape(positions(mesh), corner_vertices(mesh)[loops], polygon, source, cutter, surface)


@contextmanager
def numbered_faces(meshes: Iterable[bpy.types.Mesh]) -> Iterator[dict[int, range]]:
    """Tag each face with a number that modifiers pass on; gives the numbers by session_uid.

    They are unique across the meshes, because a Boolean brings in its cutter's.
    """
    numbers: dict[int, range] = {}
    tagged = []
    first = 1
    try:
        for mesh in meshes:
            faces = faces_of(mesh)
            tagged.append(faces)
            numbers[mesh.session_uid] = range(first, first + faces.count)
            tags = np.arange(first, first + faces.count)
            faces.write(_FACE_NUMBER, tags, np.zeros_like(tags))
            faces.flush()
            first += faces.count
        yield numbers
    finally:
        for faces in tagged:
            remove_attribute(faces.mesh, _FACE_NUMBER)
            faces.flush(always=True)


def triangle_mesh(name: str, corners: Floats) -> bpy.types.Mesh:
    """A new mesh from (T, 3, 3) corners, welded where they are equal."""
    points = np.ascontiguousarray(corners.reshape(-1, 3), np.float32)
    _, first, vertex = np.unique(points.view("V12").ravel(), return_index=True, return_inverse=True)
    return indexed_mesh(name, points[first], vertex.reshape(-1, 3))


def indexed_mesh(name: str, vertices: Floats, faces: Ints) -> bpy.types.Mesh:
    """Make a mesh from vertices and from faces of shape (F, 3) or (F, 4)."""
    mesh = bpy.data.meshes.new(name)
    fill_mesh(mesh, vertices, faces, np.arange(0, faces.size, faces.shape[1]))
    return mesh


def fill_mesh(mesh: bpy.types.Mesh, vertices: Floats, corners: Ints, starts: Ints) -> None:
    mesh.vertices.add(len(vertices))
    mesh.attributes["position"].data.foreach_set("vector", vertices.astype(np.float32).ravel())
    mesh.loops.add(corners.size)
    mesh.attributes[".corner_vert"].data.foreach_set("value", corners.astype(np.int32).ravel())
    mesh.polygons.add(len(starts))
    mesh.polygons.foreach_set("loop_start", starts.astype(np.uint32))
    mesh.update(calc_edges=True)
