"""Reading what a name, some tags or a shader say a material is made of."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ..learned.columns import Columns
from .vocabulary import FALSE_FRIENDS, KINDS, SUBSTANCES, THINGS

STUFFS = Columns(*SUBSTANCES)
# (STUFFS, KINDS) one-hot
KIND_OF = np.eye(len(KINDS))[[KINDS[substance.kind] for substance in SUBSTANCES.values()]]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SHORTEST_PIECE = 4  # of a compound, as in "Holzboden"
# How much each kind of clue counts. A name of a substance counts 1.
_THING, _TAG, _SHADER = 0.15, 0.3, 0.6


class Traits(NamedTuple):
    """All that a material is judged by."""

    name: str
    tags: tuple[str, ...] = ()
    metallic: float = 0.0
    clearness: float = 0.0  # by transmission or alpha
    sheen: float = 0.0
    roughness: float = 0.5


def _shares(recipe: str) -> Floats:
    shares = np.zeros(len(STUFFS))
    pieces = recipe.split()
    shares[STUFFS.at(*pieces[::2])] = np.array(pieces[1::2], float)
    return shares / shares.sum()


@cache
def _meanings() -> dict[str, Floats]:
    meanings = {x: _THING * _shares(made) for words, made in THINGS.items() for x in words.split()}
    for name, substance in SUBSTANCES.items():
        meanings |= dict.fromkeys(substance.words.split(), _shares(f"{name} 1"))
    return meanings


def words_of(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return list(dict.fromkeys(word.lower() for word in _WORD.findall(plain)))


def _known(word: str) -> str | None:
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("n"))
    return next((form for form in forms if form in _meanings()), None)


@cache
def _meaning(word: str) -> Floats:
    known = [_known(word)]
    if known == [None] and word not in FALSE_FRIENDS:
        sizes = range(len(word) - 3, _SHORTEST_PIECE - 1, -1)
        starts, ends = (_known(word[:n]) for n in sizes), (_known(word[-n:]) for n in sizes)
        known = [next(filter(None, pieces), None) for pieces in (starts, ends)]
    return sum((_meanings()[x] for x in known if x), np.zeros(len(STUFFS)))


def read_name(text: str) -> Floats:
    """(STUFFS,) the clues in a name. They add up to 0 for none, and to 1 for one substance."""
    return sum(map(_meaning, words_of(text)), np.zeros(len(STUFFS)))


def read_material(traits: Traits) -> Floats:
    """(STUFFS,) as read_name(), for a material."""
    tagged = read_name(" ".join(traits.tags))
    clues = read_name(traits.name) + _TAG * tagged / max(tagged.sum(), 1.0)
    clues[STUFFS["glass"]] += _SHADER * (traits.clearness > 0.3)
    clues[STUFFS["metal" if traits.roughness > 0.15 else "chrome"]] += _SHADER * (
        traits.metallic > 0.6
    )
    clues[STUFFS["fabric"]] += _THING * (traits.sheen > 0.2)
    return clues


def read_names(texts: Sequence[str]) -> Floats:
    """(texts, STUFFS). Numbered copies of a name are read once."""
    stems = [text.rstrip("0123456789.") for text in texts]
    read = {stem: read_name(stem) for stem in set(stems)}
    return np.array([read[stem] for stem in stems]).reshape(-1, len(STUFFS))
