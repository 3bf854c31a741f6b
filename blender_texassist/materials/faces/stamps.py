"""Stamps: numbers that are saved on faces, and stand for materials.

A stamp begins as a hash of the materials' names, which keeps its meaning wherever the face goes.
Tables of pointers keep it across a rename: one on each mesh, which travels to other files, and
the scene's ledger, which outlasts a mesh that is joined into another.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import bpy

from ...blender_io import stored
from .palette import Codes

Meanings = dict[int, frozenset[int]]  # the codes that each stamp stands for


def name_stamp(*names: str) -> int:
    return zlib.crc32("\0".join(names).encode()) & 0x7FFFFFFF or 1


def read_meanings(table: Mapping[str, Any], codes: Codes) -> Meanings:
    found = ((int(stamp), frozenset(map(codes.of, x.values())) - {0}) for stamp, x in table.items())
    return {stamp: meaning for stamp, meaning in found if meaning}


def as_table(meanings: Meanings, codes: Codes) -> dict[str, dict[str, bpy.types.Material | None]]:
    return {
        str(stamp): {str(i): codes.material(code) for i, code in enumerate(meaning)}
        for stamp, meaning in meanings.items()
    }


class Ledger:
    """The stamps of the context's scene, as read() last found them."""

    def __init__(self, codes: Codes) -> None:
        self.codes = codes
        self.read()

    def read(self) -> None:
        self._meanings: Meanings = {}
        self._named: dict[int, int] | None = None
        self._plain: dict[int, int] = {}
        if (saved := bpy.context.scene.get(stored.LEDGER)) is not None:
            owner = f'The scene "{bpy.context.scene.name}"'
            stored.check_version(saved, owner, stored.RECORD_VERSION)
            self._meanings = read_meanings(saved["stamps"].to_dict(), self.codes)
        self._saved = dict(self._meanings)

    def meaning(self, stamp: int) -> frozenset[int]:
        if stamp in self._meanings:
            return self._meanings[stamp]
        if self._named is None:
            self._named = {name_stamp(x.name): self.codes.of(x) for x in bpy.data.materials}
        return frozenset([self._named[stamp]] if stamp in self._named else [])

    def plain_stamp(self, code: int) -> int:
        """The stamp that a guess of this material gets, unless its mesh uses that for another."""
        return self._plain.get(code) or self.free_stamp(frozenset([code]), (), {})

    def free_stamp(self, meaning: frozenset[int], salt: Sequence[str], taken: Meanings) -> int:
        """Return a stamp that stands for nothing else, here or in `taken`."""
        is_plain = len(meaning) == 1 and not salt
        if not (stamp := is_plain and self._plain.get(min(meaning), 0)):
            materials = filter(None, map(self.codes.material, meaning))
            stamp = name_stamp(*sorted(material.name for material in materials), *salt)
        while not self._meanings.get(stamp, meaning) == taken.get(stamp, meaning) == meaning:
            stamp = stamp % 0x7FFFFFFF + 1  # another material had this name before
        if is_plain:
            self._plain.setdefault(min(meaning), stamp)
        return stamp

    def enter(self, meanings: Meanings) -> None:
        self._meanings = meanings | self._meanings

    def keep_only(self, stamps: Iterable[int]) -> None:
        self._meanings = {x: self._meanings[x] for x in self._meanings.keys() & stamps}

    def save(self) -> None:
        scene = bpy.context.scene
        if self._meanings == self._saved or not scene.is_editable:
            return
        if self._meanings:
            stamps = as_table(self._meanings, self.codes)
            scene[stored.LEDGER] = {"version": stored.RECORD_VERSION, "stamps": stamps}
        else:
            scene.pop(stored.LEDGER, None)
        self._saved = dict(self._meanings)
