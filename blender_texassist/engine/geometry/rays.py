"""The batch interface for rays, and its Embree implementation."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Protocol

import numpy as np

from ..arrays import Floats, Ints
from .triangles import weld_corners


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
        # embreex copies its input one Python number at a time, so welding first halves its work.
        first = weld_corners(corners, np.zeros(len(corners), np.int32))
        is_first = first == np.arange(len(first))
        vertex = (np.cumsum(is_first) - 1)[first]
        TriangleMesh(self._scene, corners.reshape(-1, 3)[is_first], vertex.reshape(-1, 3))

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Ints]:
        hits = self._scene.run(origins, directions, dists=float(reach), output=True)
        return hits["tfar"], hits["primID"]
