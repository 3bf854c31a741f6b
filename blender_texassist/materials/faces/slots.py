"""Finding, adding and removing the material slots of one mesh, for all its users at once.

The artist's slots stay, used or not. An added one lasts only while it is needed, and never repeats
another: a Boolean draws the wrong materials from a list that has one twice.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import bpy

from ...runtime.scheduler import is_after_undo_step
from .palette import Codes
from .slot_numbers import SlotNumbers

Column = tuple[int, ...]  # the code that a slot shows for each group of users


class _Content(NamedTuple):
    """All that one slot holds."""

    of_mesh: bpy.types.Material | None
    of_users: dict[bpy.types.Object, bpy.types.Material | None]  # where linked to the object


class SlotTable:
    """Slots keep their numbers, and new ones count on from there, until arrange()."""

    def __init__(
        self,
        mesh: bpy.types.Mesh,
        groups: Sequence[Sequence[bpy.types.Object]],
        columns: list[Column],
        is_added: Iterable[bool],
        codes: Codes,
    ) -> None:
        self._mesh = mesh
        self._groups = groups
        self._users = [user for users in groups for user in users]
        self._codes = codes
        self._count = len(columns)
        self.columns = columns
        self.is_added = list(is_added)

    def find(self, column: Column) -> int:
        """A slot that shows `column`: the artist's if there is one, and a new one if need be."""
        matches = [slot for slot, shown in enumerate(self.columns) if shown == column]
        if matches:
            return min(matches, key=self.is_added.__getitem__)
        self.columns.append(column)
        self.is_added.append(True)
        return len(self.columns) - 1

    def arrange(self, used: Collection[int]) -> list[int] | None:
        """Give the mesh the slots that are needed. Return each one's new number, if any changed."""
        if len(set(self.columns)) == len(used) == len(self.columns) == self._count:
            return None
        modifiers = SlotNumbers(self._users, self._count)
        # An empty slot of the artist's is about to be given a material, so it takes no faces.
        twins = [
            self.find(column) if self.is_added[slot] and any(column) else slot
            for slot, column in enumerate(self.columns)
        ]
        needed = {twins[slot] for slot in (*used, *modifiers.named())}
        # An offset leads somewhere only if the artist has a slot for it to lead to.
        follows_offsets = self.is_added.count(False) > 1
        first_pinned = modifiers.first_offset_target() if follows_offsets else self._count
        order = self._order(needed, first_pinned)
        numbers = [order.index(twin) if twin in order else 0 for twin in twins]
        self._write(order, numbers)
        modifiers.renumber(numbers)
        if follows_offsets:
            modifiers.stretch_offsets(len(order))
        self.columns = [self.columns[slot] for slot in order]
        self.is_added = [self.is_added[slot] for slot in order]
        return None if numbers == list(range(len(numbers))) else numbers

    def _order(self, needed: set[int], first_pinned: int) -> list[int]:
        """List the slots that the mesh is to have."""
        old = list(range(self._count))
        new = list(range(self._count, len(self.columns)))
        if self._must_keep_places():
            return old[:first_pinned] + new + old[first_pinned:]
        new = [slot for slot in new if slot in needed]
        # Slot 0 is what a Boolean gives to the faces that have no material.
        order = [x for x in new if not any(self.columns[x]) and self.is_added[0]]
        new = [slot for slot in new if slot not in order]
        for slot in old:
            if slot == first_pinned:
                order += new
                new = []
            if slot in needed or not self.is_added[slot]:
                order.append(slot)
            elif new:  # in its place, so that the later slots keep their numbers
                order.append(new.pop(0))
        order += new
        is_bare = all(self.is_added[slot] and not any(self.columns[slot]) for slot in order)
        return [] if is_bare else order

    def _must_keep_places(self) -> bool:
        """Say whether an undo could bring back the faces' numbers without what the slots held."""
        if self._mesh.is_editmode:
            return True
        links = (slot.link for user in self._users for slot in user.material_slots)
        return is_after_undo_step() and "OBJECT" in links

    def _write(self, order: list[int], numbers: list[int]) -> None:
        materials = self._mesh.materials
        active = [user.active_material_index for user in self._users]
        moved = {
            place: self._content(slot)
            for place, slot in enumerate(order)
            if place != slot or slot >= self._count
        }
        if self._count and not order:
            materials.clear()  # popping the last would leave each object a slot too many
        # Only ever from the end: Blender does not renumber every user's object-linked slots.
        for _ in range(len(materials) - len(order)):
            materials.pop()
        for _ in range(len(order) - len(materials)):
            materials.append(None)
        for place, content in moved.items():
            self._fill(place, content)
        for user, slot in zip(self._users, active, strict=True):
            if slot < self._count and numbers[slot] != user.active_material_index:
                user.active_material_index = numbers[slot]

    def _content(self, slot: int) -> _Content:
        if slot < self._count:
            slots = ((user, user.material_slots[slot]) for user in self._users)
            linked = {user: x.material for user, x in slots if x.link == "OBJECT"}
            return _Content(self._mesh.materials[slot], linked)
        first = self.columns[slot][0]
        differing = {
            user: self._codes.material(code)
            for users, code in zip(self._groups, self.columns[slot], strict=True)
            if code != first
            for user in users
        }
        return _Content(self._codes.material(first), differing)

    def _fill(self, place: int, content: _Content) -> None:
        self._mesh.materials[place] = content.of_mesh
        for user in self._users:
            slot = user.material_slots[place]
            if user in content.of_users:
                slot.link = "OBJECT"
                slot.material = content.of_users[user]
            elif slot.link == "OBJECT":
                slot.material = None
                slot.link = "DATA"
