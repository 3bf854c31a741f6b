"""The second look: re-ranking each surface's best few materials by what is around it.

This is the paper's neighbourhood step with its future work: neighbours vote in proportion to
their confidence, and a small network weighs their votes, the texture graph and the pair scores.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import kernel, parallel_kernel, prange
from .beliefs import CANDIDATES, Beliefs, Votes
from .habits import Habits
from .networks import BLOCK, dense_block, quick_exp, read_out, rough_log
from .surroundings import CONTACT_KINDS, GROUPINGS, TRAITS, Surroundings

_CONTACT = 12
_PEER = _CONTACT + 3 * CONTACT_KINDS
_GRAPH = _PEER + 4
_GROUP = _GRAPH + 4
_TRAIT = _GROUP + 3 * GROUPINGS
INPUTS = _TRAIT + 2 * TRAITS


class Context(NamedTuple):
    around: Surroundings
    habits: Habits
    beliefs: Beliefs
    votes: Votes
    polls: Floats


@kernel
def context_inputs(context: Context, surfaces: Ints, out: Floats) -> None:
    """Fill `out` (INPUTS, BLOCK): a column for each candidate of BLOCK // CANDIDATES surfaces."""
    around, habits, beliefs, (voted, chance, certain), polls = context
    for k in range(_CONTACT, _GROUP):
        for i in range(BLOCK):
            out[k, i] = 0.0
    for n, s in enumerate(surfaces):
        listed = np.float32(0.0)
        for c in range(CANDIDATES):
            listed += beliefs.chance[s, c]
        for c in range(CANDIDATES):
            i, m = n * CANDIDATES + c, max(beliefs.material[s, c], 0)
            out[0, i] = rough_log(beliefs.chance[s, c] + np.float32(1e-5))
            out[1, i] = beliefs.chance[s, c]
            out[2, i] = c == 0
            out[3, i] = around.traits[s, 0]
            out[4, i] = rough_log(np.float32(1.0001) - listed)
            out[5, i] = chance[s]
            out[6, i] = rough_log(around.weight[s])
            out[7, i] = around.traits[s, 1]
            for k in range(4):
                out[8 + k, i] = habits.summary[m, k]
            for j in range(around.contact_count[s]):
                other = around.contact[s, j]
                if voted[other] == m:
                    for k in range(CONTACT_KINDS):
                        weight = around.contact_weight[s, j, k]
                        out[_CONTACT + 3 * k, i] += weight * chance[other]
                        out[_CONTACT + 3 * k + 1, i] += weight * certain[other]
                else:
                    for k in range(CONTACT_KINDS):
                        out[_CONTACT + 3 * k + 2, i] += (
                            around.contact_weight[s, j, k] * chance[other]
                        )
                side, weight = around.contact_side[s, j], around.contact_share[s, j] * chance[other]
                for k in range(2):
                    fit = weight * habits.graph[side, m, voted[other], k]
                    out[_GRAPH + k + 2 * (voted[other] == m), i] += fit
            for j in range(around.peer.shape[1]):
                other, weight = around.peer[s, j], around.peer_weight[s, j]
                k = _PEER + 2 * (voted[other] == m)
                out[k, i] += weight * chance[other]
                out[k + 1, i] += weight * certain[other]
            for g in range(GROUPINGS):
                for k in range(3):
                    out[_GROUP + 3 * g + k, i] = polls[g, s, 3 * c + k]
            for k in range(TRAITS):
                spread = habits.trait_spread[m, k]
                off = abs(around.traits[s, k] - habits.trait_mean[m, k])
                out[_TRAIT + 2 * k, i] = rough_log((off + np.float32(0.03)) / spread)
                out[_TRAIT + 2 * k + 1, i] = spread


def reconsider(layer: Floats, bias: Floats, readout: Floats, context: Context) -> Floats:
    """New chances (S, CANDIDATES)."""
    chance = np.empty_like(context.beliefs.chance)
    _reconsider(layer, bias, readout, chance, *context)  # a parallel loop cannot take nested tuples
    return chance


@parallel_kernel
def _reconsider(
    layer: Floats,
    bias: Floats,
    readout: Floats,
    chance: Floats,
    around: Surroundings,
    habits: Habits,
    beliefs: Beliefs,
    votes: Votes,
    polls: Floats,
) -> None:
    count, step = len(chance), BLOCK // CANDIDATES
    for task in prange((count + 255) // 256):
        context = Context(around, habits, beliefs, votes, polls)
        inputs = np.zeros((INPUTS, BLOCK), np.float32)
        hidden, score = np.empty((len(layer), BLOCK), np.float32), np.empty((2, BLOCK), np.float32)
        for first in range(256 * task, min(256 * task + 256, count), step):
            surfaces = np.arange(first, min(first + step, count))
            context_inputs(context, surfaces, inputs)
            for h in range(len(layer)):
                for i in range(BLOCK):
                    hidden[h, i] = bias[h]
            dense_block(layer, inputs, hidden)
            read_out(readout, hidden, score)
            _normalise(score, beliefs.material, surfaces, chance)


@kernel
def _normalise(score: Floats, material: Ints, surfaces: Ints, chance: Floats) -> None:
    """Row 0 of `score` speaks for each candidate; row 1, of the first, for all other materials."""
    for n, s in enumerate(surfaces):
        total = np.float32(1.0)
        for c in range(CANDIDATES):
            odds = quick_exp(score[0, n * CANDIDATES + c] - score[1, n * CANDIDATES])
            chance[s, c] = odds if material[s, c] >= 0 else 0.0
            total += chance[s, c]
        for c in range(CANDIDATES):
            chance[s, c] /= total
