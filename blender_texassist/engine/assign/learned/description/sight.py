"""What each surface sees: a few probes with a few rays each.

Probes and rays follow the surface's own axes in a symmetric pattern, so copies and mirror
images of a surface measure the same, however they are triangulated.
"""

from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Ints
from ....compiling import kernel
from ....geometry.rays import RayCaster
from ....geometry.triangles import closest_point, squared_gap_to_box
from ....geometry.vectors import along, corner, dot, minus, row, scaled, store, tangent_frame
from ....progress import Steps, batches
from ...layout import Layout, Shell

REACH = 64.0  # units
LIFT = 0.0007  # how far rays start off their surface, in units


def _ring(count: int, phase: float, elevation: float) -> Floats:
    azimuth = 2.0 * np.pi * (np.arange(count) + phase) / count
    level = np.cos(elevation)
    return np.stack(
        [level * np.cos(azimuth), level * np.sin(azimuth), np.full(count, np.sin(elevation))], 1
    )


_HEMISPHERE = np.concatenate([_ring(8, 0.5, 0.43), _ring(4, 0.0, 0.97)])
FAN = len(_HEMISPHERE)
UP, DOWN, AHEAD, BEHIND = range(FAN, FAN + 4)
RAYS = FAN + 4
# In standard deviations of the surface. A surface takes the first 1, 5 or 9.
_SPOTS = np.concatenate([[[0, 0, 0.4]], _ring(4, 0.5, 0.5) * 1.7, _ring(4, 0.0, -0.5) * 1.3])
_AREA_FOR_MORE_PROBES = (0.11, 3.1)


class Sight(NamedTuple):
    """Probes are sorted by surface."""

    start: Ints  # (S + 1,)
    position: Floats  # (P, 3)
    direction: Floats  # (P, RAYS, 3)
    distance: Floats  # (P, RAYS)
    triangle: Ints  # (P, RAYS), -1 for a miss


def look_around(layout: Layout, axes: Floats, caster: RayCaster) -> Steps[Sight]:
    """`axes` (S, 3, 3) are the square roots of the surfaces' covariances."""
    extent = layout.extent
    counts = 1 + 4 * np.searchsorted(_AREA_FOR_MORE_PROBES, extent.area)
    start = np.concatenate(([0], np.cumsum(counts)))
    position, normal = _place_probes(layout.shell, extent.centre, extent.normal, axes, start)
    direction = np.empty((len(position), RAYS, 3), np.float32)
    distance = np.empty((len(position), RAYS), np.float32)
    triangle = np.empty((len(position), RAYS), np.int32)
    for progress, part in batches("Casting rays", len(position), caster.batch_size // RAYS):
        yield progress
        origins = _aim(position[part], normal[part], direction[part])
        found = caster.cast(origins, direction[part].reshape(-1, 3), REACH)
        distance[part], triangle[part] = (values.reshape(-1, RAYS) for values in found)
    return Sight(start, position, direction, distance, triangle)


@kernel
def _place_probes(
    shell: Shell, centre: Floats, mean_normal: Floats, axes: Floats, start: Ints
) -> tuple[Floats, Floats]:
    position, normal = np.empty((start[-1], 3)), np.empty((start[-1], 3))
    corners, normals = shell.corners, shell.normal
    for s in range(len(centre)):
        out = row(mean_normal, s)
        out = scaled(out, dot(out, out) ** -0.5) if dot(out, out) > 0.01 else (0.0, 0.0, 1.0)
        level, uphill = tangent_frame(out)
        for p in range(start[s], start[s + 1]):
            x, y, z = row(_SPOTS, p - start[s])
            # Slightly off centre, or rays would graze the edges of symmetric rooms.
            spot = along(along(scaled(out, z), level, x + 0.0031), uphill, y + 0.0017)
            wanted = row(centre, s)
            for axis in range(3):
                wanted = along(wanted, row(axes[s], axis), spot[axis])
            best, best_point, best_squared = 0, wanted, np.inf
            for t in range(shell.start[s], shell.start[s + 1]):
                if squared_gap_to_box(corners, t, wanted) > best_squared:
                    continue
                point, squared = closest_point(corners, normals, t, wanted)
                if squared < best_squared * 0.9999 - 1e-12:
                    best, best_point, best_squared = t, point, squared
            if best_squared > 1e-6 * shell.area[best]:  # on an edge, perhaps: move inside
                moved = best_point
                for k in range(3):
                    moved = along(moved, minus(corner(corners, best, k), best_point), 0.1)
                best_point = moved
            store(position, p, best_point)
            store(normal, p, row(normals, best))
    return position, normal


@kernel
def _aim(position: Floats, normals: Floats, direction: Floats) -> Floats:
    """Fill `direction` and return the rays' origins."""
    origins = np.empty((len(position) * RAYS, 3), np.float32)
    for p in range(len(position)):
        normal, rays = row(normals, p), direction[p]
        level, uphill = tangent_frame(normal)
        for r in range(FAN):
            x, y, z = row(_HEMISPHERE, r)
            store(rays, r, along(along(scaled(normal, z), level, x), uphill, y))
        store(rays, UP, (0.0, 0.0, 1.0))
        store(rays, DOWN, (0.0, 0.0, -1.0))
        store(rays, AHEAD, normal)
        store(rays, BEHIND, scaled(normal, -1.0))
        for r in range(RAYS):
            lift = -LIFT if r == BEHIND else LIFT
            if r in (UP, DOWN):  # clear of skirting and mouldings
                lift *= 23.0
            store(origins, p * RAYS + r, along(row(position, p), normal, lift))
    return origins
