"""Modifiers that name a slot by its number, and so must follow when slots come and go."""

from collections.abc import Iterable, Sequence

import bpy

# Settings that show a modifier's new faces so many slots further on, as a toon outline is.
_OFFSETS = {
    "SOLIDIFY": ("material_offset", "material_offset_rim"),
    "WIREFRAME": ("material_offset",),
}


class SlotNumbers:
    """Those of the users of one mesh, while it has `count` slots."""

    def __init__(self, users: Iterable[bpy.types.Object], count: int) -> None:
        modifiers = [modifier for user in users for modifier in user.modifiers]
        self._count = count
        self._bevels = [x for x in modifiers if x.type == "BEVEL" and 0 <= x.material < count]
        self._offsets = [
            (modifier, name)
            for modifier in modifiers
            for name in _OFFSETS.get(modifier.type, ())
            if getattr(modifier, name)
        ]

    def named(self) -> set[int]:
        return {bevel.material for bevel in self._bevels}

    def first_offset_target(self) -> int:
        """New slots go before this one, so that offsets still lead to the slots at the end."""
        offsets = (getattr(*setting) for setting in self._offsets)
        return min((min(x, self._count - 1) for x in offsets if x > 0), default=self._count)

    def renumber(self, numbers: Sequence[int]) -> None:
        for bevel in self._bevels:
            if bevel.material != numbers[bevel.material]:
                bevel.material = numbers[bevel.material]

    def stretch_offsets(self, count: int) -> None:
        """Keep the offsets reaching as far towards the ends, now that there are `count` slots."""
        for modifier, name in self._offsets:
            offset = getattr(modifier, name)
            reaches_anyway = abs(offset) >= max(self._count, count - 1)
            if count != self._count and not reaches_anyway:
                reach = max(abs(offset) + count - self._count, 1)
                setattr(modifier, name, reach if offset > 0 else -reach)
