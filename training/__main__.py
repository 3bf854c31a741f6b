"""Reproduce the shipped weights: python -m training LEVELS SCENES.

LEVELS has the folders train/ and kits/, and SCENES has train/.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from blender_texassist.engine.assign.learned.model import WEIGHTS_FILE, save_weights

from .data import load_samples
from .schedule import Effort, say, train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", type=Path)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--validate", action="store_true", help="also score each scene with networks blind to it"
    )
    options = parser.parse_args()
    torch.set_num_threads(1)  # the steps are too small to share out, and sums keep their order
    rng = np.random.default_rng(options.seed)
    say("Analysing the scenes")
    samples = load_samples(options.levels, options.scenes, rng)
    save_weights(options.output, train(samples, Effort(), rng, validate=options.validate))
    say(f"Wrote {options.output}")


main()
