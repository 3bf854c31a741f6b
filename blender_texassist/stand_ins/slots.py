"""Showing a changed copy of a material on one object, with the artist's own kept beneath it.

A stand-in goes in the object's side of a slot. The mesh keeps its materials and its faces their
slots, and other users of either see no change.
"""

from collections.abc import Sequence
from typing import TypeAlias

import bpy

Material: TypeAlias = bpy.types.Material | None


def is_stand_in(material: Material) -> bool:
    return material is not None and bool(material.texassist.is_stand_in)


def own_materials(obj: bpy.types.Object) -> list[Material]:
    """What each slot shows without stand-ins."""
    own = []
    for slot, beneath in zip(obj.material_slots, obj.data.materials, strict=False):
        if is_stand_in(shown := slot.material):
            shown = shown.texassist.stands_for or (None if is_stand_in(beneath) else beneath)
        own.append(shown)
    return own or [None]


def show_stand_ins(obj: bpy.types.Object, stand_ins: Sequence[Material]) -> None:
    """Put a stand-in in each slot of own_materials(). With None, a slot shows its own again."""
    mesh = obj.data
    own = own_materials(obj)
    if not mesh.materials and any(stand_ins):
        mesh.materials.append(None)
    # What Geometry Nodes make has none of the mesh's slots, and still obeys the object's.
    has_mesh_to_itself = mesh.users == 1 and not any(x.type == "NODES" for x in obj.modifiers)
    was_bare = own == [None] and any(is_stand_in(x.material) for x in obj.material_slots)
    if was_bare and not any(stand_ins) and mesh.users == 1:
        mesh.materials.clear()
    for index, (stand_in, material) in enumerate(zip(stand_ins, own, strict=True)):
        if index >= len(mesh.materials):
            break
        slot = obj.material_slots[index]
        if slot.material == stand_in or not (stand_in or is_stand_in(slot.material)):
            continue
        if slot.link == "DATA" and is_stand_in(slot.material):
            slot.material = material
        if stand_in is not None:
            if material is not None or not has_mesh_to_itself:
                slot.link = "OBJECT"
            slot.material = stand_in
        elif slot.link == "OBJECT":
            is_meshs = material == mesh.materials[index]
            slot.material = None if is_meshs else material
            slot.link = "DATA" if is_meshs else "OBJECT"
