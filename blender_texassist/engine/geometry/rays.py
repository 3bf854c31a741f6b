"""The batch interface for rays, and its Embree implementation."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Protocol

import numpy as np

from ..arrays import Floats, Ints


class RayCaster(Protocol):
    batch_size: int  # rays that take a few tens of milliseconds

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Ints]:
        """Distance to the first hit and its triangle; `reach` and -1 for a miss.

        Both inputs are float32 (N, 3), and the directions have length 1.
        """


CasterFactory = Callable[[Floats], RayCaster]  # from corners (T, 3, 3)


@cache
def embree_available() -> bool:
    return find_spec("embreex") is not None


class EmbreeCaster:
    batch_size = 1 << 17

    def __init__(self, corners: Floats) -> None:
        from embreex.mesh_construction import TriangleMesh
        from embreex.rtcore_scene import EmbreeScene

        self._scene = EmbreeScene()
        points = corners.reshape(-1, 3).astype(np.float32)
        TriangleMesh(self._scene, points, np.arange(len(points), dtype=np.int32).reshape(-1, 3))

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Ints]:
        hits = self._scene.run(origins, directions, dists=float(reach), output=True)
        return hits["tfar"], hits["primID"]
