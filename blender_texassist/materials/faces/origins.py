"""What guessed faces had before, so that they can have it back.

The stamp of the placeholder says what. The number of the slot only tells equal slots apart, since
moving slots or joining meshes changes it.
"""

import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import Faces
from ...engine.arrays import Bools, Ints
from .record import Record
from .slots import Column, SlotTable


class Origins:
    def __init__(self, faces: Faces, record: Record, slots: SlotTable) -> None:
        self._faces = faces
        self._record = record
        self._codes = record.ledger.codes
        self._slots = slots
        self._slot = self._stored_slot = faces.read(stored.ORIGIN)
        self._stamp = self._stored_stamp = faces.read(stored.BEFORE)

    def migrate(self, guess: Bools, look: Column) -> None:
        """Read a record of version 1, which kept only the number of the slot."""
        places = self._record.places_of(look)
        slots = [places.index(x) if x in places else x for x in range(len(look))]
        self.note(guess & (self._slot < len(look)), np.take(slots or [0], self._slot, mode="clip"))

    def note(self, faces: Bools, slot: Ints) -> None:
        """Remember what these faces have in their slots."""
        stamps = [self._record.stamp(self._blanks(column)) for column in self._slots.columns]
        self._slot = np.where(faces, slot, self._slot)
        self._stamp = np.where(faces, np.take(stamps or [0], slot, mode="clip"), self._stamp)

    def recall(self, faces: Ints, groups: int) -> list[tuple[Ints, int | None, Column]]:
        """Split the faces by origin. Each set has its slot, if still there, and its codes."""
        found = []
        keys = self._stamp[faces].astype(np.int64) << 16 | self._slot[faces]
        columns = self._slots.columns
        for key in np.unique(keys).tolist():
            stamp, hint = divmod(key, 1 << 16)
            had = self._blanks(tuple(self._record.meaning(stamp)))
            fitting = [i for i, column in enumerate(columns) if self._blanks(column) == had]
            wholly_blank = [i for i in fitting if all(map(self._codes.is_blank, columns[i]))]
            is_hint_good = hint in fitting and any(map(self._codes.is_blank, columns[hint]))
            slot = hint if is_hint_good else next(iter(wholly_blank), None)
            column = (min(had, default=0),) * groups if slot is None else columns[slot]
            blank = tuple(code if self._codes.is_blank(code) else 0 for code in column)
            found.append((faces[keys == key], slot, blank))
        return found

    def _blanks(self, column: Column) -> set[int]:
        return {x for x in column if self._codes.is_lasting(x) and self._codes.is_blank(x)}

    def save(self, guess: Bools) -> None:
        self._faces.write(stored.ORIGIN, self._slot * guess, self._stored_slot)
        self._faces.write(stored.BEFORE, self._stamp * guess, self._stored_stamp)
