"""The second look: re-ranking each surface's best few materials by what is around it.

This is the paper's neighbourhood step with its future work: neighbours vote in proportion to
their confidence, and a small network weighs their votes, the texture graph and the pair scores.
How far it trusts each grouping depends on how pure that has been among this scene's examples.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import inlined, lean_kernel, parallel_kernel, prange
from .beliefs import CANDIDATES, Beliefs, Votes
from .columns import Columns, each
from .description.descriptors import TRAITS
from .group_votes import TALLIES, TALLY_COUNT
from .groupings import GROUPINGS, WHOLES
from .material_stats import SUMMARY, MaterialStats
from .networks import BLOCK, PER_ROUGH_LOG, dense_block, next_layer, quick_exp, rough_log
from .peers import PEERS
from .surroundings import CONTACT_KINDS, Surroundings

# For one candidate of one surface.
INPUTS = Columns(
    *("log_chance", "chance", "is_first", "unlisted", "best_chance", "size", "rise", "levelness"),
    *each(["material"], SUMMARY.names),
    *each(TRAITS.names, ["oddness", "spread"]),
    *each([f"contacts.{x}" for x in CONTACT_KINDS], ["votes_for", "examples_for", "votes_against"]),
    *each(["peers"], ["votes_against", "examples_against", "votes_for", "examples_for"]),
    *each(["graph.against", "graph.for"], ["of_examples", "of_all"]),
    *each(GROUPINGS.names, TALLIES.names),
)
# Only the first candidate's column speaks for "unlisted" and for the wholes.
OUTPUTS = Columns("candidate", "unlisted", *each(["follows"], WHOLES.names), "spare.0", "spare.1")

# Kernels cannot look names up, so these are the rows that they use.
_LOG_CHANCE, _CHANCE, _IS_FIRST = INPUTS.at("log_chance", "chance", "is_first")
_UNLISTED, _BEST_CHANCE, _SIZE = INPUTS.at("unlisted", "best_chance", "size")
_RISE, _LEVELNESS, _SUMMARY = INPUTS.at("rise", "levelness", f"material.{SUMMARY.names[0]}")
_TRAIT, _CONTACT = INPUTS.at(f"{TRAITS.names[0]}.oddness", f"contacts.{CONTACT_KINDS[0]}.votes_for")
_PEER, _GRAPH = INPUTS.at("peers.votes_against", "graph.against.of_examples")
GROUP = INPUTS[f"{GROUPINGS.names[0]}.{TALLIES.names[0]}"]
_RISE_TRAIT, _LEVELNESS_TRAIT = TRAITS.at("rise", "levelness")
_CANDIDATE_OUT, _UNLISTED_OUT = OUTPUTS.at("candidate", "unlisted")
FOLLOWS_OUT = OUTPUTS[f"follows.{WHOLES.names[0]}"]
_SUMMARY_COUNT, _TRAIT_COUNT, _KIND_COUNT = len(SUMMARY), len(TRAITS), len(CONTACT_KINDS)
_WHOLE_COUNT = len(WHOLES)
_ZERO, _ONE = np.float32(0.0), np.float32(1.0)
_LARGEST = np.float32(6.0)  # a sky box is far larger than nearly all that training has seen


class Context(NamedTuple):
    """All that the second look is told about a set of examples."""

    around: Surroundings
    stats: MaterialStats
    beliefs: Beliefs
    votes: Votes
    tallies: Floats  # (A, S, TALLIES, CANDIDATES)


class Layers(NamedTuple):
    """The network as it stands for one ranking."""

    first: Floats  # (H, the active inputs)
    first_bias: Floats  # (H,)
    second: Floats
    second_bias: Floats
    readout: Floats  # (OUTPUTS, second's size)
    readout_bias: Floats


def active_inputs(grouping: Ints) -> Ints:
    """The rows of INPUTS that `context_inputs` fills, for a scene with these groupings."""
    tallies = GROUP + TALLY_COUNT * grouping[:, None] + np.arange(TALLY_COUNT)
    return np.append(np.arange(GROUP), tallies)


@lean_kernel
def context_inputs(context: Context, surfaces: Ints, out: Floats) -> None:
    """Fill `out` (active inputs, BLOCK), a column for each candidate of each of the surfaces."""
    around, stats, beliefs, votes, tallies = context
    for k in range(_CONTACT, GROUP):
        for i in range(BLOCK):
            out[k, i] = 0.0
    for n in range(len(surfaces)):
        # Unsigned indices spare numba its test for negative ones.
        s, first = np.uint64(surfaces[n]), np.uint64(n * CANDIDATES)
        _own_inputs(around, stats, beliefs, s, first, out)
        _contact_inputs(around, stats.graph, beliefs.material, votes, s, first, out)
        _peer_inputs(around, beliefs.material, votes, s, first, out)
    for g in range(len(tallies)):
        for n in range(len(surfaces)):
            s, first = np.uint64(surfaces[n]), np.uint64(n * CANDIDATES)
            for k in range(TALLY_COUNT):
                row = np.uint64(GROUP + TALLY_COUNT * g + k)
                for c in range(CANDIDATES):
                    out[row, first + np.uint64(c)] = tallies[g, s, k, c]
    for k in (_LOG_CHANCE, _UNLISTED, _SIZE):
        for i in range(BLOCK):
            out[k, i] = rough_log(out[k, i])
    for k in range(_TRAIT, _CONTACT, 2):
        for i in range(BLOCK):
            out[k, i] = rough_log((abs(out[k, i]) + np.float32(0.03)) / out[k + 1, i])


@inlined
def _own_inputs(
    around: Surroundings,
    stats: MaterialStats,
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
        out[_LOG_CHANCE, i] = beliefs.chance[s, c] + np.float32(1e-5)
        out[_CHANCE, i] = beliefs.chance[s, c]
        out[_IS_FIRST, i] = c == 0
        out[_UNLISTED, i] = unlisted
        out[_BEST_CHANCE, i] = beliefs.chance[s, 0]
        out[_SIZE, i] = min(around.weight[s], _LARGEST)
        out[_RISE, i] = around.traits[s, _RISE_TRAIT]
        out[_LEVELNESS, i] = around.traits[s, _LEVELNESS_TRAIT]
        for k in range(_SUMMARY_COUNT):
            out[_SUMMARY + k, i] = stats.summary[m, k]
        for k in range(_TRAIT_COUNT):
            out[_TRAIT + 2 * k, i] = around.traits[s, k] - stats.trait_mean[m, k]
            out[_TRAIT + 2 * k + 1, i] = stats.trait_spread[m, k]


@inlined
def _contact_inputs(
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
            m, agrees = np.uint64(max(candidates[s, c], 0)), np.uint64(candidates[s, c] == voted)
            for k in range(2):
                row = np.uint64(_GRAPH + k) + agrees + agrees
                out[row, first + np.uint64(c)] += share * graph[side, m, np.uint64(voted), k]
        column, is_listed = _column_of(voted, candidates, s, first)
        for k in range(_KIND_COUNT):
            weight = around.contact_weight[s, j, k]
            out[_CONTACT + 3 * k, column] += weight * chance * is_listed
            out[_CONTACT + 3 * k + 1, column] += weight * certain * is_listed
            out[_CONTACT + 3 * k + 2, first] += weight * chance
    for k in range(_CONTACT, _PEER, 3):
        all_votes = out[k + 2, first]
        for c in range(CANDIDATES):
            out[k + 2, first + np.uint64(c)] = all_votes - out[k, first + np.uint64(c)]


@inlined
def _peer_inputs(
    around: Surroundings,
    candidates: Ints,
    votes: Votes,
    s: np.uint64,
    first: np.uint64,
    out: Floats,
) -> None:
    all_votes = all_examples = _ZERO
    for j in range(PEERS):
        other, weight = np.uint64(around.peer[s, j]), around.peer_weight[s, j]
        vote, example = weight * votes.chance[other], weight * votes.certain[other]
        column, is_listed = _column_of(votes.material[other], candidates, s, first)
        all_votes, all_examples = all_votes + vote, all_examples + example
        out[_PEER + 2, column] += vote * is_listed
        out[_PEER + 3, column] += example * is_listed
    for c in range(CANDIDATES):
        i = first + np.uint64(c)
        out[_PEER, i] = all_votes - out[_PEER + 2, i]
        out[_PEER + 1, i] = all_examples - out[_PEER + 3, i]


@inlined
def _column_of(
    material: int, candidates: Ints, s: np.uint64, first: np.uint64
) -> tuple[np.uint64, np.float32]:
    """Where `material` is among the surface's candidates, and 1; or any column, and 0."""
    column, found = first, np.uint64(0)
    for c in range(CANDIDATES):
        agrees = np.uint64(candidates[s, c] == material)
        column, found = column + agrees * np.uint64(c), found | agrees
    return column, np.float32(found)


