"""Everything visible in a scene, as shapes placed in the world."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ...blender_io.meshes.shapes import (
    Shape,
    evaluated_mesh,
    fingerprint,
    has_modifiers,
    numbered_faces,
    read_shape,
)
from ...engine.arrays import Ints
from ...engine.assign.layout import Soup
from ...engine.errors import TexAssistError

MOST_TRIANGLES = 20_000_000


class ShapeKey(NamedTuple):
    fingerprint: int
    modified_mesh: int  # session_uid of the mesh that modifiers made it from, else 0


class Placement(NamedTuple):
    shape: ShapeKey
    matrix: tuple[tuple[float, ...], ...]
    owner: int  # session_uid of the mesh object that it takes its materials from, or 0
    instancer: int  # session_uid of the object that instances it, or 0


def helpers(objects: Sequence[bpy.types.Object]) -> set[int]:
    """Find the cutters and wire-display objects, which are in the viewport but not the picture."""
    found = {obj for obj in objects if obj.display_type == "WIRE"}
    for modifier in (m for obj in objects for m in obj.modifiers if m.type == "BOOLEAN"):
        if modifier.operand_type == "OBJECT":
            found.add(modifier.object)
        elif modifier.collection is not None:
            found.update(modifier.collection.all_objects)
    return {obj.session_uid for obj in found if obj and obj.texassist.use != "ALWAYS"}


def placement_of(evaluated: bpy.types.Object) -> Placement:
    """Return the placement of a mesh object that is no instance."""
    owner = evaluated.original
    with evaluated_mesh(evaluated) as mesh:
        key = ShapeKey(fingerprint(mesh), owner.data.session_uid if has_modifiers(owner) else 0)
    return Placement(key, _rows(evaluated.matrix_world), owner.session_uid, 0)


def _rows(matrix: Sequence[Sequence[float]]) -> tuple[tuple[float, ...], ...]:
    return tuple(matrix[0][:]), tuple(matrix[1][:]), tuple(matrix[2][:])


def _walk(
    depsgraph: bpy.types.Depsgraph, visible: set[int], hidden_helpers: set[int]
) -> Iterator[tuple[Placement, bpy.types.Object, bpy.types.Mesh]]:
    """Each placement, with its owner and a mesh that lives until the next one."""
    fingerprints: dict[int, int] = {}
    user_of: dict[bpy.types.ID, bpy.types.Object] = {}
    for instance in depsgraph.object_instances:
        evaluated = instance.object
        owner = evaluated.original
        instancer = instance.parent.original.session_uid if instance.is_instance else 0
        seen = (instancer or owner.session_uid) in visible and instance.show_self
        if evaluated.type != "MESH" or not seen or owner.session_uid in hidden_helpers:
            continue
        if instance.is_instance and evaluated.data.original != owner.data:
            # Geometry Nodes may instance another object's mesh without its object.
            user_of = user_of or {obj.data: obj for obj in bpy.data.objects if obj.type == "MESH"}
            owner = user_of.get(evaluated.data.original, owner)
        editable = owner.type == "MESH"
        with evaluated_mesh(evaluated) as mesh:
            pointer = evaluated.data.as_pointer()
            if pointer not in fingerprints:
                fingerprints[pointer] = fingerprint(mesh)
            modified = owner.data.session_uid if editable and has_modifiers(owner) else 0
            key = ShapeKey(fingerprints[pointer], modified)
            matrix = _rows(instance.matrix_world)
            owner_uid = owner.session_uid if editable else 0
            yield Placement(key, matrix, owner_uid, instancer), owner, mesh


def read_placements(
    depsgraph: bpy.types.Depsgraph,
    visible: Sequence[bpy.types.Object],
    known: Mapping[ShapeKey, Shape],
) -> tuple[list[Placement], dict[ShapeKey, Shape]]:
    """List all that is visible, and read those of its shapes that are not `known`."""
    scope = {obj.session_uid for obj in visible}, helpers(visible)
    found: list[tuple[str, Placement]] = []
    shapes: dict[ShapeKey, Shape] = {}
    modified: dict[ShapeKey, bpy.types.Mesh] = {}
    triangles = 0
    for placement, owner, mesh in _walk(depsgraph, *scope):
        triangles += len(mesh.loops) - 2 * len(mesh.polygons)
        if triangles > MOST_TRIANGLES:
            raise TexAssistError(
                f"The visible meshes are past the limit of {MOST_TRIANGLES:,} triangles, "
                "instances included. Hide some, or lower their viewport detail."
            )
        found.append((owner.name, placement))
        key = placement.shape
        if key not in shapes:
            shapes[key] = known.get(key) or read_shape(
                mesh, range(0) if key.modified_mesh else None
            )
            if key.modified_mesh and key not in known:
                modified[key] = owner.data
    if modified:
        with numbered_faces(set(modified.values())) as numbers:
            depsgraph.update()
            for placement, _, mesh in _walk(depsgraph, *scope):
                if modified.pop(placement.shape, None) is not None:
                    key = placement.shape
                    shapes[key] = read_shape(mesh, numbers[key.modified_mesh])
        depsgraph.update()
    found.sort(key=lambda item: item[0])
    return [placement for _, placement in found], shapes


def make_soup(
    placements: Sequence[Placement], shapes: Mapping[ShapeKey, Shape], first_face: Mapping[int, int]
) -> tuple[Soup, Ints]:
    """World-space triangles, and for each Soup.face its number among the owners' faces, or -1."""
    face = []
    given = []
    sources = []
    counts = []
    corners = np.empty((sum(len(shapes[x.shape].triangles) for x in placements), 3, 3))
    faces = 0
    for placement in placements:
        shape = shapes[placement.shape]
        matrix = np.array(placement.matrix)
        handedness = np.linalg.det(matrix[:, :3])
        triangles = shape.triangles if handedness >= 0 else shape.triangles[:, ::-1]
        points = shape.vertices @ matrix[:, :3].T + matrix[:, 3]
        points.take(triangles, axis=0, out=corners[faces : faces + len(triangles)], mode="clip")
        face.append(shape.polygon + faces)
        given.append(np.where(shape.given < 0, -1, shape.given + faces))
        first = first_face.get(placement.owner)
        unowned = np.full(len(triangles), -1)
        sources.append(
            unowned if first is None else np.where(shape.source < 0, -1, shape.source + first)
        )
        counts.append(len(triangles))
        faces += len(triangles)
    owner = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    soup = Soup(corners, np.concatenate(face), owner, np.concatenate(given))
    source = np.full(faces, -1, np.int32)
    source[soup.face] = np.concatenate(sources)
    return soup, source
