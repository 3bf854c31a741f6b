"""The one place where a face's material, or its standing as a guess, is changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import faces_of, remove_attribute
from ...engine.arrays import Bools, Ints
from .mesh_state import Look, MeshState, Shown, distinct, own_stamps_of
from .origins import Origins
from .slots import Column, SlotTable

BLANK = -1  # as a wanted code: whatever the face had before it was guessed


class Wanted(NamedTuple):
    """What an object's faces are to show; both (F,)."""

    code: Ints
    guess: Bools


class _Group(NamedTuple):
    """Users of a mesh that show the same now, and are to show the same."""

    users: list[bpy.types.Object]
    look: Look
    shown: Shown
    wanted: Wanted


@dataclass
class _Plan:
    """The faces as they are to be. G counts the groups of users, and F the faces."""

    groups: list[_Group]
    code: Ints  # (G, F)
    guess: Bools  # (G, F)
    any_guess: Bools  # (F,) a guess for at least one group
    slot: Ints  # (F,)
    stamp: Ints  # (F,)


class MeshWriter:
    """Changes a mesh and keeps its MeshState true. `users` are all the objects that use it."""

    def __init__(
        self, mesh: bpy.types.Mesh, users: Sequence[bpy.types.Object], state: MeshState
    ) -> None:
        self.mesh = mesh
        self.users = users
        self.state = state
        self.codes = state.record.ledger.codes
        self.faces = faces_of(mesh)

    def set_values(self, name: str, values: Ints) -> None:
        self.faces.write(name, values, self.state.values[name])
        self.state.values[name] = values
        self.faces.flush()

    def keep_placeholders(self) -> None:
        """Store which placeholder each face has, so that it stays a cue under a material."""
        if self.state.has_unkept_placeholders:
            self.set_values(stored.PLACEHOLDER, self.state.placeholder)

    def show(
        self,
        wanted: Mapping[int, Wanted],
        *,
        listed: Collection[int] = (),
        spare: Collection[int] = (),
    ) -> None:
        """Make the objects, keyed by session_uid, show what is wanted. Others keep their look.

        The `listed` codes get a slot even if no face uses it. The artist's own slots of the
        `spare` codes are treated as added ones, and so go unless they are needed.
        """
        self.keep_placeholders()
        state = self.state
        plan = self._start_plan(self._group_users(wanted))
        columns = list(zip(*(group.look.slots for group in plan.groups), strict=True))
        is_added = [x or set(y) <= {*spare} for x, y in zip(state.is_added, columns, strict=True)]
        slots = SlotTable(self.mesh, [x.users for x in plan.groups], columns, is_added, self.codes)

        self._follow_origins(plan, slots)
        self._choose_slots_and_stamps(plan, slots)
        used = distinct(plan.slot) if slots.columns else set()
        for code in sorted(listed):
            if code or slots.is_added[:1] == [True]:
                used.add(slots.find((code,) * len(plan.groups)))
        if (numbers := slots.arrange(used)) is not None:
            plan.slot = np.array(numbers, np.int32).take(plan.slot)

        self._write_faces(plan)
        self._update_state(plan, slots)

    def _group_users(self, wanted: Mapping[int, Wanted]) -> list[_Group]:
        """Group the users that look alike and want the same.

        Those that keep their look come first, since the mesh's own slots follow the first group.
        """
        alone = []
        for user in self.users:
            look = self.state.looks[user.session_uid]
            shown = self.state.shown(look)
            goal = wanted.get(user.session_uid) or Wanted(shown.code, shown.guess)
            alone.append(_Group([user], look, shown, goal))
        if len(alone) == 1:
            return alone
        groups: dict[tuple[Look, bytes, bytes], _Group] = {}
        for one in sorted(alone, key=lambda x: not np.array_equal(x.wanted.code, x.shown.code)):
            key = one.look, one.wanted.code.tobytes(), one.wanted.guess.tobytes()
            groups.setdefault(key, one._replace(users=[])).users.extend(one.users)
        return list(groups.values())

    def _start_plan(self, groups: list[_Group]) -> _Plan:
        """Gather the groups' wishes, with every face still in its slot."""
        guess = np.array([group.wanted.guess for group in groups])
        any_guess = _in_any_group(guess)
        return _Plan(
            groups,
            code=np.array([group.wanted.code for group in groups], np.int32),
            guess=guess,
            any_guess=any_guess,
            slot=self.state.slot.copy(),
            stamp=self.state.values[stored.GUESS] * any_guess,
        )

    def _follow_origins(self, plan: _Plan, slots: SlotTable) -> None:
        """Note what the new guesses have now, and send BLANK faces back to what they had."""
        record = self.state.record
        was_guess = _in_any_group([group.shown.guess for group in plan.groups])
        is_blank = plan.code == BLANK
        is_old_format = record.version < stored.RECORD_VERSION
        if not (is_old_format or np.count_nonzero(is_blank | (was_guess != plan.any_guess))):
            return
        origins = Origins(self.faces, record, slots)
        if is_old_format:
            origins.migrate(was_guess, self.state.first_look.slots)
            record.version = stored.RECORD_VERSION
        origins.note(~was_guess, plan.slot)
        for faces, slot, column in origins.recall(is_blank.any(0).nonzero()[0], len(plan.groups)):
            had = np.array(column)[:, None]
            plan.code[:, faces] = np.where(is_blank[:, faces], had, plan.code[:, faces])
            if slot is not None:
                plan.slot[faces] = slot
        origins.save(plan.any_guess)

    def _choose_slots_and_stamps(self, plan: _Plan, slots: SlotTable) -> None:
        """Find a slot for each face whose own shows something else, and stamp the new guesses."""
        moving = _in_any_group(
            [
                np.array(group.look.slots or (0,), np.int32).take(plan.slot) != code
                for group, code in zip(plan.groups, plan.code, strict=True)
            ]
        )
        if not slots.columns and moving.any():
            moving[:] = True  # a bare mesh's first slot would cover every face
            if self.mesh.is_editmode:
                # Undo may put the faces back in slot 0 and keep the slots, so that one stays empty.
                slots.find((0,) * len(plan.groups))
        changed = moving.copy()
        for group in plan.groups:
            changed |= group.shown.swapped | (group.wanted.guess != group.shown.guess)
        for faces in _alike(changed.nonzero()[0], plan.code, plan.guess):
            column = tuple(plan.code[:, faces[0]].tolist())
            if len(to_move := faces[moving[faces]]):
                plan.slot[to_move] = slots.find(column)
            plan.stamp[faces] = self._stamp(plan.groups, column, plan.guess[:, faces[0]].tolist())

    def _stamp(self, groups: list[_Group], column: Column, guessed: list[bool]) -> int:
        guesses = {code for code, is_guess in zip(column, guessed, strict=True) if is_guess}
        # One copy's example may be the very material that is guessed for another.
        owners = [
            user
            for group, code, is_guess in zip(groups, column, guessed, strict=True)
            if code in guesses and not is_guess
            for user in group.users
        ]
        stamp = self.state.record.stamp(guesses, *sorted(user.name for user in owners))
        for user in owners:
            user[stored.OWN_STAMPS] = sorted({stamp, *user.get(stored.OWN_STAMPS, ())})
        return stamp

    def _write_faces(self, plan: _Plan) -> None:
        self.set_values(stored.GUESS, plan.stamp)
        self.set_values(stored.SLOT, plan.slot)
        flags = self.state.flags
        if np.count_nonzero(flags):  # only a guess can be frozen
            self.set_values(stored.FLAGS, np.where(plan.any_guess, flags, flags & ~stored.FROZEN))

    def _update_state(self, plan: _Plan, slots: SlotTable) -> None:
        state = self.state
        record = state.record
        no_swaps = np.zeros(state.count, np.bool_)
        looks = {}
        shown = {}
        for number, group in enumerate(plan.groups):
            codes = tuple(column[number] for column in slots.columns)
            for user in group.users:
                look = looks[user.session_uid] = Look(codes, own_stamps_of(user))
                shown[look] = Shown(plan.code[number], plan.guess[number], no_swaps)
        state.note_written(
            {uid: looks[uid] for uid in state.looks}, shown, plan.slot, slots.is_added
        )
        record.added = [slot for slot, is_added in enumerate(slots.is_added) if is_added]
        is_in_use = record.added or state.has_stamps
        record.slots = [record.stamp([code]) for code in state.first_look.slots if is_in_use]
        if not self.mesh.is_editmode:  # its undo may bring any stamp back
            listed = (code for column in slots.columns for code in column if is_in_use)
            placeholders = (s for s, x in record.meanings.items() if self.codes.is_blank(min(x)))
            record.keep_only([*state.rejected_stamps(), *placeholders], listed)
        record.save(self.mesh)

    def tidy(self) -> None:
        """Once no guess is left, take away what guessing added to the mesh."""
        state = self.state
        if state.has_stamps or self.mesh.is_editmode:  # its undo would not bring the record back
            return
        for name in (stored.GUESS, stored.ORIGIN, stored.BEFORE, stored.STEP):
            remove_attribute(self.mesh, name)
        if not self._hides_a_placeholder():
            remove_attribute(self.mesh, stored.PLACEHOLDER)
        for user in self.users:
            user.pop(stored.OWN_STAMPS, None)
        if not self._has_added_an_empty_slot():
            state.record.slots, state.record.added = [], []
        state.record.keep_only(state.rejected_stamps())
        state.record.save(self.mesh)
        self.faces.flush(always=True)

    def _has_added_an_empty_slot(self) -> bool:
        """That one is still to go, when its faces are given materials."""
        return not all(self.state.record.slots[slot] for slot in self.state.record.added)

    def _hides_a_placeholder(self) -> bool:
        """Say whether any face has a material of the artist's where a placeholder was kept."""
        code = self.state.shown(self.state.first_look).code
        stamped = np.unique(code[self.state.placeholder != 0])
        return not all(map(self.codes.is_blank, stamped.tolist()))


def _in_any_group(rows: Bools | Sequence[Bools]) -> Bools:
    return rows[0] if len(rows) == 1 else np.any(rows, axis=0)


def _alike(faces: Ints, code: Ints, guess: Bools) -> list[Ints]:
    """Split `faces` into the sets that agree in code and guess for every group, in sorted order."""
    if not len(faces):
        return []
    keys = (2 * code + guess).take(faces, axis=1)
    if len(keys) == 1:  # few kinds of faces, and most often one
        kinds = sorted(distinct(keys[0]))
        return [faces] if len(kinds) == 1 else [faces[keys[0] == kind] for kind in kinds]
    order = np.lexsort(keys)
    keys = keys[:, order]
    starts = np.flatnonzero((keys[:, 1:] != keys[:, :-1]).any(axis=0)) + 1
    return np.split(faces[order], starts)
