"""Laying rectangles out side by side."""

import numpy as np

from ..arrays import Ints


def pack(sizes: Ints, width: int) -> tuple[Ints, int]:
    """The low corner of each of (N, 2) rectangles, on shelves of this width, and the height."""
    corners, order = np.empty_like(sizes), np.argsort(-sizes[:, 1], kind="stable")
    x = y = top = 0
    for item, (wide, high) in zip(order.tolist(), sizes[order].tolist(), strict=True):
        if x + wide > width:
            x, y = 0, top
        corners[item] = x, y
        x, top = x + wide, max(top, y + high)
    return corners, top
