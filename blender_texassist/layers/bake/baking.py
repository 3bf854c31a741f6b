"""Baking what an object shows: to images for a game engine, or to a colour attribute."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...blender_io import stored
from ...blender_io.files.bake_owners import bake_owner
from ...blender_io.files.inputs import files_in_use, files_of, images_of
from ...blender_io.files.outputs import FileSet, Outputs, check_writable
from ...blender_io.images import check_side, save_pixels
from ...blender_io.meshes.mesh_values import editable_meshes, evaluated, write_values
from ...blender_io.meshes.poses import topology
from ...engine.errors import TexAssistError
from ...engine.progress import Progress, Steps
from ..editing import stack_of
from .bake_files import Listing, choose_stems
from .texels import Canvas, Picture, colour_picture, corner_colours, field_pictures, splat_pictures

KINDS = ("COLOR", "SPLAT", "FIELDS", "ATTRIBUTE")
NOT_OURS = (
    "is not from an earlier bake of this object, or was edited since. "
    "Choose another folder, or overwrite it."
)


@dataclass(frozen=True)
class Bake:
    kinds: Sequence[str]
    folder: Path | None
    size: int = 2048
    margin: int = 16
    overwrite: bool = False  # also files that no earlier bake wrote
    source: Path | None = None  # the file that a command opened or imported


def bake(objects: Sequence[bpy.types.Object], options: Bake) -> Steps[list[Path]]:
    """Bake, and return the files written. If it fails or is stopped, none is."""
    with Outputs(refusal=NOT_OURS) as outputs:
        return (yield from bake_into(outputs, objects, options))


def bake_into(
    outputs: Outputs, objects: Sequence[bpy.types.Object], options: Bake
) -> Steps[list[Path]]:
    """As bake(), but the files appear together with the rest of `outputs`."""
    objects = editable_meshes(objects)
    kinds = [kind.upper() for kind in options.kinds]
    if unknown := set(kinds) - set(KINDS):
        raise TexAssistError(f"{unknown.pop()} is not one of the bakes: {', '.join(KINDS)}.")
    to_colour = objects if "ATTRIBUTE" in kinds else []
    for obj in to_colour:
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
        stems = choose_stems(objects, options.folder)
        jobs = [_Job(obj, stems[obj], image_kinds, options) for obj in objects]
        outputs.inputs |= _inputs(jobs)
        for job in jobs:
            job.check(outputs)
        check_writable(options.folder)
        for job in jobs:
            written += yield from job.run(outputs)
        for job in jobs:
            job.obj.texassist.bake_owner = job.owner
    for obj in to_colour:
        write_values(obj.data, stored.BAKED_COLOUR, "CORNER", corner_colours(obj))
        colours = obj.data.color_attributes
        colours.active_color_name = stored.BAKED_COLOUR
        if not colours.default_color_name:
            colours.default_color_name = stored.BAKED_COLOUR
    return written


def _inputs(jobs: Sequence["_Job"]) -> FileSet:
    """Return the files that the scene reads, less the earlier bakes that are to be renewed.

    Another object may show such a bake. One that a baked object shows is an input like any other.
    """
    earlier_bakes = FileSet(path for job in jobs for path in job.earlier_images)
    others = (path for path in files_in_use() if path not in earlier_bakes)
    return FileSet([*others, *files_of(images_of(job.obj for job in jobs))])


class _Job:
    def __init__(
        self, obj: bpy.types.Object, stem: Path, kinds: Sequence[str], options: Bake
    ) -> None:
        self.obj = obj
        self.stem = stem
        self.options = options
        self.tiles = Canvas(obj, options.size).tiles()
        self.pictures: list[Picture] = [colour_picture()] if "COLOR" in kinds else []
        if "SPLAT" in kinds:
            self.pictures += splat_pictures(stack_of(obj))
        if "FIELDS" in kinds:
            self.pictures += field_pictures(stack_of(obj))
        self.owner = bake_owner(obj, options.source)
        self.listing = Listing(stem, obj.name, self.owner)
        self.paths = [self._path(picture, tile) for tile in self.tiles for picture in self.pictures]
        self.earlier_images = set(filter(self.listing.owns, self.paths))

    def check(self, outputs: Outputs) -> None:
        for path in (*self.paths, self.listing.path):
            outputs.check(path, replace=self._may_replace(path))

    def _may_replace(self, path: Path) -> bool:
        is_own = self.listing.is_own if path == self.listing.path else path in self.earlier_images
        return is_own or self.options.overwrite

    def _path(self, picture: Picture, tile: int) -> Path:
        number = "" if list(self.tiles) == [1001] else f".{tile}"
        suffix = ".exr" if picture.kind == "FLOAT" else ".png"
        return self.stem.with_name(f"{self.stem.name}_{picture.name}{number}{suffix}")

    def run(self, outputs: Outputs) -> Steps[list[Path]]:
        work = [(tile, picture) for tile in self.tiles for picture in self.pictures]
        for done, (tile, picture) in enumerate(work):
            yield Progress(f"Baking {self.obj.name}", done / len(work))
            pixels = Canvas(self.obj, self.options.size).paint(
                picture, self.tiles[tile], self.options.margin
            )
            path = self._path(picture, tile)
            with outputs.draft(path, replace=self._may_replace(path)) as draft:
                save_pixels(pixels, draft, picture.kind)
            self.listing.images[path.name] = {
                "color_space": "sRGB" if picture.kind == "COLOR" else "Non-Color",
                "channels": dict(zip("RGBA", picture.channels, strict=False)),
                "checksum": outputs.checksum(path),
            }
        path = self.listing.path
        outputs.write_bytes(path, self.listing.content(), replace=self._may_replace(path))
        return [*self.paths, path]
