"""Reproduce the shipped weights: python -m training FOLDER, where FOLDER has train/ and kits/."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch

from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.assign.learned.model import WEIGHTS_FILE, Weights
from blender_texassist.engine.assign.learned.ranker import LearnedRanker
from blender_texassist.engine.assign.learned.scene import prepare
from blender_texassist.engine.progress import drain

from .context_stage import Cases, collect_cases, export_context, train_context
from .data import VALIDATION, Sample, family, load_samples
from .pair_stage import train_pairs
from .play import correct_mistakes, validate

FOLDS = 3
_START = time.perf_counter()


def say(text: str) -> None:
    print(f"{time.perf_counter() - _START:4.0f} s  {text}", flush=True)


def play_all(
    samples: list[Sample], weights: Weights, rng: np.random.Generator
) -> dict[Sample, list[Ints]]:
    played = {}
    for sample in samples:
        ranker = LearnedRanker(drain(prepare(sample.descriptors, weights)))
        played[sample] = [list(correct_mistakes(sample, ranker, 120, rng))[-1][0]]
    return played


def train(samples: list[Sample], rng: np.random.Generator) -> dict[str, Floats]:
    say("Playing the levels with a first, rough network")
    played = play_all(samples, train_pairs(samples, {}, 2500, rng), rng)

    # The second look must learn how far to trust pair scores on levels that they never saw.
    # So it is trained on the scores of networks that each left a part of the levels out.
    families = sorted({(sample.is_kit, family(sample.name)) for sample in samples})
    fold_of = {name: number % FOLDS for number, (_, name) in enumerate(families)}
    parts = []
    for fold in range(FOLDS):
        say(f"Scoring part {fold + 1} of {FOLDS} with a network that never saw it")
        left_out = [sample for sample in samples if fold_of[family(sample.name)] == fold]
        weights = train_pairs([x for x in samples if x not in left_out], played, 9000, rng)
        parts.append(collect_cases(left_out, weights, played, rng))
    say("Training the second look")
    context = export_context(train_context(Cases(*map(torch.cat, zip(*parts, strict=True))), 12000))
    say("Training pair scores on all the levels")
    return train_pairs(samples, played, 20000, rng) | context


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--validate", action="store_true", help="hold the tuning levels out, and score them"
    )
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    torch.set_num_threads(1)  # the steps are too small to share out, and sums keep their order
    rng = np.random.default_rng(options.seed)
    samples = load_samples(options.folder, rng)
    held_out = [x for x in samples if options.validate and x.name in VALIDATION]
    weights = train([x for x in samples if x not in held_out], rng)
    np.savez_compressed(options.output, **weights)
    say(f"Wrote {options.output}")
    if held_out:
        say(validate(held_out, weights))


main()
