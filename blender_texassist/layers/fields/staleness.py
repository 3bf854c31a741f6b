"""Whether a stored field still fits its objects and sources. Cheap to import."""

import zlib
from collections.abc import Sequence

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import ObjectModeFaces
from ...blender_io.meshes.mesh_values import all_evaluated, in_world, matrix_of, read_values
from ...blender_io.meshes.shapes import positions
from ...runtime.state import state
from ..model import Field, fields_of, members
from .source_places import curve_segments


class _Shown(dict[tuple[int, int], str]):
    """A part of the state: the checksum of what each field's image shows.

    Undo puts back the attributes and the stored checksum, and leaves the pixels as they are.
    """


def is_in_scene(obj: bpy.types.Object | None) -> bool:
    """Say whether an object is there. A deleted one lives on while a source points at it."""
    return obj is not None and bpy.context.scene.objects.get(obj.name) == obj


def source_objects(field: Field) -> list[bpy.types.Object]:
    return [source.object for source in field.sources if is_in_scene(source.object)]


def note_solved(field: Field, checksum: str) -> None:
    field.solved_for = state.of(_Shown)[field.id_data.session_uid, field.number] = checksum


def stale_fields(stack: bpy.types.NodeTree) -> list[Field]:
    """List the fields whose stored distances or image no longer fit the scene."""
    objects = members(stack)
    if not objects:
        return []
    return [field for field in fields_of(stack) if _is_stale(field, objects)]


def _is_stale(field: Field, objects: Sequence[bpy.types.Object]) -> bool:
    shown = state.of(_Shown).get((field.id_data.session_uid, field.number), field.solved_for)
    return field.solved_for != shown or field.solved_for != checksum_of(field, objects)


def checksum_of(field: Field, objects: Sequence[bpy.types.Object]) -> str:
    """Sum up all that a field's distances depend on.

    Posing, and moving everything together, leave it as it is: a front stays on its surface.
    """
    first = matrix_of(objects[0])
    to_first = np.linalg.pinv(first)
    sources = source_objects(field)
    parts = [np.round(first[:3, :3], 4) + 0.0]
    parts += [np.round(to_first @ matrix_of(x), 4) + 0.0 for x in (*objects[1:], *sources)]
    parts.append(np.array([len(obj.data.loops) for obj in all_evaluated(objects)]))
    for obj in objects:
        parts.append(positions(obj.data))
        if (speeds := read_values(obj.data, field.speed_map)) is not None:
            parts.append(speeds)
        if any(source.kind == "MATERIAL" for source in field.sources):
            parts.append(ObjectModeFaces(obj.data).read(stored.SLOT))
    for obj in sources:
        if obj.type == "MESH":
            parts.append(positions(obj.data))
        elif obj.type == "CURVE":
            parts.append(np.round(in_world(curve_segments(obj), to_first), 4) + 0.0)
    settings = field.gap, field.detail, field.speed_map, field.speed_contrast
    names = [
        (x.number, x.material and x.material.name, is_in_scene(x.object)) for x in field.sources
    ]
    checksum = zlib.crc32(repr((settings, names)).encode())
    for part in parts:
        checksum = zlib.crc32(part.tobytes(), checksum)
    return str(checksum)
