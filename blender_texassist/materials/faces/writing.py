"""Writing scene-wide arrays back to the meshes that they differ from."""

from collections.abc import Iterable

import bpy
import numpy as np

from ...blender_io import stored
from ...engine.arrays import Bools, Ints
from ...stand_ins.making import has_effects, update_stand_ins
from .mesh_writer import MeshWriter, Wanted
from .survey import Survey


def meshes_of(survey: Survey, faces: Bools) -> list[int]:
    return list(
        dict.fromkeys(survey.owners[uid].mesh for uid in survey.owners_of(np.flatnonzero(faces)))
    )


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
    survey: Survey, code: Ints, guess: Bools, meshes: Iterable[int], *, own_slots: bool = False
) -> list[MeshWriter]:
    writers = []
    grown: list[bpy.types.Object] = []
    for mesh in meshes:
        spans = {
            uid: survey.owners[uid].faces
            for uid in survey.states[mesh].looks
            if uid in survey.owners
        }
        writers.append(survey.writer(mesh))
        wanted = {uid: Wanted(code[span], guess[span]) for uid, span in spans.items()}
        slots = survey.states[mesh].slot_count
        writers[-1].show(wanted, own_slots=own_slots)
        survey.sync(mesh)
        if survey.states[mesh].slot_count > slots:
            grown += filter(has_effects, writers[-1].users)
    if grown:  # a spread or stretch offsets show on the new slots too
        update_stand_ins(grown)
    return writers


def set_flag(survey: Survey, faces: Bools, flag: int, value: bool) -> None:
    for uid in survey.owners_of(np.flatnonzero(faces)):
        mesh, span = survey.owners[uid]
        flags = survey.states[mesh].flags
        marked = flags | flag if value else flags & ~flag
        survey.writer(mesh).set_values(stored.FLAGS, np.where(faces[span], marked, flags))
        survey.sync(mesh)
