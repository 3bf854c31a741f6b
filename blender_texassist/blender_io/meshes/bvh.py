"""The batch interface for rays, on Blender's own BVHTree."""

from itertools import repeat

import numpy as np
from mathutils.bvhtree import BVHTree

from ...engine.arrays import Floats, Ints


class BvhCaster:
    batch_size = 1 << 14

    def __init__(self, corners: Floats) -> None:
        indices = np.arange(3 * len(corners)).reshape(-1, 3)
        self._tree = BVHTree.FromPolygons(
            corners.reshape(-1, 3).tolist(), indices.tolist(), all_triangles=True
        )

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Ints]:
        # Tuples made on the fly keep the garbage collector out of it; lists of lists do not.
        rays = (zip(*values.T.tolist(), strict=True) for values in (origins, directions))
        distance = []
        triangle = []
        for _, _, index, length in map(self._tree.ray_cast, *rays, repeat(reach)):
            distance.append(reach if index is None else length)
            triangle.append(-1 if index is None else index)
        return np.array(distance, np.float32), np.array(triangle, np.int32)
