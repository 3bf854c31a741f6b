"""From the meshes of objects to one mesh to measure on, and from its distances back to them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..geometry.triangles import measure
from ..geometry.uv import Polygons
from .atlas import Texels, find_texels, lay_out
from .geodesic_mesh import GeodesicMesh
from .refining import refine
from .welding import is_proper, weld

_CELLS = 6000  # at detail 1, no edge is longer than the side of this share of the area
_MOST_ADDED = 45_000  # triangles, at detail 1
_WORTH_AN_IMAGE = 0.01  # the share of the area that has to be in clearly larger triangles


class Meshes(NamedTuple):
    """The meshes of all the objects, numbered through."""

    points: Floats  # (V, 3) in the world
    owner: Ints  # (V,) the object
    corner_vertex: Ints  # (C,)
    triangle_corners: Ints  # (T, 3)
    triangle_face: Ints  # (T,)


class RefinedMesh:
    """The objects' meshes, welded into one. With a `detail` above 0, large faces are divided.

    Those faces also get patches in an atlas, which holds what varies inside them.
    """

    def __init__(
        self, meshes: Meshes, detail: int = 0, gap: float = 0.0, slowness: Floats | None = None
    ) -> None:
        """Weld and divide the meshes. `slowness` has a value for each corner."""
        given = meshes.corner_vertex.take(meshes.triangle_corners)
        points, self.vertex = weld(meshes.points, given, meshes.owner)  # of each given vertex
        kept = np.flatnonzero(is_proper(points, self.vertex.take(given)))
        self._triangles = self.vertex.take(given[kept])
        self._corners = meshes.triangle_corners[kept]
        self._faces = meshes.triangle_face[kept]
        self._weights = np.zeros((0, 3, 3))
        self.atlas: Floats | None = None  # (C, 3) UV, and 1 where the face has a patch
        self.texels: Texels | None = None
        if detail and len(kept):
            points = self._divide(meshes, points, detail)
        if slowness is not None:
            at = self._triangles.ravel()
            total = np.bincount(at, self._on_triangles(slowness).ravel(), len(points))
            slowness = total / np.bincount(at, minlength=len(points)).clip(1)
        self.geodesics = GeodesicMesh(points, self._triangles, gap, slowness)

    def _on_triangles(self, values: Floats) -> Floats:
        """Interpolate values on the given corners at the corners of the refined triangles."""
        if not len(self._weights):
            return values[self._corners]
        return np.einsum("tkj,tj...->tk...", self._weights, values[self._corners])

    def _divide(self, meshes: Meshes, points: Floats, detail: int) -> Floats:
        areas, _, lengths = measure(points.take(self._triangles, axis=0))
        longest = np.sqrt(areas.sum() / _CELLS) / detail
        sides = lengths.max(axis=1)
        if areas[sides > 1.5 * longest].sum() <= _WORTH_AN_IMAGE * areas.sum():
            return points
        is_large: Bools = np.zeros(meshes.triangle_face[-1] + 1, np.bool_)
        is_large[self._faces[sides > longest]] = True
        corner_face = np.empty(len(meshes.corner_vertex), np.int32)
        corner_face[meshes.triangle_corners] = meshes.triangle_face[:, None]
        has_patch = is_large[corner_face]
        start = np.concatenate([[0], np.cumsum(np.bincount(corner_face)[is_large])]).astype(
            np.int32
        )
        polygons = Polygons(start, np.nan_to_num(meshes.points[meshes.corner_vertex[has_patch]]))
        places = np.zeros((len(corner_face), 2))
        places[has_patch], size = lay_out(polygons, longest / 2)
        self.atlas = np.column_stack([(places + 0.5) / size, has_patch])

        points, self._triangles, parent, self._weights = refine(
            points, self._triangles, longest, _MOST_ADDED * detail**2
        )
        self._corners = self._corners[parent]
        self._faces = self._faces[parent]
        shown = is_large[self._faces]
        self.texels = find_texels(self._on_triangles(places)[shown], self._triangles[shown], size)
        return points

    def vertices_of(self, faces: Bools) -> Ints:
        """All the refined mesh's vertices on these of the given faces."""
        return np.unique(self._triangles[faces[self._faces]])
