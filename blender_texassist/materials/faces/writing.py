"""Writing scene-wide arrays back to the meshes that they differ from."""

from collections.abc import Collection, Iterable

import bpy
import numpy as np

from ...blender_io import stored
from ...engine.arrays import Bools, Ints
from ...stand_ins.making import has_effects, update_stand_ins
from .cuts import Cut
from .mesh_writer import MeshWriter, Wanted
from .placements import booleans_of, operands_of
from .survey import Survey


def meshes_of(survey: Survey, faces: Bools) -> list[int]:
    return list(dict.fromkeys(survey.owners[uid].mesh for uid in survey.owners_of_any(faces)))


def unshared(survey: Survey, scope: Bools) -> Bools:
    """The faces in scope, less those that also show a material on an object outside it."""
    result = scope.copy()
    for state in survey.states.values():
        if len(state.looks) > 1:
            inside = [
                uid
                for uid in state.looks
                if uid in survey.owners and scope[survey.owners[uid].faces].any()
            ]
            for look in {state.looks[uid] for uid in state.looks.keys() - inside}:
                taken = ~np.isin(
                    state.shown(look).code, [0, *filter(survey.codes.is_blank, look.slots)]
                )
                for uid in inside:
                    result[survey.owners[uid].faces] &= ~taken
    return result


def write_faces(
    survey: Survey, code: Ints, guess: Bools, meshes: Iterable[int], spare: Collection[int] = ()
) -> list[MeshWriter]:
    """Write these meshes, and the slots of those that they cut. See MeshWriter.show()."""
    meshes = dict.fromkeys(meshes)
    cuts_of: dict[int, list[Cut]] = {}
    for cut in survey.cuts:
        cuts_of.setdefault(survey.owners[cut.host].mesh, []).append(cut)
        if survey.owners[cut.cutter].mesh in meshes:
            meshes[survey.owners[cut.host].mesh] = None
    is_drawn = ~survey.uncut | (code != survey.code) if survey.cuts else survey.uncut
    writers = []
    with_other_slots: list[bpy.types.Object] = []
    for mesh in sorted(meshes, key=cuts_of.__contains__):  # cutters before what they cut
        looks = survey.states[mesh].looks
        spans = {uid: survey.owners[uid].faces for uid in looks if uid in survey.owners}
        wanted = {uid: Wanted(code[span], guess[span]) for uid, span in spans.items()}
        writers.append(writer := survey.writer(mesh))
        listed = _codes_of_cuts(survey, writer, cuts_of.get(mesh, []), is_drawn)
        writer.show(wanted, listed=listed, spare=spare)
        survey.sync(mesh)
        if survey.states[mesh].looks != looks:
            with_other_slots += filter(has_effects, writer.users)
    if writers:
        survey.sync_cuts()
        survey.ledger.save()
    if with_other_slots:  # a spread or stretch offsets show on the new slots too
        update_stand_ins(with_other_slots)
    return writers


def _codes_of_cuts(survey: Survey, host: MeshWriter, cuts: list[Cut], is_drawn: Bools) -> set[int]:
    """The materials that a mesh must list for its Booleans to draw them."""
    codes: set[int] = set()
    for faces in map(survey.faces_of_cut, cuts):
        codes.update(np.unique(survey.code[faces[is_drawn[faces]]]).tolist())
    codes = {0 if survey.codes.is_blank(code) else code for code in codes}
    # Of a Boolean that is not seen now, all that its cutters list may be needed in a render.
    seen = {(cut.host, cut.cutter) for cut in cuts if len(cut.faces)}
    for user in host.users:
        for cutter in (x for boolean in booleans_of(user) for x in operands_of(boolean)):
            if (user.session_uid, cutter.session_uid) not in seen:
                theirs = {survey.codes.of(slot.material) for slot in cutter.material_slots}
                codes |= theirs.intersection(host.state.first_look.slots) - {0}
    return codes


def set_flag(survey: Survey, faces: Bools, flag: int, value: bool) -> None:
    for uid in survey.owners_of_any(faces):
        mesh, span = survey.owners[uid]
        flags = survey.states[mesh].flags
        marked = flags | flag if value else flags & ~flag
        survey.writer(mesh).set_values(stored.FLAGS, np.where(faces[span], marked, flags))
        survey.sync(mesh)
    survey.sync_cuts()


def prune_ledger(survey: Survey) -> None:
    """Drop the stamps that no mesh has any more, since they keep their materials in the file."""
    stamps = {stamp for state in survey.states.values() for stamp in state.record.meanings}
    for mesh in bpy.data.meshes:
        if mesh.users and mesh.session_uid not in survey.states:
            stamps.update(map(int, mesh.get(stored.MESH_RECORD, {}).get("stamps", ())))
    survey.ledger.keep_only(stamps)
    survey.ledger.save()
