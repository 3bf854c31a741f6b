"""Choosing the surface to ask the artist about."""

from typing import NamedTuple

import bpy
import numpy as np

from ..engine.progress import Steps
from .propagation import Objects
from .suggestions import solve_now


class Question(NamedTuple):
    obj: bpy.types.Object
    faces: list[int]  # the largest first
    surface: int


def next_question(objects: Objects, *, skipping: bool = False) -> Steps[Question | None]:
    """Find the surface in sight whose answer should mend the most.

    With `skipping`, those that were asked about that way before wait until all others have been.
    """
    session, solution = yield from solve_now()
    assert session.analysis is not None
    seen = yield from session.analysis.visibility.shares()
    survey = session.survey
    faces = session.analysis.faces
    is_open = (solution.target & survey.faces_in(objects))[faces.face]
    open_area = np.bincount(faces.surface, faces.area * is_open, len(seen)).astype(np.float64)
    at_stake = open_area * seen
    if not at_stake.any():
        return None
    if skipping:
        asked = session.asked_surfaces
        if asked.issuperset(np.flatnonzero(at_stake).tolist()):
            asked.clear()
        at_stake[list(asked)] = 0.0
    surface = int(np.argmax(at_stake))
    if solution.is_taught:
        sure = faces.area * is_open * solution.choice.confidence[faces.face]
        doubt = 1.0 - np.bincount(faces.surface, sure, len(seen)) / np.maximum(open_area, 1e-300)
        surface = solution.ranker.question(at_stake, np.maximum(doubt, 1e-6))
    if skipping:
        session.asked_surfaces.add(surface)
    entries = np.flatnonzero((faces.surface == surface) & is_open)
    chosen = faces.face[entries[np.argsort(-faces.area[entries], kind="stable")]]
    (uid,) = survey.owners_of(chosen[:1])  # a Boolean can join faces of two meshes in one surface
    span = survey.owners[uid].faces
    chosen = chosen[(chosen >= span.start) & (chosen < span.stop)]
    return Question(survey.objects[uid], (chosen - span.start).tolist(), surface)
