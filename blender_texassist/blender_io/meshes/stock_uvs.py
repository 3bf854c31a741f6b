"""Recognising the UVs that Blender's primitives come with, which nobody made."""

from functools import lru_cache
from typing import Any

import bmesh
import numpy as np

from ...engine.arrays import Bools, Floats, Ints

_MOST_FACES = 100_000
# The cube's UVs are a cross. These are the corners of its squares, in eighths.
_CUBE_POINTS = {(u, v) for u in (3, 5) for v in (0, 2, 4, 6, 8)} | {(1, 4), (1, 6), (7, 4), (7, 6)}


def are_stock(uv: Floats, start: Ints, vertex: Ints) -> bool:
    """`uv` and `vertex` are by corner, and face f has the corners from start[f] to start[f + 1]."""
    sizes = np.diff(start)
    if not 0 < len(sizes) <= _MOST_FACES or not -1e-5 < uv.min() < uv.max() < 1.00001:
        return False
    return _is_cube(uv, vertex) or _is_grid(uv, sizes) or _is_round(uv, sizes, vertex)


def _is_cube(uv: Floats, vertex: Ints) -> bool:
    """Also one that was extruded, cut, or joined with others."""
    eighths = 8.0 * uv
    on_grid = (eighths == eighths.round()).all(axis=1)
    points = {divmod(int(x), 9) for x in np.unique(eighths[on_grid] @ (9, 1))}
    if on_grid.all() and points <= _CUBE_POINTS:
        if len(points) < 10:
            return False
    elif not points >= _CUBE_POINTS:
        return False
    if not _in_cross(eighths, 1e-4).all():
        return False
    # Its seams are all on the outline, so a vertex within that has one place. An edit parts them.
    place = np.zeros((vertex.max() + 1, 2), np.float32)
    is_within = _in_cross(eighths, -1e-4)
    place[vertex[is_within]] = eighths[is_within]
    concerned = np.isin(vertex, vertex[is_within])
    return bool(np.allclose(place[vertex[concerned]], eighths[concerned], atol=1e-3))


def _in_cross(eighths: Floats, margin: float) -> Bools:
    u, v = eighths.T
    in_trunk = (abs(u - 4) < 1 + margin) & (abs(v - 4) < 4 + margin)
    return in_trunk | (abs(u - 4) < 3 + margin) & (abs(v - 5) < 1 + margin)


def _is_grid(uv: Floats, sizes: Ints) -> bool:
    """A plane, a grid or a torus: equal upright cells that fill the square."""
    if (sizes != 4).any():
        return False
    quads = uv.reshape(-1, 4, 2)
    cell = np.ptp(quads, axis=1).mean(axis=0)
    steps = (np.roll(quads, -1, axis=1) - quads) / np.maximum(cell, 1e-9)
    first = steps[:, 0, :1].clip(0, 1) if len(quads) == 1 else 1.0  # a turned picture is an edit
    is_upright = np.allclose(abs(steps).sum(axis=2), first, atol=0.01)
    is_upright &= np.allclose(steps, steps.round(), atol=0.01)
    return bool(is_upright and abs(len(quads) * cell.prod() - 1.0) < 1e-3)


def _is_round(uv: Floats, sizes: Ints, vertex: Ints) -> bool:
    """Compare with the primitives that have so many faces of each kind."""
    faces, triangles, quads = len(sizes), int((sizes == 3).sum()), int((sizes == 4).sum())
    valence = np.bincount(vertex)
    fan = int(valence.max())
    candidates: list[tuple[str, dict[str, Any]]] = []
    for sides in {quads, quads - 2} & {faces, faces - 2, faces / 3}:
        caps = {"cap_ends": faces > sides, "cap_tris": faces == 3 * sides}
        candidates.append(("cone", {"segments": sides, "radius1": 1, "radius2": 1, **caps}))
    if faces in {fan, fan + 1, 2 * fan} and triangles >= fan:
        caps = {"cap_ends": faces > fan, "cap_tris": faces == 2 * fan}
        candidates.append(("cone", {"segments": fan, "radius1": 1, "radius2": 0, **caps}))
    if faces in {1, fan} and (sides := len(valence) - (faces > 1)):
        candidates.append(("circle", {"segments": sides, "cap_ends": True, "cap_tris": faces > 1}))
    if triangles == 2 * fan and quads and faces % fan == 0:
        candidates.append(("uvsphere", {"u_segments": fan, "v_segments": faces // fan}))
    if triangles == faces and faces in (counts := [20 * 4**level for level in range(7)]):
        candidates.append(("icosphere", {"subdivisions": counts.index(faces) + 1}))
    theirs = (_primitive_uvs(kind, **options) for kind, options in candidates if len(uv) > 3)
    return any(x.shape == uv.shape and np.allclose(x, np.sort(uv, 0), atol=1e-4) for x in theirs)


@lru_cache(maxsize=32)
def _primitive_uvs(kind: str, **options: Any) -> Floats:
    """Its U and its V values, each sorted, since the order of faces is not always the same."""
    mesh = bmesh.new()
    layer = mesh.loops.layers.uv.new()
    size = {"depth": 2} if kind == "cone" else {"radius": 1}
    getattr(bmesh.ops, f"create_{kind}")(mesh, calc_uvs=True, **size, **options)
    uv = np.array([loop[layer].uv[:] for face in mesh.faces for loop in face.loops], np.float32)
    mesh.free()
    return np.sort(uv.reshape(-1, 2), 0)
