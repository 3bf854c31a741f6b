"""Cases for the second look: the situations that the pair scores get into."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from blender_texassist.engine.arrays import Bools, Floats, Ints
from blender_texassist.engine.assign.learned.beliefs import CANDIDATES
from blender_texassist.engine.assign.learned.model import Weights
from blender_texassist.engine.assign.learned.networks import BLOCK
from blender_texassist.engine.assign.learned.ranker import LearnedRanker
from blender_texassist.engine.assign.learned.scene import LearnedScene
from blender_texassist.engine.assign.learned.second_look import (
    INPUTS,
    Context,
    active_inputs,
    context_inputs,
)
from blender_texassist.engine.assign.ranking import Examples, SourceExamples
from blender_texassist.engine.geometry.groups import heaviest, intersected, totals
from blender_texassist.engine.progress import drain

from .episodes import clicked_examples, sample_odds
from .play import Run
from .samples import Sample

_SURFACES_A_BLOCK = BLOCK // CANDIDATES
_AFTER_CLICKS = np.array([1, 2, 4, 7, 10, 14, 19, 25, 32, 40, 50, 60, 72, 85, 100])


class Cases(NamedTuple):
    """One row for each target. The numbers are half floats, to fit more of them."""

    inputs: Floats  # (N, CANDIDATES, INPUTS)
    standing: Floats  # (N, STANDING)
    trust: Floats  # (N, TRUST)
    absent: Bools  # (N, CANDIDATES) true where there are fewer materials than places
    truth: Ints  # (N,) the right candidate, or CANDIDATES
    follows: Bools  # (N, WHOLES) whether it has the main material of each whole


class Situation(NamedTuple):
    examples: Examples
    sources: list[SourceExamples[LearnedScene]]
    scored: Floats  # (S,) how much each surface matters
    emphasis: float = 1.0  # its share of the cases, against the sample's other situations


def joined_cases(parts: list[Cases]) -> Cases:
    return Cases(*map(np.concatenate, zip(*parts, strict=True)))


def _situations(
    sample: Sample, scene: LearnedScene, played: list[Run], rng: np.random.Generator
) -> Iterator[Situation]:
    weight, truthfully = sample.importance, sample.truthfully
    for run in played:
        counts = _AFTER_CLICKS[len(run) >= _AFTER_CLICKS]
        if sample.partner is not None:
            counts = np.sort(rng.integers(1, len(run) + 1, 3))
        for count in counts:
            yield Situation(sample.examples(np.concatenate(run[:count])), [], weight)
    for _ in range(4 if sample.is_whole else 2):
        yield Situation(clicked_examples(sample, [], rng), [], weight)
    # Those with thousands of examples are slow, so there are few, and each gives more cases.
    is_small = sample.partner is not None
    if is_small or rng.random() < 0.06:
        many = np.flatnonzero(rng.random(len(weight)) < rng.random())
        yield Situation(truthfully(np.append(sample.draw(1, rng), many)), [], weight, 2.0)
    shown, scored = sample.halves(rng)
    half, rest = truthfully(np.flatnonzero(shown)), weight * scored
    if is_small or rng.random() < (0.2 if sample.has_objects else 0.6):
        yield Situation(half, [], rest, 6.0 if sample.is_whole and not sample.has_objects else 2.0)
    if is_small or rng.random() < (0.4 if sample.has_objects else 0.2):
        source = SourceExamples(replace(scene), half)
        if (partner := sample.partner) is not None:
            everything, rest = partner.truthfully(np.arange(len(partner.area))), weight
            source = SourceExamples(partner.prepared(scene.weights), everything)
        drawn, emphasis = sample.draw(30, rng), 1.0 if is_small else 3.0
        corrections = drawn[rest[drawn] > 0][: rng.integers(1, 20)]
        yield Situation(truthfully(drawn[:0]), [source], rest, emphasis)
        yield Situation(truthfully(corrections), [source], rest, emphasis / 2)


def _follows(sample: Sample, wholes: Ints) -> Bools:
    columns = []
    for whole in wholes:
        share = intersected(whole, sample.truth)
        main = heaviest(whole, totals(share, sample.importance)[share])
        columns.append(sample.truth == sample.truth[main][whole])
    return np.column_stack(columns)


def _inputs(context: Context, grouping: Ints, targets: Ints) -> Floats:
    rows = active_inputs(grouping)
    blocks = np.empty((len(targets) // _SURFACES_A_BLOCK, len(rows), BLOCK), np.float32)
    for some, block in zip(targets.reshape(len(blocks), -1), blocks, strict=True):
        context_inputs(context, some, block)
    inputs = np.zeros((len(targets), CANDIDATES, len(INPUTS)), np.float16)
    inputs[:, :, rows] = blocks.transpose(0, 2, 1).reshape(len(targets), CANDIDATES, -1)
    return inputs


def collect_cases(
    samples: list[Sample],
    weights: Weights,
    played: dict[Sample, list[Run]],
    count: int,
    rng: np.random.Generator,
) -> Cases:
    """About `count` cases, shared among the samples as episodes are."""
    found = []
    for sample, share in zip(samples, sample_odds(samples), strict=True):
        scene = sample.prepared(weights)
        ranker, follows = LearnedRanker(scene), _follows(sample, scene.groups.wholes)
        situations = list(_situations(sample, scene, played.get(sample, []), rng))
        total = sum(situation.emphasis for situation in situations)
        for examples, sources, scored, emphasis in situations:
            odds = scored * (examples.main_material(len(scored)) < 0)
            wanted = int(count * share * emphasis / total + rng.random())
            if not wanted or not odds.any():
                continue
            context, trust = drain(ranker.context(examples, sample.materials, sources))
            padded = -(-wanted // _SURFACES_A_BLOCK) * _SURFACES_A_BLOCK
            drawn = rng.choice(len(odds), padded, p=odds / odds.sum())
            targets = drawn[:wanted]
            listed = context.beliefs.material[targets]
            right = listed == sample.truth[targets, None]
            found.append(
                Cases(
                    _inputs(context, scene.groups.grouping, drawn)[:wanted],
                    scene.standing[targets].astype(np.float16),
                    np.tile(trust.astype(np.float16), (wanted, 1)),
                    listed < 0,
                    np.where(right.any(axis=1), right.argmax(axis=1), CANDIDATES),
                    follows[targets],
                )
            )
    return joined_cases(found)
