"""The one place where a face's material, or its standing as a guess, is changed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import faces_of, remove_attribute
from ...engine.arrays import Bools, Ints
from .mesh_state import Look, MeshState, look_of
from .palette import Codes
from .slots import SlotTable, remove_unused

BLANK = -1  # as a wanted code: whatever the face had before it was guessed


class Wanted(NamedTuple):
    """What an object's faces are to show; both (F,)."""

    code: Ints
    guess: Bools


class MeshWriter:
    """Changes a mesh and keeps its MeshState true. `users` are all the objects that use it."""

    def __init__(
        self,
        mesh: bpy.types.Mesh,
        users: Sequence[bpy.types.Object],
        state: MeshState,
        codes: Codes,
    ) -> None:
        self.mesh = mesh
        self.users = users
        self.state = state
        self.codes = codes
        self.faces = faces_of(mesh)

    def set_values(self, name: str, values: Ints) -> None:
        self.faces.write(name, values, self.state.values[name])
        self.state.values[name] = values
        self.faces.flush()

    def show(self, wanted: Mapping[int, Wanted], *, own_slots: bool = False) -> None:
        """Make the objects, keyed by session_uid, show what is wanted. Others keep their look.

        With `own_slots`, guesses stay out of the slots that examples use.
        """
        state = self.state
        record = self.state.record
        groups, looks, goals = self._group_users(wanted)
        shown = [state.shown(look) for look in looks]
        slot = state.slot
        stamp = state.values[stored.GUESS].copy()
        origin_before = self.faces.read(stored.ORIGIN)
        was_guess = np.any([x.guess for x in shown], axis=0)
        origin = np.where(was_guess, origin_before, slot)
        table = np.array([look.slots or (0,) for look in looks], np.int32)
        code, guess = np.array([x.code for x in goals]), np.array([x.guess for x in goals])
        any_guess = guess.any(axis=0)
        cleared = code == BLANK
        if cleared.any():
            blank = np.array([[c * self.codes.is_blank(c) for c in row] for row in table.tolist()])
            code = np.where(cleared, blank[:, np.minimum(origin, table.shape[1] - 1)], code)
            back = cleared.any(axis=0) & (origin < table.shape[1])
            slot = np.where(back, origin, slot)

        columns = list(zip(*(look.slots for look in looks), strict=True))
        slots = SlotTable(self.mesh, groups, columns, self.codes)
        moving = (table[:, slot] != code).any(axis=0)
        if not columns and moving.any():
            moving[:] = True  # a bare mesh's first slot would cover every face
        slots_before = len(columns)
        if not columns and moving.any() and (own_slots or self.mesh.is_editmode):
            slots.find((0,) * len(groups))  # undo may put faces back in slot 0, and keep the slots
        crowded: frozenset[int] = frozenset()
        if own_slots and slots_before:
            holds_examples = np.bincount(slot[~any_guess & ~moving], minlength=table.shape[1]) > 0
            crowded = frozenset(np.flatnonzero(holds_examples).tolist())
            moving |= any_guess & holds_examples[slot]
        changed = moving | np.any([x.swapped for x in shown], axis=0)
        changed |= (guess != [x.guess for x in shown]).any(axis=0)
        stamp[~any_guess] = 0
        for faces in _alike(np.flatnonzero(changed), code * 2 + guess):
            column = tuple(code[:, faces[0]].tolist())
            guessed = guess[:, faces[0]].tolist()
            if len(to_move := faces[moving[faces]]):
                slot[to_move] = slots.find(column, crowded if any(guessed) else frozenset())
            stamp[faces] = self._stamp(groups, column, guessed)
        if len(columns) > slots_before and record.own_slots is None:
            record.own_slots = slots_before

        self.faces.write(stored.ORIGIN, origin * any_guess, origin_before)
        self.set_values(stored.GUESS, stamp)
        self.set_values(stored.SLOT, slot.astype(np.int32))
        if state.flags.any():
            self.set_values(
                stored.FLAGS, np.where(any_guess, state.flags, state.flags & ~stored.FROZEN)
            )
        if len(columns) > slots_before or len(groups) > 1:
            state.looks = {user.session_uid: look_of(user, self.codes) for user in self.users}
        record.slots = [record.stamp_of(column[0]) for column in columns]
        record.save(self.mesh)
        state.forget_shown()

    def _group_users(
        self, wanted: Mapping[int, Wanted]
    ) -> tuple[list[list[bpy.types.Object]], list[Look], list[Wanted]]:
        """Users that look alike and want the same. Those that keep their look come first."""
        groups: dict[object, tuple[list[bpy.types.Object], Look, Wanted]] = {}

        def changes(user: bpy.types.Object) -> bool:
            goal = wanted.get(user.session_uid)
            look = self.state.looks[user.session_uid]
            return goal is not None and not np.array_equal(goal.code, self.state.shown(look).code)

        for user in sorted(self.users, key=changes) if self.users[1:] else self.users:
            look = self.state.looks[user.session_uid]
            goal = wanted.get(user.session_uid) or Wanted(*self.state.shown(look)[:2])
            key = (look, goal.code.tobytes(), goal.guess.tobytes()) if self.users[1:] else None
            groups.setdefault(key, ([], look, goal))[0].append(user)
        users, looks, goals = zip(*groups.values(), strict=True)
        return list(users), list(looks), list(goals)

    def _stamp(
        self, groups: list[list[bpy.types.Object]], column: tuple[int, ...], guessed: list[bool]
    ) -> int:
        guesses = {code for code, is_guess in zip(column, guessed, strict=True) if is_guess}
        # One copy's example may be the very material that is guessed for another.
        owners = [
            user
            for users, code, is_guess in zip(groups, column, guessed, strict=True)
            if code in guesses and not is_guess
            for user in users
        ]
        stamp = self.state.record.stamp(guesses, *sorted(user.name for user in owners))
        for user in owners:
            user[stored.OWN_STAMPS] = sorted({stamp, *user.get(stored.OWN_STAMPS, ())})
        return stamp

    def tidy(self) -> None:
        """Once no guess is left, take away what guessing added to the mesh."""
        state = self.state
        record = self.state.record
        if state.has_stamps or self.mesh.is_editmode:  # its undo would not bring the slots back
            return
        if record.own_slots is not None:
            remove_unused(self.mesh, self.users, record.own_slots, set(state.slot.tolist()))
        for name in (stored.GUESS, stored.ORIGIN, stored.STEP):
            remove_attribute(self.mesh, name)
        for user in self.users:
            user.pop(stored.OWN_STAMPS, None)
        record.own_slots = None
        record.keep_only(np.unique(state.values[stored.REJECTED]).tolist())
        record.save(self.mesh)
        self.faces.flush()


def _alike(faces: Ints, rows: Ints) -> list[Ints]:
    """Split `faces` into the sets that agree in every row, in the order of their values."""
    if not len(faces):
        return []
    faces = faces[np.lexsort(rows[:, faces])]
    values = rows[:, faces]
    cuts = (np.flatnonzero((values[:, 1:] != values[:, :-1]).any(axis=0)) + 1).tolist()
    return [faces[a:b] for a, b in zip([0, *cuts], [*cuts, len(faces)], strict=True)]
