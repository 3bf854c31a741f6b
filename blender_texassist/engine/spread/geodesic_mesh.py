"""The surface of one or more objects, ready to measure distances on again and again."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiling import kernel
from ..errors import TexAssistError
from ..geometry.groups import components, maxima
from ..geometry.nearest import Finder
from ..geometry.vectors import along, cross, minus, norm, normalized, row, scaled, store
from ..progress import Steps
from .fast_marching import FastMarching
from .surface import Seeds, build_surface, follow_flips
from .welding import distinct
from .window_propagation import TOLERANCE, propagate_windows


class Origins(NamedTuple):
    """Where fronts start."""

    points: Floats = np.zeros((0, 3))  # each at the nearest place on the surface
    vertices: Ints = np.zeros(0, np.int32)
    distances: Floats = np.zeros(0)  # that those vertices start with


class GeodesicMesh:
    """A triangle mesh that is prepared once, for any number of distance queries.

    Its triangles must be welded and proper. `slowness` (V,) is the time to go one unit.
    """

    def __init__(
        self, points: Floats, triangles: Ints, gap: float = 0.0, slowness: Floats | None = None
    ) -> None:
        self.points = points
        self.triangles = distinct(triangles)
        if (
            not len(triangles)
            or not (finder := Finder(points.take(self.triangles, axis=0))).areas.any()
        ):
            raise TexAssistError("There is no face with any area to spread over.")
        self.finder = finder
        jumps = self._jumps(gap) if gap > 0 else None
        self._surface, self._flips = build_surface(points, self.triangles, slowness, jumps)

    @cached_property
    def _fast_marching(self) -> FastMarching:
        return FastMarching(self._surface)

    @cached_property
    def spacing(self) -> Floats:
        """(V,) the longest side of a triangle at each vertex."""
        longest = np.repeat(self.finder.lengths.max(axis=1), 3)[:, None]
        return maxima(self.triangles.ravel(), longest, len(self.points))[:, 0].clip(0)

    def _seeds(self, origins: Origins) -> Seeds:
        near = self.finder.nearest(origins.points)
        inside = follow_flips(
            self._flips, near.triangle[near.triangle >= 0], near.weights[near.triangle >= 0]
        )
        return Seeds(
            *inside, origins.vertices.astype(np.int32), origins.distances.astype(np.float64)
        )

    def precise_distances(self, origins: Origins, tolerance: float = TOLERANCE) -> Steps[Floats]:
        """Measure each vertex's distance by window propagation."""
        return propagate_windows(self._surface, self._seeds(origins), tolerance)

    def quick_distances(self, origins: Origins, limit: float = np.inf) -> Floats:
        """Measure each vertex's distance by fast marching, up to `limit`."""
        return self._fast_marching.solve(self._seeds(origins), limit)

    def flow(self, distance: Floats) -> Floats:
        """Return the (V, 3) way that distance grows: of length 1, or less where fronts meet."""
        return _flow(self.points, self.triangles, distance)

    def touched_by(self, other: Finder, gap: float) -> Origins:
        """The vertices next to where other triangles come within `gap`, each at its distance."""
        near = other.nearest(self.points, self.spacing + gap)
        is_near = near.triangle >= 0
        # The nearest places on the other object, which are on this one too where they touch.
        back = self.finder.nearest(other.places(near)[is_near])
        is_near[is_near] = back.distance <= gap + 0.3 * self.spacing[is_near]
        return Origins(vertices=np.flatnonzero(is_near), distances=near.distance[is_near])

    def _jumps(self, gap: float) -> tuple[Ints, Ints, Floats]:
        """Link each vertex to the corners of the nearest triangle of another loose part."""
        ends = self.triangles.ravel(), self.triangles[:, [1, 2, 0]].ravel()
        part = components(len(self.points), *ends)
        if not np.ptp(part[ends[0]]):
            return np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0)
        near = self.finder.nearest(
            self.points, np.maximum(self.spacing, gap), (part[self.triangles[:, 0]], part)
        )
        places = self.finder.places(near)
        # Where one part passes through another, an edge has its ends on the two sides of that.
        height = np.einsum("vd,vd->v", self.points - places, self.finder.normals[near.triangle])
        is_over: Bools = (near.triangle >= 0) & (np.abs(height) > 0.99 * near.distance)
        other = part[self.triangles[near.triangle, 0]]
        (a, b) = ends
        pierces = is_over[a] & is_over[b] & (other[a] == other[b]) & (height[a] * height[b] < 0)
        is_linked = (near.triangle >= 0) & (near.distance <= gap)
        is_linked[a[pierces]] = is_linked[b[pierces]] = True
        start = np.repeat(np.flatnonzero(is_linked), 3)
        end = self.triangles[near.triangle[is_linked]].ravel()
        return (
            start,
            end,
            near.distance[start] + np.linalg.norm(self.points[end] - places[start], axis=1),
        )


@kernel
def _flow(points: Floats, triangles: Ints, distance: Floats) -> Floats:
    total, area = np.zeros((len(points), 3), np.float32), np.full(len(points), 1e-30, np.float32)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        if not distance[a] + distance[b] + distance[c] < np.inf:
            continue
        ab, ac = minus(row(points, b), row(points, a)), minus(row(points, c), row(points, a))
        normal = cross(ab, ac)
        level = along(scaled(ab, distance[c] - distance[a]), ac, distance[a] - distance[b])
        uphill = normalized(cross(normal, level))
        for v in (a, b, c):
            store(total, v, along(row(total, v), uphill, norm(normal)))
            area[v] += norm(normal)
    for v in range(len(points)):
        store(total, v, scaled(row(total, v), 1.0 / area[v]))
    return total
