"""Redoing the UVs that scaling has stretched on Blender's primitives."""

import numpy as np

from ..engine.progress import Steps
from .faces.writing import unshared
from .propagation import Objects, project_uvs
from .suggestions import solve_now


def redo_stretched_uvs(objects: Objects) -> Steps[int]:
    """Give stretched primitives world-aligned UVs, and count the faces."""
    session, solution = yield from solve_now()
    survey = session.survey
    scene_uvs = session.scene_uvs()
    scope = unshared(survey, survey.faces_in(objects)) & ~survey.read_only & ~survey.ignored
    faces = scene_uvs.stretched_defaults(scope) & (solution.palette.label.take(survey.code) >= 0)
    project_uvs(session, solution, faces)
    scene_uvs.adopt(faces)  # asked for, so Clear Guesses leaves them
    return int(np.count_nonzero(faces))
