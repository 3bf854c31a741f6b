"""Swapping one material for another, as for a client's variant."""

import bpy
import numpy as np

from ..engine.errors import TexAssistError
from ..engine.progress import drain
from ..stand_ins.making import has_effects, update_stand_ins
from ..stand_ins.slots import own_materials
from .decisions import fresh_session
from .faces.survey import read_only_reason
from .faces.writing import prune_ledger, write_faces
from .propagation import Objects
from .suggestions import solve_now
from .uv_making import update_uvs


def replace_material(old: bpy.types.Material, new: bpy.types.Material, objects: Objects) -> int:
    """Replace it in the slots, which modifiers use too, and count the faces. Needs Object Mode."""
    for material in (old, new):
        if not isinstance(material, bpy.types.Material):
            raise TexAssistError(f"Expected a Blender material, and got {material!r}.")
    session = fresh_session()
    survey = session.survey
    scope = survey.faces_in(objects)
    in_scope = {survey.objects[uid] for uid in survey.owners_of_any(scope)}
    in_scope.update(survey.visible if objects is None else objects)
    changed = {obj for obj in in_scope if _can_change(obj) and old in own_materials(obj)}
    if old == new or not changed:
        return 0
    guess = survey.guess.copy()
    before = survey.code.copy()
    for obj in changed:
        _replace_in_slots(obj, old, new, changed)
    update_stand_ins(filter(has_effects, changed))
    if objects is None:
        _replace_in_settings(old, new)

    meshes = {survey.owners[x.session_uid].mesh for x in changed if x.session_uid in survey.owners}
    for mesh in meshes:
        survey.reread(mesh)
    replaced = survey.code != before
    guess &= ~(replaced & survey.codes.is_blank(survey.codes.of(new)))
    code = survey.codes.of(new)
    doubled = {mesh for mesh in meshes if survey.states[mesh].first_look.slots.count(code) > 1}
    write_faces(survey, survey.code, guess, meshes - doubled)
    write_faces(survey, survey.code, guess, doubled, spare=[code])
    prune_ledger(survey)
    if (replaced & (guess | survey.given | session.scene_uvs().made)).any():
        update_uvs(*drain(solve_now()), replaced)  # the new material may have another tile size
    return int(np.count_nonzero(replaced))


def _can_change(obj: bpy.types.Object) -> bool:
    return hasattr(obj.data, "materials") and obj.is_editable and not read_only_reason(obj)


def _replace_in_slots(
    obj: bpy.types.Object,
    old: bpy.types.Material,
    new: bpy.types.Material,
    changed: set[bpy.types.Object],
) -> None:
    is_shared_beyond = obj.data.users > 1 and any(
        other.data == obj.data and other not in changed and old in own_materials(other)
        for other in bpy.data.objects
    )
    for index, own in enumerate(own_materials(obj)):
        if own != old:
            continue
        slot = obj.material_slots[index]
        if obj.data.materials[index] == old and not is_shared_beyond:
            obj.data.materials[index] = new
        if slot.material != new:
            slot.link = "OBJECT"
            slot.material = new
    obj.data.update_tag()


def _replace_in_settings(old: bpy.types.Material, new: bpy.types.Material) -> None:
    """A transfer's sources would otherwise bring the old one back."""
    settings = bpy.context.scene.texassist
    for holder in (settings, *(x for source in settings.sources for x in source.materials)):
        if holder.material == old:
            holder.material = new
