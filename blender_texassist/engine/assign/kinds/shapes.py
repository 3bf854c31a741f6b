"""The chance of each kind for each loose part, from its shape and its place alone."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ...arrays import Floats, Ints
from ...geometry.groups import sorted_by, totals
from ..learned.columns import Columns, each, numbered
from ..learned.description.descriptors import FEATURES, Descriptors
from ..learned.description.parts import PART_FEATURES, Parts, averager
from ..learned.model import Weights, load_weights, run_network
from .vocabulary import KINDS

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_OF_THE_PART = [name for name in PART_FEATURES.names if not name.endswith("_rarity")]
# The networks judge a surface, by its part and by itself.
INPUTS = Columns(*_OF_THE_PART, *each(["surface"], FEATURES.names))
NETWORKS = numbered("kinds", 8)  # what one alone makes of an unusual shape varies with its seed
TABLES = {"inputs": INPUTS, "kinds": KINDS}

_LENGTHS = (
    *each(["part", "object"], ["thin", "middle", "long", "height", "breadth"]),
    *("width", "depth", "up", "down", "ahead", "behind"),
)
# How each input, a logarithm, grows with that of the scale. A surface's own stay relative.
POWERS = np.zeros(len(INPUTS), np.float32)
POWERS[: len(_OF_THE_PART)] = [2 * x.endswith(".area") + (x in _LENGTHS) for x in _OF_THE_PART]
_DRAWS_A_PART = 8


class Sample(NamedTuple):
    """Some surfaces of each part, which stand for it."""

    inputs: Floats  # (N, INPUTS) as measured by `unit`
    part: Ints  # (N,)
    draws: Floats  # (N,) how often it was drawn
    unit: float


@cache
def shipped_weights() -> Weights:
    return load_weights(WEIGHTS_FILE, TABLES)


def inputs_of(descriptors: Descriptors, parts: Parts, surfaces: Ints) -> Floats:
    of_part = parts.features[:, PART_FEATURES.at(*_OF_THE_PART)]
    return np.hstack([of_part[parts.part[surfaces]], descriptors.features[surfaces]])


def sample_surfaces(descriptors: Descriptors, parts: Parts, unit: float) -> Sample:
    """Draw them at even steps through each part, where a surface counts by its side."""
    order = sorted_by(parts.part)
    side = np.sqrt(descriptors.area)
    share = side / totals(parts.part, side)[parts.part]
    steps = (np.arange(len(parts.owner) * _DRAWS_A_PART) + 0.5) / _DRAWS_A_PART
    drawn = order[np.searchsorted(np.cumsum(share[order]), steps)]
    surfaces, draws = np.unique(drawn, return_counts=True)
    inputs = inputs_of(descriptors, parts, surfaces)
    return Sample(inputs, parts.part[surfaces], draws.astype(np.float32), unit)


def in_metres(inputs: Floats, unit: float) -> Floats:
    # No typical surface is that large, so such a file is in centimetres or millimetres.
    for wrong_by in (100.0, 10.0):
        unit /= wrong_by if unit > 25.0 else 1.0
    return (inputs + POWERS * np.log(unit)).astype(np.float32)


def judge_shapes(sample: Sample, metres_a_length: float, weights: Weights) -> Floats:
    """(P, KINDS). A world length of 1 is `metres_a_length`."""
    inputs = in_metres(sample.inputs, sample.unit * metres_a_length)
    opinions = [softmax(run_network(weights, name, inputs), axis=1) for name in NETWORKS]
    chance: Floats = averager(sample.part, sample.draws) @ np.mean(opinions, axis=0)
    return chance
