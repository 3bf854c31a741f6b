"""How the texture must lie under each triangle of a feature, for that feature to look unchanged."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import inlined, kernel, lean_kernel
from ..geometry.raster import barycentric, point
from ..geometry.vectors import Vector, along, dot, minus, norm, normalized, row, scaled, store
from .matrices import Matrix, determinant, inverse, matrix, sides, strain, times

_LONGEST_WALK = 200
_MOST_CHANGE = 3.0  # of a gradient: where the mesh collapses, no amount would be enough


class Chart(NamedTuple):
    """The mesh's own triangles on a page."""

    corners: Floats  # (3M, 2) in pixels
    twins: Ints  # (3M,)
    vertices: Ints  # (3M,)


class Features(NamedTuple):
    """The rigid triangles of a tessellation."""

    triangles: Ints  # (R, 3)
    feature: Ints  # (R,)
    from_pixels: Floats  # (R, 4) the inverse of its sides in the texture
    weight: Floats  # (R,) area times stiffness
    flat: Floats  # (R, 4) its sides on the rest pose, laid flat
    frames: Floats  # (2R, 3) the two directions that those are measured along


@lean_kernel
def lift(chart: Chart, pose: Floats, places: Floats, homes: Ints, out: Floats) -> None:
    """Where on the mesh each place in the texture is. A home of -1 leaves one out."""
    corners, twins, vertices = chart
    for i in range(len(places)):
        first = 3 * homes[i]
        if first < 0:
            continue
        for step in range(_LONGEST_WALK + 1):
            a, b, c = point(corners, first), point(corners, first + 1), point(corners, first + 2)
            at_b, at_c = barycentric(a, b, c, places[i, 0], places[i, 1])
            across, worst = -1, -1e-9
            for k, share in enumerate((at_c, 1 - at_b - at_c, at_b)):
                if share < worst and twins[first + k] >= 0:
                    across, worst = twins[first + k], share
            if across < 0 or step == _LONGEST_WALK:
                break
            first = across - across % 3
        origin = row(pose, vertices[first])
        spot = along(origin, minus(row(pose, vertices[first + 1]), origin), at_b)
        store(out, i, along(spot, minus(row(pose, vertices[first + 2]), origin), at_c))


@inlined
def _laid_flat(lifted: Floats, triangles: Ints, t: int) -> tuple[Matrix, Vector, Vector]:
    origin = row(lifted, triangles[t, 0])
    b, c = minus(row(lifted, triangles[t, 1]), origin), minus(row(lifted, triangles[t, 2]), origin)
    across = normalized(b)
    rest = along(c, across, -dot(c, across))
    return (norm(b), dot(c, across), 0.0, norm(rest)), across, normalized(rest)


