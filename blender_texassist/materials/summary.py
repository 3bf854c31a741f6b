"""How much of the scene is confirmed, guessed and unassigned."""

import numpy as np

from ..runtime.state import state
from .display import Display, Summary
from .session import Session


def publish_summary(session: Session) -> None:
    if session.analysis is None or session.solution is None:
        state.of(Display).summary = None
        return
    survey = session.survey
    faces = session.analysis.faces
    palette = session.solution.palette
    counted = faces.area * ~(survey.ignored | survey.uncut).take(faces.face)
    kind = np.where(survey.guess, np.int32(len(palette.blank)), survey.code).take(faces.face)
    share = np.bincount(kind, counted, len(palette.blank) + 1) / max(counted.sum(), 1e-300)
    guessed = float(share[len(palette.blank)])
    own = share[: len(palette.blank)] * ~palette.blank
    most = survey.codes.material(int(own.argmax())) if own.max() > 0.8 and not guessed else None
    unassigned = max(1.0 - guessed - float(own.sum()), 0.0)
    state.of(Display).summary = Summary(
        float(own.sum()), guessed, unassigned, most.name_full if most else "", survey.skipped(None)
    )
