"""The names of an object's baked images, and the listing that says which files are its own."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ...blender_io import stored
from ...blender_io.files.outputs import checksum, read_note
from ...blender_io.files.scene_files import file_stem

_LISTING = "_bake.json"


class Listing:
    """`<stem>_bake.json`: an object's baked images, with their channels and checksums."""

    def __init__(self, stem: Path, object_name: str, owner: str) -> None:
        self.path = stem.with_name(stem.name + _LISTING)
        self._heading = {"version": stored.VERSION, "object": object_name, "owner": owner}
        earlier = _read_listing(self.path)
        if earlier:
            stored.check_version(earlier, str(self.path))
        # The listings of 0.2.0 name no owner, and hold no checksums.
        self.is_own = bool(earlier) and earlier.get("owner", owner) == owner
        self.images: dict[str, Any] = earlier["images"] if self.is_own else {}

    def owns(self, image: Path) -> bool:
        """Say whether a file is as an earlier bake of this object left it."""
        if image.name not in self.images or not image.is_file():
            return False
        recorded = self.images[image.name].get("checksum")
        return recorded is None or recorded == checksum(image)

    def content(self) -> bytes:
        listing = self._heading | {"images": self.images}
        return json.dumps(listing, indent=2, ensure_ascii=False).encode(errors="backslashreplace")


def _read_listing(path: Path) -> dict[str, Any]:
    return read_note(path, "object", "images")


def choose_stems(objects: Sequence[bpy.types.Object], folder: Path) -> dict[bpy.types.Object, Path]:
    """Give each object the start of its files' names, apart from every other object's in `folder`.

    Two names may differ only in letter case, or in what a file's name cannot hold.
    """
    earlier: dict[str, str] = {}  # the object's name, by stem
    for path in folder.glob(f"*{_LISTING}"):
        if listing := _read_listing(path):
            earlier[path.name.removesuffix(_LISTING)] = listing["object"]
    taken = {stem.casefold() for stem in earlier}
    chosen: dict[bpy.types.Object, Path] = {}
    for obj in sorted(objects, key=lambda x: x.name_full):
        stem = file_stem(obj.name)
        while stem.casefold() in taken and earlier.get(stem) != obj.name:
            stem += "_"
        taken.add(stem.casefold())
        chosen[obj] = folder / stem
    return chosen
