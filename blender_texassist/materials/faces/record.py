"""The record on a mesh: what its stamps stand for, and which of its slots TexAssist added."""

from collections.abc import Iterable, Sequence

import bpy

from ...blender_io import stored
from .stamps import Ledger, Meanings, as_table, read_meanings


class Record:
    def __init__(self, mesh: bpy.types.Mesh, ledger: Ledger) -> None:
        self.ledger = ledger
        self.meanings: Meanings = {}
        self.slots: list[int] = []  # the stamp of each slot's material at the last write
        self.added: list[int] = []  # those of `slots` that are not the artist's
        self.made_uv_map = False
        self.version = stored.RECORD_VERSION
        if (saved := mesh.get(stored.MESH_RECORD)) is not None:
            saved = saved.to_dict()
            stored.check_version(saved, f'The mesh "{mesh.name}"', stored.RECORD_VERSION)
            self.version = saved["version"]
            self.meanings = read_meanings(saved["stamps"], ledger.codes)
            self.slots = saved["slots"]
            # Version 1 counted the artist's slots, and added its own after them.
            after_own = range(saved.get("own_slots", len(self.slots)), len(self.slots))
            self.added = saved.get("added", list(after_own))
            self.made_uv_map = bool(saved.get("made_uv_map"))
        self._saved = self._state() if saved is not None else None

    @property
    def is_saved(self) -> bool:
        return self._saved is not None

    def _state(self) -> tuple[object, ...]:
        return dict(self.meanings), self.slots, self.added, self.made_uv_map, self.version

    def meaning(self, stamp: int) -> frozenset[int]:
        """The codes that a stamp stands for. It may have come with faces from another mesh."""
        if stamp and stamp not in self.meanings and (found := self.ledger.meaning(stamp)):
            self.meanings[stamp] = found
        return self.meanings.get(stamp, frozenset())

    def usual_stamp(self, code: int) -> int:
        """The stamp that most guesses of this material have, or -1 if none is on record."""
        stamp = self.ledger.plain_stamp(code) if code else -1
        return stamp if code in self.meanings.get(stamp, ()) else -1

    def stamp(self, codes: Iterable[int], *salt: str) -> int:
        """The stamp for these materials, entered in the record; 0 for none."""
        meaning = frozenset(filter(self.ledger.codes.is_lasting, codes))
        if not meaning:
            return 0
        stamp = self.ledger.free_stamp(meaning, salt, self.meanings)
        self.meanings[stamp] = meaning
        return stamp

    def places_of(self, slots: Sequence[int]) -> list[int | None]:
        """For the code in each slot now, its place at the last write. Slots may have moved."""
        then = [min(self.meaning(stamp), default=0) for stamp in self.slots]
        now = [code if self.ledger.codes.is_lasting(code) else 0 for code in slots]
        places = [i if then[i : i + 1] == [code] else None for i, code in enumerate(now)]
        for place, code in enumerate(then):
            if place not in places:
                moved = [i for i, x in enumerate(now) if x == code and places[i] is None]
                if moved:
                    places[moved[0]] = place
        return places

    def keep_only(self, stamps: Iterable[int], codes: Iterable[int] = ()) -> None:
        """Forget all but these stamps, and those that stand for some of these codes alone."""
        stamps = {*stamps, *self.slots}
        codes = frozenset(codes)
        self.meanings = {s: x for s, x in self.meanings.items() if s in stamps or x <= codes}

    def save(self, mesh: bpy.types.Mesh) -> None:
        if not (self.meanings or self.added or self.made_uv_map):
            mesh.pop(stored.MESH_RECORD, None)
            self._saved = None
        elif self._state() != self._saved:
            mesh[stored.MESH_RECORD] = {
                "version": self.version,
                "stamps": as_table(self.meanings, self.ledger.codes),
                "slots": self.slots,
                "added": self.added,
                "made_uv_map": int(self.made_uv_map),
            }
            self._saved = self._state()
        self.ledger.enter(self.meanings)
