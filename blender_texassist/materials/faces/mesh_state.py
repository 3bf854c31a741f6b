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
from .slots_after_undo import faces_digest
from .stamps import Ledger


class Look(NamedTuple):
    """How one object sees a mesh. Object-linked slots let the users of a mesh differ."""

    slots: tuple[int, ...]  # the code in each slot
    own_stamps: frozenset[int]


def look_of(obj: bpy.types.Object, codes: Codes) -> Look:
    slots = tuple(codes.of(slot.material) for slot in obj.material_slots[: len(obj.data.materials)])
    return Look(slots, own_stamps_of(obj))


def own_stamps_of(obj: bpy.types.Object) -> frozenset[int]:
    return frozenset(obj.get(stored.OWN_STAMPS, ()))


def distinct(values: Ints) -> set[int]:
    """The values that faces have. Neighbours are mostly alike, so only changes are looked at."""
    return {*values[:1].tolist(), *values[1:][values[1:] != values[:-1]].tolist()}


class Shown(NamedTuple):
    """What each face shows on one object. All are (F,)."""

    code: Ints
    guess: Bools
    swapped: Bools  # guesses whose whole slot was given another material; `guess` is true too


class MeshState:
    """A copy in arrays: it holds no reference to Blender's data."""

    def __init__(
        self, mesh: bpy.types.Mesh, users: Sequence[bpy.types.Object], ledger: Ledger
    ) -> None:
        codes = ledger.codes
        faces = faces_of(mesh)
        self.is_edited = mesh.is_editmode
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
        self.record = Record(mesh, ledger)
        self.looks = {obj.session_uid: look_of(obj, codes) for obj in users}
        # Each face's slot. Like Blender, it takes the last one for an index past the end.
        self.slot: Ints = self.values[stored.SLOT].clip(0, max(self.slot_count - 1, 0))
        self._shown: dict[Look, Shown] = {}
        places = self.record.places_of(self.first_look.slots)
        self.is_added = self._find_added_slots(places)  # by TexAssist; one for each slot
        self._is_written = False
        self._is_record_stale = self.record.version < stored.RECORD_VERSION or (
            bool(self.record.slots) and places != list(range(len(self.record.slots)))
        )
        self.placeholder = self._find_placeholders(faces, codes)  # (F,) stamps, or 0

    def _find_added_slots(self, places: list[int | None]) -> list[bool]:
        is_added = [place in self.record.added for place in places]
        if None in places and self.has_stamps:
            # A slot that is not on record and holds only guesses came with them, as in a join.
            for slot in (slot for slot, place in enumerate(places) if place is None):
                guess = self.shown(self.first_look).guess[self.slot == slot]
                is_added[slot] = bool(len(guess) and guess.all())
        return is_added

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
    def flags(self) -> Ints:
        return self.values[stored.FLAGS]

    @property
    def digest(self) -> int:
        """Tells the states apart that undo and redo may land on."""
        return faces_digest(self.values[stored.SLOT], self.values[stored.GUESS])

    @property
    def has_stamps(self) -> bool:
        return bool(self.values[stored.GUESS].any())

    @property
    def is_unsettled(self) -> bool:
        """Whether writing the same faces again would change their stamps, slots or record."""
        if self._is_written:  # only slots that are linked to objects may have had to wait
            return len(set(self.looks.values())) > 1 and self._has_slots_to_spare()
        stale = self.values[stored.GUESS] != 0
        for shown in map(self.shown, set(self.looks.values())):
            stale &= ~shown.guess | shown.swapped
        is_out_of_date = self._is_record_stale or self.has_unkept_placeholders
        return bool(is_out_of_date or stale.any() or self._has_slots_to_spare())

    def _has_slots_to_spare(self) -> bool:
        """Say whether an added slot is unused, or repeats another."""
        if self.is_edited or not any(self.is_added):
            return False
        columns = list(zip(*{look.slots for look in self.looks.values()}, strict=True))
        used = distinct(self.slot)
        return any(
            self.is_added[slot] and (slot not in used or columns.count(column) > 1)
            for slot, column in enumerate(columns)
        )

    def replaced_slots(self) -> dict[int, int]:
        """The slots that have lost their material since the last write, with the code they had."""
        listed = {code for look in self.looks.values() for code in look.slots}
        had = (self.record.meaning(stamp) for stamp in self.record.slots[: self.slot_count])
        return {slot: min(codes) for slot, codes in enumerate(had) if codes and not codes & listed}

    def rejected_stamps(self) -> list[int]:
        return sorted(distinct(self.values[stored.REJECTED]) - {0})

    def note_written(
        self, looks: dict[int, Look], shown: dict[Look, Shown], slot: Ints, is_added: list[bool]
    ) -> None:
        self.looks = looks
        self._shown = shown
        self.slot = slot
        self.is_added = is_added
        self._is_written = True

    def shown(self, look: Look) -> Shown:
        if look not in self._shown:
            self._shown[look] = self._resolve(look)
        return self._shown[look]

    def _resolve(self, look: Look) -> Shown:
        stamp = self.values[stored.GUESS]
        slots = look.slots or (0,)
        code = np.array(slots, np.int32).take(self.slot)
        swapped = np.zeros(self.count, np.bool_)
        if not stamp.any():
            return Shown(code, swapped, swapped)
        usual = np.array([self.record.usual_stamp(code) for code in slots], np.int32)
        guess = stamp == usual.take(self.slot)
        if len(others := (~guess & (stamp != 0)).nonzero()[0]):
            self._explain(others, slots, guess, swapped)
        if look.own_stamps:
            guess &= ~np.isin(stamp, list(look.own_stamps))
        return Shown(code, guess, swapped & guess)

    def _explain(self, faces: Ints, slots: Sequence[int], guess: Bools, swapped: Bools) -> None:
        """Mark the guesses among faces whose stamp is not the usual one for their material."""
        stamps = self.values[stored.GUESS]
        record = self.record
        keys = stamps[faces].astype(np.int64) << 16 | self.slot[faces]
        kinds = [(*divmod(x, 1 << 16), faces[keys == x]) for x in distinct(keys)]
        for stamp, slot, alike in kinds:
            guess[alike] = slots[slot] in record.meaning(stamp)
        replaced = self.replaced_slots()
        for stamp, slot, alike in kinds:
            swapped[alike] = slots[slot] and replaced.get(slot) in record.meaning(stamp)
        guess |= swapped
