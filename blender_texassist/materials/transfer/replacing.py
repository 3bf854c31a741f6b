"""Taking a target's materials off, so that a transfer with --replace can give it new ones."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import ObjectModeFaces
from ...engine.arrays import Bools, Ints
from ..faces.palette import stamp_as_placeholder
from ..faces.survey import Survey


@contextmanager
def materials_stripped() -> Iterator[None]:
    """Take the materials off every face that a transfer may change, and off no other.

    Hidden faces keep theirs. Inside the block they are ignored, or their materials would spread.
    """
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    survey = Survey()
    survey.refresh()
    never_propagated = [
        survey.codes.of(material)
        for material in bpy.data.materials
        if material.texassist.role == "LOCAL"
    ]
    is_target = ~survey.locked & ~np.isin(survey.code, never_propagated)
    for mesh, state in survey.states.items():
        targets = {
            obj: is_target[survey.owners[obj.session_uid].faces]
            for obj in survey.users(mesh)
            if obj.session_uid in survey.owners
        }
        if any(faces.any() for faces in targets.values()):
            _keep_as_placeholders(survey, mesh)
            _strip(survey.users(mesh), targets, state.slot)

    hidden = [
        (
            ObjectModeFaces(survey.users(mesh)[0].data),
            state.flags,
            np.where(state.hidden, stored.IGNORED, 0),
        )
        for mesh, state in survey.states.items()
    ]
    for faces, flags, ignored in hidden:
        faces.write(stored.FLAGS, flags | ignored, flags)
    yield
    for faces, flags, ignored in hidden:
        faces.write(stored.FLAGS, flags, flags | ignored)


def _keep_as_placeholders(survey: Survey, mesh: int) -> None:
    """Faces that had one material likely want one again, so the old ones stay as cues."""
    state = survey.states[mesh]
    shown = state.shown(state.first_look)
    stamps = state.placeholder.copy()
    for code in np.unique(shown.code).tolist():
        if (material := survey.codes.material(code)) and not survey.codes.is_blank(code):
            stamps[(shown.code == code) & ~shown.guess] = stamp_as_placeholder(material)
    survey.writer(mesh).set_values(stored.PLACEHOLDER, stamps)


def _strip(
    users: Sequence[bpy.types.Object], targets: dict[bpy.types.Object, Bools], slot_of_face: Ints
) -> None:
    """Empty the slots of the target faces of one mesh. Its other faces and users look the same."""
    mesh = users[0].data
    if len(targets) == len(users) and all(faces.all() for faces in targets.values()):
        for obj in users:
            for slot in obj.material_slots:
                slot.material = None
        mesh.materials.clear()
        return
    if not mesh.materials:
        return

    # Where a slot holds both target faces and others, the targets move to a copy of it.
    any_target = np.any(list(targets.values()), axis=0)
    new_slot_of_face = slot_of_face.copy()
    for index in np.intersect1d(slot_of_face[any_target], slot_of_face[~any_target]).tolist():
        new_slot_of_face[any_target & (slot_of_face == index)] = _copy_slot(users, index)
    ObjectModeFaces(mesh).write(stored.SLOT, new_slot_of_face, slot_of_face)

    for index in np.unique(new_slot_of_face[any_target]).tolist():
        stripped = [obj for obj, faces in targets.items() if faces[new_slot_of_face == index].any()]
        for obj in stripped:
            if len(stripped) < len(users):
                obj.material_slots[index].link = "OBJECT"
            obj.material_slots[index].material = None
    mesh.update_tag()


def _copy_slot(users: Sequence[bpy.types.Object], index: int) -> int:
    """Add a slot that shows the same as slot `index` on every user of a mesh. Return its index."""
    materials = users[0].data.materials
    materials.append(materials[index])
    copy = len(materials) - 1
    for obj in users:
        if obj.material_slots[index].link == "OBJECT":
            obj.material_slots[copy].link = "OBJECT"
            obj.material_slots[copy].material = obj.material_slots[index].material
    return copy
