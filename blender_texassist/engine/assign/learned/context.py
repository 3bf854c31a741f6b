"""The second look: re-ranking each surface's best few materials by what is around it.

This is the paper's neighbourhood step with its future work: neighbours vote in proportion to
their confidence, and a small network weighs their votes, the texture graph and the pair scores.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import inlined, lean_kernel, parallel_kernel, prange
from .beliefs import CANDIDATES, Beliefs, Votes
from .habits import Habits
from .networks import BLOCK, dense_block, quick_exp, read_out, rough_log
from .peers import PEERS
from .surroundings import CONTACT_KINDS, GROUPINGS, TRAITS, Surroundings

_CONTACT = 12
_PEER = _CONTACT + 3 * CONTACT_KINDS
_GRAPH = _PEER + 4
_GROUP = _GRAPH + 4
_TRAIT = _GROUP + 3 * GROUPINGS
INPUTS = _TRAIT + 2 * TRAITS
_ZERO, _ONE = np.float32(0.0), np.float32(1.0)


class Context(NamedTuple):
    around: Surroundings
    habits: Habits
    beliefs: Beliefs
    votes: Votes
    polls: Floats


@lean_kernel
def context_inputs(context: Context, surfaces: Ints, out: Floats) -> None:
    """Fill `out` (INPUTS, BLOCK): a column for each candidate of BLOCK // CANDIDATES surfaces."""
    around, habits, beliefs, votes, polls = context
    for k in range(_CONTACT, _GROUP):
        for i in range(BLOCK):
            out[k, i] = 0.0
    for n in range(len(surfaces)):
        # Unsigned indices spare numba its test for negative ones.
        s, first = np.uint64(surfaces[n]), np.uint64(n * CANDIDATES)
        _own_inputs(around, habits, beliefs, s, first, out)
        _neighbour_inputs(around, habits.graph, beliefs.material, votes, s, first, out)
        for c in range(CANDIDATES):
            out[5, first + np.uint64(c)] = votes.chance[s]
        for g in range(GROUPINGS):
            for k in range(3):
                for c in range(CANDIDATES):
                    out[_GROUP + 3 * g + k, first + np.uint64(c)] = polls[g, s, k, c]
    for k in (0, 4, 6):
        for i in range(BLOCK):
            out[k, i] = rough_log(out[k, i])
    for k in range(_TRAIT, INPUTS, 2):
        for i in range(BLOCK):
            out[k, i] = rough_log((abs(out[k, i]) + np.float32(0.03)) / out[k + 1, i])


@inlined
def _own_inputs(
    around: Surroundings,
    habits: Habits,
    beliefs: Beliefs,
    s: np.uint64,
    first: np.uint64,
    out: Floats,
) -> None:
    unlisted = np.float32(1.0001)
    for c in range(CANDIDATES):
        unlisted -= beliefs.chance[s, c]
    for c in range(CANDIDATES):
        i, m = first + np.uint64(c), np.uint64(max(beliefs.material[s, c], 0))
        out[0, i], out[1, i] = beliefs.chance[s, c] + np.float32(1e-5), beliefs.chance[s, c]
        out[2, i], out[3, i], out[4, i] = c == 0, around.traits[s, 0], unlisted
        out[6, i], out[7, i] = around.weight[s], around.traits[s, 1]
        for k in range(4):
            out[8 + k, i] = habits.summary[m, k]
        for k in range(TRAITS):
            out[_TRAIT + 2 * k, i] = around.traits[s, k] - habits.trait_mean[m, k]
            out[_TRAIT + 2 * k + 1, i] = habits.trait_spread[m, k]


@inlined
def _neighbour_inputs(
    around: Surroundings,
    graph: Floats,
    candidates: Ints,
    votes: Votes,
    s: np.uint64,
    first: np.uint64,
    out: Floats,
) -> None:
    """Votes for and against each candidate. No branches: which way a vote goes is unpredictable."""
    for j in range(around.contact_count[s]):
        other, side = np.uint64(around.contact[s, j]), np.uint64(around.contact_side[s, j])
        voted, chance, certain = votes.material[other], votes.chance[other], votes.certain[other]
        share = around.contact_share[s, j] * chance
        for c in range(CANDIDATES):
            i, m = first + np.uint64(c), max(candidates[s, c], 0)
            agrees = np.float32(voted == m)
            for k in range(CONTACT_KINDS):
                weight = around.contact_weight[s, j, k]
                out[_CONTACT + 3 * k, i] += weight * chance * agrees
                out[_CONTACT + 3 * k + 1, i] += weight * certain * agrees
                out[_CONTACT + 3 * k + 2, i] += weight * chance * (_ONE - agrees)
            for k in range(2):
                fit = share * graph[side, np.uint64(m), np.uint64(voted), k]
                out[_GRAPH + k, i] += fit * (_ONE - agrees)
                out[_GRAPH + k + 2, i] += fit * agrees
    for c in range(CANDIDATES):
        m, chance_for, certain_for = max(candidates[s, c], 0), _ZERO, _ZERO
        chance_against = certain_against = _ZERO
        for j in range(PEERS):
            other, weight = np.uint64(around.peer[s, j]), around.peer_weight[s, j]
            agreeing = weight * np.float32(votes.material[other] == m)
            chance_for += agreeing * votes.chance[other]
            certain_for += agreeing * votes.certain[other]
            chance_against += (weight - agreeing) * votes.chance[other]
            certain_against += (weight - agreeing) * votes.certain[other]
        i = first + np.uint64(c)
        out[_PEER, i], out[_PEER + 1, i] = chance_against, certain_against
        out[_PEER + 2, i], out[_PEER + 3, i] = chance_for, certain_for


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


@lean_kernel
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
