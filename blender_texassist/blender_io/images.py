"""Pixels into and out of Blender's images, and their files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np

from ..engine.arrays import Floats
from ..engine.errors import TexAssistError
from .errors import naming_the_cause

LARGEST_SIDE = 8192


def check_side(side: int, what: str) -> None:
    if not 1 <= side <= LARGEST_SIDE:
        raise TexAssistError(
            f"{what} would be {side:,} pixels across. The limits are 1 and {LARGEST_SIDE:,}."
        )


def absolute(path: str | os.PathLike[str]) -> Path:
    """Make a path absolute. Blender's own may start with //, for the folder of the open file."""
    if os.fspath(path).startswith("//") and not bpy.data.filepath:
        raise TexAssistError(f"{path} is beside the .blend, which is not saved yet. Save it first.")
    return Path(bpy.path.abspath(os.fspath(path))).absolute()


def pixels_of(image: bpy.types.Image) -> Floats:
    """Read an image as (height, width, channels), from the bottom row up."""
    width, height = image.size
    if not width:
        raise TexAssistError(f'The image "{image.name}" cannot be read from {image.filepath}.')
    check_side(max(width, height), f'The image "{image.name}"')
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def load_image(path: Path, *, is_data: bool) -> bpy.types.Image:
    with naming_the_cause(f"{path} cannot be read"):
        image = bpy.data.images.load(str(path.absolute()))
    if is_data:
        image.colorspace_settings.name = "Non-Color"
        image.alpha_mode = "CHANNEL_PACKED"
    return image


def image_from_bytes(name: str, data: bytes) -> bpy.types.Image:
    """Make a packed image from the content of an image file."""
    image = bpy.data.images.new(name, 1, 1)
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    return image


def udim_number(square: Sequence[int]) -> int:
    """Return the UDIM number of a column and row of UV space, or 0 if it has none."""
    return int(1001 + square[0] + 10 * square[1]) if 0 <= square[0] < 10 and square[1] >= 0 else 0


def new_image(name: str, width: int, height: int, kind: str) -> bpy.types.Image:
    """Make an image of the kind COLOR (sRGB bytes), DATA (bytes) or FLOAT.

    Alpha never dims the last two.
    """
    is_data = kind != "COLOR"
    image = bpy.data.images.new(
        name, width, height, alpha=is_data, float_buffer=kind == "FLOAT", is_data=is_data
    )
    if is_data:
        image.alpha_mode = "CHANNEL_PACKED"
        image.use_half_precision = False
    return image


def show_pixels(image: bpy.types.Image, pixels: Floats) -> None:
    if tuple(image.size) != pixels.shape[1::-1]:
        image.scale(*pixels.shape[1::-1])
    image.pixels.foreach_set(pixels.ravel())
    image.update()
    image.update_tag()


@contextmanager
def removed_after(block: bpy.types.ID) -> Iterator[bpy.types.ID]:
    try:
        yield block
    finally:
        bpy.data.batch_remove([block])


def save_pixels(pixels: Floats, draft: Path, kind: str) -> None:
    """Write an image to a draft that Outputs gave.

    `kind` is as for new_image(), or HALF for RGB in half floats.
    """
    height, width, _ = pixels.shape
    with removed_after(new_image("Bake", width, height, kind.replace("HALF", "FLOAT"))) as image:
        image.pixels.foreach_set(pixels.ravel())
        if kind == "HALF":  # only a scene's settings can ask for that
            with removed_after(bpy.data.scenes.new("Settings")) as scene:
                settings = scene.render.image_settings
                settings.file_format = "OPEN_EXR"
                settings.color_mode = "RGB"
                settings.color_depth = "16"
                settings.exr_codec = "ZIP"
                image.save_render(str(draft), scene=scene)
        else:
            image.file_format = "OPEN_EXR" if kind == "FLOAT" else "PNG"
            image.save(filepath=str(draft))
