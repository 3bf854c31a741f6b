"""Redoing the UVs that scaling has stretched on Blender's primitives."""

import numpy as np

from ..blender_io import stored
from ..engine.progress import Steps
from .faces.writing import set_flag, unshared
from .propagation import Objects
from .suggestions import solve_now
from .uv_making import project_uvs


def redo_stretched_uvs(objects: Objects) -> Steps[int]:
    """Give stretched primitives world-aligned UVs, whoever gave the materials. Count the faces."""
    session, solution = yield from solve_now()
    survey = session.survey
    scope = unshared(survey, survey.faces_in(objects)) & ~survey.read_only & ~survey.ignored
    faces = session.scene_uvs().stretched_stock(scope)
    faces &= solution.palette.label.take(survey.code) >= 0
    project_uvs(session, solution, faces)
    set_flag(survey, faces, stored.GIVEN, True)
    return int(np.count_nonzero(faces))
