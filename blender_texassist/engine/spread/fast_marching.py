"""Distances within a frame, for a source that is being dragged.

This is fast marching with a round front: the distances of two corners place a source in the plane
of their triangle, and the third corner is measured from that. It is exact on a plane.
"""

import math

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiling import inlined, kernel, lean_kernel, unsigned
from .queue import Queue, new_queue, pop, push
from .surface import Seeds, Surface, after, before, seed_place

_WORTH_REDOING = 0.01  # of the edge that it came over: a smaller gain is kept, and not passed on


class FastMarching:
    def __init__(self, surface: Surface) -> None:
        self._surface = surface
        self._ends, self._shapes = _spokes(surface)

    def solve(self, seeds: Seeds, limit: float) -> Floats:
        """The distance of each vertex, or `limit` if that is less."""
        count = len(self._surface.fan_start) - 1
        distance, passed = np.full((2, count), np.inf)
        is_waiting = np.zeros(count, np.bool_)
        _march(
            self._surface,
            self._ends,
            self._shapes,
            seeds,
            new_queue(count),
            distance,
            passed,
            is_waiting,
            float(limit),
        )
        return np.minimum(distance, limit, out=distance)


@kernel
def _spokes(surface: Surface) -> tuple[Ints, Floats]:
    """Each vertex's triangles side by side in memory: the other two corners, and their places."""
    ends = np.empty((len(surface.fan), 2), np.int32)
    shapes = np.empty((len(surface.fan), 4), np.float32)
    for spoke, out in enumerate(surface.fan):
        ends[spoke, 0], ends[spoke, 1] = surface.vertex[after(out)], surface.vertex[before(out)]
        shapes[spoke, 0], shapes[spoke, 1] = surface.shape[out, 0], surface.shape[before(out), 0]
        shapes[spoke, 2] = surface.shape[out, 1] / surface.shape[before(out), 0]
        shapes[spoke, 3] = surface.shape[out, 2] / surface.shape[before(out), 0]
    return ends, shapes


@inlined
def _beyond(here: float, there: float, base: float, x: float, y: float) -> float:
    """The distance of (x, y) from those of the origin and (base, 0), if it passes between them."""
    sx = (base * base + (here - there) * (here + there)) / (2 * base)
    depth = math.sqrt(max((here - sx) * (here + sx), 0.0))
    crossing = sx * y + x * depth
    is_across = (crossing >= 0) & (crossing <= base * (y + depth)) & (depth > 0)
    return math.sqrt((x - sx) ** 2 + (y + depth) ** 2) + (0.0 if is_across else np.inf)


@inlined
def _improve(
    v: int,
    length: float,
    edge: float,
    distance: Floats,
    passed: Floats,
    is_waiting: Bools,
    queue: Queue,
    now: int,
    scale: float,
) -> int:
    """Lower a vertex's distance, and return how many items that adds to the queue."""
    own = unsigned(v)
    distance[own] = length
    if is_waiting[own] or passed[own] - length <= _WORTH_REDOING * edge:
        return 0
    is_waiting[own] = True
    push(queue.ends, queue.behind, now, v, length * scale)
    return 1


@lean_kernel
def _march(
    surface: Surface,
    ends: Ints,
    shapes: Floats,
    seeds: Seeds,
    queue: Queue,
    distance: Floats,
    passed: Floats,
    is_waiting: Bools,
    limit: float,
) -> None:
    """Spread the distances out from the seeds, as far as `limit`.

    `passed` is the distance that each vertex last passed on to its neighbours.
    """
    start, links, scale = surface.fan_start, surface.links, 0.5 / surface.step
    lists, behind = queue.ends, queue.behind
    for i in range(len(seeds.vertices)):
        distance[seeds.vertices[i]] = min(distance[seeds.vertices[i]], seeds.distances[i])
    for i in range(len(seeds.triangles)):
        for edge in range(3 * seeds.triangles[i], 3 * seeds.triangles[i] + 3):
            x, y = seed_place(surface.shape, seeds.weights, i, edge)
            distance[surface.vertex[edge]] = min(distance[surface.vertex[edge]], math.hypot(x, y))
            # The corners beyond may be nearer than these, and would not be marched to.
            other, length = surface.radial[edge], surface.shape[edge, 0]
            while other != edge:
                along = x if surface.vertex[other] == surface.vertex[edge] else length - x
                cx = surface.shape[other, 1]
                cy = surface.shape[other, 2]
                corner = surface.vertex[before(other)]
                if 0 <= along * cy + cx * y <= length * (y + cy):
                    distance[corner] = min(distance[corner], math.hypot(cx - along, cy + y))
                other = surface.radial[other]
    now = queued = 0
    for v in range(len(distance)):
        if distance[v] < np.inf:
            push(lists, behind, now, v, distance[v] * scale)
            is_waiting[v], queued = True, queued + 1

    while queued and now <= limit * scale + 1:
        item, now = pop(lists, behind, now)
        v, queued = unsigned(item), queued - 1
        here = passed[v] = distance[v]
        is_waiting[v] = False
        for spoke in range(unsigned(start[v]), unsigned(start[v + 1])):
            b, c = unsigned(ends[spoke, 0]), unsigned(ends[spoke, 1])
            # The corner that had its turn first helps the other. Skipping those behind is slower.
            swaps = unsigned(passed[b] > passed[c])
            b, c = unsigned(ends[spoke, swaps]), unsigned(ends[spoke, 1 - swaps])
            near, far = distance[b], distance[c]
            to_b, to_c = float(shapes[spoke, swaps]), float(shapes[spoke, 1 - swaps])
            x, y = to_c * shapes[spoke, 2], to_c * shapes[spoke, 3]
            across = min(here + to_c, _beyond(here, min(passed[b], 1e30), to_b, x, y))
            if here + to_b < near:
                queued += _improve(
                    int(b), here + to_b, to_b, distance, passed, is_waiting, queue, now, scale
                )
            if across < far:
                queued += _improve(
                    int(c), across, to_c, distance, passed, is_waiting, queue, now, scale
                )
        for link in range(links.start[v], links.start[v + 1]):
            other, best = links.to[link], here + links.length[link]
            if best < distance[other]:
                queued += _improve(
                    int(other), best, 0.0, distance, passed, is_waiting, queue, now, scale
                )
