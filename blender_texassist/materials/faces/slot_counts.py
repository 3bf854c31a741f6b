"""Mending objects whose slots an undo left behind. Cheap to import."""

import bpy

from ...blender_io import stored


def match_slot_counts() -> None:
    """Give each object as many slots as its mesh has.

    Live mode changes slots after the artist's undo step. Undo may then bring back the mesh of
    that step and keep the object, which would draw the missing slots with its last material.
    """
    for obj in bpy.data.objects:
        is_ours = obj.type == "MESH" and stored.MESH_RECORD in obj.data and obj.data.is_editable
        if is_ours and len(obj.material_slots) < len(obj.data.materials):
            obj.data.materials.append(None)  # which makes Blender count again
            obj.data.materials.pop()
