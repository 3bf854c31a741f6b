"""What has changed since the Materials tool last read the scene. Cheap to import."""

from dataclasses import dataclass, field

import bpy

_UNSEEN = frozenset({"CAMERA", "LIGHT", "EMPTY", "ARMATURE", "LATTICE", "LIGHT_PROBE", "SPEAKER"})


@dataclass
class Changes:
    """A part of the state: `state.of(Changes)`."""

    pending: bool = True  # an update is called for
    everything: bool = True  # the next one has to read the whole scene
    objects: set[int] = field(default_factory=set)  # else only these, by session_uid
    by_undo: bool = False
    assign_was_pressed: bool = False
    may_confirm: bool = False  # an edit calls for reading, even if nothing else watches the scene
    has_confirmed: bool = False  # so that undo and redo may land where that has to be done again
    _last_operator: int = 0
    object_count: int = 0  # of the scene, at the last take()
    is_updating: bool = False  # an update has taken the changes, and is not finished

    def note_everything(self) -> None:
        self.pending = True
        self.everything = True

    def note(self, depsgraph: bpy.types.Depsgraph) -> None:
        """Note those of the depsgraph's updates that could change a guess."""
        for update in depsgraph.updates:
            block = update.id
            if isinstance(block, bpy.types.Object):
                # Selecting faces sets neither. A new slot sets only shading, on every object.
                differs = update.is_updated_geometry or update.is_updated_transform
                if differs and (block.type not in _UNSEEN or block.is_instancer):
                    self.pending = True
                    self.objects.add(block.original.session_uid)
            elif isinstance(block, bpy.types.Material):
                self.pending |= _may_be_placeholder_or_duplicate(block)
            elif isinstance(block, bpy.types.Collection) or self._has_other_objects(block):
                self.note_everything()

    def note_operator(self) -> None:
        """Note a press of Blender's Assign, which leaves no trace on a right guess."""
        history = bpy.context.window_manager.operators
        last = history[-1].as_pointer() if history else 0
        if last and last != self._last_operator:
            is_assign = history[-1].bl_idname == "OBJECT_OT_material_slot_assign"
            self.assign_was_pressed = is_assign and bpy.context.mode == "EDIT_MESH"
        self._last_operator = last

    def finish_reading(self) -> None:
        self.by_undo = False
        self.assign_was_pressed = False
        self.may_confirm = False

    def _has_other_objects(self, block: bpy.types.ID) -> bool:
        is_scene = isinstance(block, bpy.types.Scene)
        return is_scene and len(block.original.objects) != self.object_count

    def take(self) -> set[int] | None:
        """Return the objects that changed, or None for everything, and start a new list."""
        changed = None if self.everything else self.objects
        self.pending = False
        self.everything = False
        self.objects = set()
        self.object_count = len(bpy.context.scene.objects)
        return changed


def _may_be_placeholder_or_duplicate(material: bpy.types.Material) -> bool:
    """Say whether editing a material's nodes could change what it counts as."""
    is_numbered = material.name[-4:-3] == "."
    has_numbered_copy = f"{material.name}.001" in bpy.data.materials
    return material.name == "Material" or is_numbered or has_numbered_copy
