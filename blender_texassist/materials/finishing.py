"""Finishing: leaving a file as if every material had been given by hand."""

import bpy
import numpy as np

from ..blender_io import stored
from ..blender_io.meshes.attributes import remove_attribute
from .current import forget_sessions
from .decisions import fresh_session
from .faces.survey import Survey, read_only_reason
from .faces.writing import prune_ledger, write_faces
from .propagation import Objects


def finish(objects: Objects) -> int:
    """Make the guesses examples, and count them. It needs Object Mode."""
    survey = fresh_session().survey
    scope = survey.faces_in(objects)
    uids = [uid for uid in survey.owners_of_any(scope) if not read_only_reason(survey.objects[uid])]
    meshes = dict.fromkeys(survey.owners[uid].mesh for uid in uids)
    confirmed = survey.guess & scope
    worked_on = [
        x for x in meshes if survey.states[x].record.is_saved or survey.states[x].has_stamps
    ]
    # The empty slots and placeholders that have been painted over were only kept for clearing.
    blanks = set(filter(survey.codes.is_blank, range(len(survey.codes))))
    write_faces(survey, survey.code, survey.guess & ~scope, worked_on, spare=blanks)
    for mesh in meshes:
        if not survey.states[mesh].has_stamps:  # which a user out of scope may still need
            _remove_own_data(survey, mesh)
    prune_ledger(survey)

    if objects is None:
        settings = bpy.context.scene.texassist
        settings.live = False
        settings.overlay = False
        settings.sources.clear()
        settings.suggested.clear()
    forget_sessions()
    return int(np.count_nonzero(confirmed))


def _remove_own_data(survey: Survey, mesh: int) -> None:
    users = survey.users(mesh)
    data = users[0].data
    for name in (*stored.FACE_NOTES, stored.STEP, stored.OLD_UV):
        remove_attribute(data, name)
    data.pop(stored.MESH_RECORD, None)
    for user in users:
        user.pop(stored.OWN_STAMPS, None)
    survey.reread(mesh)
