"""A library's materials for the ranked list of a surface that matches no example."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...blender_io.library.appending import appended
from ...blender_io.library.entries import Entry
from ...blender_io.library.traits import traits_of
from ...engine.assign.kinds.first_pass import FirstPass, rank_by_kind
from ...engine.assign.kinds.matching import judge_materials
from ...engine.progress import Progress, Steps
from ...runtime.state import state
from ..faces.survey import Survey
from ..first_pass import can_be_suggested
from ..session import Session
from .catalogue import Catalogue
from .choices import Choice

_MATCHED = 0.5  # the confidence from which a surface needs no offers


@dataclass
class _Offers:
    keys: list[str] = field(default_factory=list)  # of the entries, by their place on the shelf
    ranked: FirstPass | None = None


def prepare_offers(session: Session) -> Steps[None]:
    """Rank the catalogue's entries, and what a script loaded, for the analysed scene."""
    entries, present = state.of(Catalogue).entries, appended()
    offers, keys = state.of(_Offers), list(entries | present)
    if not keys:
        state.forget(_Offers)
        return
    judgement = yield from session.kinds().judge(session.survey)
    if offers.ranked is None or offers.ranked.judgement is not judgement or offers.keys != keys:
        traits = [entries[x].traits if x in entries else traits_of(present[x]) for x in keys]
        yield Progress("Matching the library")
        offers.keys, offers.ranked = keys, rank_by_kind(judgement, judge_materials(traits))


def with_offers(
    session: Session,
    face: int,
    ranked: Sequence[tuple[bpy.types.Material, float]],
) -> list[tuple[Choice, float]]:
    """`ranked`, with the offers for this face in their places after the first."""
    best = ranked[0][1] if ranked else None
    if best is not None and best >= _MATCHED:
        return list(ranked)
    barred = [*(material for material, _ in ranked), *_rejected(session.survey, face)]
    left = max(1.0 - sum(confidence for _, confidence in ranked), 0.0)
    more = [
        (choice, min(left * chance, best or 1.0))
        for choice, chance in _offers_for(session, face)
        if isinstance(choice, Entry) or (choice not in barred and can_be_suggested(choice))
    ]
    return [*ranked[:1], *sorted([*ranked[1:], *more], key=lambda listed: -listed[1])]


def _offers_for(session: Session, face: int) -> list[tuple[Choice, float]]:
    offers = state.of(_Offers)
    ranked = offers.ranked
    if ranked is None or ranked.judgement is not (kinds := session.kinds()).judgement:
        return []
    faces = kinds.analysis.faces
    first, end = np.searchsorted(faces.face, [face, face + 1])
    if first == end:  # it is nowhere to be seen
        return []
    known: dict[str, Choice] = state.of(Catalogue).entries | appended()
    piece = ranked.judgement.piece[faces.surface[first]]
    listed = zip(ranked.material[piece].tolist(), ranked.confidence[piece].tolist(), strict=True)
    keys = ((offers.keys[place], chance) for place, chance in listed if place >= 0)
    return [(known[key], chance) for key, chance in keys if key in known]


def _rejected(survey: Survey, face: int) -> list[bpy.types.Material | None]:
    (uid,) = survey.owners_of(np.array([face]))
    record = survey.states[survey.owners[uid].mesh].record
    return list(map(survey.codes.material, record.meaning(int(survey.rejected[face]))))
