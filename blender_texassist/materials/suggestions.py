"""What the ranking has to say about single faces."""

import bpy
import numpy as np

from ..engine.progress import Steps
from .current import current_session
from .library.offers import prepare_offers, with_offers
from .options import options_of
from .session import Session, Solution

Ranked = list[tuple[bpy.types.Material, float]]


def solve_now(changed: set[int] | None = None) -> Steps[tuple[Session, Solution]]:
    session = current_session()
    options = options_of(bpy.context.scene)
    yield from session.read(options, changed)
    yield from session.analyse(options)
    return session, (yield from session.solve(options))


def rank(obj: bpy.types.Object, face: int) -> Steps[Ranked]:
    session, solution = yield from solve_now()
    face = session.survey.face_number(obj, face)
    yield from prepare_offers(session)
    listed = with_offers(session, face, ranked_materials(session, solution, face))
    return [(x, confidence) for x, confidence in listed if isinstance(x, bpy.types.Material)]


def ranked_materials(session: Session, solution: Solution, face: int) -> Ranked:
    """List a face's materials, best first. An example's own leads, with confidence 1."""
    surface = int(solution.choice.surface[face])
    ranking = solution.ranking
    if surface < 0 or ranking is None:
        return []
    listed = zip(
        ranking.material[surface].tolist(), ranking.confidence[surface].tolist(), strict=True
    )
    chance = {label: confidence for label, confidence in listed if label >= 0}
    if chance and solution.is_taught:
        # The rest share what is left, each less than the last that was listed.
        scores = solution.ranker.scores(surface)
        rest = [
            m for m in np.argsort(-scores, kind="stable").tolist() if scores[m] and m not in chance
        ]
        left = max(min(1.0 - sum(chance.values()), *chance.values()), 0.0)
        chance |= {m: float(left * scores[m] / scores[rest].sum()) for m in rest}
    for labels, faces in solution.unwanted.items():
        chance = {
            m: confidence for m, confidence in chance.items() if not (faces[face] and m in labels)
        }
    code = solution.palette.code.copy()
    first = int(solution.choice.material[face])
    sure = float(solution.choice.confidence[face])
    if solution.label[face] >= 0:
        first = int(solution.label[face])
        sure = 1.0
        code[first] = session.survey.code[face]
    if first >= 0 and abs(chance.get(first, -1.0) - sure) > 1e-6:  # decided by an example on it
        chance = {first: sure} | {m: (1.0 - sure) * c for m, c in chance.items() if m != first}
    found = ((session.survey.codes.material(int(code[m])), c) for m, c in chance.items())
    return [(material, confidence) for material, confidence in found if material is not None]
