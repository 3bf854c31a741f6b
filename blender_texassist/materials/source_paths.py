"""Where the files are that a scene learns from. Cheap to import."""

import os
from contextlib import suppress
from pathlib import Path

import bpy


def source_path(entry: bpy.types.PropertyGroup) -> Path:
    """Find a source. One that was moved or copied along with the .blend comes first."""
    if entry.relative_path and bpy.data.filepath:
        beside = Path(os.path.normpath(Path(bpy.data.filepath).parent / entry.relative_path))
        if beside.is_file():
            return beside
    return Path(bpy.path.abspath(entry.filepath))


def anchor_sources(blend_file: str) -> None:
    """Note where every scene's sources are, also as seen from this file."""
    for entry in (
        x for scene in bpy.data.scenes if scene.is_editable for x in scene.texassist.sources
    ):
        if (path := source_path(entry)).is_file():
            if str(path) != entry.filepath:
                entry.filepath = str(path)
            with suppress(ValueError):  # no way leads from one Windows drive to another
                entry.relative_path = Path(
                    os.path.relpath(path, Path(blend_file).parent)
                ).as_posix()