def reconsider(layers: Layers, standing_bias: Floats, context: Context) -> tuple[Floats, Floats]:
    """New chances (S, CANDIDATES), and the chance (S, WHOLES) of following each whole."""
    chance = np.empty_like(context.beliefs.chance)
    follows = np.empty((len(chance), len(WHOLES)), np.float32)
    # A parallel loop cannot take nested tuples.
    _reconsider(layers, standing_bias, chance, follows, *context)
    return chance, follows


@parallel_kernel
def _reconsider(
    layers: Layers,
    standing_bias: Floats,
    chance: Floats,
    follows: Floats,
    around: Surroundings,
    stats: MaterialStats,
    beliefs: Beliefs,
    votes: Votes,
    tallies: Floats,
) -> None:
    count, step = len(chance), BLOCK // CANDIDATES
    for task in prange((count + 255) // 256):
        context = Context(around, stats, beliefs, votes, tallies)
        inputs = np.ones((layers.first.shape[1], BLOCK), np.float32)
        first_hidden = np.zeros((len(layers.first), BLOCK), np.float32)
        second_hidden = np.empty((len(layers.second), BLOCK), np.float32)
        score = np.empty((len(layers.readout), BLOCK), np.float32)
        for first in range(256 * task, min(256 * task + 256, count), step):
            surfaces = np.arange(first, min(first + step, count))
            context_inputs(context, surfaces, inputs)
            _fill_bias(layers.first_bias, standing_bias, surfaces, first_hidden)
            dense_block(layers.first, inputs, first_hidden)
            next_layer(layers.second, layers.second_bias, first_hidden, second_hidden)
            next_layer(layers.readout, layers.readout_bias, second_hidden, score)
            _normalise(score, inputs, beliefs, surfaces, chance, follows)


@lean_kernel
def _fill_bias(bias: Floats, standing_bias: Floats, surfaces: Ints, hidden: Floats) -> None:
    for n in range(len(surfaces)):
        s, first = np.uint64(surfaces[n]), np.uint64(n * CANDIDATES)
        for h in range(len(bias)):
            value = bias[h] + standing_bias[s, h]
            for c in range(CANDIDATES):
                hidden[h, first + np.uint64(c)] = value


@lean_kernel
def _normalise(
    score: Floats, inputs: Floats, beliefs: Beliefs, surfaces: Ints, chance: Floats, follows: Floats
) -> None:
    """The network only corrects the first look's odds, so where it knows nothing they stand."""
    for i in range(BLOCK):
        score[_CANDIDATE_OUT, i] += PER_ROUGH_LOG * inputs[_LOG_CHANCE, i]
        score[_UNLISTED_OUT, i] += PER_ROUGH_LOG * inputs[_UNLISTED, i]
    for n, s in enumerate(surfaces):
        first, total = n * CANDIDATES, _ONE
        for c in range(CANDIDATES):
            odds = quick_exp(score[_CANDIDATE_OUT, first + c] - score[_UNLISTED_OUT, first])
            chance[s, c] = odds if beliefs.material[s, c] >= 0 else 0.0
            total += chance[s, c]
        for c in range(CANDIDATES):
            chance[s, c] /= total
        for k in range(_WHOLE_COUNT):
            follows[s, k] = _ONE / (_ONE + quick_exp(-score[FOLLOWS_OUT + k, first]))
