"""Ranking materials by their kind, alone or beside those that have examples."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...arrays import Floats, Ints
from ..ranking import Examples, Ranking
from .matching import Shelf, best_of_each_kind
from .parts import Judgement
from .vocabulary import KINDS, NEXT_OF_KIN

PLACES = 4
# Of the right kind is not yet right: the artist may want another wood.
_LIKED = 0.5
_SHARPNESS = 16  # of the likeness of two pieces' kinds


class FirstPass(NamedTuple):
    judgement: Judgement
    material: Ints  # (pieces, PLACES) on the shelf, best first; -1 where there are no more kinds
    confidence: Floats  # (pieces, PLACES)


def rank_by_kind(judgement: Judgement, shelf: Shelf) -> FirstPass:
    best = best_of_each_kind(shelf, judgement.texts, judgement.clues)[judgement.naming]
    chance = _LIKED * judgement.chance
    for kind, kin in NEXT_OF_KIN.items():
        if KINDS[kind] not in shelf.kind:
            chance[:, KINDS[kin]] += chance[:, KINDS[kind]]
    return FirstPass(judgement, *_best_first(best, chance))


def blend(first: FirstPass, label: Ints, ranking: Ranking | None, examples: Examples) -> Ranking:
    """The guesses by kind share what the examples leave. `label` is by place on the shelf."""
    piece = first.judgement.piece
    suggested = np.append(label, -1)[first.material].astype(np.int32)
    if ranking is None:
        return Ranking(suggested[piece], first.confidence[piece])
    likeness = _likeness(first.judgement, examples, int(ranking.material.max()) + 1)
    taught = ranking.confidence * likeness[piece[:, None], ranking.material]
    rest = 1.0 - ranking.confidence.sum(axis=1, keepdims=True)
    total = taught.sum(axis=1, keepdims=True) + rest + 1e-9
    taught, by_kind = taught / total, first.confidence[piece] * rest / total
    suggested = suggested[piece]
    for place in range(PLACES):  # a material that is in both lists gets both chances
        is_same = ranking.material == suggested[:, place, None]
        taught += is_same * by_kind[:, place, None]
        suggested[is_same.any(axis=1), place] = -1
    return Ranking(
        *_best_first(np.hstack([ranking.material, suggested]), np.hstack([taught, by_kind]))
    )


def _likeness(judgement: Judgement, examples: Examples, materials: int) -> Floats:
    """(pieces, materials): how far a piece seems of the same kind as a material's examples.

    Without it, the first wall that is given brick would take the glass from the windows.
    """
    direction = judgement.chance / np.linalg.norm(judgement.chance, axis=1, keepdims=True)
    materials = max(materials, int(examples.material.max(initial=0)) + 1)
    pairs = examples.material, judgement.piece[examples.surface]
    theirs = csr_array((np.sqrt(examples.area), pairs), (materials, len(direction))) @ direction
    length = np.linalg.norm(theirs, axis=1)
    # The examples of a source are not in this scene.
    cosine = np.where(length > 0, direction @ theirs.T / np.maximum(length, 1e-30), 1.0)
    return cosine**_SHARPNESS


def _best_first(material: Ints, chance: Floats) -> tuple[Ints, Floats]:
    chance = np.where(material >= 0, chance, -1.0)
    order = np.argsort(-chance, axis=1, kind="stable")[:, :PLACES]
    chance = np.take_along_axis(chance, order, axis=1).clip(0.0).astype(np.float32)
    return np.take_along_axis(material, order, axis=1), chance
