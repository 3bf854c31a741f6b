"""Finding, adding and removing the material slots of one mesh, for all its users at once."""

from collections.abc import Sequence

import bpy

from .palette import Codes

Column = tuple[int, ...]  # the code that a slot shows for each group of users


class SlotTable:
    def __init__(
        self,
        mesh: bpy.types.Mesh,
        groups: Sequence[Sequence[bpy.types.Object]],
        columns: list[Column],
        codes: Codes,
    ) -> None:
        self._mesh = mesh
        self._groups = groups
        self._codes = codes
        self.columns = columns

    def find(self, column: Column, crowded: frozenset[int] = frozenset()) -> int:
        """A slot that shows `column`, added if need be. A `crowded` one only as a last resort."""
        matches = [slot for slot, shown in enumerate(self.columns) if shown == column]
        free = [slot for slot in matches if slot not in crowded]
        if free or len(matches) > 1:
            return free[0] if free else matches[-1]
        return self.add(column)

    def add(self, column: Column) -> int:
        slot = len(self.columns)
        self._mesh.materials.append(self._codes.material(column[0]))
        for users, code in zip(self._groups, column, strict=True):
            if code == column[0]:
                continue
            for user in users:
                user.material_slots[slot].link = "OBJECT"
                user.material_slots[slot].material = self._codes.material(code)
        self.columns.append(column)
        return slot


def remove_unused(
    mesh: bpy.types.Mesh, users: Sequence[bpy.types.Object], first: int, used: set[int]
) -> None:
    """Remove the slots from `first` on that no face uses."""
    kept = [slot for slot in range(len(mesh.materials)) if slot < first or slot in used]
    # Blender does not renumber every user's object-linked slots when one in the middle goes.
    own = [[(x.link, x.material) for x in user.material_slots] for user in users]
    if first == 0 and all(looks[slot][1] is None for looks in own for slot in kept):
        kept = []
    if not kept:
        mesh.materials.clear()  # popping the last would leave each object a slot too many
    for slot in reversed(range(first, len(mesh.materials))):
        if slot not in kept:
            mesh.materials.pop(index=slot)
    for user, looks in zip(users, own, strict=True):
        for slot, (link, material) in zip(
            user.material_slots, (looks[i] for i in kept), strict=False
        ):
            if (slot.link, slot.material) != (link, material):
                slot.link = link
                slot.material = material
