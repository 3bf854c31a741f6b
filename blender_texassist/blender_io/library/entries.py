"""A library's materials, listed without bringing any into the open file."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import bpy

from ...engine.assign.kinds.words import Traits
from ...engine.errors import TexAssistError
from ...engine.progress import Progress, Steps
from ..errors import naming_the_cause
from ..files.inputs import file_of
from ..material_content import base_colour, images, is_placeholder
from .texture_sets import TextureSet, find_sets
from .traits import traits_of

MOST_FOLDERS = 50_000
_SKIPPED_FOLDERS = {"previews", "thumbs", "__macosx"}
ICON_SIDE = 32


class Asset(NamedTuple):
    """A material in a .blend."""

    file: Path
    colour: tuple[float, ...]
    icon: tuple[int, ...]  # RGBA pixels, ICON_SIDE across; none if it was saved without
    images: tuple[Path, ...]


class Entry(NamedTuple):
    key: str  # tells it from those of any library
    traits: Traits
    source: Asset | TextureSet

    @property
    def files(self) -> list[Path]:
        if isinstance(self.source, Asset):
            return [self.source.file, *self.source.images]
        return list(map(Path, self.source.maps.values()))


def read_library(path: Path, problems: list[str]) -> Steps[list[Entry]]:
    """List a .blend's materials, or those of all the .blend files and texture sets in a folder."""
    path = path.resolve()
    if path.is_dir():
        entries = yield from read_folder(path, problems)
    elif not path.exists():
        raise TexAssistError(f"The library {path} does not exist.")
    elif path.suffix.lower() == ".blend":
        entries = _read_blend(path, assets_only=False)
    else:
        raise TexAssistError(f"{path} is no library. Give a .blend, or a folder of texture sets.")
    if not entries:
        hint = 'Name the maps of a texture set as in "Brick_Color.jpg" and "Brick_Roughness.jpg".'
        cause = problems[0] if problems else hint * path.is_dir()
        raise TexAssistError(f"There are no materials in {path}. {cause}".strip())
    return entries


def read_folder(
    root: Path, problems: list[str], *, assets_only: bool = False
) -> Steps[list[Entry]]:
    assets, sets = [], []
    for folder, files in _folders(root, problems):
        yield Progress("Reading the library")
        for file in (x for x in files if x.lower().endswith(".blend")):
            yield Progress("Reading the library")
            try:
                assets += _read_blend(folder / file, assets_only=assets_only)
            except TexAssistError as error:
                problems.append(str(error))
        above = folder.parts[len(root.parts) - 1 :]  # libraries are often sorted by kind
        for found in find_sets(folder, files, problems):
            traits = Traits(found.name, (*found.tags, *above))
            sets.append(Entry(found.maps["colour"], traits, found))
    # The textures that came with a .blend are not a second material.
    taken = {file for entry in assets for file in entry.files}
    return assets + [entry for entry in sets if Path(entry.key) not in taken]


def _folders(root: Path, problems: list[str]) -> Iterator[tuple[Path, list[str]]]:
    walk = os.walk(root, onerror=lambda error: problems.append(str(error)), followlinks=True)
    seen: set[tuple[int, int]] = set()
    for folder, inner, files in walk:
        status = Path(folder).stat()
        if (status.st_dev, status.st_ino) in seen:  # a link may lead back up
            inner.clear()
            continue
        seen.add((status.st_dev, status.st_ino or len(seen)))
        if len(seen) > MOST_FOLDERS:
            raise TexAssistError(f"{root} has over {MOST_FOLDERS:,} folders. Choose one of them.")
        inner[:] = sorted(x for x in inner if x[0] != "." and x.lower() not in _SKIPPED_FOLDERS)
        yield Path(folder), sorted(x for x in files if x[0] != ".")


def _read_blend(path: Path, *, assets_only: bool) -> list[Entry]:
    """Its assets or, unless `assets_only`, all its materials if none is an asset."""
    if bpy.data.filepath and path == Path(bpy.data.filepath).resolve():
        return []
    with naming_the_cause(f"{path} cannot be read"), bpy.data.temp_data() as data:
        for marked in (True,) if assets_only else (True, False):
            with data.libraries.load(str(path), link=True, assets_only=marked) as (theirs, ours):
                ours.materials = sorted(theirs.materials)
            if ours.materials:
                break
        usable = (x for x in ours.materials if x and not (x.is_grease_pencil or is_placeholder(x)))
        return [_entry_of(material, path) for material in usable]


def _entry_of(material: bpy.types.Material, path: Path) -> Entry:
    preview = material.preview
    has_icon = preview is not None and tuple(preview.icon_size) == (ICON_SIDE, ICON_SIDE)
    icon = preview.icon_pixels[:] if has_icon else ()
    asset = Asset(path, base_colour(material), icon, tuple(map(file_of, images(material))))
    return Entry(f"{path}/{material.name}", traits_of(material), asset)
