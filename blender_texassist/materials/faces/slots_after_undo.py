"""Mending slots that an undo has left at odds with the faces. Cheap to import."""

from dataclasses import dataclass, field

import bpy

from ...blender_io import stored
from ...blender_io.meshes.attributes import faces_of
from ...blender_io.meshes.edit_snapshots import forget_snapshots
from ...engine.arrays import Ints
from ...runtime.state import state

_MOST_STATES = 1024  # of each mesh; Blender keeps at most 256 undo steps

Slots = tuple[int, ...]  # the session_uid of each material, or 0


@dataclass
class _EditedStates:
    """For each mesh, the slots that went with each state of its faces in Edit Mode."""

    meshes: dict[int, dict[int, list[Slots]]] = field(default_factory=dict)


def faces_digest(slot: Ints, stamp: Ints) -> int:
    return hash((slot.tobytes(), stamp.tobytes()))


def _slots_of(mesh: bpy.types.Mesh) -> Slots:
    return tuple(material.session_uid if material else 0 for material in mesh.materials)


def remember_edited_slots(mesh: bpy.types.Mesh, digest: int) -> None:
    states = state.of(_EditedStates).meshes.setdefault(mesh.session_uid, {})
    slots = _slots_of(mesh)
    states[digest] = [*(x for x in states.pop(digest, ()) if x != slots), slots]
    if len(states) > _MOST_STATES:
        del states[next(iter(states))]


def mend_slots() -> None:
    forget_snapshots()
    edited = state.of(_EditedStates).meshes
    for obj in bpy.data.objects:
        if obj.type == "MESH" and obj.data.is_editable:
            if obj.mode == "EDIT" and obj.data.session_uid in edited:
                _restore_edited_slots(obj.data, edited[obj.data.session_uid])
            _match_slot_count(obj)


def _restore_edited_slots(mesh: bpy.types.Mesh, states: dict[int, list[Slots]]) -> None:
    """An undo into Edit Mode brings the faces of that step, with the slots of an earlier one."""
    faces = faces_of(mesh)
    known = states.get(faces_digest(faces.read(stored.SLOT), faces.read(stored.GUESS)))
    now = _slots_of(mesh)
    if not known or any(now[: len(slots)] == slots for slots in known):
        return
    materials = {material.session_uid: material for material in bpy.data.materials}
    for place, uid in enumerate(known[-1]):
        if place < len(now):
            mesh.materials[place] = materials.get(uid)
        else:
            mesh.materials.append(materials.get(uid))


def _match_slot_count(obj: bpy.types.Object) -> None:
    """Live mode changes slots after the artist's undo step.

    Undo may then bring back the mesh of that step and keep the object, which would draw the
    slots that it lacks with its last material.
    """
    if stored.MESH_RECORD in obj.data and len(obj.material_slots) < len(obj.data.materials):
        obj.data.materials.append(None)  # which makes Blender count again
        obj.data.materials.pop()
