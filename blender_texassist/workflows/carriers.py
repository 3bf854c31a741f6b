"""Storing values that belong to an object's mesh as its modifiers leave it.

They go on the mesh itself where that is the same thing. Where modifiers add geometry, or other
objects share the mesh, they go on a hidden copy, and a stock modifier carries them over.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import bpy

from ..engine.arrays import Floats, Ints
from ..nodes.carrying import anchor, carried_attributes, carrier_of, carrying_group
from ..nodes.copying import remove_unused_copies
from ..nodes.graph import GroupMaker, group_kind
from ..scene import stored
from ..scene.mesh_values import evaluated, read_values, remove_values, write_values
from ..scene.poses import DEFORMERS, topology
from ..scene.shapes import corner_vertices, face_starts, fill_mesh, positions

Values = Mapping[str, tuple[str, Floats]]  # the domain and values of each attribute


def _node_modifiers(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [x for x in obj.modifiers if x.type == "NODES"]


def find_modifier(obj: bpy.types.Object, kind: str) -> bpy.types.Modifier | None:
    return next((x for x in _node_modifiers(obj) if group_kind(x.node_group) == kind), None)


def add_modifier(obj: bpy.types.Object, tree: bpy.types.NodeTree, name: str) -> bpy.types.Modifier:
    active, modifier = obj.modifiers.active, obj.modifiers.new(f"TexAssist {name}", "NODES")
    modifier.node_group, modifier.show_expanded = tree, False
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
    return next((x for x in _node_modifiers(obj) if carrier_of(x.node_group)), None)


def holder(obj: bpy.types.Object) -> bpy.types.Mesh:
    """The mesh that the object's values were last stored on."""
    modifier = _carrying(obj)
    return carrier_of(modifier.node_group).data if modifier else obj.data  # type: ignore[union-attr]


def store(stores: Mapping[bpy.types.Object, Values]) -> None:
    """All is read before anything is written, so that Blender evaluates the scene only once."""
    for obj in stores:
        _anchor_before_posing(obj)
    shapes = {obj: _shape_to_copy(obj) for obj in stores}
    for obj, values in stores.items():
        if (shape := shapes[obj]) is None:
            discard(obj, values if _carrying(obj) else ())
            carrier = None
        else:
            remove_values(obj.data, values if obj.data.users == 1 else ())
            carrier = _carrier_for(obj, shape)
        mesh = (carrier or obj).data
        is_new = any(name not in mesh.attributes for name in values)
        for name, (domain, array) in values.items():
            write_values(mesh, name, domain, array)
        if carrier is not None and is_new:
            _carry(obj, carrier)
        elif carrier is not None:
            _move_to_end(obj)


def discard(obj: bpy.types.Object, names: Iterable[str]) -> None:
    names, modifier = list(names), _carrying(obj)
    if obj.data.users == 1:
        remove_values(obj.data, names)
    if modifier is None or not any(name in holder(obj).attributes for name in names):
        return
    carrier = _own_carrier(obj, modifier)
    remove_values(carrier.data, names)
    if carried_attributes(carrier.data):
        _carry(obj, carrier)
        return
    obj.modifiers.remove(modifier)
    keep_modifier(obj, "Anchor", None)
    remove_unused_copies()
    bpy.data.batch_remove([carrier, carrier.data])


def _own_carrier(obj: bpy.types.Object, modifier: bpy.types.Modifier) -> bpy.types.Object:
    """A duplicated object starts with the carrier of its original."""
    carrier = carrier_of(modifier.node_group)
    assert carrier is not None
    if modifier.node_group.users > 1 or carrier.users > 1:
        carrier = carrier.copy()
        carrier.data = carrier.data.copy()
        _carry(obj, carrier)
    return carrier


def _carry(obj: bpy.types.Object, carrier: bpy.types.Object) -> None:
    modifier = _carrying(obj) or add_modifier(obj, None, "Stored Values")
    modifier.node_group = carrying_group(carrier)
    remove_unused_copies()
    _move_to_end(obj)


def _move_to_end(obj: bpy.types.Object) -> None:
    for last in filter(None, (_carrying(obj), find_modifier(obj, "Measure Curvature"))):
        obj.modifiers.move(obj.modifiers.find(last.name), len(obj.modifiers) - 1)


class _Shape(NamedTuple):
    topology: tuple[int, int, int]
    points: Floats
    corners: Ints
    starts: Ints


def _shape_to_copy(obj: bpy.types.Object) -> _Shape | None:
    """None where the object's own mesh will do."""
    mesh = evaluated(obj).data
    if obj.data.users == 1 and topology(obj.data) == topology(mesh):
        return None
    unposed = read_values(mesh, stored.ANCHOR)
    points = positions(mesh) if unposed is None else unposed
    return _Shape(topology(mesh), points, corner_vertices(mesh), face_starts(mesh))


def _carrier_for(obj: bpy.types.Object, shape: _Shape) -> bpy.types.Object:
    modifier, name = _carrying(obj), f"{obj.name} values"
    if modifier is None:
        _carry(obj, carrier := bpy.data.objects.new(name, bpy.data.meshes.new(name)))
    else:
        carrier = _own_carrier(obj, modifier)
    if topology(carrier.data) != shape.topology:
        carrier.data.clear_geometry()
        fill_mesh(carrier.data, *shape[1:])
    write_values(carrier.data, "position", "POINT", shape.points)
    return carrier


def _anchor_before_posing(obj: bpy.types.Object) -> None:
    """A render that subdivides further finds its values by place, which posing must not move."""
    types = [x.type for x in obj.modifiers]
    first = next((i for i, x in enumerate(types) if x in DEFORMERS), None)
    is_needed = first is not None and "SUBSURF" in types[first:]
    is_new = find_modifier(obj, "Anchor") is None
    if (modifier := keep_modifier(obj, "Anchor", anchor if is_needed else None)) and is_new:
        obj.modifiers.move(obj.modifiers.find(modifier.name), first)
