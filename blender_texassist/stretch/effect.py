"""Showing an object's offsets on its materials."""

import bpy

from ..stand_ins.effects import Effect
from .offset_nodes import wire_offsets


class OffsetEffect(Effect):
    mark = "offsets"

    def group_of(self, obj: bpy.types.Object) -> bpy.types.NodeTree | None:
        return obj.texassist.stretch.offsets

    def label(self, group: bpy.types.NodeTree) -> str:
        return "Rigid"

    def wire(self, tree: bpy.types.NodeTree, group: bpy.types.NodeTree) -> None:
        wire_offsets(tree, group)
