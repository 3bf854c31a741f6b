"""Which surfaces an artist could look at, and from where. Lengths are in the layout's units."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..geometry.tree_caster import TreeCaster
from ..progress import Steps, batches
from .layout import Layout

_POINTS = 8  # on each surface
_INSET = 1e-3
_FAR = 1e6
_GOLDEN = 0.618034


class Viewpoint(NamedTuple):
    """In the world."""

    target: Floats
    direction: Floats  # from the target to the eye
    distance: float


class Visibility:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        shell = layout.shell
        # Faces that lie against each other are drawn apart, so that each one's rays hit the other.
        self._caster = TreeCaster(shell.corners - _INSET * shell.normal[:, None])
        self._area_up_to = np.append(0.0, np.cumsum(shell.area))
        self._lowest = float(layout.extent.box[:, 2].min())
        self._shares: Floats | None = None

    def shares(self) -> Steps[Floats]:
        """Return how much of each surface can be seen, from 0 to 1."""
        if self._shares is None:
            count = self._layout.count
            shares = np.empty(count)
            for progress, part in batches("Looking for what can be seen", count, 1024):
                yield progress
                shares[part] = self._is_seen(np.arange(count)[part]).mean(axis=1)
            self._shares = shares
        return self._shares

    def viewpoint(self, surface: int) -> Viewpoint:
        """Find a place with a clear view of as much of the surface as can be."""
        layout = self._layout
        surfaces = np.array([surface])
        points, directions, room, _ = (x[0] for x in self._look(surfaces, _leans(32, 0.3, 1.1)))
        box = layout.extent.box[surface]
        wanted = max(1.8 * float(np.linalg.norm(box[3:] - box[:3])), 3.0)
        clear = np.minimum(0.9 * room, wanted) * (0.01 + self._is_seen(surfaces)[0, :, None]) / 1.01
        # The first directions are the most head-on, and a view from above is the most familiar.
        appeal = np.linspace(1.0, 0.8, room.shape[1]) + 0.1 * directions[..., 2]
        lean = int((clear * appeal).mean(axis=0).argmax())
        off_centre = np.linalg.norm(points - layout.extent.centre[surface], axis=1)
        point = int((clear[:, lean] - 0.01 * off_centre).argmax())
        return Viewpoint(
            layout.to_world(points[point]),
            layout.turn @ directions[point, lean],
            float(min(0.9 * room[point, lean], wanted)) * layout.unit,
        )

    def _is_seen(self, surfaces: Ints) -> Bools:
        """Say for each point of these surfaces whether there is room for an eye before it."""
        _, _, room, hits_a_back = self._look(surfaces, _leans(6, 0.0, 1.2))
        size = np.sqrt(self._layout.extent.area[surfaces])[:, None, None]
        # Backs around it and no way out mean that it is inside a solid, too small to be a room.
        is_buried = (hits_a_back.mean(axis=2) > 0.3) & (room < 4.0 * size).all(axis=2)
        return (room > 0.5 * np.minimum(size, 1.0)).any(axis=2) & ~is_buried

    def _look(self, surfaces: Ints, leans: Floats) -> tuple[Floats, Floats, Floats, Bools]:
        """Cast rays from points of the surfaces. The results are by surface, point and lean.

        They are the points, the directions, the free length, and whether that ends at a back.
        """
        shell = self._layout.shell
        points, triangle = self._points(surfaces)
        normal = shell.normal[triangle]
        across = np.cross(normal, np.where(abs(normal[..., 2:]) < 0.9, (0, 0, 1), (1, 0, 0)))
        across /= np.linalg.norm(across, axis=2, keepdims=True)
        directions = leans @ np.stack([across, np.cross(normal, across), normal], axis=2)
        origins = np.repeat(points.reshape(-1, 3), len(leans), axis=0).astype(np.float32)
        rays = directions.reshape(-1, 3).astype(np.float32)
        length, hit = (
            x.reshape(directions.shape[:3]) for x in self._caster.cast(origins, rays, _FAR)
        )
        hits_a_back = (hit >= 0) & ((shell.normal[hit] * directions).sum(axis=3) > 0)
        # Nobody looks from under the ground.
        height = points[..., 2:] - self._lowest + _INSET
        room = np.minimum(length, height / np.maximum(-directions[..., 2], 1e-9))
        return points, directions, room, hits_a_back

    def _points(self, surfaces: Ints) -> tuple[Floats, Ints]:
        """Spread points evenly over each surface, and return them with their triangles."""
        shell = self._layout.shell
        first, end = shell.start[surfaces, None], shell.start[surfaces + 1, None]
        before, after = self._area_up_to[first], self._area_up_to[end]
        place = before + (after - before) * (np.arange(_POINTS) + 0.5) / _POINTS
        triangle = (np.searchsorted(self._area_up_to, place) - 1).clip(first, end - 1)
        depth = np.sqrt(
            ((place - self._area_up_to[triangle]) / shell.area[triangle]).clip(0.1, 0.9)
        )
        side = 0.1 + 0.8 * ((np.arange(_POINTS) + 0.5) * _GOLDEN % 1.0)
        weights = np.stack([1.0 - depth, depth * side, depth * (1.0 - side)], axis=2)
        return np.einsum("spc,spcx->spx", weights, shell.corners[triangle]), triangle


def _leans(count: int, least: float, most: float) -> Floats:
    """Directions on a spiral about Z, between these angles from it."""
    angle = least + (most - least) * np.sqrt(np.linspace(0.0, 1.0, count))
    turn = 2.0 * np.pi * _GOLDEN * np.arange(count)
    return np.column_stack(
        [np.sin(angle) * np.cos(turn), np.sin(angle) * np.sin(turn), np.cos(angle)]
    )
