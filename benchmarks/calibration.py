"""Whether guesses are right as often as their confidence says."""

from itertools import pairwise

import numpy as np

Guesses = list[tuple[float, bool]]  # the confidence shown, and whether the guess was right


def print_calibration(guesses: Guesses) -> None:
    confidence, right = np.reshape(guesses, (-1, 2)).T
    for low, high in pairwise((0, 0.3, 0.5, 0.7, 0.85, 0.95, 1.01)):
        if (inside := (confidence >= low) & (confidence < high)).any():
            shown, seen = confidence[inside].mean(), right[inside].mean()
            print(f"shown at {shown:.0%}: {seen:.0%} right, of {inside.sum()}")
