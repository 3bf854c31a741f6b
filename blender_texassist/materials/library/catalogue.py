"""The materials of Blender's asset libraries and of the scene's own folder. Cheap to import."""

from dataclasses import dataclass, field
from pathlib import Path

import bpy

from ...blender_io.library.entries import Entry, read_folder, read_library
from ...engine.errors import TexAssistError
from ...engine.progress import Steps
from ...runtime.state import state

_Places = tuple[str, tuple[str, ...]]


@dataclass
class Catalogue:
    """A part of the state: `state.of(Catalogue)`."""

    entries: dict[str, Entry] = field(default_factory=dict)  # by key, sorted by name
    problems: list[str] = field(default_factory=list)
    places: _Places | None = None  # that were read
    is_wanted: bool = False  # the panel or the Assign tool has been shown


def places_to_read() -> _Places:
    """The chosen folder, and Blender's asset libraries."""
    libraries = bpy.context.preferences.filepaths.asset_libraries
    paths = tuple(x.path for x in libraries if x.path and getattr(x, "enabled", True))
    chosen = bpy.context.scene.texassist.library
    return chosen and bpy.path.abspath(chosen), paths


def read_catalogue() -> Steps[Catalogue]:
    catalogue = state.of(Catalogue)
    if (places := places_to_read()) == catalogue.places:
        return catalogue
    chosen, asset_libraries = places
    entries: list[Entry] = []
    problems: list[str] = []
    # Blender lists a User Library whether or not its folder was ever made.
    for folder in filter(Path.is_dir, map(Path, asset_libraries)):
        try:
            entries += yield from read_folder(folder.resolve(), problems, assets_only=True)
        except TexAssistError as error:
            problems.append(str(error))
    try:
        entries += (yield from read_library(Path(chosen), problems)) if chosen else []
    except TexAssistError as error:
        problems.insert(0, str(error))
    entries.sort(key=lambda entry: (entry.traits.name.casefold(), entry.key))
    catalogue.entries = {entry.key: entry for entry in entries}
    catalogue.problems = list(dict.fromkeys(problems))
    catalogue.places = places
    return catalogue
