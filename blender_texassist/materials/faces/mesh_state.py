"""What one mesh's faces show, and which of that is guessed."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import Faces, faces_of
from ...engine.arrays import Bools, Ints
from .palette import Codes
from .record import Record


class Look(NamedTuple):
    """How one object sees a mesh. Object-linked slots let the users of a mesh differ."""

    slots: tuple[int, ...]  # the code in each slot
    own_stamps: frozenset[int]


def look_of(obj: bpy.types.Object, codes: Codes) -> Look:
    slots = tuple(codes.of(slot.material) for slot in obj.material_slots[: len(obj.data.materials)])
    return Look(slots, frozenset(obj.get(stored.OWN_STAMPS, ())))


class Shown(NamedTuple):
    """What each face shows on one object. All are (F,)."""

    code: Ints
    guess: Bools
    swapped: Bools  # guesses whose whole slot was given another material; `guess` is true too


class MeshState:
    """A copy in arrays: it holds no reference to Blender's data."""

    def __init__(
        self, mesh: bpy.types.Mesh, users: Sequence[bpy.types.Object], codes: Codes
    ) -> None:
        faces = faces_of(mesh)
        self.count = faces.count
        self.values = {
            name: faces.read(name)
            for name in (
                stored.SLOT,
                stored.GUESS,
                stored.FLAGS,
                stored.REJECTED,
                stored.PLACEHOLDER,
            )
        }
        self.hidden = faces.hidden()
        self.record = Record(mesh, codes)
        self.looks = {obj.session_uid: look_of(obj, codes) for obj in users}
        self._shown: dict[Look, Shown] = {}
        self.placeholder = self._find_placeholders(faces, codes)  # (F,) stamps, or 0

    def _find_placeholders(self, faces: Faces, codes: Codes) -> Ints:
        """The placeholder that each face shows, or else had before it was given a material."""
        kept = self.values[stored.PLACEHOLDER]
        look = self.first_look
        in_slot = [codes.placeholder_stamp(code) for code in look.slots]
        if not any(in_slot):
            return kept
        stamps = np.array(in_slot, np.int32)
        if kept.any():
            return np.where(stamps[self.slot] != 0, stamps[self.slot], kept)
        # With nothing kept, a guess still knows its old slot, and so may the artist's own faces.
        slot = np.where(self.shown(look).guess, faces.read(stored.ORIGIN), self.slot)
        slot = np.minimum(slot, len(stamps) - 1)
        deserted = stamps[(stamps != 0) & (np.bincount(slot, minlength=len(stamps)) == 0)]
        if len(deserted) == 1:
            stamps[stamps == 0] = deserted[0]
        return stamps[slot]

    @property
    def has_unkept_placeholders(self) -> bool:
        kept = self.values[stored.PLACEHOLDER]
        return self.placeholder is not kept and not np.array_equal(self.placeholder, kept)

    @property
    def first_look(self) -> Look:
        """That of the mesh's first user, which stands for all where one answer is needed."""
        return next(iter(self.looks.values()))

    @property
    def slot_count(self) -> int:
        return len(self.first_look.slots)

    @property
    def slot(self) -> Ints:
        """Each face's slot. Like Blender, it takes the last one for an index past the end."""
        return np.minimum(np.maximum(self.values[stored.SLOT], 0), max(self.slot_count - 1, 0))

    @property
    def flags(self) -> Ints:
        return self.values[stored.FLAGS]

    @property
    def has_stamps(self) -> bool:
        return bool(self.values[stored.GUESS].any())

    def forget_shown(self) -> None:
        self._shown.clear()

    def shown(self, look: Look) -> Shown:
        if look not in self._shown:
            self._shown[look] = self._resolve(look)
        return self._shown[look]

    def _resolve(self, look: Look) -> Shown:
        slot = self.slot
        stamp = self.values[stored.GUESS]
        record = self.record
        slots = look.slots or (0,)
        code = np.array(slots, np.int32)[slot]
        swapped = np.zeros(self.count, np.bool_)
        if not stamp.any():
            return Shown(code, swapped, swapped)
        names = [record.stamp_of(code) for code in slots]
        guess = (stamp == np.array(names, np.int32)[slot]) & (code != 0)
        unexplained = np.flatnonzero((stamp != 0) & ~guess)
        pairs, which = np.unique(
            stamp[unexplained].astype(np.int64) << 16 | slot[unexplained], return_inverse=True
        )
        candidates = [divmod(pair, 1 << 16) for pair in pairs.tolist()]
        guess[unexplained] = np.array(
            [record.stands_for(s, slots[i]) for s, i in candidates], np.bool_
        )[which]
        for number, (s, i) in enumerate(candidates):
            # Moving the slots about changes them too, but then the other guesses move along.
            replaced = slots[i] and record.slots[i : i + 1] == [s] and names[i] != s
            if replaced and not guess[stamp == s].any():
                swapped[unexplained[which == number]] = True
        guess |= swapped
        if look.own_stamps:
            guess &= ~np.isin(stamp, list(look.own_stamps))
        return Shown(code, guess, swapped & guess)
