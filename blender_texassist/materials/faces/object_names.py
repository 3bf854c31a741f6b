"""Objects' names and their place in the hierarchy, as the ranker reads them."""

from collections.abc import Mapping, Sequence

import bpy

from .placements import Placement


def object_paths(
    placements: Sequence[Placement],
    objects: Mapping[int, bpy.types.Object],
    saved_names: Mapping[int, str],
) -> tuple[str, ...]:
    """Name each placement "family/object". Both mappings are by session_uid.

    The family is its instancer or its parent; for a parent with none, itself; else its collection.
    `saved_names` stand in for names that Blender changed when it brought the data in.
    """
    collection_of = {obj.session_uid: x for x in bpy.data.collections for obj in x.objects}
    parents = {obj.parent for obj in objects.values()}

    def name_of(block: bpy.types.ID) -> str:
        return saved_names.get(block.session_uid) or block.name

    def path_of(placement: Placement) -> str:
        obj = objects.get(placement.owner)
        if obj is None:
            return ""
        family = objects.get(placement.instancer) or obj.parent
        if family is None:
            family = obj if obj in parents else collection_of.get(placement.owner)
        # A name such as IFC's "IfcWall/Partition" has its family in it, the same in any file.
        if family is None or "/" in obj.name:
            return name_of(obj)
        return f"{name_of(family)}/{name_of(obj)}"

    return tuple(map(path_of, placements))
