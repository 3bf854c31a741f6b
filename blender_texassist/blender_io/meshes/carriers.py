"""Storing values that belong to an object's mesh as its modifiers leave it.

They go on the mesh itself where that is the same thing. Where modifiers add geometry, or other
objects share the mesh, they go on a hidden copy, and a stock modifier carries them over.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import bpy

from ...engine.arrays import Floats, Ints
from .. import stored
from ..nodes.carrying import (
    CARRY,
    anchor,
    carried_attributes,
    carrier_of,
    carrying_group,
    set_carrier,
)
from ..nodes.copying import remove_unused_copies
from ..nodes.graph import GroupMaker, group_kind
from .mesh_values import all_evaluated, read_values, remove_values, write_values
from .poses import DEFORMERS, topology
from .shapes import corner_vertices, face_starts, fill_mesh, positions

Values = Mapping[str, tuple[str, Floats]]  # the domain and values of each attribute


def _node_modifiers(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [x for x in obj.modifiers if x.type == "NODES"]


def find_modifier(obj: bpy.types.Object, kind: str) -> bpy.types.Modifier | None:
    return next((x for x in _node_modifiers(obj) if group_kind(x.node_group) == kind), None)


def add_modifier(obj: bpy.types.Object, tree: bpy.types.NodeTree, name: str) -> bpy.types.Modifier:
    active = obj.modifiers.active
    modifier = obj.modifiers.new(f"TexAssist {name}", "NODES")
    modifier.node_group = tree
    modifier.show_expanded = False
    obj.modifiers.active = active
    return modifier


def keep_modifier(
    obj: bpy.types.Object, kind: str, make: GroupMaker | None
) -> bpy.types.Modifier | None:
    """See that the object has one modifier of this shared group; without `make`, none."""
    modifier = find_modifier(obj, kind)
    if make is not None:
        return modifier or add_modifier(obj, make(), kind)
    if modifier is not None:
        obj.modifiers.remove(modifier)
    return None


def _carrying(obj: bpy.types.Object) -> bpy.types.Modifier | None:
    found = (x for x in _node_modifiers(obj) if group_kind(x.node_group).startswith(CARRY))
    return next((x for x in found if carrier_of(x) is not None), None)


def holder(obj: bpy.types.Object) -> bpy.types.Mesh:
    """The mesh that the object's values were last stored on."""
    modifier = _carrying(obj)
    return (carrier_of(modifier) if modifier else obj).data


def store(stores: Mapping[bpy.types.Object, Values]) -> None:
    """Store each object's values, on its own mesh or on its carrier.

    All is read before anything is written, so that Blender evaluates the scene only once.
    """
    for obj in stores:
        _anchor_before_posing(obj)
    shapes = {obj.original: _shape_to_copy(obj.original, obj.data) for obj in all_evaluated(stores)}
    names = {name for values in stores.values() for name in values}
    discard([obj for obj in stores if shapes[obj] is None and _carrying(obj)], names)
    for obj, values in stores.items():
        mesh = obj.data
        carrier = None
        if (shape := shapes[obj]) is not None:
            if mesh.users == 1:
                remove_values(mesh, values)
            carrier = _own_carrier(obj)
            if topology(mesh := carrier.data) != shape.topology:
                mesh.clear_geometry()
                fill_mesh(mesh, *shape[1:])
            write_values(mesh, "position", "POINT", shape.points)
        for name, (domain, array) in values.items():
            write_values(mesh, name, domain, array)
        if carrier is not None:
            _carry(obj, carrier)
    remove_unused_copies()


def discard(objects: Iterable[bpy.types.Object], names: Collection[str]) -> None:
    spent = []
    for obj in objects:
        if obj.data.users == 1:
            remove_values(obj.data, names)
        modifier = _carrying(obj)
        if modifier is None or not any(
            name in carrier_of(modifier).data.attributes for name in names
        ):
            continue
        carrier = _own_carrier(obj)
        remove_values(carrier.data, names)
        if carried_attributes(carrier.data):
            _carry(obj, carrier)
        else:
            obj.modifiers.remove(modifier)
            keep_modifier(obj, "Anchor", None)
            spent += [carrier, carrier.data]
    if spent:
        bpy.data.batch_remove(spent)
        remove_unused_copies()


def _own_carrier(obj: bpy.types.Object) -> bpy.types.Object:
    if (modifier := _carrying(obj)) is None:
        name = f"{obj.name} values"
        return bpy.data.objects.new(name, bpy.data.meshes.new(name))
    if (carrier := carrier_of(modifier)).users > 1:  # a duplicate starts with its original's
        carrier = carrier.copy()
        carrier.data = carrier.data.copy()
        set_carrier(modifier, carrier)
    return carrier


def _carry(obj: bpy.types.Object, carrier: bpy.types.Object) -> None:
    group = carrying_group(carried_attributes(carrier.data))
    modifier = _carrying(obj) or add_modifier(obj, group, "Stored Values")
    if modifier.node_group != group:
        set_carrier(modifier, None)
        modifier.node_group = group
    if carrier_of(modifier) != carrier:
        set_carrier(modifier, carrier)
    last = list(filter(None, (modifier, find_modifier(obj, stored.CURVATURE_GROUP))))
    if obj.modifiers[-len(last) :] == last:
        return
    for moved in last:
        obj.modifiers.move(obj.modifiers.find(moved.name), len(obj.modifiers) - 1)


class _Shape(NamedTuple):
    topology: tuple[int, int, int]
    points: Floats
    corners: Ints
    starts: Ints


def _shape_to_copy(obj: bpy.types.Object, mesh: bpy.types.Mesh) -> _Shape | None:
    """Return the evaluated mesh's shape for a carrier, or None if no carrier is needed."""
    if obj.data.users == 1 and topology(obj.data) == topology(mesh):
        return None
    unposed = read_values(mesh, stored.ANCHOR)
    points = positions(mesh) if unposed is None else unposed
    return _Shape(topology(mesh), points, corner_vertices(mesh), face_starts(mesh))


def _anchor_before_posing(obj: bpy.types.Object) -> None:
    """Add or remove the modifier that notes each point's place before posing.

    A render that subdivides further finds its values by place, which posing must not move.
    """
    types = [x.type for x in obj.modifiers]
    # Before these, a point and its copies would have one and the same place.
    copied = max((i for i, x in enumerate(types) if x in {"MIRROR", "ARRAY", "SCREW"}), default=-1)
    first = next((i for i, x in enumerate(types) if x in DEFORMERS and i > copied), None)
    is_needed = first is not None and "SUBSURF" in types[first:]
    is_new = find_modifier(obj, "Anchor") is None
    if (modifier := keep_modifier(obj, "Anchor", anchor if is_needed else None)) and is_new:
        obj.modifiers.move(obj.modifiers.find(modifier.name), first)
