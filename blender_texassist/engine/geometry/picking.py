"""Following single rays through a scene, as a pointer does."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from .tree_caster import TreeCaster

_MOST_LAYERS = 64


class Picker:
    def __init__(self, corners: Floats) -> None:
        """`corners` are (T, 3, 3), in the world. Some may be no numbers."""
        self._triangles = np.flatnonzero(np.isfinite(corners).all(axis=(1, 2)))
        corners = corners[self._triangles]
        # Rays are cast in single precision, which is too coarse far from the origin.
        self._centre = np.median(corners[:, 0], axis=0)
        sides = np.linalg.norm(corners[:, 1] - corners[:, 0], axis=1)
        self._unit = 4.0 * float(np.median(sides)) or 1.0  # the tree expects sizes of about 1
        self._corners = (corners - self._centre) / self._unit
        self._caster = TreeCaster(self._corners)

    def hits(self, origin: Floats, direction: Floats) -> Iterator[tuple[int, bool]]:
        """Each triangle on a ray, nearest first, and whether its back is hit."""
        direction = direction / np.linalg.norm(direction)
        point = (origin - self._centre) / self._unit
        for _ in range(_MOST_LAYERS):
            origins, directions = np.array([[point], [direction]], np.float32)
            (distance,), (triangle,) = self._caster.cast(origins, directions, 1e30)
            if triangle < 0:
                return
            a, b, c = self._corners[triangle]
            yield int(self._triangles[triangle]), bool(np.cross(b - a, c - a) @ direction > 0)
            point = point + direction * (distance + 1e-5 * (distance + np.linalg.norm(point)))
