"""The pixels of a bake: worked out directly from the nodes, or by Cycles where that cannot be."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.files.scene_files import file_stem
from ...blender_io.images import udim_number
from ...blender_io.meshes.attributes import ObjectModeFaces
from ...blender_io.meshes.mesh_values import corner_faces, evaluated, matrix_of
from ...blender_io.meshes.shapes import triangle_corners
from ...blender_io.meshes.uv_maps import read_corner_values
from ...engine.arrays import Floats, Ints
from ...engine.bake.formulas import Formula, Op, schedule
from ...engine.bake.machine import shade
from ...engine.bake.textures import TILE
from ...engine.errors import TexAssistError
from ...engine.geometry.raster import margin_texels, rasterise
from ..model import fields_of, hides_the_ground, shown_layers
from ..stack import field_node, slider_node
from .cycles_bake import cycles_corner_colours, cycles_pixels
from .node_reader import Reader, read_colour
from .shading_inputs import NeedsRenderer, ShadingInputs

MOST_TILES = 100
_OVERHANG = 0.1  # UVs that stray this far over the edge of a tile do not start another
# Where Cycles samples a texel: just off its centre, which often lies exactly on an edge.
_SAMPLE = np.array([0.501, 0.502])
_GROUND = "(the object's own materials)"

Square = tuple[int, ...]  # the column and row of a unit square of UV space
Shading = Callable[[bpy.types.Material | None, ShadingInputs], Sequence[Formula]]


class Picture(NamedTuple):
    name: str
    kind: str  # as in blender_io.images.new_image()
    channels: Sequence[str]
    shading: Shading  # four formulas for the faces of a material
    blank: tuple[float, ...]  # where there are no faces


def _linear_colour(material: bpy.types.Material | None, inputs: ShadingInputs) -> list[Formula]:
    return [*read_colour(material, inputs), inputs.formulas.constant(1.0)]


def colour_picture() -> Picture:
    def encoded(material: bpy.types.Material | None, inputs: ShadingInputs) -> list[Formula]:
        *colour, alpha = _linear_colour(material, inputs)
        return [*(x.clamped().then(Op.TO_SRGB) for x in colour), alpha]

    return Picture("color", "COLOR", ("red", "green", "blue"), encoded, (0, 0, 0, 1))


def splat_pictures(stack: bpy.types.NodeTree) -> list[Picture]:
    """Plan the splat maps: a channel for each material, summing to exactly 255 in each texel."""
    layers = [(layer, layer.material.name_full) for layer in shown_layers(stack) if layer.material]
    names = list(dict.fromkeys(name for _, name in layers))
    if not hides_the_ground(stack):
        names.insert(0, _GROUND)

    def channels(first: int, _material: object, inputs: ShadingInputs) -> list[Formula]:
        reader = Reader(inputs, stack)
        zero = inputs.formulas.constant(0.0)
        weights = dict.fromkeys(names, zero)
        uncovered = zero + 1.0
        for layer, name in reversed(layers):
            (factor,) = reader.output(slider_node(layer, "Blend").outputs["Factor"])
            weights[name] += uncovered * factor.clamped()
            uncovered *= 1.0 - factor.clamped()
        weights[names[0]] += uncovered
        # Rounding the running total, and not each weight, keeps the sum.
        totals = [(x * 255.0 + 0.5).then(Op.FLOOR) for x in accumulate(weights.values())]
        steps = [(b - a) / 255.0 for a, b in pairwise([zero, *totals[:-1], zero + 255.0])]
        return [*steps, zero, zero, zero][first : first + 4]

    return [
        Picture(
            f"splat{x // 4 + 1}", "DATA", names[x : x + 4], partial(channels, x), (x == 0, 0, 0, 0)
        )
        for x in range(0, len(names), 4)
    ]


def field_pictures(stack: bpy.types.NodeTree) -> list[Picture]:
    def values(number: int, _material: object, inputs: ShadingInputs) -> list[Formula]:
        reader = Reader(inputs, stack)
        outputs = field_node(stack, number).outputs
        return [*reader.output(outputs["Flow"]), *reader.output(outputs["Distance"])]

    if not fields_of(stack):
        raise TexAssistError(
            f'The layers of "{stack.name}" have no distance field. Add a spread first.'
        )
    channels = ("flow X", "flow Y", "flow Z", "distance")
    return [
        Picture(
            f"field{x.number}_{file_stem(x.name)}",
            "FLOAT",
            channels,
            partial(values, x.number),
            (0, 0, 0, stored.UNREACHED),
        )
        for x in fields_of(stack)
    ]


def _shade_faces(
    obj: bpy.types.Object,
    shading: Shading,
    corners: Ints,
    faces: Ints,
    points: Floats,
    covering: Ints,
    out: Floats,
) -> None:
    """Shade the covered texels into `out`, each with the material of its face.

    `corners` and `faces` are those of the triangles that `covering` numbers.
    """
    slots = [slot.material and slot.material.original for slot in obj.material_slots] or [None]
    inputs = ShadingInputs(obj.data, matrix_of(obj), corners)
    materials = list(dict.fromkeys(slots))
    own = np.zeros(1, np.int32)
    if len(materials) > 1:
        numbers = np.array([materials.index(x) for x in slots], np.int32)
        own = numbers.take(ObjectModeFaces(obj.data).read(stored.SLOT), mode="clip")[faces]
    used = np.flatnonzero(np.bincount(own))
    programs = [schedule(shading(materials[number], inputs)) for number in used]
    textures = inputs.textures()
    columns = inputs.columns()
    for number, program in zip(used, programs, strict=True):
        its = (
            covering
            if len(used) == 1
            else np.where(own[covering] == number, covering, np.int32(-1))
        )
        shade(program, textures, columns, points, its, out)


class Canvas:
    """The active UV map of an object, as it is now."""

    def __init__(self, obj: bpy.types.Object, size: int) -> None:
        self.obj = evaluated(obj)
        self.size = size
        layers = self.obj.data.uv_layers
        if not layers:
            raise TexAssistError(f'"{obj.name}" has no UV map to bake to. Unwrap it first.')
        self.uv_name = (layers.active or layers[0]).name
        self._name = f'The UV map "{self.uv_name}" of "{obj.name}"'
        self.uv = read_corner_values(self.obj.data, self.uv_name)
        self.corners, self.faces = triangle_corners(self.obj.data)

    def _points(self, square: Square, size: int) -> Floats:
        points = np.multiply(self.uv, size, dtype=np.float64)
        points.view(np.complex128)[:] -= complex(*(_SAMPLE + np.multiply(square, size)))
        return points

    def tiles(self) -> dict[int, list[Square]]:
        """The images to make, by UDIM number, each with the UV squares that it shows.

        UVs that only stray over the edge of one square wrap around, as its image will.
        """
        low, high = (np.array([end(x) for x in self.uv.T]) for end in (np.nanmin, np.nanmax))
        first, last = np.floor([low, high - 1e-6]).astype(int).tolist()
        main = np.floor((low + high) / 2).astype(int)
        is_one = (low > main - _OVERHANG).all() and (high < main + 1 + _OVERHANG).all()
        squares: list[Square] = []
        if np.prod(np.subtract(last, first) + 1.0) <= 2 * MOST_TILES:
            side = min(self.size, 512)
            squares = [
                square
                for square in product(range(first[0], last[0] + 1), range(first[1], last[1] + 1))
                if rasterise(self._points(square, side), self.corners, side, side).max() >= 0
            ]
            if not squares:
                raise TexAssistError(f"{self._name} has no area. Unwrap it first.")
        if is_one:
            return {
                udim_number(tuple(main)) or 1001: sorted(squares, key=lambda x: x == tuple(main))
            }
        if not 0 < len(squares) <= MOST_TILES or not all(map(udim_number, squares)):
            raise TexAssistError(
                f"{self._name} runs outside the UDIM tiles, or over more than {MOST_TILES}. "
                "Pack its islands, or make another map active."
            )
        return {udim_number(square): [square] for square in sorted(squares, key=udim_number)}

    def paint(self, picture: Picture, squares: Sequence[Square], margin: int) -> Floats:
        """Return a picture's pixels. Later UV squares lie over earlier ones."""
        pixels = np.empty((self.size, self.size, 4), np.float32)
        covered = None
        for square in squares:
            points = self._points(square, self.size)
            covering = rasterise(points, self.corners, self.size, self.size)
            try:
                _shade_faces(
                    self.obj, picture.shading, self.corners, self.faces, points, covering, pixels
                )
            except NeedsRenderer as need:
                if picture.kind != "COLOR":
                    raise TexAssistError(f"The masks cannot be baked, because of {need}.") from need
                rendered = cycles_pixels(self.obj, self.uv_name, square, self.size)
                np.copyto(pixels, rendered, where=covering[..., None] >= 0)
            covered = covering if covered is None else np.maximum(covered, covering)
        if covered is not None and covered.min() < 0:
            pixels[covered < 0] = picture.blank
            targets, sources = margin_texels(covered, margin)
            pixels.reshape(-1, 4)[targets] = pixels.reshape(-1, 4)[sources]
        return pixels


def corner_colours(obj: bpy.types.Object) -> Floats:
    """Return the (C, 4) linear colours of the corners, each shaded as a texel of its own."""
    obj = evaluated(obj)
    count = len(obj.data.loops)
    numbers = np.arange(count, dtype=np.int32)
    covering = np.append(numbers, np.full(-count % TILE, -1, np.int32)).reshape(-1, TILE)
    colours = np.empty((*covering.shape, 4), np.float32)
    corners = numbers.repeat(3).reshape(-1, 3)
    try:
        _shade_faces(
            obj,
            _linear_colour,
            corners,
            corner_faces(obj.data),
            np.zeros((count, 2)),
            covering,
            colours,
        )
    except NeedsRenderer:
        return cycles_corner_colours(obj)
    return colours.reshape(-1, 4)[:count]
