"""Where the sources of a spread are: on curves, on selections, and on other objects."""

from collections.abc import Callable

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.mesh_values import (
    evaluated,
    in_world,
    matrix_of,
    read_values,
    write_values,
)
from ...blender_io.meshes.shapes import corner_vertices, edge_vertices, positions, triangle_corners
from ...engine.arrays import Bools, Floats, Ints

_MOST_SAMPLES = 200_000


def along_segments(segments: Floats, spacing: float) -> Floats:
    """Points on (N, 2, 3) segments, ends included."""
    segments = segments[np.isfinite(segments).all(axis=(1, 2))]
    lengths = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)
    steps = np.ceil(lengths / max(spacing, lengths.sum() / _MOST_SAMPLES)).astype(int).clip(1)
    which = np.repeat(np.arange(len(steps)), steps + 1)
    share = (np.arange(len(which)) - (np.cumsum(steps + 1) - steps - 1)[which]) / steps[which]
    return segments[which, 0] + (segments[which, 1] - segments[which, 0]) * share[:, None]


def curve_segments(obj: bpy.types.Object) -> Floats:
    """Return (N, 2, 3) segments in the world: of a curve, its bare line without bevel or fill."""
    if obj.type != "CURVE":
        return _as_mesh(evaluated(obj), edge_vertices)
    line = bpy.data.objects.new("Line", obj.data.copy())
    try:
        curve = line.data
        curve.bevel_mode = "ROUND"
        curve.bevel_depth = 0.0
        curve.extrude = 0.0
        curve.dimensions = "3D"
        mesh = line.to_mesh()
        return in_world(positions(mesh), matrix_of(obj))[edge_vertices(mesh)]
    finally:
        bpy.data.batch_remove([line, line.data])


def world_triangles(obj: bpy.types.Object, faces: Bools | None = None) -> Floats:
    """Return the (T, 3, 3) triangles of these faces of an evaluated object, or of all."""

    def vertices_of(mesh: bpy.types.Mesh) -> Ints:
        corners, face = triangle_corners(mesh)
        return corner_vertices(mesh)[corners if faces is None else corners[faces[face]]]

    corners = _as_mesh(obj, vertices_of)
    return corners[np.isfinite(corners).all(axis=(1, 2))]


def _as_mesh(obj: bpy.types.Object, vertices_of: Callable[[bpy.types.Mesh], Ints]) -> Floats:
    if (
        obj.type not in {"MESH", "CURVE", "SURFACE", "FONT", "META"}
        or (mesh := obj.to_mesh()) is None
    ):
        return np.zeros((0, 2, 3))
    try:
        return in_world(positions(mesh), matrix_of(obj))[vertices_of(mesh)]
    finally:
        obj.to_mesh_clear()


def selection_of(mesh: bpy.types.Mesh) -> dict[str, Bools]:
    """Read what is selected in each domain. The mesh must not be in Edit Mode."""
    chosen = {}
    for domain, items in (("POINT", mesh.vertices), ("EDGE", mesh.edges), ("FACE", mesh.polygons)):
        chosen[domain] = np.zeros(len(items), np.bool_)
        items.foreach_get("select", chosen[domain])
    return chosen


def mark_selection(mesh: bpy.types.Mesh, number: int) -> None:
    """Store the selection as attributes.

    They are real numbers, which modifiers blend, so only what comes from a marked part is 1.
    """
    for domain, chosen in selection_of(mesh).items():
        if chosen.any():
            write_values(
                mesh, stored.SELECTED[domain].format(number), domain, chosen.astype(np.float32)
            )


def marked(mesh: bpy.types.Mesh, number: int, domain: str) -> Bools:
    values = read_values(mesh, stored.SELECTED[domain].format(number))
    items = {"POINT": mesh.vertices, "EDGE": mesh.edges, "FACE": mesh.polygons}[domain]
    return np.zeros(len(items), np.bool_) if values is None else values[:, 0] > 0.999
