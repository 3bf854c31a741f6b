"""Calling every kernel once, so that it is compiled or loaded ahead of time."""

import numpy as np

from ..geometry.raster import margin_texels, rasterise
from ..geometry.triangles import measure
from .formulas import Formulas, schedule
from .machine import Columns, shade
from .textures import Textures, pack_bytes


def warm_up() -> None:
    points = np.array([(0.0, 0.0), (2.0, 0.0), (0.0, 2.0)])
    triangle = np.array([[0, 1, 2]], np.int32)
    covering = rasterise(points, triangle, 2, 2)
    nothing = np.zeros(0, np.float32)
    margin_texels(covering, 1)
    measure(np.eye(3)[None])
    pack_bytes(nothing, nothing.view(np.int32))
    shade(
        schedule([Formulas().constant(0.0)] * 4),
        Textures(nothing, nothing.view(np.int32), np.zeros((0, 7), np.int64)),
        Columns(nothing, np.zeros((0, 3), np.int64), triangle, triangle),
        points,
        covering,
        np.empty((2, 2, 4), np.float32),
    )
