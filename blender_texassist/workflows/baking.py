"""Baking what an object shows: to images for a game engine, or to a colour attribute."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..engine.errors import TexAssistError
from ..engine.progress import Progress, Steps
from ..scene import stored
from ..scene.files import file_stem, naming_the_cause
from ..scene.images import check_side, check_writable, save_pixels
from ..scene.mesh_values import editable_meshes, evaluated, write_values
from ..scene.poses import topology
from .layers import stack_of
from .texels import Canvas, Picture, colour_picture, corner_colours, field_pictures, splat_pictures

KINDS = ("COLOR", "SPLAT", "FIELDS", "ATTRIBUTE")


@dataclass(frozen=True)
class Bake:
    kinds: Sequence[str]
    folder: Path | None
    size: int = 2048
    margin: int = 16
    overwrite: bool = False  # also files that no earlier bake wrote


def bake(objects: Sequence[bpy.types.Object], options: Bake) -> Steps[list[Path]]:
    """Returns the files written. All is checked before the first is."""
    objects, kinds = editable_meshes(objects), [kind.upper() for kind in options.kinds]
    if unknown := set(kinds) - set(KINDS):
        raise TexAssistError(f"{unknown.pop()} is not one of the bakes: {', '.join(KINDS)}.")
    for obj in objects if "ATTRIBUTE" in kinds else ():
        if topology(obj.data) != topology(evaluated(obj).data):
            raise TexAssistError(
                f'Modifiers add geometry to "{obj.name}", which has nowhere to keep its colours. '
                "Apply them, or bake to an image."
            )
    written: list[Path] = []
    if image_kinds := [kind for kind in kinds if kind != "ATTRIBUTE"]:
        check_side(options.size, "The bake")
        if options.folder is None:
            raise TexAssistError("A bake to images needs a folder to write them to.")
        stems = _stems(objects)
        jobs = [_Job(obj, options.folder / stems[obj], image_kinds, options) for obj in objects]
        check_writable(options.folder)
        for job in jobs:
            written += yield from job.run()
    for obj in objects if "ATTRIBUTE" in kinds else ():
        write_values(obj.data, stored.BAKED_COLOUR, "CORNER", corner_colours(obj))
        colours = obj.data.color_attributes
        colours.active_color_name = stored.BAKED_COLOUR
        if not colours.default_color_name:
            colours.default_color_name = stored.BAKED_COLOUR
    return written


def _stems(objects: Sequence[bpy.types.Object]) -> dict[bpy.types.Object, str]:
    """Two names may differ only in what a file's name cannot hold."""
    stems: dict[bpy.types.Object, str] = {}
    for obj in sorted(objects, key=lambda x: x.name_full):
        stem = file_stem(obj.name)
        while stem.casefold() in map(str.casefold, stems.values()):
            stem += "_"
        stems[obj] = stem
    return stems


class _Job:
    def __init__(
        self, obj: bpy.types.Object, stem: Path, kinds: Sequence[str], options: Bake
    ) -> None:
        self.obj, self.stem, self.options = obj, stem, options
        self.tiles = Canvas(obj, options.size).tiles()
        self.pictures: list[Picture] = [colour_picture()] if "COLOR" in kinds else []
        if "SPLAT" in kinds:
            self.pictures += splat_pictures(stack_of(obj))
        if "FIELDS" in kinds:
            self.pictures += field_pictures(stack_of(obj))
        self.listing = stem.with_name(f"{stem.name}_bake.json")
        self.images: dict[str, Any] = {}
        if self.listing.exists():
            try:
                earlier = json.loads(self.listing.read_bytes())
                stored.check_version(earlier, str(self.listing))
                self.images = dict(earlier["images"])
            except (OSError, ValueError, KeyError, TypeError):
                self._check_free(self.listing)
        for path in (self._path(picture, tile) for picture in self.pictures for tile in self.tiles):
            if path.exists() and path.name not in self.images:
                self._check_free(path)

    def _check_free(self, path: Path) -> None:
        if not self.options.overwrite:
            raise TexAssistError(
                f"{path} is not from an earlier bake. Choose another folder, or overwrite it."
            )

    def _path(self, picture: Picture, tile: int) -> Path:
        number = "" if list(self.tiles) == [1001] else f".{tile}"
        suffix = ".exr" if picture.kind == "FLOAT" else ".png"
        return self.stem.with_name(f"{self.stem.name}_{picture.name}{number}{suffix}")

    def run(self) -> Steps[list[Path]]:
        work = [(tile, picture) for tile in self.tiles for picture in self.pictures]
        for done, (tile, picture) in enumerate(work):
            yield Progress(f"Baking {self.obj.name}", done / len(work))
            pixels = Canvas(self.obj, self.options.size).paint(
                picture, self.tiles[tile], self.options.margin
            )
            save_pixels(pixels, path := self._path(picture, tile), picture.kind)
            self.images[path.name] = {
                "color_space": "sRGB" if picture.kind == "COLOR" else "Non-Color",
                "channels": dict(zip("RGBA", picture.channels, strict=False)),
            }
            listing = {"version": stored.VERSION, "object": self.obj.name, "images": self.images}
            with naming_the_cause(f"{self.listing} cannot be written"):
                self.listing.write_text(json.dumps(listing, indent=2, ensure_ascii=False), "utf-8")
        return [*(self._path(picture, tile) for tile, picture in work), self.listing]
