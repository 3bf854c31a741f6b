"""Calling every kernel once, so that it is compiled or loaded ahead of time."""

import numpy as np

from ..progress import drain
from .geodesic_mesh import Origins
from .refined_mesh import Coat, Meshes


def warm_up() -> None:
    points = np.concatenate([np.eye(3), np.eye(3) + 0.01])
    corners = np.arange(6, dtype=np.int32)
    meshes = Meshes(points, corners // 3, corners, corners.reshape(2, 3), corners[:2])
    coat = Coat(meshes, 1, 0.1)
    origins = Origins(points[:1])
    coat.skin.quickly(origins)
    distance = drain(coat.skin.precisely(origins))
    coat.skin.flow(distance)
    assert coat.texels is not None
    coat.texels.fill(distance, np.zeros((*coat.texels.size, 4), np.float32), 3)
