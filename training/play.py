"""A simulated artist, working on a training scene through the product's ranker."""

from collections.abc import Iterator

import numpy as np

from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.assign.learned.model import Weights
from blender_texassist.engine.assign.learned.ranker import LearnedRanker
from blender_texassist.engine.assign.learned.scene import prepare
from blender_texassist.engine.progress import drain

from .data import Sample


def correct_mistakes(
    sample: Sample, ranker: LearnedRanker, clicks: int, rng: np.random.Generator
) -> Iterator[tuple[Ints, float]]:
    """After each click on a wrong surface: the clicks so far, and the share that is right."""
    cover = sample.clicks.tocoo()
    click_area: Floats = np.bincount(cover.row, cover.data)
    wrong_area, clicked = click_area, np.empty(0, np.int64)
    while len(clicked) < clicks and wrong_area.any():
        weight = click_area * (wrong_area > 0)
        clicked = np.append(clicked, rng.choice(len(weight), p=weight / weight.sum()))
        examples = sample.examples(clicked)
        known = examples.main_material(len(sample.area))
        guess = np.where(
            known >= 0, known, drain(ranker.rank(examples, sample.materials)).material[:, 0]
        )
        wrong_area = np.bincount(
            cover.row, cover.data * (guess[cover.col] != sample.click_truth[cover.row])
        )
        wrong_area[clicked] = 0.0
        yield clicked, 1.0 - wrong_area.sum() / click_area.sum()


def validate(samples: list[Sample], weights: Weights) -> str:
    """Scores in percent: after about 25 and 100 clicks; first and top three from half to half."""
    scores: dict[str, list[tuple[float, float]]] = {}
    for sample in (x for x in samples if x.form == "given" or (x.form == "bare" and not x.is_kit)):
        scene = drain(prepare(sample.descriptors, weights))
        kind = "kits" if sample.is_kit else sample.form
        for seed in range(4):
            run = correct_mistakes(sample, LearnedRanker(scene), 100, np.random.default_rng(seed))
            right = np.array([share for _, share in run] + [1.0] * 100)
            scores.setdefault(f"clicks, {kind}", []).append(
                (right[20:29].mean(), right[90:100].mean())
            )
        for along in (*sample.centre.T[:2], *-sample.centre.T[:2]):
            lower = np.flatnonzero(along < np.median(along))
            examples = sample.truthfully(lower)
            area = (
                sample.area * (along >= np.median(along)) * np.isin(sample.truth, examples.material)
            )
            ranking = drain(LearnedRanker(scene).rank(examples, sample.materials))
            found = np.cumsum(area @ (ranking.material == sample.truth[:, None])) / area.sum()
            scores.setdefault(f"halves, {kind}", []).append((found[0], found[2]))
    return "; ".join(
        f"{name}: {np.round(100 * np.mean(x, axis=0), 1)}" for name, x in scores.items()
    )
