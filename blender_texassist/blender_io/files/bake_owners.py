"""Telling whose bake a file is. An object's name does not: names repeat, and get passed on."""

from pathlib import Path

import bpy


def bake_owner(obj: bpy.types.Object, source: Path | None) -> str:
    """Return the name that marks an object's baked files. A bake stores it on the object.

    It is made of the names that the file and the object have at the first bake. So it outlasts a
    rename or a Save As, and yet is the same on every machine of a farm. `source` is the file that
    was imported, if the scene is not from a .blend.
    """
    if obj.texassist.bake_owner:
        return obj.texassist.bake_owner
    taken = {other.texassist.bake_owner for other in bpy.data.objects}
    owner = f"{(source or Path(bpy.data.filepath)).name}/{obj.name}"
    while owner in taken:
        owner += "+"
    return owner
