"""Materials as numbers.

A *code* names one material for as long as the file is open, across renames and undo; 0 is
no material. A *label* numbers the materials that are ranked: duplicates share one.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np

from ...blender_io.material_content import base_colour, is_placeholder, pool, stem
from ...engine.arrays import Bools, Ints
from ...engine.assign.cues import placeholder_stamp


def stamp_as_placeholder(material: bpy.types.Material) -> int:
    """What a placeholder of this name and colour is known by, in any file."""
    # A second import numbers its materials, but "Material.002" has nothing else for a name.
    name = material.name if stem(material) == "Material" else stem(material)
    return placeholder_stamp(name, [round(1000 * value) for value in base_colour(material)])


class Codes:
    def __init__(self) -> None:
        self._code_of_uid: dict[int, int] = {}
        self._materials: dict[int, bpy.types.Material] = {}
        self._placeholder_stamps: dict[int, int] = {}
        self._is_blank: dict[int, bool] = {}
        self._stand_ins: set[int] = set()

    def __len__(self) -> int:
        return len(self._code_of_uid) + 1

    def refresh(self) -> None:
        """Look the materials up again: undo leaves Python's references dead."""
        self._materials = {self._code(material): material for material in bpy.data.materials}
        self._placeholder_stamps = {}
        self._is_blank = {}

    def _code(self, material: bpy.types.Material) -> int:
        return self._code_of_uid.setdefault(material.session_uid, len(self._code_of_uid) + 1)

    def of(self, material: bpy.types.Material | None) -> int:
        if material is None:
            return 0
        marks = material.texassist
        if marks.is_stand_in and marks.stands_for:
            return self.of(marks.stands_for)
        code = self._code(material)
        self._materials[code] = material
        if marks.is_stand_in:
            self._stand_ins.add(code)
        return code

    def is_lasting(self, code: int) -> bool:
        """Say whether a pointer to it may be saved. One would keep a stand-in in the file."""
        return code in self._materials and code not in self._stand_ins

    def material(self, code: int) -> bpy.types.Material | None:
        return self._materials.get(code)

    def is_blank(self, code: int) -> bool:
        if code not in self._is_blank:
            material = self.material(code)
            self._is_blank[code] = material is None or is_placeholder(material)
        return self._is_blank[code]

    def placeholder_stamp(self, code: int) -> int:
        """0 unless it is marked as a placeholder: Blender's default material tells nothing."""
        if code not in self._placeholder_stamps:
            material = self.material(code)
            self._placeholder_stamps[code] = 0
            if material is not None and material.texassist.role == "PLACEHOLDER":
                self._placeholder_stamps[code] = stamp_as_placeholder(material)
        return self._placeholder_stamps[code]


@dataclass(frozen=True)
class Palette:
    label: Ints  # by code; -1 for a material that is not ranked
    blank: Bools  # by code: none, or a placeholder
    code: Ints  # by label: the material that a guess is given


def make_palette(codes: Codes, shown: Iterable[int]) -> Palette:
    label = np.full(len(codes), -1, np.int32)
    blank = np.zeros(len(codes), np.bool_)
    blank[0] = True
    ranked = []
    for code in shown:
        blank[code] = codes.is_blank(code)
        material = codes.material(code)
        if material is not None and not blank[code] and material.texassist.role == "NORMAL":
            ranked.append(material)
    groups = [[codes.of(material) for material in group] for group in pool(ranked)]
    for number, group in enumerate(groups):
        label[group] = number
    return Palette(label, blank, np.array([group[0] for group in groups], np.int32))
