"""Calling every kernel once, so that it is compiled or loaded ahead of time."""

import numpy as np

from ..progress import drain
from .geodesic_mesh import Origins
from .refined_mesh import Meshes, RefinedMesh


def warm_up() -> None:
    points = np.concatenate([np.eye(3), np.eye(3) + 0.01])
    corners = np.arange(6, dtype=np.int32)
    meshes = Meshes(points, corners // 3, corners, corners.reshape(2, 3), corners[:2])
    refined = RefinedMesh(meshes, 1, 0.1)
    origins = Origins(points[:1])
    refined.geodesics.quick_distances(origins)
    distance = drain(refined.geodesics.precise_distances(origins))
    refined.geodesics.flow(distance)
    assert refined.texels is not None
    refined.texels.fill(distance, np.zeros((*refined.texels.size, 4), np.float32), 3)
