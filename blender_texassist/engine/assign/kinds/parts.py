"""The chance of each kind for each loose part, once its names and placeholder are heeded."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.groups import heaviest, intersected, renumbered, totals
from ..layout import Layout
from ..learned.description.parts import averager
from .words import KIND_OF, STUFFS, Traits, read_material, read_names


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


def judge_parts(
    layout: Layout, by_shape: Floats, stamps: Ints, placeholders: Mapping[int, Traits]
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

    chance = by_shape[cues.part[first]]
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
    told = named * (chance + 0.05) ** 0.75
    told = told / (told.sum(axis=1, keepdims=True) + 1e-12)
    heeded: Floats = chance + trust.most * strength / (strength + trust.half_at) * (told - chance)
    return heeded
