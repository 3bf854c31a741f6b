"""Calling every kernel once, so that it is compiled or loaded ahead of time."""

import numpy as np

from .drawing import draw
from .pages import UvMesh, lay_out
from .solver import prepare


def warm_up() -> None:
    rest = np.eye(3)
    mesh = UvMesh(rest[None, :, :2] / 8, np.array([[0, 1, 2]], np.int32), np.zeros(1, np.int32))
    layout = lay_out(mesh, rest, (512, 512), is_udim=False)
    greys = np.zeros((64, 64), np.uint8)
    greys[12:24, 12:24] = 255
    solver = prepare(mesh, rest, layout, layout.pages[0], greys)
    assert solver is not None
    draw(solver, solver.solve(rest), layout, 0, np.zeros((64, 64, 4), np.float32))
