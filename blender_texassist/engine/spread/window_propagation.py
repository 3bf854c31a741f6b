"""Precise geodesic distances, by window propagation.

The method is that of Chen and Han, "Shortest Paths on a Polyhedron" (1990), with the filtering of
Xin and Wang, "Improving Chen and Han's Algorithm on the Discrete Geodesic Problem" (2009), which
is known as ICH. Here a bucket queue orders the windows, and narrow ones are dropped.

A window is a stretch of an edge that one source, laid flat with the triangles between, sees in a
straight line. Every vertex is such a source for what lies behind it. Windows are cut back wherever
a path through an end of their edge is shorter. Each distance is that of a real path, and with a
tolerance of 0 of the shortest.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import inlined, kernel, lean_kernel, unsigned
from ..progress import Progress, Steps
from .queue import Queue, new_queue, pop, push
from .surface import Seeds, Surface, after, before, seed_place

TOLERANCE = 0.2  # of its edge: the width of the narrowest window that is kept

# A row of the pool. The source lies below the half-edge, and _BEHIND is its own distance.
_X, _Y, _BEHIND, _FROM, _TO, _EDGE = range(6)  # _EDGE is ~vertex where a vertex is to send out
_TURN = 400_000  # items in one step of the work
_TIE = 1e-10

Counts = tuple[int, int, int]  # the current bucket, the items queued, and the free rows


def propagate_windows(
    surface: Surface, seeds: Seeds, tolerance: float = TOLERANCE
) -> Steps[Floats]:
    """The distance of each vertex; infinite where no path leads."""
    count = len(surface.fan_start) - 1
    distance = np.full(count, np.inf)
    # The most that one vertex or one window can add, and room for the seeds.
    room = _most_children(surface)
    size = 2 * room + 4096 + len(seeds.vertices) + _seed_children(surface.radial, seeds.triangles)
    pool = np.empty((size, 6))
    free = np.arange(size, dtype=np.int32)
    queue = new_queue(size)
    counts = _start(surface, seeds, distance, pool, free, queue)
    while counts[1]:
        counts = _advance(surface, distance, pool, free, queue, counts, tolerance, room)
        if counts[2] < room:
            pool = np.concatenate([pool, pool])
            added = np.arange(size, 2 * size, dtype=np.int32)
            free = np.concatenate([added, free])
            queue = queue._replace(behind=np.concatenate([queue.behind, added]))
            counts = (counts[0], counts[1], counts[2] + size)
            size = 2 * size
        elif counts[1]:
            yield Progress(
                "Measuring distances",
                np.count_nonzero(distance[::64] < np.inf) / len(distance[::64]),
            )
    return distance


@inlined
def _sides(radial: Ints, edge: int) -> int:
    count, other = 1, radial[edge]
    while other != edge:
        count, other = count + 1, radial[other]
    return count


@kernel
def _seed_children(radial: Ints, triangles: Ints) -> int:
    total = 0
    for t in triangles:
        for edge in range(3 * t, 3 * t + 3):
            total += _sides(radial, edge)
    return total


@kernel
def _most_children(surface: Surface) -> int:
    most, radial, links = 0, surface.radial, surface.links.start
    for v in range(len(surface.fan_start) - 1):
        total = links[v + 1] - links[v]
        for item in range(surface.fan_start[v], surface.fan_start[v + 1]):
            total += _sides(radial, after(surface.fan[item])) + 1
        most = max(most, total)
    return 2 * most + 2


@inlined
def _reach(
    v: int,
    length: float,
    distance: Floats,
    pool: Floats,
    free: Ints,
    queue: Queue,
    counts: Counts,
    scale: float,
) -> Counts:
    if not length < distance[unsigned(v)] * (1 - _TIE):
        return counts
    now, queued, spare = counts
    item = unsigned(free[np.uint64(spare - 1)])
    distance[unsigned(v)] = pool[item, _BEHIND] = length
    pool[item, _EDGE] = -1.0 - v
    push(queue.ends, queue.behind, now, int(item), length * scale + 1.0)
    return now, queued + 1, spare - 1


@inlined
def _cut_back(x: float, y: float, lead: float) -> float:
    """How far along X a path from the origin, `lead` later than the source, is the shorter."""
    return ((x - lead) * (x + lead) + y * y) / (2 * (lead + x)) if lead + x > 0 else np.inf


@inlined
def _cross(
    surface: Surface,
    edge: int,
    window: tuple[float, float, float, float, float],
    narrowest: float,
    distance: Floats,
    pool: Floats,
    free: Ints,
    queue: Queue,
    counts: Counts,
) -> Counts:
    """Queue a window on the far side of a half-edge. Its source is at a height above that."""
    x, y, behind, low, high = window
    vertex, radial, length = surface.vertex, surface.radial, surface.shape[unsigned(edge), 0]
    narrowest *= length
    if not high - low > narrowest:
        return counts
    start, end = vertex[unsigned(edge)], vertex[unsigned(after(edge))]
    # An end that is unreached cuts nothing: its lead is clipped to one that is surely longer.
    longest = 2 * (abs(x) + y + length)
    lead = min(distance[unsigned(start)] * (1 + _TIE) - behind, longest)
    low = max(low, _cut_back(x, y, lead), 0.0)
    lead = min(distance[unsigned(end)] * (1 + _TIE) - behind, longest)
    high = min(high, length - _cut_back(length - x, y, lead), length)
    if not high - low > narrowest:
        return counts
    now, queued, spare = counts
    aside = max(low - x, x - high, 0.0)
    steps = (behind + math.sqrt(aside * aside + y * y)) / surface.step
    other = radial[unsigned(edge)]
    while other != edge:
        spare, queued = spare - 1, queued + 1
        item, is_alike = unsigned(free[np.uint64(spare)]), vertex[unsigned(other)] == start
        pool[item, _X] = x if is_alike else length - x
        pool[item, _Y], pool[item, _BEHIND], pool[item, _EDGE] = -y, behind, other
        pool[item, _FROM] = low if is_alike else length - high
        pool[item, _TO] = high if is_alike else length - low
        push(queue.ends, queue.behind, now, int(item), steps)
        other = radial[unsigned(other)]
    return now, queued, spare


@lean_kernel
def _start(
    surface: Surface, seeds: Seeds, distance: Floats, pool: Floats, free: Ints, queue: Queue
) -> Counts:
    counts, scale = (0, 0, len(free)), 1.0 / surface.step
    for i in range(len(seeds.vertices)):
        counts = _reach(
            seeds.vertices[i], seeds.distances[i], distance, pool, free, queue, counts, scale
        )
    for i in range(len(seeds.triangles)):
        for edge in range(3 * seeds.triangles[i], 3 * seeds.triangles[i] + 3):
            x, y = seed_place(surface.shape, seeds.weights, i, edge)
            counts = _reach(
                surface.vertex[edge], math.hypot(x, y), distance, pool, free, queue, counts, scale
            )
            length = surface.shape[edge, 0]
            window = x, max(y, 1e-9 * length), 0.0, 0.0, length
            counts = _cross(surface, edge, window, 1e-9, distance, pool, free, queue, counts)
    return counts


@lean_kernel
def _advance(
    surface: Surface,
    distance: Floats,
    pool: Floats,
    free: Ints,
    queue: Queue,
    counts: Counts,
    tolerance: float,
    room: int,
) -> Counts:
    """Work until there is nothing left, too little room, or a turn's work is done."""
    vertex, shape, links, scale = surface.vertex, surface.shape, surface.links, 1.0 / surface.step
    narrowest = max(tolerance, 1e-9)
    for _ in range(_TURN):
        now, queued, spare = counts
        if queued == 0 or spare < room:
            break
        item, now = pop(queue.ends, queue.behind, now)
        row = unsigned(item)
        free[np.uint64(spare)], counts = item, (now, queued - 1, spare + 1)
        edge, behind = int(pool[row, _EDGE]), pool[row, _BEHIND]
        if edge < 0:
            v = ~edge
            if behind > distance[v]:
                continue
            for link in range(links.start[v], links.start[v + 1]):
                counts = _reach(
                    links.to[link],
                    behind + links.length[link],
                    distance,
                    pool,
                    free,
                    queue,
                    counts,
                    scale,
                )
            for spoke in range(surface.fan_start[v], surface.fan_start[v + 1]):
                out = surface.fan[spoke]
                far, back = after(out), before(out)
                counts = _reach(
                    vertex[far], behind + shape[out, 0], distance, pool, free, queue, counts, scale
                )
                counts = _reach(
                    vertex[back],
                    behind + shape[back, 0],
                    distance,
                    pool,
                    free,
                    queue,
                    counts,
                    scale,
                )
                window = shape[far, 1], shape[far, 2], behind, 0.0, shape[far, 0]
                counts = _cross(
                    surface, far, window, narrowest, distance, pool, free, queue, counts
                )
            continue

        x, y, low, high = pool[row, _X], pool[row, _Y], pool[row, _FROM], pool[row, _TO]
        own, right, left = unsigned(edge), after(edge), before(edge)
        length, cx, cy = shape[own, 0], shape[own, 1], shape[own, 2]
        split = x + (cx - x) * y / (y - cy)  # where the path to the third corner crosses
        via = min(max(split, low), high)
        if via == split:
            path = math.sqrt((cx - x) ** 2 + (cy - y) ** 2)
        else:
            path = math.sqrt((via - x) ** 2 + y * y) + math.sqrt((cx - via) ** 2 + cy * cy)
        counts = _reach(
            vertex[unsigned(left)], behind + path, distance, pool, free, queue, counts, scale
        )
        if split > low:
            side = shape[unsigned(left), 0]
            window = _onto(x - cx, y - cy, low - cx, via - cx, -cy, -cx / side, -cy / side, behind)
            counts = _cross(surface, left, window, narrowest, distance, pool, free, queue, counts)
        if split < high:
            side = shape[unsigned(right), 0]
            along = (cx - length) / side, cy / side
            window = _onto(
                x - length, y, via - length, high - length, 0.0, along[0], along[1], behind
            )
            counts = _cross(surface, right, window, narrowest, distance, pool, free, queue, counts)
    return counts


@inlined
def _onto(
    x: float, y: float, low: float, high: float, level: float, ux: float, uy: float, behind: float
) -> tuple[float, float, float, float, float]:
    """The shadow of a window on the line from the origin along u. The window lies at Y = level."""
    along, height = x * ux + y * uy, y * ux - x * uy
    rise = level - y
    first = along + ((low - x) * ux + rise * uy) * height / ((low - x) * uy - rise * ux)
    second = along + ((high - x) * ux + rise * uy) * height / ((high - x) * uy - rise * ux)
    return along, height, behind, min(first, second), max(first, second)
