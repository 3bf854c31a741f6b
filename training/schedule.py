"""The order in which the networks are trained."""

import time
from typing import NamedTuple

import numpy as np

from blender_texassist.engine.arrays import Floats

from .cases import Cases, collect_cases, joined_cases
from .pair_stage import PairNetwork, train_pairs
from .play import Run, held_out_scores, is_scored, play, score_table
from .samples import Pieces, Sample
from .second_look_stage import idle_second_look, train_second_look

FOLDS = 3
_START = time.perf_counter()


class Effort(NamedTuple):
    rough_steps: int = 3000
    fold_steps: int = 11_000
    pair_steps: int = 40_000
    cases: int = 900_000
    second_look_steps: int = 8000


class Fold(NamedTuple):
    """A part of the samples, with pair networks that never saw them, and the cases these gave."""

    samples: list[Sample]
    pairs: PairNetwork
    cases: Cases


def say(text: str) -> None:
    print(f"{time.perf_counter() - _START:5.0f} s  {text}", flush=True)


def split_by_family(samples: list[Sample]) -> list[list[Sample]]:
    """FOLDS parts, each with a share of every field."""
    families = dict.fromkeys(x.family for x in sorted(samples, key=lambda x: (x.field, x.family)))
    fold_of = {name: number % FOLDS for number, name in enumerate(families)}
    return [[x for x in samples if fold_of[x.family] == fold] for fold in range(FOLDS)]


def play_roughly(
    samples: list[Sample], effort: Effort, rng: np.random.Generator
) -> dict[Sample, list[Run]]:
    """An artist clicks on mistakes, so later networks learn from clicks on a first one's."""
    weights = train_pairs(samples, {}, effort.rough_steps, rng).export() | idle_second_look()
    # The forms of a scene that differ only in their names and objects share their clicks.
    runs: dict[tuple[Pieces, bool], list[Run]] = {}
    played = {}
    for sample in samples:
        if (key := (sample.pieces, sample.form == "placeholders")) not in runs:
            runs[key] = play(sample, weights, rng)
        played[sample] = runs[key]
    return played


def train_fold(
    samples: list[Sample],
    left_out: list[Sample],
    played: dict[Sample, list[Run]],
    effort: Effort,
    rng: np.random.Generator,
) -> Fold:
    pairs = train_pairs([x for x in samples if x not in left_out], played, effort.fold_steps, rng)
    weights = pairs.export() | idle_second_look()
    cases = collect_cases(left_out, weights, played, effort.cases // FOLDS, rng)
    return Fold(left_out, pairs, cases)


def cross_validate(folds: list[Fold], effort: Effort, rng: np.random.Generator) -> str:
    scores: dict[Sample, list[float]] = {}
    for fold in folds:
        cases = joined_cases([other.cases for other in folds if other is not fold])
        second_look = train_second_look(cases, effort.second_look_steps, rng).export()
        weights = fold.pairs.export() | second_look
        scores |= {x: held_out_scores(x, weights) for x in fold.samples if is_scored(x)}
    return score_table(scores)


def train(
    samples: list[Sample], effort: Effort, rng: np.random.Generator, *, validate: bool = False
) -> dict[str, Floats]:
    say("Playing the scenes with first, rough networks")
    played = play_roughly(samples, effort, rng)
    for_pupil, for_second_look, *for_folds = rng.spawn(2 + FOLDS)
    # The second look must learn how far to trust pair scores on scenes that they never saw.
    folds = []
    for number, left_out in enumerate(split_by_family(samples)):
        say(f"Scoring part {number + 1} of {FOLDS} with pair networks that never saw it")
        folds.append(train_fold(samples, left_out, played, effort, for_folds[number]))
    if validate:
        say("Cross-validating\n" + cross_validate(folds, effort, rng))
    say("Training the second look")
    cases = joined_cases([fold.cases for fold in folds])
    second_look = train_second_look(cases, effort.second_look_steps, for_second_look)
    say("Training the pair networks on all the scenes, with the parts' as teachers")
    teachers = [fold.pairs for fold in folds]
    pairs = train_pairs(samples, played, effort.pair_steps, for_pupil, teachers)
    return pairs.export() | second_look.export()
