"""The attributes and images that a direct bake reads, gathered as its formulas ask for them."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...blender_io.meshes.mesh_values import FIELDS, corner_faces, faces_down
from ...blender_io.meshes.shapes import corner_vertices, positions
from ...blender_io.meshes.uv_maps import uv_map_name
from ...engine.arrays import Floats, Ints
from ...engine.bake.formulas import Formula, Formulas, Op
from ...engine.bake.machine import ON_CORNERS, ON_TRIANGLES, ON_VERTICES, Columns
from ...engine.bake.textures import Textures, pack_bytes
from ...engine.geometry.triangles import measure

Fill = Callable[[Floats], object]
_LINEAR = {"Non-Color", "Linear Rec.709"}


class NeedsRenderer(Exception):
    """Raised at something that only Cycles can work out. The message names it."""


class _Pool:
    """One flat array that Blender fills in place, since copying would take as long as shading."""

    def __init__(self) -> None:
        self._fills: list[tuple[slice, Fill]] = []
        self._starts: dict[Hashable, int] = {}
        self._size = 0

    def reserve(self, key: Hashable, size: int, fill: Fill) -> int:
        if key not in self._starts:
            self._starts[key] = self._size
            self._fills.append((slice(self._size, self._size + size), fill))
            self._size += size
        return self._starts[key]

    def values(self) -> Floats:
        values = np.empty(self._size, np.float32)
        for place, fill in self._fills:
            fill(values[place])
        return values


class ShadingInputs:
    def __init__(self, mesh: bpy.types.Mesh, matrix: Floats, corners: Ints) -> None:
        """Start with nothing gathered. `corners` (T, 3) are those of the triangles to shade."""
        self._corners = corners
        self.mesh = mesh
        self.matrix = matrix
        self.formulas = Formulas()
        self.normal_matrix = np.linalg.pinv(matrix[:3, :3]).T
        self._values = _Pool()
        self._texels = _Pool()
        self._columns: list[tuple[int, int, int]] = []
        self._textures: list[tuple[int, ...]] = []

    def _varying(self, name: str, width: int, on: int, fill: Fill) -> list[Formula]:
        count = len((self.mesh.loops, self.mesh.vertices, self._corners)[on])
        first = self._values.reserve(name, count * width, fill)
        parts = []
        for part in range(min(width, 3)):
            number = _number(self._columns, (first + part, width, on))
            parts.append(self.formulas.make(Op.VARYING, detail=number))
        if width == 2:  # a UV reads as a vector
            parts.append(self.formulas.constant(0.0))
        return parts

    def attribute(self, name: str) -> list[Formula]:
        attribute = self.mesh.attributes.get(name)
        if attribute is None:
            return [self.formulas.constant(0.0)]
        if attribute.data_type not in FIELDS or attribute.domain == "EDGE":
            raise NeedsRenderer(f'the attribute "{name}"')
        field, width = FIELDS[attribute.data_type]
        fill = partial(attribute.data.foreach_get, field)
        if attribute.domain == "FACE":
            fill = partial(self._spread_to_corners, fill, width)
        return self._varying(
            name, width, ON_VERTICES if attribute.domain == "POINT" else ON_CORNERS, fill
        )

    def _spread_to_corners(self, fill: Fill, width: int, out: Floats) -> None:
        values = np.empty((len(self.mesh.polygons), width), np.float32)
        fill(values.ravel())
        out[:] = values[corner_faces(self.mesh)].ravel()

    def uv(self, name: str) -> list[Formula]:
        parts = self.attribute(name or uv_map_name(self.mesh) or "")
        return parts * (3 // len(parts))

    def normal(self) -> list[Formula]:
        mesh = self.mesh
        domain = "CORNER" if mesh.has_custom_normals else mesh.normals_domain
        on, normals = (
            (ON_VERTICES, mesh.vertex_normals)
            if domain == "POINT"
            else (ON_CORNERS, mesh.corner_normals)
        )
        fill: Fill = partial(normals.foreach_get, "vector")
        # Cycles shades each flat triangle by itself.
        if domain == "FACE" and np.ptp(self._corners[0]):
            on = ON_TRIANGLES
            fill = self._triangle_normals
        parts = self._varying(".normal", 3, on, fill)
        return [x * -1.0 for x in parts] if faces_down(mesh, self.matrix) else parts

    def _vertices(self) -> Ints:
        return corner_vertices(self.mesh).take(self._corners)

    def _triangle_normals(self, out: Floats) -> None:
        out[:] = measure(positions(self.mesh).astype(np.float64).take(self._vertices(), axis=0))[
            1
        ].ravel()

    def _sampled(self, texture: tuple[int, ...], place: Sequence[Formula]) -> list[Formula]:
        texel = self.formulas.make(Op.TEXTURE, *place[:2], detail=_number(self._textures, texture))
        return [texel.then(Op.PART, detail=part) for part in range(3)]

    def table(self, colours: Floats, place: Formula, *, blocky: bool) -> list[Formula]:
        fill = partial(np.copyto, src=colours.ravel())
        first = self._texels.reserve(colours.tobytes(), colours.size, fill)
        return self._sampled((first, 0, len(colours), 1, False, False, blocky), (place, place))

    def image(
        self,
        image: bpy.types.Image,
        place: Sequence[Formula],
        *,
        alpha: bool,
        repeats: bool,
        blocky: bool,
    ) -> list[Formula]:
        space = image.colorspace_settings.name
        (width, height) = image.size
        is_plain = image.source in {"FILE", "GENERATED"} and width and image.channels == 4
        if not is_plain or not (image.is_float or space in {"sRGB", *_LINEAR}):
            raise NeedsRenderer(f'the image "{image.name}"')
        size = width * height * (4 if image.is_float else 1)
        first = self._texels.reserve(image, size, partial(_read_pixels, image))
        # Alpha is read as the third of the three numbers that follow red.
        parts = self._sampled(
            (first, alpha, width, height, not image.is_float, repeats, blocky), place
        )
        if alpha:
            return parts[2:]
        # Like Cycles, blend the stored bytes first and decode them after.
        is_encoded = space == "sRGB" and not image.is_float
        return [x.then(Op.FROM_SRGB) for x in parts] if is_encoded else parts

    def textures(self) -> Textures:
        texels = self._texels.values()
        return Textures(
            texels, texels.view(np.int32), np.array(self._textures, np.int64).reshape(-1, 7)
        )

    def columns(self) -> Columns:
        layout = np.array(self._columns, np.int64).reshape(-1, 3)
        return Columns(self._values.values(), layout, self._corners, self._vertices())


def _read_pixels(image: bpy.types.Image, out: Floats) -> None:
    if image.is_float:
        image.pixels.foreach_get(out)
        is_opaque = out[3::4].min() >= 1.0
    else:
        image.pixels.foreach_get(texels := np.empty(4 * len(out), np.float32))
        is_opaque = pack_bytes(texels, out.view(np.int32)) == 255
    tints = image.alpha_mode in {"STRAIGHT", "PREMUL"} and not image.colorspace_settings.is_data
    if tints and not is_opaque:
        raise NeedsRenderer(f'the transparent image "{image.name}"')


def _number(known: list[Any], item: Any) -> int:
    if item not in known:
        known.append(item)
    return known.index(item)
