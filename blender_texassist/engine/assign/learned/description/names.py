"""Objects' names as numbers that can be compared, also between files.

A name is a path, such as "Dining chair/Leg.003": its *family* is all before the last slash, its
*stem* is the rest without digits, and its *number* is the first in that rest.
"""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Ints

_WIDTH = 256  # of a spelling vector; its trigrams are hashed into it
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\d{1,6}")


class Texts(NamedTuple):
    """One text for each object."""

    key: Ints  # (O,) a hash: equal texts have equal ones
    rarity: Floats  # (O,) 0 for a text that all objects have, and about 1 for a rare one
    row: Ints  # (O,) its row of `spelling`
    spelling: Floats  # (distinct texts, _WIDTH) TF-IDF of words and trigrams; at most of length 1


class Names(NamedTuple):
    whole: Ints  # (O,) a hash of the name as it is
    number: Floats  # (O,) NaN for none
    stem: Texts
    family: Texts


def read_names(names: Sequence[str]) -> Names:
    families, _, leaves = zip(*(name.rpartition("/") for name in names), strict=True)
    numbers = (_NUMBER.search(leaf) for leaf in leaves)
    return Names(
        _hashes(names),
        np.array([float(found[0]) if found else np.nan for found in numbers]),
        _texts([_words(leaf) for leaf in leaves], ignoring_digits=True),
        _texts(families, ignoring_digits=False),
    )


def likeness(ours: Texts, objects: Ints, theirs: Texts, their_objects: Ints) -> Floats:
    """(their objects, objects): the cosine between the texts' spellings."""
    return (theirs.spelling[theirs.row[their_objects]] @ ours.spelling.T)[:, ours.row[objects]]


def _words(text: str) -> str:
    return " ".join(_WORD.findall(_WORD_START.sub(" ", text))).casefold()


def _hashes(texts: Sequence[str]) -> Ints:
    return np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.int64)


def _terms(text: str) -> list[str]:
    padded = [f" {word} " for word in text.split()]
    trigrams = (word[i : i + 3] for word in padded for i in range(len(word) - 2))
    return sorted({*padded, *trigrams})


def _texts(texts: Sequence[str], *, ignoring_digits: bool) -> Texts:
    key = _hashes(texts)
    _, first, row, count = np.unique(key, True, True, True)
    terms = [_terms(texts[i] if ignoring_digits else _words(texts[i])) for i in first]
    texts_with = Counter(term for of_text in terms for term in of_text)
    listed = [term for of_text in terms for term in of_text]
    hashed = _hashes(listed)
    weight = np.log(len(terms) / np.array([texts_with[term] for term in listed], np.float64))
    spelling = np.zeros((len(terms), _WIDTH), np.float32)
    text_of_term = np.repeat(np.arange(len(terms)), [len(of_text) for of_text in terms])
    sign = np.where(hashed // _WIDTH % 2, 1.0, -1.0)  # so that collisions cancel on average
    np.add.at(spelling, (text_of_term, hashed % _WIDTH), sign * weight)
    spelling /= np.linalg.norm(spelling, axis=1, keepdims=True) + 0.5
    rarity = np.minimum(np.log(len(texts) / count) / 3.0, 1.0)
    return Texts(key, rarity[row], row, spelling)
