"""What has changed since TexAssist last looked. Cheap to import, and cheap to tell."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy


@dataclass
class Changes:
    pending: bool = False
    everything: bool = True
    objects: set[int] = field(default_factory=set)  # session_uids
    by_undo: bool = False
    object_count: int = 0
    muted: bool = False

    def note_everything(self) -> None:
        self.pending = self.everything = True

    def note(self, depsgraph: bpy.types.Depsgraph) -> None:
        for update in depsgraph.updates:
            block = update.id
            if isinstance(block, bpy.types.Object):
                # Selecting faces sets neither. A new slot sets only shading, on every object.
                differs = update.is_updated_geometry or update.is_updated_transform
                if differs and (block.type not in _UNSEEN or block.is_instancer):
                    self.pending = True
                    self.objects.add(block.original.session_uid)
            elif isinstance(block, bpy.types.Material):
                # Only these can stop being a placeholder, or a duplicate of another.
                self.pending |= (
                    block.name == "Material"
                    or block.name[-4:-3] == "."
                    or f"{block.name}.001" in bpy.data.materials
                )
            elif isinstance(block, bpy.types.Collection) or (
                isinstance(block, bpy.types.Scene)
                and len(block.original.objects) != self.object_count
            ):
                self.note_everything()

    def take(self) -> set[int] | None:
        """The objects that changed, or None for everything."""
        changed = None if self.everything else self.objects
        self.pending = self.everything = False
        self.objects, self.object_count = set(), len(bpy.context.scene.objects)
        return changed

    @contextmanager
    def unheard(self) -> Iterator[None]:
        """For TexAssist's own writes. The artist's, made before, are still heard."""
        was_muted, self.muted = self.muted, True
        try:
            yield
        finally:
            self.let_blender_catch_up()
            self.muted = was_muted

    def let_blender_catch_up(self) -> None:
        bpy.context.view_layer.update()


_UNSEEN = frozenset({"CAMERA", "LIGHT", "EMPTY", "ARMATURE", "LATTICE", "LIGHT_PROBE", "SPEAKER"})
changes = Changes()
caches: list[dict[Any, Any]] = []  # of the open file, to be emptied when it is closed
