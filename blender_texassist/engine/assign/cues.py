"""What a scene says of itself besides its geometry: objects, their names, and import colours."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from ..arrays import Ints

_COLOUR_BITS = 16


class Cues(NamedTuple):
    part: Ints  # (S,) the loose part, numbered from 0
    owner: Ints  # (S,) the object
    placeholder: Ints  # (S,) the stamp of the placeholder that it came with, or 0
    names: tuple[str, ...]  # by owner, each as "parent or collection/object"


def placeholder_stamp(name: str, colour: Sequence[int]) -> int:
    """A positive 31-bit number for a placeholder, the same in any file. `colour` is integers.

    Its low bits depend on the colour alone, since exporters renumber their materials.
    """
    of_colour = zlib.crc32(repr(list(colour)).encode()) % (2**_COLOUR_BITS - 1) + 1
    of_name = zlib.crc32(name.encode()) % 2 ** (31 - _COLOUR_BITS)
    return of_name << _COLOUR_BITS | of_colour


def colour_of(stamps: Ints) -> Ints:
    """Equal for placeholders of one colour, and 0 for none."""
    return stamps % 2**_COLOUR_BITS


def tells_apart(stamps: Ints) -> bool:
    """False for one placeholder on everything, which is only a way of having no material."""
    given = stamps[stamps != 0]
    return bool((given != given[:1]).any())
