"""Recognising a scene as another triangulation of a known one, as after a CAD re-import."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from ..geometry.tree_caster import TreeCaster
from .layout import Layout

_SAME_AREA = 0.9


def faces_beneath(target: Layout, source: Layout) -> Ints | None:
    """For each triangle of the target, the source's Soup.face that it lies on, or -1.

    None unless nearly all of the target lies on the source, and the two are about one size.
    """
    area = target.shell.area * target.unit**2
    if not _SAME_AREA < area.sum() / (source.shell.area.sum() * source.unit**2) < 1 / _SAME_AREA:
        return None
    centres = target.to_world(target.shell.corners.mean(axis=1))
    points = (centres - source.origin) @ source.turn / source.unit
    normals = target.shell.normal @ target.turn.T @ source.turn
    box = source.extent.box
    low, high = box[:, :3].min(axis=0), box[:, 3:].max(axis=0)
    size = float(np.linalg.norm(high - low))
    hit = _same_triangles(points, normals, source, 1e-5 * size)
    caster = TreeCaster(source.shell.corners)
    # Then other triangles of the same faces, and last the slack that a curve's other facets need.
    for slack in size * np.array([1e-4, 1e-3, 5e-3]):
        rest = np.flatnonzero(hit < 0)
        origins = (points[rest] + slack * normals[rest]).astype(np.float32)
        found = (
            caster.cast(origins, -normals[rest].astype(np.float32), 2.0 * slack)[1]
            if len(rest)
            else rest
        )
        facing = np.einsum("ij,ij->i", source.shell.normal[found], normals[rest]) > 0.8
        hit[rest] = np.where(facing, found, -1)
    if area @ (hit >= 0) < 0.97 * area.sum():
        return None
    return np.where(hit >= 0, source.face[hit], -1)


def _same_triangles(points: Floats, normals: Floats, source: Layout, slack: float) -> Ints:
    """Find the triangles with these centres, or -1. A ray cannot tell faces that touch apart."""
    theirs = np.hstack([source.shell.corners.mean(axis=1), 0.25 * slack * source.shell.normal])
    ours = np.hstack([points, 0.25 * slack * normals])
    distance, nearest = KDTree(theirs).query(ours, distance_upper_bound=slack)
    return np.where(np.isfinite(distance), nearest, -1)
