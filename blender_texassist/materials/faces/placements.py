"""Everything visible in a scene, as shapes placed in the world."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ...blender_io.meshes.attributes import faces_of
from ...blender_io.meshes.copies import copies_to_keep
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
    cutters: tuple[tuple[int, int], ...] = ()  # session_uid and face count of each cutter's mesh


class Placement(NamedTuple):
    shape: ShapeKey
    matrix: tuple[tuple[float, ...], ...]
    owner: int  # session_uid of the mesh object that it takes its materials from, or 0
    instancer: int  # session_uid of the object that instances it, or 0
    cutters: tuple[int, ...] = ()  # session_uid of the objects that the owner's Booleans use


def booleans_of(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [modifier for modifier in obj.modifiers if modifier.type == "BOOLEAN"]


def operands_of(boolean: bpy.types.Modifier) -> list[bpy.types.Object]:
    if boolean.operand_type == "OBJECT":
        found = [boolean.object]
    else:
        found = boolean.collection.all_objects if boolean.collection else []
    return [obj for obj in found if obj and obj != boolean.id_data]


def helpers(objects: Sequence[bpy.types.Object]) -> set[int]:
    """Find the cutters and wire-display objects, which are in the viewport but not the picture."""
    found = {obj for obj in objects if obj.display_type == "WIRE"}
    found.update(x for obj in objects for boolean in booleans_of(obj) for x in operands_of(boolean))
    return {obj.session_uid for obj in found if obj.texassist.use != "ALWAYS"}


def _cutters(obj: bpy.types.Object, hidden_helpers: set[int]) -> list[bpy.types.Object]:
    """The objects that are seen only through this one's Booleans."""
    operands = dict.fromkeys(x for boolean in booleans_of(obj) for x in operands_of(boolean))
    return [x for x in operands if x.type == "MESH" and x.session_uid in hidden_helpers]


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
            cutters = _cutters(owner, hidden_helpers) if modified else []
            their_meshes = tuple((x.data.session_uid, faces_of(x.data).count) for x in cutters)
            key = ShapeKey(fingerprints[pointer], modified, their_meshes)
            matrix = _rows(instance.matrix_world)
            owner_uid = owner.session_uid if editable else 0
            their_uids = tuple(x.session_uid for x in cutters)
            yield Placement(key, matrix, owner_uid, instancer, their_uids), owner, mesh


def read_placements(
    depsgraph: bpy.types.Depsgraph,
    visible: Sequence[bpy.types.Object],
    known: Mapping[ShapeKey, Shape],
) -> tuple[list[Placement], dict[ShapeKey, Shape]]:
    """List all that is visible, and read those of its shapes that are not `known`."""
    scope = {obj.session_uid for obj in visible}, helpers(visible)
    found: list[tuple[str, Placement]] = []
    shapes: dict[ShapeKey, Shape] = {}
    modified: dict[ShapeKey, list[bpy.types.Mesh]] = {}  # the meshes that each is made from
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
            shapes[key] = known.get(key) or read_shape(mesh, () if key.modified_mesh else None)
            if key.modified_mesh and key not in known:
                modified[key] = [x.data for x in (owner, *_cutters(owner, scope[1]))]
    if modified:
        with numbered_faces(set().union(*modified.values())) as numbers:
            depsgraph.update()
            for placement, _, mesh in _walk(depsgraph, *scope):
                if sources := modified.pop(placement.shape, None):
                    spans = [numbers[source.session_uid] for source in sources]
                    shapes[placement.shape] = read_shape(mesh, spans)
        depsgraph.update()
    found.sort(key=lambda item: item[0])
    return [placement for _, placement in found], shapes


def few_copies(
    placements: Sequence[Placement], kinds: Sequence[Hashable], shapes: Mapping[ShapeKey, Shape]
) -> list[int]:
    """The numbers of the placements to analyse. Those of one kind are copies that look alike."""
    copies: dict[tuple[ShapeKey, Hashable], list[int]] = {}
    for number, (placement, kind) in enumerate(zip(placements, kinds, strict=True)):
        copies.setdefault((placement.shape, kind), []).append(number)
    triangles = [len(shapes[shape].triangles) for shape, _ in copies]
    most = copies_to_keep(list(map(len, copies.values())), triangles)
    return sorted(number for numbers in copies.values() for number in numbers[:most])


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
        first: int | Ints | None = first_face.get(placement.owner)
        if placement.cutters:
            owners = (*placement.cutters, placement.owner)
            first = np.array([first_face[uid] for uid in owners])[shape.cutter]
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
