"""Solving a stack's distance fields, and storing them for shaders and Geometry Nodes."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.images import check_side, new_image, show_pixels
from ...blender_io.meshes import carriers
from ...blender_io.meshes.mesh_values import (
    all_evaluated,
    corner_faces,
    in_world,
    matrix_of,
    read_values,
    world_positions,
    write_values,
)
from ...blender_io.meshes.shapes import corner_vertices, triangle_corners
from ...engine.arrays import Floats
from ...engine.errors import TexAssistError
from ...engine.progress import Progress, Steps, drain
from ...engine.spread.geodesic_mesh import Origins
from ...engine.spread.refined_mesh import Meshes, RefinedMesh
from ...runtime.state import state
from ..model import Field, fields_of, members
from ..stack import farthest_shown, rewire_stack
from .sources import joined, problem_with, source_origins
from .staleness import checksum_of, note_solved

MOST_TRIANGLES = 10_000_000


def read_meshes(objects: Sequence[bpy.types.Object]) -> Meshes:
    shapes = all_evaluated(objects)
    if sum(len(x.data.loops) - 2 * len(x.data.polygons) for x in shapes) > MOST_TRIANGLES:
        raise TexAssistError(
            f"The meshes are past the limit of {MOST_TRIANGLES:,} triangles for a spread."
        )
    parts = []
    vertices = 0
    corners = 0
    faces = 0
    for number, obj in enumerate(shapes):
        mesh = obj.data
        (loops, face) = triangle_corners(obj.data)
        owner = np.full(len(mesh.vertices), number, np.int32)
        parts.append(
            (
                world_positions(obj),
                owner,
                corner_vertices(mesh) + vertices,
                loops + corners,
                face + faces,
            )
        )
        vertices = vertices + len(owner)
        corners = corners + len(mesh.loops)
        faces = faces + len(mesh.polygons)
    return Meshes(*map(np.concatenate, zip(*parts, strict=True)))


def _slowness(field: Field, objects: Sequence[bpy.types.Object]) -> Floats | None:
    if not field.speed_map:
        return None
    greys = []
    is_found = False
    for mesh in (obj.data for obj in all_evaluated(objects)):
        values = read_values(mesh, field.speed_map)
        domain = "" if values is None else mesh.attributes[field.speed_map].domain
        if values is None or domain == "EDGE":
            greys.append(np.full(len(mesh.loops), 0.5))
            continue
        grey = values[:, :3].mean(axis=1).clip(0, 1)
        is_found = True
        if values.shape[1] == 4:  # mid-grey as the colour picker shows it
            grey = grey ** (np.log(0.5) / np.log(stored.MID_GREY))
        items = {"POINT": corner_vertices, "FACE": corner_faces}.get(domain)
        greys.append(grey if items is None else grey[items(mesh)])
    if not is_found:
        raise TexAssistError(
            f'The speed map "{field.speed_map}" is not a colour or number on the mesh.'
        )
    return field.speed_contrast ** (1.0 - 2.0 * np.nan_to_num(np.concatenate(greys), nan=0.5))


@dataclass(eq=False)
class _Prepared:
    """What a drag needs for each step."""

    key: int
    refined: RefinedMesh
    points: Floats  # of the objects' own vertices
    matrices: Floats  # of the objects
    pixels: Floats | None = None
    origins: dict[int, Origins] | None = None  # of each source, once the field is stored


class _PreparedFields(dict[tuple[int, int], _Prepared]):
    """A part of the state: by the stack's session_uid and the field's number."""


def _prepare(field: Field, objects: Sequence[bpy.types.Object]) -> _Prepared:
    meshes = read_meshes(objects)
    slowness = _slowness(field, objects)
    arrays = meshes.points, meshes.corner_vertex, np.array([field.gap, field.detail]), slowness
    key = 0
    name = (field.id_data.session_uid, field.number)
    for array in arrays:
        if array is not None:
            key = zlib.crc32(array.data, key)
    kept = state.of(_PreparedFields)
    if name not in kept or kept[name].key != key:
        live = {(x.session_uid, y.number) for x in bpy.data.node_groups for y in fields_of(x)}
        for gone in kept.keys() - live:
            del kept[gone]
        refined = RefinedMesh(meshes, field.detail, field.gap, slowness)
        if refined.texels is not None:
            check_side(max(refined.texels.size), f'The image of the field "{field.name}"')
        kept[name] = _Prepared(
            key, refined, meshes.points, np.array([matrix_of(x) for x in objects])
        )
    return kept[name]


def solve_field(field: Field) -> Steps[str]:
    """Measure a field's distances with the precise solver, and store them.

    Return what is wrong with a source, if anything. The other sources still spread.
    """
    objects = members(field.id_data)
    yield Progress("Preparing the surface")
    prepared = _prepare(field, objects)
    origins = {
        x.number: source_origins(x, objects, prepared.refined, field.gap) for x in field.sources
    }
    distance = yield from prepared.refined.geodesics.precise_distances(joined(origins.values()))
    _store(
        field,
        objects,
        prepared,
        np.minimum(distance, stored.UNREACHED),
        prepared.refined.geodesics.flow(distance),
    )
    prepared.origins = origins
    field.problem = problem_with(field, origins)
    note_solved(field, checksum_of(field, objects))
    return str(field.problem)


def follow_drag(stack: bpy.types.NodeTree, moved: set[int]) -> None:
    """Update the fields of the sources among the `moved` session_uids, with the quick solver.

    Only the distances that show are measured.
    """
    objects = members(stack)
    if not objects or any(obj.session_uid in moved for obj in objects):
        return  # a changed surface takes too long to prepare, and waits for the release
    for field in fields_of(stack):
        dragged = [x for x in field.sources if x.object and x.object.session_uid in moved]
        prepared = state.of(_PreparedFields).get((stack.session_uid, field.number))
        if not dragged:
            continue
        if (
            prepared is None
            or not prepared.origins
            or not np.array_equal(prepared.matrices, [matrix_of(x) for x in objects])
        ):
            drain(solve_field(field))
            continue
        for source in dragged:
            prepared.origins[source.number] = source_origins(
                source, objects, prepared.refined, field.gap
            )
        origins = joined(prepared.origins.values())
        _show_distances(
            field,
            objects,
            prepared,
            prepared.refined.geodesics.quick_distances(origins, farthest_shown(field)),
        )


def _show_distances(
    field: Field, objects: Sequence[bpy.types.Object], prepared: _Prepared, distance: Floats
) -> None:
    refined = prepared.refined
    meshes = [carriers.holder(obj) for obj in objects]
    ends = np.cumsum([len(x.vertices) for x in meshes])
    if ends[-1] != len(refined.vertex):
        return
    for mesh, own in zip(meshes, np.split(distance.take(refined.vertex), ends), strict=False):
        write_values(mesh, stored.DISTANCE.format(field.number), "POINT", own)
    if refined.texels is not None and prepared.pixels is not None and field.image:
        refined.texels.fill(distance, prepared.pixels, 3)
        show_pixels(field.image, prepared.pixels)
    note_solved(field, "")


def _store(
    field: Field,
    objects: Sequence[bpy.types.Object],
    prepared: _Prepared,
    distance: Floats,
    flow: Floats,
) -> None:
    refined = prepared.refined
    first_vertex = 0
    first_corner = 0
    atlas = stored.ATLAS.format(field.number)
    counts = [
        (len(mesh.vertices), len(mesh.loops))
        for mesh in (obj.data for obj in all_evaluated(objects))
    ]
    # In the first object's frame, at the world's scale, so that noise stays put when that is moved.
    first = prepared.matrices[0]
    stores = {}
    positions = in_world(prepared.points, np.linalg.pinv(first)) * np.linalg.norm(
        first[:3, :3], axis=0
    )
    for obj, (vertices, corners) in zip(objects, counts, strict=True):
        own = slice(first_vertex, first_vertex + vertices)
        stores[obj] = {
            stored.DISTANCE.format(field.number): ("POINT", distance.take(refined.vertex[own])),
            stored.FLOW.format(field.number): ("POINT", flow.take(refined.vertex[own], axis=0)),
            stored.SOLVED_POSITION: ("POINT", positions[own]),
        }
        if refined.atlas is not None:
            stores[obj][atlas] = "CORNER", refined.atlas[first_corner : first_corner + corners]
        first_vertex = own.stop
        first_corner = first_corner + corners
    carriers.store(stores)
    if refined.atlas is None:
        carriers.discard(objects, [atlas])
    old = field.image
    if refined.texels is None:
        field.image = None
    else:
        prepared.pixels = np.empty((*refined.texels.size[::-1], 4), np.float32)
        for channel, values in enumerate((*flow.T, distance)):
            refined.texels.fill(values, prepared.pixels, channel)
        field.image = old or new_image(f"{field.name} field", *refined.texels.size, "FLOAT")
        show_pixels(field.image, prepared.pixels)
        field.image.pack()
    if field.image != old:
        rewire_stack(field.id_data)
        if old and not old.users:
            bpy.data.images.remove(old)
