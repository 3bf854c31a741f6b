"""Which files the open scene reads, so that no output replaces one of them."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

import bpy


def files_in_use() -> list[Path]:
    """List the open .blend itself, and its libraries, images, clips and caches."""
    data = bpy.data
    files = files_of([*data.libraries, *data.images, *data.movieclips, *data.cache_files])
    if data.filepath:
        files.append(Path(data.filepath))
    return files


def files_of(blocks: Iterable[bpy.types.ID]) -> list[Path]:
    """List the files of data-blocks such as images, with every UDIM tile and every frame."""
    files: list[Path] = []
    for block in blocks:
        if not block.filepath:
            continue
        path = file_of(block)
        name = glob.escape(path.name)
        source = getattr(block, "source", "FILE")
        if source == "TILED":
            files += path.parent.glob(re.sub("<UDIM>|<UVTILE>", "?*", name))
        elif source == "SEQUENCE":  # the frame is the last number before the file's type
            files += path.parent.glob(re.sub(r"\d+(?=\D*\.\w+$)", "[0-9]*", name))
        else:
            files.append(path)
    return files


def file_of(block: bpy.types.ID) -> Path:
    """Return the absolute path that a data-block stores. Blender drops a ".." by its text alone."""
    return Path(os.path.normpath(bpy.path.abspath(block.filepath, library=block.library)))


def images_of(objects: Iterable[bpy.types.Object]) -> list[bpy.types.Image]:
    """List the images that these objects use, through materials, node groups or modifiers."""
    uses: dict[bpy.types.ID, list[bpy.types.ID]] = {}
    for block, users in bpy.data.user_map().items():
        # An object does not show the images of its parent, or of a modifier's target.
        if not isinstance(block, bpy.types.Object | bpy.types.Scene):
            for user in users:
                uses.setdefault(user, []).append(block)
    reached = set(objects)
    waiting = list(reached)
    while waiting:
        new = set(uses.get(waiting.pop(), ())) - reached
        reached |= new
        waiting += new
    return [block for block in reached if isinstance(block, bpy.types.Image)]
