"""A surface as the solvers see it: only connections and edge lengths, in well-shaped triangles.

Edges are flipped until the triangles are Delaunay. The flips are intrinsic: a new edge runs along
the old surface, over any crease, so no distance changes. Half-edge 3t + k starts at corner k.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import inlined, kernel
from ..geometry.raster import barycentric
from ..geometry.vectors import minus, norm, row

_THINNEST = 1e-9  # of a triangle's size: how far it stays from having no area


class Flips(NamedTuple):
    """Enough of each flip to follow a point from the triangle that it was given in."""

    first: Ints  # (T,) 2 * flip + side of the first that changed a triangle, or -1
    sides: Ints  # (2N, 3) the half-edge that was flipped, and the next change of its triangle
    quads: Floats  # (N, 5) the flipped edge's length, and the two far corners laid flat beside it


class Links(NamedTuple):
    """Jumps between vertices, across gaps."""

    start: Ints  # (V + 1,)
    to: Ints
    length: Floats


class Surface(NamedTuple):
    vertex: Ints  # (3T,) where each half-edge starts
    shape: Floats  # (3T, 3) its length, and X and Y of the third corner when it lies along X
    radial: Ints  # (3T,) the next half-edge on the same edge; itself on a border
    fan_start: Ints  # (V + 1,)
    fan: Ints  # (3T,) the half-edges that start at each vertex
    links: Links
    step: float  # a short edge: how finely the solvers order their work


@inlined
def after(edge: int) -> int:
    return edge + 1 if edge % 3 != 2 else edge - 2


@inlined
def before(edge: int) -> int:
    return edge - 1 if edge % 3 != 0 else edge + 2


@kernel
def grouped(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """Sort items by key. Those with key k are order[start[k]:start[k + 1]]."""
    start, order = np.zeros(count + 2, np.int32), np.empty(len(keys), np.int32)
    for key in keys:
        start[key + 2] += 1
    for key in range(count):
        start[key + 2] += start[key + 1]
    for item in range(len(keys)):
        order[start[keys[item] + 1]] = item
        start[keys[item] + 1] += 1
    return start[:-1], order


def build_surface(
    points: Floats,
    triangles: Ints,
    slowness: Floats | None = None,
    jumps: tuple[Ints, Ints, Floats] | None = None,
) -> tuple[Surface, Flips]:
    """Flip a mesh to its intrinsic Delaunay triangulation. `slowness` (V,) scales distances.

    No triangle may repeat a vertex or another triangle.
    """
    vertex = np.array(triangles, np.int32).ravel()
    count = len(points)
    slowness = np.ones(count) if slowness is None else slowness
    edge, length = _measure_edges(points, vertex, slowness)
    flips = Flips(*_flip_to_delaunay(vertex, edge, length))
    shape, radial = _lay_flat(edge, length)
    a, b, across = jumps or (np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
    start, order = grouped(np.concatenate([a, b]).astype(np.int32), count)
    across = np.tile(across * (slowness[a] + slowness[b]) / 2, 2)
    links = Links(start, np.concatenate([b, a]).astype(np.int32)[order], across[order])
    sample = np.sort(length[:: len(length) // 500 + 1])
    step = max(sample[len(sample) // 4], sample.mean() / 8) / 2
    return Surface(vertex, shape, radial, *grouped(vertex, count), links, float(step)), flips


@kernel
def number_edges(vertex: Ints, count: int) -> tuple[Ints, Ints]:
    """The edge of each half-edge, and a half-edge of each edge."""
    lower = np.empty(len(vertex), np.int32)
    for h in range(len(vertex)):
        lower[h] = min(vertex[h], vertex[after(h)])
    start, order = grouped(lower, count)
    edge, first = np.empty(len(vertex), np.int32), np.empty(len(vertex), np.int32)
    latest, edges = np.full(count, -1, np.int32), 0
    for v in range(count):
        own = edges
        for item in range(start[v], start[v + 1]):
            h = order[item]
            other = vertex[h] + vertex[after(h)] - v
            if latest[other] < own:
                latest[other], first[edges] = edges, h
                edges += 1
            edge[h] = latest[other]
    return edge, first[:edges]


@kernel
def _measure_edges(points: Floats, vertex: Ints, slowness: Floats) -> tuple[Ints, Floats]:
    edge, first = number_edges(vertex, len(points))
    length = np.empty(len(first))
    for e in range(len(first)):
        a, b = vertex[first[e]], vertex[after(first[e])]
        length[e] = norm(minus(row(points, a), row(points, b))) * (slowness[a] + slowness[b]) / 2
    # No side may be as long as the other two: a sliver's is, and a sharp speed map can make it so.
    for _ in range(50):
        is_sound = True
        for h in range(len(vertex)):
            most = (length[edge[after(h)]] + length[edge[before(h)]]) * (1 - _THINNEST)
            if length[edge[h]] > most:
                length[edge[h]], is_sound = most * (1 - _THINNEST), False
        if is_sound:
            break
    return edge, length


@inlined
def _third_corner(base: float, from_start: float, from_end: float) -> tuple[float, float]:
    x = (base * base + (from_start - from_end) * (from_start + from_end)) / (2 * base)
    return x, math.sqrt(max((from_start - x) * (from_start + x), (_THINNEST * from_start) ** 2))


@kernel
def _flip_to_delaunay(vertex: Ints, edge: Ints, length: Floats) -> tuple[Ints, Ints, Floats]:
    sides, faces = np.full((len(length), 2), -1, np.int32), np.zeros(len(length), np.int32)
    for h in range(len(edge)):
        sides[edge[h], min(faces[edge[h]], 1)] = h
        faces[edge[h]] += 1
    pending, depth = np.arange(len(length)).astype(np.int32), len(length)
    is_pending = np.ones(len(length), np.bool_)
    triangles, flips = len(edge) // 3, 0
    first, last = np.full(triangles, -1, np.int32), np.full(triangles, -1, np.int32)
    # Past this many, the thin triangles that are left only make the solvers slower.
    quads = np.empty((min(30 * triangles, triangles + 1_000_000), 5))
    history = np.empty((2 * len(quads), 3), np.int32)
    while depth and flips < len(quads):
        depth -= 1
        e = pending[depth]
        is_pending[e] = False
        h, g = sides[e, 0], sides[e, 1]
        if faces[e] != 2:
            continue
        # The quad is a, d, b, c. Its two triangles may wind either way.
        a, b, c, d = vertex[h], vertex[after(h)], vertex[before(h)], vertex[before(g)]
        is_alike = vertex[g] == a
        bc, ca = edge[after(h)], edge[before(h)]
        ad, db = (
            (edge[before(g)], edge[after(g)]) if is_alike else (edge[after(g)], edge[before(g)])
        )
        base = length[e]
        cosines = (length[bc] ** 2 + length[ca] ** 2 - base**2) * length[ad] * length[db]
        cosines += (length[ad] ** 2 + length[db] ** 2 - base**2) * length[bc] * length[ca]
        if c == d or cosines > -1e-3 * length[bc] * length[ca] * length[ad] * length[db]:
            continue
        cx, cy = _third_corner(base, length[ca], length[bc])
        dx, dy = _third_corner(base, length[ad], length[db])
        length[e] = math.hypot(cx - dx, cy + dy)
        quads[flips, 0], quads[flips, 1], quads[flips, 2] = base, cx, cy
        quads[flips, 3], quads[flips, 4] = dx, -dy
        for side in range(2):
            old = g if side else h
            entry, t = 2 * flips + side, old // 3
            history[entry, 0], history[entry, 1], history[entry, 2] = old, -1, vertex[old] == a
            if last[t] < 0:
                first[t] = entry
            else:
                history[last[t], 1] = entry
            last[t] = entry
            for k in range(3):
                for end in range(2):
                    if sides[edge[3 * t + k], end] // 3 == t:
                        sides[edge[3 * t + k], end] = -1
        flips += 1
        h, g = h - h % 3, g - g % 3
        vertex[h], vertex[h + 1], vertex[h + 2] = c, a, d
        edge[h], edge[h + 1], edge[h + 2] = ca, ad, e
        vertex[g], vertex[g + 1], vertex[g + 2] = d, b, c
        edge[g], edge[g + 1], edge[g + 2] = db, bc, e
        for k in range(6):
            new = h + k if k < 3 else g + k - 3
            other = edge[new]
            sides[other, 0 if sides[other, 0] < 0 else 1] = new
            if other != e and not is_pending[other]:
                pending[depth], is_pending[other] = other, True
                depth += 1
    return first, history[: 2 * flips].copy(), quads[:flips].copy()


@kernel
def _lay_flat(edge: Ints, length: Floats) -> tuple[Floats, Ints]:
    shape, radial = np.empty((len(edge), 3)), np.empty(len(edge), np.int32)
    seen = np.full(len(length), -1, np.int32)
    for h in range(len(edge)):
        e = edge[h]
        shape[h, 0] = length[e]
        shape[h, 1], shape[h, 2] = _third_corner(
            length[e], length[edge[before(h)]], length[edge[after(h)]]
        )
        if seen[e] < 0:
            radial[h] = seen[e] = h
        else:
            radial[h], radial[seen[e]] = radial[seen[e]], h
    return shape, radial


@kernel
def follow_flips(flips: Flips, triangles: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Where points, given by triangle and (N, 3) corner weights, are once the edges are flipped."""
    first, sides, quads = flips
    triangles, weights = triangles.copy(), weights.copy()
    for i in range(len(triangles)):
        entry = first[triangles[i]]
        while entry >= 0:
            flip, k = entry // 2, sides[entry, 0] % 3
            base, cx, cy = quads[flip, 0], quads[flip, 1], quads[flip, 2]
            dx, dy = quads[flip, 3], quads[flip, 4]
            at_b = weights[i, (k + 1) % 3] if sides[entry, 2] else weights[i, k]
            at_far = weights[i, (k + 2) % 3]
            x = at_b * base + at_far * (dx if entry % 2 else cx)
            y = at_far * (dy if entry % 2 else cy)
            turn = (dx - cx) * (y - cy) - (dy - cy) * (x - cx)
            side = int(turn * ((dx - cx) * -cy + (dy - cy) * cx) < 0)  # whether on b's
            middle = (base * side, 0.0)
            start, end = ((dx, dy), (cx, cy)) if side else ((cx, cy), (dx, dy))
            weights[i, 1], weights[i, 2] = barycentric(start, middle, end, x, y)
            weights[i, 0] = 1.0 - weights[i, 1] - weights[i, 2]
            triangles[i], entry = sides[2 * flip + side, 0] // 3, sides[2 * flip + side, 1]
    return triangles, weights


class Seeds(NamedTuple):
    """Where fronts start: inside triangles of a Surface, and at vertices with a head start."""

    triangles: Ints  # (N,)
    weights: Floats  # (N, 3)
    vertices: Ints  # (M,)
    distances: Floats  # (M,)


@inlined
def seed_place(shape: Floats, weights: Floats, seed: int, edge: int) -> tuple[float, float]:
    """Return a seed's X and Y, with this half-edge of its own triangle along X."""
    at_end, at_far = weights[seed, after(edge) % 3], weights[seed, before(edge) % 3]
    return at_end * shape[edge, 0] + at_far * shape[edge, 1], max(at_far, 0.0) * shape[edge, 2]
