"""Each surface's shortlist of materials, and the vote that it casts."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import kernel, parallel_kernel, prange
from .networks import BLOCK, quick_exp
from .pairs import ASPECTS

CANDIDATES = 4


class Beliefs(NamedTuple):
    """Each surface's candidates. The order stays that of the pair scores."""

    material: Ints  # (S, CANDIDATES), -1 where there are fewer materials
    chance: Floats  # (S, CANDIDATES); the rest is the chance of another material


class Votes(NamedTuple):
    """What each surface tells the others: its likeliest material."""

    material: Ints  # (S,)
    chance: Floats  # (S,)
    certain: Floats  # (S,) 1 for an example, else 0


@parallel_kernel
def shortlist(
    logs: Floats, mix: Floats, prior: Floats, unseen: float, count: int
) -> tuple[Ints, Floats]:
    """The best CANDIDATES materials by pair scores alone, and their chances."""
    material = np.empty((count, CANDIDATES), np.int32)
    chance = np.empty((count, CANDIDATES), np.float32)
    for block in prange(logs.shape[1]):
        _shortlist_block(logs, block, mix, prior, np.float32(unseen), material, chance)
    return material, chance


@kernel
def _shortlist_block(
    logs: Floats,
    block: int,
    mix: Floats,
    prior: Floats,
    unseen: np.float32,
    material: Ints,
    chance: Floats,
) -> None:
    best = np.full((CANDIDATES, BLOCK), -np.inf, np.float32)
    which = np.full((CANDIDATES, BLOCK), -1, np.int32)
    score, name = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.int32)
    total = np.ones(BLOCK, np.float32)
    for m in range(len(prior)):
        if prior[m] == -np.inf:
            continue
        score[:], name[:] = prior[m] - unseen, m
        for k in range(ASPECTS):
            for i in range(BLOCK):
                score[i] += mix[k] * logs[m, block, k, i]
        for i in range(BLOCK):
            total[i] += quick_exp(score[i])
        for c in range(CANDIDATES):
            for i in range(BLOCK):
                held, held_name, new, new_name = best[c, i], which[c, i], score[i], name[i]
                better = new > held
                best[c, i], which[c, i] = max(new, held), new_name if better else held_name
                score[i], name[i] = min(new, held), held_name if better else new_name
    for i in range(min(BLOCK, len(material) - block * BLOCK)):
        for c in range(CANDIDATES):
            material[block * BLOCK + i, c] = which[c, i]
            chance[block * BLOCK + i, c] = quick_exp(best[c, i]) / total[i] * (which[c, i] >= 0)


def cast_votes(beliefs: Beliefs, known: Ints) -> Votes:
    """`known` is the material of each example surface, else -1."""
    certain = known >= 0
    chance = np.where(certain, np.float32(1.0), beliefs.chance[:, 0])
    return Votes(
        np.where(certain, known, beliefs.material[:, 0]), chance, certain.astype(np.float32)
    )
