"""Choosing, for each piece and each kind, the material of a library that suits it best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...arrays import Floats, Ints
from .vocabulary import KINDS, SUBSTANCES
from .words import KIND_OF, STUFFS, Traits, read_material, words_of

_USUAL = np.array([substance.usual for substance in SUBSTANCES.values()])
_USUAL = _USUAL / (KIND_OF @ (_USUAL @ KIND_OF))  # within its kind
# Nobody wants these on a whole scene unasked.
_WORN = frozenset(
    ["dirty", "broken", "damaged", "cracked", "old", "worn", "aged", "weathered", "mossy", "burnt"]
)


class Shelf(NamedTuple):
    """Materials, as they are judged."""

    kind: Ints  # (M,)
    stuff: Floats  # (M, STUFFS) shares within that kind
    appeal: Floats  # (M,) higher for one that is surely of its kind, and plain
    words: list[list[str]]


def judge_materials(materials: Sequence[Traits]) -> Shelf:
    clues = np.array(list(map(read_material, materials))).reshape(-1, len(STUFFS))
    # One that tells nothing is taken for paint if it is matt, and else for plastic.
    plain = [STUFFS["plaster" if x.roughness > 0.6 else "plastic"] for x in materials]
    clues[np.arange(len(clues)), plain] += 1e-3
    of_kind = clues @ KIND_OF
    kind, strength = of_kind.argmax(axis=1), of_kind.max(axis=1, initial=0.0)
    words = [words_of(material.name) for material in materials]
    fancy = np.array([len(x) + 8 * len(_WORN.intersection(x)) for x in words])
    appeal = strength / (of_kind.sum(axis=1) + 0.05) * 0.93**fancy
    return Shelf(kind, clues * KIND_OF.T[kind] / strength[:, None], appeal, words)


def best_of_each_kind(shelf: Shelf, texts: Sequence[str], clues: Floats) -> Ints:
    """(texts, KINDS) the material for a piece of these names; -1 where the shelf has none."""
    wanted = 0.03 * _USUAL + clues
    wanted /= wanted @ KIND_OF @ KIND_OF.T
    vocabulary = {word: number for number, word in enumerate(set().union(*shelf.words))}
    ours = _word_table([words_of(text) for text in texts], vocabulary)
    theirs = _word_table(shelf.words, vocabulary)
    best = np.full((len(texts), len(KINDS)), -1)
    for kind in np.unique(shelf.kind):
        members = np.flatnonzero(shelf.kind == kind)
        shared_words = (ours @ theirs[members].T).toarray()
        fit = (0.02 + wanted @ shelf.stuff[members].T) * (1.0 + 0.7 * shared_words)
        best[:, kind] = members[np.argmax(fit * shelf.appeal[members], axis=1)]
    return best


def _word_table(texts: Sequence[Sequence[str]], vocabulary: dict[str, int]) -> csr_array:
    found = [[vocabulary[x] for x in words if x in vocabulary and x[2:]] for words in texts]
    columns = np.array([number for numbers in found for number in numbers], np.int64)
    rows = np.cumsum([0, *map(len, found)])
    return csr_array((np.ones(len(columns)), columns, rows), (len(texts), len(vocabulary)))
