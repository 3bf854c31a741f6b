"""The one place where a face's material, or its standing as a guess, is changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import faces_of, remove_attribute
from ...engine.arrays import Bools, Ints
from .mesh_state import Look, MeshState, Shown, look_of
from .palette import Codes
from .slots import SlotTable, remove_unused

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
    """The faces as they are to be. G counts the groups of users, S the slots and F the faces."""

    slot_code: Ints  # (G, S) the material in each of the slots that the mesh has now
    code: Ints  # (G, F)
    guess: Bools  # (G, F)
    any_guess: Bools  # (F,) a guess for at least one group
    slot: Ints  # (F,)
    origin: Ints  # (F,) the slot before the face was first guessed
    stamp: Ints  # (F,)
    moving: Bools  # (F,) needs another slot
    example_slots: frozenset[int] = frozenset()  # that guesses are to stay out of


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

    def keep_placeholders(self) -> None:
        """Store which placeholder each face has, so that it stays a cue under a material."""
        if self.state.has_unkept_placeholders:
            self.set_values(stored.PLACEHOLDER, self.state.placeholder)

    def show(self, wanted: Mapping[int, Wanted], *, own_slots: bool = False) -> None:
        """Make the objects, keyed by session_uid, show what is wanted. Others keep their look.

        With `own_slots`, guesses stay out of the slots that examples use.
        """
        self.keep_placeholders()
        groups = self._group_users(wanted)
        columns = list(zip(*(group.look.slots for group in groups), strict=True))
        slots = SlotTable(self.mesh, [group.users for group in groups], columns, self.codes)
        slots_before = len(columns)
        stored_origin = self.faces.read(stored.ORIGIN)

        plan = self._start_plan(groups, stored_origin)
        self._restore_blank_faces(plan)
        self._find_moving_faces(plan, slots, own_slots=own_slots)
        if own_slots and slots_before:
            _move_guesses_out_of_example_slots(plan)
        self._choose_slots_and_stamps(plan, groups, slots)

        self._write_faces(plan, stored_origin)
        self._update_record(slots, slots_before)
        if len(slots.columns) > slots_before or len(groups) > 1:
            self.state.looks = {user.session_uid: look_of(user, self.codes) for user in self.users}
        self.state.forget_shown()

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

    def _start_plan(self, groups: list[_Group], stored_origin: Ints) -> _Plan:
        """Gather the groups' wishes, with every face still in its slot."""
        slot = self.state.slot
        was_guess = np.any([group.shown.guess for group in groups], axis=0)
        guess = np.array([group.wanted.guess for group in groups])
        return _Plan(
            slot_code=np.array([group.look.slots or (0,) for group in groups], np.int32),
            code=np.array([group.wanted.code for group in groups]),
            guess=guess,
            any_guess=np.any(guess, axis=0),
            slot=slot,
            origin=np.where(was_guess, stored_origin, slot),
            stamp=self.state.values[stored.GUESS].copy(),
            moving=np.zeros(len(slot), np.bool_),
        )

    def _restore_blank_faces(self, plan: _Plan) -> None:
        """Send BLANK faces back to their slot of origin, and give them its placeholder if any."""
        is_cleared = plan.code == BLANK
        if not is_cleared.any():
            return
        placeholders = np.array(
            [
                [code if self.codes.is_blank(code) else 0 for code in row]
                for row in plan.slot_code.tolist()
            ]
        )
        last_slot = plan.slot_code.shape[1] - 1
        at_origin = placeholders[:, np.minimum(plan.origin, last_slot)]
        plan.code = np.where(is_cleared, at_origin, plan.code)
        goes_back = is_cleared.any(axis=0) & (plan.origin <= last_slot)
        plan.slot = np.where(goes_back, plan.origin, plan.slot)

    def _find_moving_faces(self, plan: _Plan, slots: SlotTable, *, own_slots: bool) -> None:
        """Mark the faces whose slot does not show what is wanted."""
        plan.moving = (plan.slot_code[:, plan.slot] != plan.code).any(axis=0)
        if slots.columns or not plan.moving.any():
            return
        plan.moving[:] = True  # a bare mesh's first slot would cover every face
        if own_slots or self.mesh.is_editmode:
            # Undo may put the faces back in slot 0 and keep the slots, so that one stays empty.
            slots.find((0,) * len(plan.code))

    def _choose_slots_and_stamps(self, plan: _Plan, groups: list[_Group], slots: SlotTable) -> None:
        """Find or add a slot for each moving face, and stamp the guesses that have changed."""
        changed = plan.moving.copy()
        for group in groups:
            changed |= group.shown.swapped | (group.wanted.guess != group.shown.guess)
        plan.stamp[~plan.any_guess] = 0
        for faces in _alike(np.flatnonzero(changed), plan.code, plan.guess):
            column = tuple(plan.code[:, faces[0]].tolist())
            guessed = plan.guess[:, faces[0]].tolist()
            to_move = faces[plan.moving[faces]]
            if len(to_move):
                avoided = plan.example_slots if any(guessed) else frozenset()
                plan.slot[to_move] = slots.find(column, avoided)
            plan.stamp[faces] = self._stamp(groups, column, guessed)

    def _write_faces(self, plan: _Plan, stored_origin: Ints) -> None:
        self.faces.write(stored.ORIGIN, np.where(plan.any_guess, plan.origin, 0), stored_origin)
        self.set_values(stored.GUESS, plan.stamp)
        self.set_values(stored.SLOT, plan.slot.astype(np.int32))
        flags = self.state.flags
        if flags.any():  # only a guess can be frozen
            self.set_values(stored.FLAGS, np.where(plan.any_guess, flags, flags & ~stored.FROZEN))

    def _update_record(self, slots: SlotTable, slots_before: int) -> None:
        record = self.state.record
        if len(slots.columns) > slots_before and record.own_slots is None:
            record.own_slots = slots_before
        record.slots = [record.stamp_of(column[0]) for column in slots.columns]
        record.save(self.mesh)

    def _stamp(self, groups: list[_Group], column: tuple[int, ...], guessed: list[bool]) -> int:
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
        if not self._hides_a_placeholder():
            remove_attribute(self.mesh, stored.PLACEHOLDER)
        for user in self.users:
            user.pop(stored.OWN_STAMPS, None)
        record.own_slots = None
        record.keep_only(np.unique(state.values[stored.REJECTED]).tolist())
        record.save(self.mesh)
        self.faces.flush()

    def _hides_a_placeholder(self) -> bool:
        """Say whether any face has a material of the artist's where a placeholder was kept."""
        code = self.state.shown(self.state.first_look).code
        stamped = np.unique(code[self.state.placeholder != 0])
        return not all(map(self.codes.is_blank, stamped.tolist()))


def _move_guesses_out_of_example_slots(plan: _Plan) -> None:
    staying = plan.slot[~plan.any_guess & ~plan.moving]
    holds_examples = np.bincount(staying, minlength=plan.slot_code.shape[1]) > 0
    plan.example_slots = frozenset(np.flatnonzero(holds_examples).tolist())
    plan.moving |= plan.any_guess & holds_examples[plan.slot]


def _alike(faces: Ints, code: Ints, guess: Bools) -> list[Ints]:
    """Split `faces` into the sets that agree in code and guess for every group, in sorted order."""
    if not len(faces):
        return []
    keys = np.array([row[faces] for rows in zip(guess, code, strict=True) for row in rows])
    order = np.lexsort(keys)
    keys = keys[:, order]
    starts = np.flatnonzero((keys[:, 1:] != keys[:, :-1]).any(axis=0)) + 1
    return np.split(faces[order], starts)
