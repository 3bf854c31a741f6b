"""Small pictures of a library's materials. Blender reads each when it is first drawn."""

import bpy
import bpy.utils.previews

from ...blender_io.library.entries import ICON_SIDE, Asset, Entry
from ...runtime.state import state
from .catalogue import Catalogue
from .choices import Choice

_collections: list[bpy.utils.previews.ImagePreviewCollection] = []


def preview_of(entry: Entry) -> bpy.types.ImagePreview:
    if not _collections:
        _collections.append(bpy.utils.previews.new())
    previews, source = _collections[0], entry.source
    if entry.key in previews:
        return previews[entry.key]
    if not isinstance(source, Asset):
        return previews.load(entry.key, source.preview, "IMAGE")
    if not source.icon and source.images:
        return previews.load(entry.key, str(source.images[0]), "IMAGE")
    preview = previews.new(entry.key)
    preview.icon_size = ICON_SIDE, ICON_SIDE
    if source.icon:
        preview.icon_pixels = source.icon
    else:
        preview.icon_pixels_float = [*(x ** (1 / 2.2) for x in source.colour), 1.0] * ICON_SIDE**2
    return preview


def icon_of(choice: Choice) -> int:
    if not isinstance(choice, Entry) and choice.preview is None:  # rendering one takes a while
        choice = state.of(Catalogue).entries.get(choice.texassist.library_key, choice)
    if isinstance(choice, Entry):
        return int(preview_of(choice).icon_id)
    return int(bpy.types.UILayout.icon(choice))


def forget_previews() -> None:
    while _collections:
        bpy.utils.previews.remove(_collections.pop())
