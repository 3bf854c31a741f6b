"""Showing an object's baked offsets and its preview, and taking them off again. Cheap to import."""

from collections.abc import Sequence
from typing import Any

import bpy

from ..blender_io import stored
from ..blender_io.meshes import carriers
from ..blender_io.nodes.copying import remove_unused_copies
from ..stand_ins.making import update_stand_ins
from .offset_nodes import offsets_group, viewport_flag


def stretch_settings(obj: bpy.types.Object) -> Any:
    settings = obj.texassist.stretch
    stored.check_version({"version": settings.version}, f'The stretch bake of "{obj.name}"')
    return settings


def wire(
    obj: bpy.types.Object,
    *,
    baked: Sequence[bpy.types.Image] | None = None,
    preview: bpy.types.Image | None = None,
) -> None:
    """Make the object's materials read these offset images.

    Without `baked`, the bake that the object has stays. Without `preview`, its preview ends.
    """
    settings = stretch_settings(obj)
    had = [x.image for x in settings.baked if x.image]
    old = {*had, settings.preview_image} - {None}
    baked = had if baked is None else baked
    settings.baked.clear()
    for image in baked:
        settings.baked.add().image = image
    settings.preview_image = preview
    settings.version = stored.VERSION
    if preview is None:
        settings.preview = "OFF"
    if flag := carriers.keep_modifier(obj, "Preview", viewport_flag if preview else None):
        flag.show_render = False
    unused = []
    if not baked:
        unused.append(stored.PAGE)
    if preview is None:
        unused.append(stored.PREVIEW_PAGE)
    carriers.discard([obj], unused)
    shows_strain = settings.preview in {"BEFORE", "AFTER"}
    settings.offsets = (
        offsets_group(obj.name, baked, preview, shows_strain=shows_strain)
        if baked or preview
        else None
    )
    update_stand_ins([obj])
    remove_unused_copies()
    bpy.data.batch_remove([image for image in old if not image.users])


def end_preview(obj: bpy.types.Object) -> None:
    obj.texassist.stretch.preview = "OFF"
    if obj.texassist.stretch.preview_image is not None:
        wire(obj)


def remove_stretch(objects: Sequence[bpy.types.Object]) -> int:
    """Take the offsets off the objects, and count those that had any.

    The baked files stay, and a new bake makes use of them.
    """
    wired = [obj for obj in objects if obj.texassist.stretch.offsets]
    for obj in wired:
        wire(obj, baked=[])
    return len(wired)
