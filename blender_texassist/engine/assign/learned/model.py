"""The trained weights. `python -m training` makes them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ...arrays import Floats
from .pairs import PairHead

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

Weights = Mapping[str, Floats]


@cache
def shipped_weights() -> Weights:
    with np.load(WEIGHTS_FILE) as file:
        return dict(file)


def pair_head(weights: Weights, name: str) -> PairHead:
    return PairHead(weights[f"{name}.weights"], weights[f"{name}.readout"])


def embed(weights: Weights, features: Floats) -> Floats:
    """The embedding, then the biases of both heads: near as target and example, far likewise."""
    values = (features - weights["features.mean"]) / weights["features.deviation"]
    np.clip(values, -5.0, 5.0, out=values)
    for layer in range(3):
        values = values @ weights[f"embed.{layer}.weight"].T + weights[f"embed.{layer}.bias"]
        if layer < 2:
            np.maximum(values, 0.0, out=values)
    return values
