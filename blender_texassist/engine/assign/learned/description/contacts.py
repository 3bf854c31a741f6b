"""Which surfaces touch, and how.

Each border edge is clipped against the triangles near it. Unlike shared voxels this is exact,
turns with the scene and costs nothing extra on a huge floor. T-junctions, separate objects
and parts pushed through each other all count.
"""

from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Ints
from ....compiling import inlined, lean_kernel, parallel_kernel, prange
from ....geometry.vectors import Vector, corner, cross, dot, minus, normalized, row, scaled
from ....geometry.wide_tree import Scratch, WideTree, near_segment, new_scratch
from ....progress import Steps, batches
from ...layout import Layout, Shell

CONTACTS = 12  # the longest that are kept for each surface
_MARGIN = 0.0023  # units
_SURFACES_PER_TASK = 64
_MOST_TOUCHED = 128
_MOST_NEAR_AN_EDGE = 1024


class Contacts(NamedTuple):
    """All (S, CONTACTS), longest first. Unused entries have length 0 and name their own row."""

    other: Ints
    length: Floats
    facing: Floats  # cosine between the two normals
    folding: Floats  # positive in a concave corner, negative over a convex edge
    rise: Floats  # +1 along the surface's top edge, -1 along its bottom edge
    welded: Floats  # share of the length along which the two have the very same edge


def find_contacts(layout: Layout, tree: WideTree) -> Steps[Contacts]:
    other = np.repeat(np.arange(layout.count, dtype=np.int32)[:, None], CONTACTS, axis=1)
    values = np.zeros((5, layout.count, CONTACTS), np.float32)
    for progress, part in batches("Finding neighbours", layout.count, 8192):
        yield progress
        _find(layout.shell, tree, part.start, part.stop, other, values)
    return Contacts(other, *values)


@parallel_kernel
def _find(shell: Shell, tree: WideTree, first: int, end: int, other: Ints, values: Floats) -> None:
    for task in prange((end - first - 1) // _SURFACES_PER_TASK + 1):
        begin = first + task * _SURFACES_PER_TASK
        lists = (
            np.empty(_MOST_NEAR_AN_EDGE, np.int32),
            np.empty(_MOST_TOUCHED, np.int32),
            np.empty((_MOST_TOUCHED, 5)),
        )
        _find_some(
            shell,
            tree,
            begin,
            min(begin + _SURFACES_PER_TASK, end),
            other,
            values,
            new_scratch(),
            lists,
        )


@lean_kernel
def _find_some(
    shell: Shell,
    tree: WideTree,
    first: int,
    end: int,
    other: Ints,
    values: Floats,
    scratch: Scratch,
    lists: tuple[Ints, Ints, Floats],
) -> None:
    corners, normals, _, border, surface, start = shell
    near, touched, sums = lists
    for s in range(first, end):
        count = 0
        for edge in range(3 * start[s], 3 * start[s + 1]):
            t, k = edge // 3, edge % 3
            if border[t, k] == 0.0:
                continue
            a, b, normal = corner(corners, t, k), corner(corners, t, k + 1), row(normals, t)
            inward = scaled(cross(normal, minus(b, a)), 1.0 / border[t, k])
            margin = min(_MARGIN, 0.031 * border[t, k])
            for i in range(near_segment(tree, a, minus(b, a), margin, scratch, near)):
                u = near[i]
                if surface[u] == s:
                    continue
                length = _touching(corners, row(normals, u), u, a, b, margin, border[t, k])
                if length == 0.0:
                    continue
                slot = 0
                while slot < count and touched[slot] != surface[u]:
                    slot += 1
                if slot == _MOST_TOUCHED:
                    continue
                if slot == count:
                    touched[slot], sums[slot], count = surface[u], 0.0, count + 1
                sums[slot, 0] += length
                sums[slot, 1] += length * dot(normal, row(normals, u))
                sums[slot, 2] += length * dot(inward, row(normals, u))
                sums[slot, 3] -= length * inward[2]
                if _has_corner(corners, u, a, margin) and _has_corner(corners, u, b, margin):
                    sums[slot, 4] += length
        _keep_longest(touched[:count], sums, s, other, values)


@lean_kernel
def _keep_longest(touched: Ints, sums: Floats, s: int, other: Ints, values: Floats) -> None:
    for rank in range(min(len(touched), CONTACTS)):
        best, longest = 0, 0.0
        for slot in range(len(touched)):
            # The nudge settles equal lengths by index, where rounding errors otherwise would.
            length = sums[slot, 0] * (1.0 + 1e-5 * (touched[slot] % 997))
            if length > longest:
                best, longest = slot, length
        other[s, rank], values[0, s, rank] = touched[best], sums[best, 0]
        for column in range(1, 5):
            values[column, s, rank] = sums[best, column] / sums[best, 0]
        sums[best, 0] = 0.0


@inlined
def _has_corner(corners: Floats, triangle: int, point: Vector, margin: float) -> bool:
    found = False
    for k in range(3):
        gap = minus(corner(corners, triangle, k), point)
        found |= dot(gap, gap) < margin * margin
    return found


@inlined
def _clip(low: float, high: float, at_start: float, at_end: float) -> tuple[float, float]:
    """Narrow low..high to where a value that is linear along the segment is positive."""
    if at_start < 0.0:
        return (max(low, at_start / (at_start - at_end)), high) if at_end > 0.0 else (1.0, 0.0)
    return low, min(high, at_start / (at_start - at_end)) if at_end < 0.0 else high


@inlined
def _touching(
    corners: Floats, normal: Vector, u: int, a: Vector, b: Vector, margin: float, length: float
) -> float:
    """How much of the segment from a to b lies on triangle u."""
    origin = corner(corners, u, 0)
    height_a, height_b = dot(minus(a, origin), normal), dot(minus(b, origin), normal)
    pierces = min(height_a, height_b) < -margin and max(height_a, height_b) > margin
    if not pierces and max(abs(height_a), abs(height_b)) > margin:
        return 0.0
    low, high = _clip(0.0, 1.0, margin - height_a, margin - height_b)
    low, high = _clip(low, high, margin + height_a, margin + height_b)
    for k in range(3):
        start = corner(corners, u, k)
        inward = normalized(cross(normal, minus(corner(corners, u, k + 1), start)))
        inside_a, inside_b = dot(minus(a, start), inward), dot(minus(b, start), inward)
        # The margin applies only along an edge, so that meeting at a corner is not touching.
        slack = margin if abs(inside_a - inside_b) < margin else 0.0
        low, high = _clip(low, high, inside_a + slack, inside_b + slack)
    if pierces:
        return 0.1 * length if high > low else 0.0
    return (high - low) * length if (high - low) * length > 2.0 * margin else 0.0
