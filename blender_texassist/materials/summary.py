"""How much of the scene is confirmed, guessed and unassigned."""

from ..engine.assign.face_tables import area_of_each
from ..runtime.state import state
from .display import Display, Summary
from .session import Session


def publish_summary(session: Session) -> None:
    if session.analysis is None or session.solution is None:
        state.of(Display).summary = None
        return
    survey = session.survey
    area = session.analysis.face_areas(len(survey.code))
    is_blank = session.solution.palette.blank
    counted = ~(survey.ignored | survey.uncut)
    size = len(survey.codes)
    guessed_area = area_of_each(survey.code, counted & survey.guess, area, size).sum()
    own = area_of_each(survey.code, counted & ~survey.guess, area, size)
    total = max(guessed_area + own.sum(), 1e-300)
    guessed = float(guessed_area / total)
    own = own[: len(is_blank)] * ~is_blank / total
    most = survey.codes.material(int(own.argmax())) if own.max() > 0.8 and not guessed else None
    unassigned = max(1.0 - guessed - float(own.sum()), 0.0)
    state.of(Display).summary = Summary(
        float(own.sum()), guessed, unassigned, most.name_full if most else "", survey.skipped(None)
    )