@kernel
def lay_flat(lifted: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    flat, frames = np.empty((len(triangles), 4)), np.empty((2 * len(triangles), 3))
    for t in range(len(triangles)):
        shape, across, up = _laid_flat(lifted, triangles, t)
        flat[t, 0], flat[t, 1], flat[t, 2], flat[t, 3] = shape
        store(frames, 2 * t, across)
        store(frames, 2 * t + 1, up)
    return flat, frames


def feature_rotations(features: Features, count: int, rest: Floats, posed: Floats) -> Floats:
    """(3F, 3): the rows of the one rotation that best takes each feature from rest to the pose.

    A rotation for each triangle would keep every one's shape, and still let a long scar bend.
    """
    left, _, right = np.linalg.svd(np.nan_to_num(_covariances(features, count, rest, posed)))
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    return (left @ right).reshape(-1, 3)


@kernel
def _covariances(features: Features, count: int, rest: Floats, posed: Floats) -> Floats:
    products, sums, totals = np.zeros((count, 3, 3)), np.zeros((count, 2, 3)), np.zeros(count)
    for t in range(len(features.triangles)):
        f, weight = features.feature[t], features.weight[t]
        for v in (features.triangles[t, 0], features.triangles[t, 1], features.triangles[t, 2]):
            totals[f] += weight
            for i in range(3):
                sums[f, 0, i] += weight * posed[v, i]
                sums[f, 1, i] += weight * rest[v, i]
                for j in range(3):
                    products[f, i, j] += weight * posed[v, i] * rest[v, j]
    for f in range(count):
        for i in range(3):
            for j in range(3):
                products[f, i, j] -= sums[f, 0, i] * sums[f, 1, j] / totals[f]
    return products


@inlined
def _turned(rotations: Floats, feature: int, a: Vector) -> Vector:
    first = 3 * feature
    return (
        dot(row(rotations, first), a),
        dot(row(rotations, first + 1), a),
        dot(row(rotations, first + 2), a),
    )


@inlined
def _eased(change: Matrix, room: float) -> Matrix:
    """Shrinking in the texture needs no room. Growing and turning get only their share of it."""
    mean = (change[0] + change[3]) / 2
    half = (change[0] - change[3]) / 2
    shear = (change[1] + change[2]) / 2
    spread = math.sqrt(half * half + shear * shear) + 1e-30
    high, low = min(mean + spread, 0.0), min(mean - spread, 0.0)
    mean, tilt = (high + low) / 2 * (1 - room), (high - low) / (2 * spread) * (1 - room)
    return (
        room * change[0] + mean + tilt * half,
        room * change[1] + tilt * shear,
        room * change[2] + tilt * shear,
        room * change[3] + mean - tilt * half,
    )


@lean_kernel
def add_forces(
    features: Features,
    places: Floats,
    lifted: Floats,
    rotations: Floats,
    room: Floats,
    forces: Floats,
) -> None:
    """The pull of each triangle towards the gradient that keeps its shape.

    `room` (2, F) is the share of its growth that each feature may have, and of its whole change.
    """
    triangles = features.triangles
    for t in range(len(triangles)):
        f, from_pixels = features.feature[t], matrix(features.from_pixels, t)
        shape, across, up = _laid_flat(lifted, triangles, t)
        moved = sides(places, triangles, t)
        if determinant(moved) * determinant(from_pixels) < 0:  # folded for now, by the last round
            shape, up = (shape[0], shape[1], 0.0, -shape[3]), scaled(up, -1.0)
        first = _turned(rotations, f, row(features.frames, 2 * t))
        second = _turned(rotations, f, row(features.frames, 2 * t + 1))
        cosine, sine = dot(across, first) + dot(up, second), dot(up, first) - dot(across, second)
        scale = 1 / math.sqrt(cosine * cosine + sine * sine)
        wanted = times(
            (cosine * scale, -sine * scale, sine * scale, cosine * scale), matrix(features.flat, t)
        )
        g = times(times(moved, inverse(shape)), times(wanted, from_pixels))
        size = math.sqrt((g[0] - 1) ** 2 + g[1] ** 2 + g[2] ** 2 + (g[3] - 1) ** 2)
        if not size < np.inf:
            continue
        change = _eased((g[0] - 1, g[1], g[2], g[3] - 1), room[0, f])
        pull = times(change, (from_pixels[0], from_pixels[2], from_pixels[1], from_pixels[3]))
        weight = features.weight[t] * room[1, f] * min(1.0, _MOST_CHANGE / size)
        for axis in range(2):
            b, c = (
                (pull[2] * weight, pull[3] * weight)
                if axis
                else (pull[0] * weight, pull[1] * weight)
            )
            forces[triangles[t, 0], axis] -= b + c
            forces[triangles[t, 1], axis] += b
            forces[triangles[t, 2], axis] += c


@kernel
def measure(features: Features, places: Floats, lifted: Floats) -> tuple[Floats, Floats, Floats]:
    """Each triangle's strain, its turn from the mesh's U direction, and its growth in UV area."""
    count = len(features.triangles)
    strains, twists, growths = np.zeros(count), np.zeros(count), np.empty(count)
    for t in range(len(strains)):
        shape = _laid_flat(lifted, features.triangles, t)[0]
        moved = sides(places, features.triangles, t)
        mesh = times(shape, inverse(moved))
        growths[t] = determinant(moved) * determinant(matrix(features.from_pixels, t))
        texture = times(shape, matrix(features.from_pixels, t))
        turn = (mesh[0] * texture[2] - mesh[2] * texture[0]) * np.sign(determinant(mesh))
        twist = math.atan2(turn, mesh[0] * texture[0] + mesh[2] * texture[2])
        stretched = strain(times(shape, inverse(matrix(features.flat, t))))
        if stretched < np.inf and abs(twist) < np.inf:
            strains[t], twists[t] = stretched, twist
    return strains, twists, growths
