"""The record on a mesh that says which materials its faces' stamps stand for.

A stamp is a hash of material names, so it keeps its meaning when meshes are joined or the
record is lost. The record points at the materials, so the stamp also survives a rename.
"""

import zlib
from collections.abc import Iterable

import bpy

from ...blender_io import stored
from .palette import Codes


def name_stamp(*names: str) -> int:
    return zlib.crc32("\0".join(names).encode()) & 0x7FFFFFFF or 1


class Record:
    def __init__(self, mesh: bpy.types.Mesh, codes: Codes) -> None:
        self._codes = codes
        self.meaning: dict[int, frozenset[int]] = {}  # stamp -> codes
        self.slots: list[int] = []  # the name stamp of each slot's material at the last write
        self.own_slots: int | None = None  # how many slots the mesh had before its first guess
        self.made_uv_map = False
        if (saved := mesh.get(stored.MESH_RECORD)) is not None:
            stored.check_version(saved, f'The mesh "{mesh.name}"')
            for stamp, materials in saved["stamps"].items():
                self.meaning[int(stamp)] = frozenset(map(codes.of, materials.values())) - {0}
            self.slots = list(saved["slots"])
            self.own_slots = saved.get("own_slots")
            self.made_uv_map = bool(saved.get("made_uv_map"))
        self._saved = self._state()

    @property
    def is_saved(self) -> bool:
        return bool(self.meaning) or self.own_slots is not None or self.made_uv_map

    def _state(self) -> tuple[object, ...]:
        return dict(self.meaning), list(self.slots), self.own_slots, self.made_uv_map

    def stamp_of(self, code: int) -> int:
        material = self._codes.material(code)
        return 0 if material is None else name_stamp(material.name)

    def stands_for(self, stamp: int, code: int) -> bool:
        return code in self.meaning.get(stamp, ()) or (code != 0 and stamp == self.stamp_of(code))

    def stamp(self, codes: Iterable[int], *salt: str) -> int:
        """The stamp for these materials, entered in the record; 0 for none."""
        materials = {code: m for code in codes if (m := self._codes.material(code)) is not None}
        if not materials:
            return 0
        stamp = name_stamp(*sorted(material.name for material in materials.values()), *salt)
        while self.meaning.setdefault(stamp, frozenset(materials)) != frozenset(materials):
            stamp = stamp % 0x7FFFFFFF + 1  # another material had this name before
        return stamp

    def keep_only(self, stamps: Iterable[int]) -> None:
        self.meaning = {stamp: self.meaning[stamp] for stamp in stamps if stamp in self.meaning}

    def save(self, mesh: bpy.types.Mesh) -> None:
        if not self.is_saved:
            mesh.pop(stored.MESH_RECORD, None)
        elif self._state() != self._saved:
            stamps = {
                str(stamp): {str(i): self._codes.material(code) for i, code in enumerate(codes)}
                for stamp, codes in self.meaning.items()
            }
            saved = {"version": stored.VERSION, "stamps": stamps, "slots": self.slots}
            if self.own_slots is not None:
                saved["own_slots"] = self.own_slots
            if self.made_uv_map:
                saved["made_uv_map"] = 1
            mesh[stored.MESH_RECORD] = saved
        self._saved = self._state()
