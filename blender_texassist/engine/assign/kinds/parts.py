"""The chance of each kind for each loose part, from its shape, its place and its names."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ...arrays import Floats, Ints
from ...geometry.groups import heaviest, intersected, renumbered, totals
from ..layout import Layout
from ..learned.columns import Columns, each, numbered
from ..learned.description.parts import PART_FEATURES, Parts, averager
from ..learned.model import Weights, load_weights, run_network
from .vocabulary import KINDS
from .words import KIND_OF, STUFFS, Traits, read_material, read_names

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
SHAPE = Columns(*(name for name in PART_FEATURES.names if not name.endswith("_rarity")))
NETWORKS = numbered("kinds", 8)  # what one alone makes of an unusual shape varies with its seed
TABLES = {"shape": SHAPE, "kinds": KINDS}

_LENGTHS = (
    *each(["part", "object"], ["thin", "middle", "long", "height", "breadth"]),
    *("width", "depth", "up", "down", "ahead", "behind"),
)
# How each column, a logarithm, grows with that of the scale.
POWERS = np.array([2 * name.endswith(".area") + (name in _LENGTHS) for name in SHAPE.names])


class _Trust(NamedTuple):
    most: float
    half_at: float  # the strength of a clue that gets half of that


# An object's names are never trusted in full: an "Oak table" may have metal feet.
_FAMILY, _NAME, _PLACEHOLDER = _Trust(0.8, 0.1), _Trust(0.9, 0.05), _Trust(1.0, 0.1)


class Judgement(NamedTuple):
    """A *piece* is a loose part, or that much of it as came with one placeholder."""

    piece: Ints  # (S,)
    chance: Floats  # (pieces, KINDS)
    naming: Ints  # (pieces,) its row of the next two
    texts: list[str]  # all its names
    clues: Floats  # (texts, STUFFS)


@cache
def shipped_weights() -> Weights:
    return load_weights(WEIGHTS_FILE, TABLES)


def shape_in_metres(parts: Parts, unit: float) -> Floats:
    """(P, SHAPE). `unit` is the length that the parts were measured by."""
    # No typical surface is that large, so such a file is in centimetres or millimetres.
    for wrong_by in (100.0, 10.0):
        unit /= wrong_by if unit > 25.0 else 1.0
    shape: Floats = parts.features[:, PART_FEATURES.at(*SHAPE.names)] + POWERS * np.log(unit)
    return shape.astype(np.float32)


def judge_parts(
    layout: Layout,
    shape: Floats,
    stamps: Ints,
    placeholders: Mapping[int, Traits],
    weights: Weights,
) -> Judgement:
    """`stamps` are the surfaces' placeholders, and `placeholders` what those stand for."""
    cues, size = layout.cues, np.sqrt(layout.extent.area)
    piece = intersected(cues.part, renumbered(stamps))
    first, weight = heaviest(piece, size), totals(piece, size)
    owner, stamp = cues.owner[first], stamps[first]
    families, _, leaves = zip(*(name.rpartition("/") for name in cues.names), strict=True)
    of_family, of_name = read_names(families)[owner], read_names(leaves)[owner]
    listed, row = np.unique(stamp, return_inverse=True)
    traits = [placeholders.get(x, Traits("")) for x in listed.tolist()]
    of_placeholder = np.array(list(map(read_material, traits))).reshape(-1, len(STUFFS))[row]

    opinions = [softmax(run_network(weights, name, shape), axis=1) for name in NETWORKS]
    chance = np.mean(opinions, axis=0)[cues.part[first]]
    chance = _heeding(_heeding(chance, of_family, _FAMILY), of_name, _NAME)
    chance = (chance + _mean_within(renumbered(owner), chance, weight)) / 2
    # A colour that is one of several usually stands for one material.
    is_cue = (stamp != 0) & (len(listed[listed != 0]) > 1)
    chance += 0.8 * is_cue[:, None] * (_mean_within(row, chance, weight) - chance)
    chance = _heeding(chance, of_placeholder, _PLACEHOLDER)

    paths = [name.rstrip("0123456789.") for name in cues.names]
    naming = intersected(renumbered(np.array(paths))[owner], row)
    named = np.unique(naming, return_index=True)[1]
    texts = [f"{paths[owner[x]]} {traits[row[x]].name}" for x in named]
    clues = (of_family + of_name + 3.0 * of_placeholder)[named]
    return Judgement(piece, chance, naming, texts, clues)


def _mean_within(group: Ints, chance: Floats, weight: Floats) -> Floats:
    mean: Floats = (averager(group, weight) @ chance)[group]
    return mean


def _heeding(chance: Floats, clues: Floats, trust: _Trust) -> Floats:
    """A name says which kinds there are, and what was known before picks among them."""
    named = clues @ KIND_OF
    strength = np.minimum(named.sum(axis=1, keepdims=True), 1.0)
    told = named * (chance + 0.02) ** 0.75
    told = told / (told.sum(axis=1, keepdims=True) + 1e-12)
    heeded: Floats = chance + trust.most * strength / (strength + trust.half_at) * (told - chance)
    return heeded
