"""A greyscale mask as bytes, one UDIM tile at a time."""

from pathlib import Path

import bpy
import numpy as np

from ..blender_io.images import (
    check_side,
    image_from_bytes,
    load_image,
    pixels_of,
    removed_after,
    udim_number,
)
from ..engine.arrays import Ints
from ..engine.errors import TexAssistError


class RigidMask:
    """The image that says what is rigid.

    Grey is as stored in the file, so mid-grey means half in any colour space of bytes.
    """

    def __init__(self, image: bpy.types.Image) -> None:
        if not isinstance(image, bpy.types.Image):
            raise TexAssistError(
                f"The mask must be a Blender image, white where rigid, and is {image!r}."
            )
        self._image = image
        self.is_udim = image.source == "TILED"
        self.size: tuple[int, int] = tuple(image.size)
        if not self.size[0]:
            raise TexAssistError(f'The mask "{image.name}" cannot be read from {image.filepath}.')
        check_side(max(self.size), f'The mask "{image.name}"')
        if self.is_udim and len(image.tiles) > 1 and image.is_dirty:
            raise TexAssistError(
                f'The tiles of the mask "{image.name}" have changes. Save them first.'
            )
        self._latest: tuple[int, Ints] | None = None

    def _tile(self, number: int) -> Ints:
        image = self._image
        if not self.is_udim or number == image.tiles[0].number:
            return _greys(image)
        if (tile := image.tiles.get(number)) is None:
            return np.zeros((1, 1), np.uint8)
        if packed := next(
            (x.packed_file for x in image.packed_files if x.tile_number == number), None
        ):
            single = image_from_bytes("Tile", packed.data)
        elif tile.is_generated_tile:
            return np.full((1, 1), round(255 * tile.generated_color[0]), np.uint8)
        else:
            row, column = divmod(number - 1001, 10)
            path = bpy.path.abspath(image.filepath, library=image.library)
            path = path.replace("<UDIM>", str(number)).replace(
                "<UVTILE>", f"u{column + 1}_v{row + 1}"
            )
            single = load_image(Path(path), is_data=False)
        with removed_after(single):
            single.colorspace_settings.name = image.colorspace_settings.name
            return _greys(single)

    def under(self, tile: tuple[int, int], origin: Ints, size: Ints, density: Ints) -> Ints:
        """The part of a tile that starts at `origin`, with `density` pixels in one UV square."""
        number = udim_number(tile) if self.is_udim else 1001
        if self._latest is None or self._latest[0] != number:
            self._latest = number, self._tile(number)
        greys = self._latest[1]
        for axis, (first, count, whole) in enumerate(
            zip(origin[::-1], size[::-1], density[::-1], strict=True)
        ):
            greys = greys.take(
                (first + np.arange(count)) % whole * greys.shape[axis] // whole, axis=axis
            )
        return greys


def _greys(image: bpy.types.Image) -> Ints:
    pixels = pixels_of(image)
    grey = pixels[..., 0] if image.channels < 3 else pixels[..., :3] @ np.full(3, 1 / 3, np.float32)
    if image.channels == 4 and not image.is_float and image.alpha_mode == "STRAIGHT":
        grey *= pixels[..., 3]  # white strokes on a clear background
    if image.is_float and image.colorspace_settings.name == "sRGB":  # 16 bits, decoded on loading
        grey = grey.clip(0) ** (1 / 2.2)
    return (np.nan_to_num(grey).clip(0, 1) * 255 + 0.5).astype(np.uint8)
