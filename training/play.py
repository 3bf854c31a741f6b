"""A simulated artist, working on a training scene through the product's ranker."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.object_scenes import largest_right_selection, patchy_share
from blender_texassist.engine.arrays import Ints
from blender_texassist.engine.assign.learned.model import Weights
from blender_texassist.engine.assign.learned.ranker import LearnedRanker
from blender_texassist.engine.assign.learned.scene import LearnedScene
from blender_texassist.engine.progress import drain

from .samples import KITS, Sample

Run = list[Ints]  # the pieces that each click gave their material


class Turn(NamedTuple):
    clicked: Ints  # the pieces of this click
    right: float  # the share of the scene afterwards
    patchy: float  # see benchmarks.object_scenes; only worked out at PATCHY_AT


PATCHY_AT = 25


def correct_mistakes(
    sample: Sample, scene: LearnedScene, clicks: int, rng: np.random.Generator, *, gestures: bool
) -> Iterator[Turn]:
    """Clicks on one wrong piece after another, until none is left."""
    pieces, ranker, cover = sample.pieces, LearnedRanker(scene), sample.pieces.cover.tocoo()
    truth = pieces.truth[cover.row]
    wrong, done = np.ones(len(pieces.truth)), np.zeros(len(pieces.truth), np.bool_)
    for click in range(1, clicks + 1):
        odds = pieces.weight * (wrong if sample.has_objects else wrong > 0)
        if not odds.any():
            return
        piece = int(rng.choice(len(odds), p=odds / odds.sum()))
        if click == 1 and sample.first_click is not None:
            piece = sample.first_click
        offered = pieces.selections if gestures else pieces.selections[:1]
        chosen = largest_right_selection(offered, piece, pieces.truth, pieces.weight) & ~done
        done |= chosen
        examples = sample.examples(np.flatnonzero(done))
        known = examples.main_material(len(sample.area))
        guess = drain(ranker.rank(examples, sample.materials)).material[:, 0]
        shown = np.where(done[cover.row], truth, np.where(known >= 0, known, guess)[cover.col])
        wrong = np.bincount(cover.row, cover.data * (shown != truth)) / pieces.area
        patchy = np.nan
        if click == PATCHY_AT and sample.has_objects:
            patchy = patchy_share(sample.parts.owner[sample.parts.part[cover.col]], truth, shown)
        yield Turn(
            np.flatnonzero(chosen), 1 - float(np.average(wrong, weights=pieces.weight)), patchy
        )


def play(sample: Sample, weights: Weights, rng: np.random.Generator) -> list[Run]:
    """Runs of clicks on the mistakes that these weights make."""
    scene = sample.prepared(weights)
    # Each run is a number of clicks, and whether they are gestures.
    runs = [(100 if sample.is_whole else 25, False)]
    if sample.has_objects:
        runs = [(50, False), (30, True)] if sample.is_whole else [(30, bool(rng.random() < 0.3))]
    return [
        [turn.clicked for turn in correct_mistakes(sample, scene, clicks, rng, gestures=gestures)]
        for clicks, gestures in runs
    ]


def held_out_scores(sample: Sample, weights: Weights, seeds: int = 2) -> list[float]:
    """The share right after about 10, 25, 50 and, on levels, 100 clicks, else the patchy share;
    then the first choice and the top three from one half to the other."""
    scene, rows = sample.prepared(weights), []
    clicks = 50 if sample.has_objects else 100
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        turns = list(correct_mistakes(sample, scene, clicks, rng, gestures=False))
        right = np.array([turn.right for turn in turns] + [1.0] * clicks)
        last = right[95:100].mean() if clicks == 100 else 0.0
        if sample.has_objects and len(turns) >= PATCHY_AT:
            last = turns[PATCHY_AT - 1].patchy
        rows.append([right[7:12].mean(), right[21:28].mean(), right[45:50].mean(), last])
        for _ in range(2):
            rows[-1] += _half_to_half(sample, scene, rng)
    means = np.mean(rows, axis=0)
    return [*means[:4], *means[4:].reshape(2, 2).mean(axis=0)]


def _half_to_half(sample: Sample, scene: LearnedScene, rng: np.random.Generator) -> list[float]:
    shown, scored = sample.halves(rng)
    examples = sample.truthfully(np.flatnonzero(shown))
    weight = sample.importance if sample.has_objects else sample.area
    weight = weight * (scored & np.isin(sample.truth, examples.material))
    ranking = drain(LearnedRanker(scene).rank(examples, sample.materials))
    found = np.cumsum(weight @ (ranking.material == sample.truth[:, None])) / (weight.sum() + 1e-30)
    return [found[0], found[2]]


def score_table(scores: dict[Sample, list[float]]) -> str:
    """The means of `held_out_scores` by field and form, in percent."""
    rows: dict[str, list[list[float]]] = {}
    for sample, values in scores.items():
        rows.setdefault(f"{sample.form} {sample.field}", []).append(values)
    means = {name: 100 * np.nanmean(rows[name], axis=0) for name in sorted(rows)}
    return "\n".join(f"{name:26}" + "".join(f"{x:6.1f}" for x in means[name]) for name in means)


def is_scored(sample: Sample) -> bool:
    return sample.is_whole and sample.form not in ("rescaled", "joined") and sample.field != KITS
