"""What a tool has to say, to have something shown on top of the artist's materials."""

from collections.abc import Sequence

import bpy

from .slots import own_materials


class Effect:
    """A change to a copy of a material, which one node group of an object describes."""

    mark: str  # the pointer in a stand-in's `texassist` settings that holds this group

    def group_of(self, obj: bpy.types.Object) -> bpy.types.NodeTree | None:
        """Return the object's group, or None if it does not have this effect."""
        raise NotImplementedError

    def label(self, group: bpy.types.NodeTree) -> str:
        """Return what the effect adds to a stand-in's name."""
        raise NotImplementedError

    def wire(self, tree: bpy.types.NodeTree, group: bpy.types.NodeTree) -> None:
        """Change the nodes of a new stand-in."""
        raise NotImplementedError

    def shows_in_slots(self, obj: bpy.types.Object, group: bpy.types.NodeTree) -> list[bool]:
        """Say for each of own_materials() whether its slot gets the effect."""
        return [True] * len(own_materials(obj))

    def is_opaque(self, group: bpy.types.NodeTree) -> bool:
        """Say whether it hides the material beneath, and with that any other effect."""
        return False

    def update(self, stand_in: bpy.types.Material, group: bpy.types.NodeTree) -> None:
        """Catch a stand-in up with changes inside the group."""


registered: list[Effect] = []


def register(effects: Sequence[Effect]) -> None:
    """Set the effects. Each lies over those that follow it."""
    registered[:] = effects
