"""Keeping the texture from folding over itself.

All of it varies smoothly with the pose, with no thresholds and no counting until converged, so
nothing pops from one frame to the next.
"""

import math

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiling import inlined, kernel, lean_kernel
from .matrices import matrix, sides, times

_SWEEPS = 24


@inlined
def _allowed(moves: Floats, triangles: Ints, from_pixels: Floats, t: int, thinnest: float) -> float:
    """The share of its corners' moves that leaves a triangle `thinnest` times as thick."""
    g = times(sides(moves, triangles, t), matrix(from_pixels, t))
    mean = (g[0] + g[3]) / 2
    squeeze = math.sqrt(max(mean * mean - g[0] * g[3] + g[1] * g[2], 0.0)) - mean
    return (1 - thinnest) / max(squeeze, 1 - thinnest)


@kernel
def least_allowed(
    moves: Floats, triangles: Ints, from_pixels: Floats, thinnest: float, group: Ints, groups: int
) -> Floats:
    """For each group of points, the least that a triangle at one of them allows. -1 is none."""
    least = np.ones(groups + 1)
    for t in range(len(triangles)):
        share = _allowed(moves, triangles, from_pixels, t, thinnest)
        for k in range(3 if share < 1 else 0):
            least[group[triangles[t, k]]] = min(least[group[triangles[t, k]]], share)
    return least[:groups]


@lean_kernel
def stiffen(
    moves: Floats, triangles: Ints, from_pixels: Floats, is_pinned: Bools, thinnest: float
) -> None:
    """Squeezed triangles draw their corners' moves together, and so pass the squeeze on."""
    for _ in range(_SWEEPS):
        is_done = True
        for t in range(len(triangles)):
            share = _allowed(moves, triangles, from_pixels, t, thinnest)
            if share >= 1:
                continue
            a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
            is_done, is_held = False, is_pinned[a] or is_pinned[b] or is_pinned[c]
            for axis in range(2):
                middle = 0.0 if is_held else (moves[a, axis] + moves[b, axis] + moves[c, axis]) / 3
                for v in (a, b, c):
                    moves[v, axis] = middle + (moves[v, axis] - middle) * share
        if is_done:
            return
