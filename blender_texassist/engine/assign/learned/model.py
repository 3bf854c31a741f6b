"""The trained weights, which `python -m training` makes, and the layers that run in numpy."""

from collections.abc import Mapping
from functools import cache
from itertools import count, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...errors import TexAssistError
from .columns import Columns
from .description.descriptors import FEATURES
from .description.parts import PART_FEATURES
from .group_votes import TRUST
from .groupings import STANDING
from .networks import Head
from .pairs import PAIR_INPUTS
from .part_pairs import PART_PAIR_INPUTS
from .second_look import GROUP, INPUTS, OUTPUTS, Layers, active_inputs

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

Weights = Mapping[str, Floats]

_TABLES = {
    "surface_features": FEATURES,
    "part_features": PART_FEATURES,
    "part_pair_inputs": PART_PAIR_INPUTS,
    "pair_inputs": PAIR_INPUTS,
    "standing": STANDING,
    "trust": TRUST,
    "second_look_inputs": INPUTS,
    "second_look_outputs": OUTPUTS,
}


def save_weights(path: Path, weights: Weights, tables: Mapping[str, Columns] = _TABLES) -> None:
    """Writes the weights with the names of the columns that they were trained on."""
    arrays: dict[str, Any] = {f"columns.{x}": columns.names for x, columns in tables.items()}
    np.savez_compressed(path, **arrays, **weights)


def load_weights(path: Path, tables: Mapping[str, Columns] = _TABLES) -> Weights:
    """Refuses weights that were trained on other columns than the code makes."""
    with np.load(path) as file:
        weights = dict(file)
    for table, columns in tables.items():
        for saved, made in zip_longest(weights.pop(f"columns.{table}", ()), columns.names):
            if saved != made:
                raise TexAssistError(
                    f'The weights in {path.name} do not fit the ranker: among "{table}" they '
                    f'have "{saved}" where it has "{made}". Train them again.'
                )
    return weights


@cache
def shipped_weights() -> Weights:
    return load_weights(WEIGHTS_FILE)


def run_network(weights: Weights, name: str, values: Floats) -> Floats:
    """Standardises the rows of `values`, and takes them through layers with ReLUs between."""
    if f"{name}.mean" in weights:
        values = (values - weights[f"{name}.mean"]) / weights[f"{name}.deviation"]
        np.clip(values, -5.0, 5.0, out=values)
    for layer in count():
        values = values @ weights[f"{name}.{layer}.weight"].T
        values += weights[f"{name}.{layer}.bias"]
        if f"{name}.{layer + 1}.weight" not in weights:
            break
        np.maximum(values, 0.0, out=values)
    return values


def pair_head(weights: Weights, name: str) -> Head:
    """Heads: "near" and "far" for an example in this scene or another; "relation" for parts."""
    return Head(*(weights[f"{name}.{field}"] for field in Head._fields))


def second_look_layers(weights: Weights, grouping: Ints, trust: Floats) -> Layers:
    """The second look for a scene with these groupings. `trust` scales their tallies."""
    layers = Layers(*(weights[f"second_look.{field}"] for field in Layers._fields))
    by_trust = run_network(weights, "trust", trust)
    bias, gains = by_trust[: len(layers.first)], by_trust[len(layers.first) :]
    gain = np.append(np.ones(GROUP, np.float32), 1.0 + np.tanh(gains))
    first = np.ascontiguousarray((layers.first * gain)[:, active_inputs(grouping)])
    return layers._replace(first=first, first_bias=layers.first_bias + bias)
