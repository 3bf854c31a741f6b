"""Probes and their five attributes (section 3.1.1), and the neighbours that voxels give."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, tril, triu
from scipy.spatial import KDTree

from ...arrays import Bools, Floats, Ints
from ...compiling import kernel, parallel_kernel, prange
from ...errors import TexAssistError
from ...geometry.groups import starts
from ...geometry.rays import CasterFactory, RayCaster
from ...geometry.triangles import closest_point
from ...geometry.vectors import along, corner, minus, row, scaled, store, tangent_frame
from ...geometry.voxels import MOST_VOXELS_ACROSS, STEPS, Voxels, keys_of, voxelize
from ...geometry.wide_tree import WideTree, build_wide_tree, near_segment, new_scratch
from ...progress import Progress, Steps, batches
from ..layout import Layout, Shell

ATTRIBUTES = ("anisotropy", "curvature", "edge distance", "accessibility", "x", "y", "z")
DISC_SAMPLES = 32
RAYS = 64
MOST_VOXELS = 20_000_000
_USUAL_VOXELS, _USUAL_PROBES = 300_000, 60_000
_LARGE_SURFACE = 50.0  # square units
_LIFT = 0.0007


@dataclass(frozen=True)
class ProbeSettings:
    """Lengths are in world units. 0 takes a value from the scene."""

    voxel_size: float = 0.0
    disc_radius: float = 0.0
    reach: float = 0.0
    most_per_surface: int = 0


@dataclass(frozen=True)
class Probes:
    """Sorted by surface."""

    start: Ints  # (S + 1,)
    position: Floats  # (P, 3) layout space
    attributes: Floats  # (P, 7) float32, as ATTRIBUTES names them; normals in world space
    borders: csr_array  # (S, S) length of the border between two surfaces, in units
    voxel_size: float  # units


def sample_probes(
    layout: Layout, settings: ProbeSettings, make_caster: CasterFactory
) -> Steps[Probes]:
    yield Progress("Voxelizing")
    shell, size = layout.shell, _voxel_size(layout, settings)
    # A ground plane gets coarser voxels, or it would leave none for what stands on it.
    doublings = np.ceil(0.5 * np.log2(np.maximum(layout.extent.area / _LARGE_SURFACE, 1.0)))
    sizes = size * 2.0**doublings
    voxels = voxelize(shell.corners, shell.surface, sizes)
    yield Progress("Voxelizing", 0.5)
    borders, is_shared = _shared_voxels(voxels, sizes)

    # Matching costs the square of this, so only small scenes get many unasked.
    usual = 2000 if settings.voxel_size else int(np.clip(_USUAL_PROBES // layout.count, 48, 600))
    chosen = _thinned(voxels.surface, settings.most_per_surface or usual)
    surface, triangle = voxels.surface[chosen], voxels.triangle[chosen]
    # A point on a triangle's edge would start its rays inside the neighbouring wall.
    inward = shell.corners[triangle].mean(axis=1) - voxels.point[chosen]
    nudge = np.minimum(0.2 * size / (np.linalg.norm(inward, axis=1) + 1e-12), 0.5)
    position, normal = voxels.point[chosen] + inward * nudge[:, None], shell.normal[triangle]

    attributes = np.empty((len(chosen), len(ATTRIBUTES)), np.float32)
    radius, tree = settings.disc_radius / layout.unit or 0.3, build_wide_tree(shell.corners)
    for progress, part in batches("Measuring probes", len(chosen), 16384):
        yield progress
        _measure_discs(shell, tree, position[part], triangle[part], radius, attributes[part])
    on_edge = is_shared | _lacks_neighbours(voxels, starts(voxels.surface, 0))
    attributes[:, 2] = _edge_distance(voxels, on_edge, chosen)
    reach = settings.reach / layout.unit or 2.5
    attributes[:, 3] = yield from accessibility(make_caster(shell.corners), position, normal, reach)
    attributes[:, 4:] = normal @ layout.turn.T
    return Probes(starts(surface, layout.count), position, attributes, borders, size)


def _voxel_size(layout: Layout, settings: ProbeSettings) -> float:
    area = np.minimum(layout.extent.area, _LARGE_SURFACE).sum()
    span = np.abs(layout.extent.box).max()
    finest = max(np.sqrt(area / MOST_VOXELS), span / MOST_VOXELS_ACROSS)
    if not settings.voxel_size:
        return float(max(0.04, np.sqrt(area / max(_USUAL_VOXELS, 30 * layout.count)), finest))
    if settings.voxel_size < finest * layout.unit:
        raise TexAssistError(
            f"A voxel size of {settings.voxel_size:g} is past the limit of {MOST_VOXELS:,} voxels "
            f"in this scene. Use {finest * layout.unit * 1.05:.3g} or more, or 0 for automatic."
        )
    return settings.voxel_size / layout.unit


def _shared_voxels(voxels: Voxels, sizes: Floats) -> tuple[csr_array, Bools]:
    """The border lengths, each counted in the coarser surface's voxels; and the shared entries."""
    count, own_size = len(sizes), sizes[voxels.surface]
    borders, is_shared = csr_array((count, count)), np.zeros(len(own_size), np.bool_)
    for size in np.unique(sizes):
        entries = np.flatnonzero(own_size <= size)
        cell = np.unique(keys_of(voxels.point[entries], size), return_inverse=True)[1]
        inside = csr_array(
            (np.ones(len(cell)), (voxels.surface[entries], cell)), (count, cell.max() + 1)
        ).sign()
        lengths = inside.multiply((sizes == size)[:, None] * size).tocsr() @ inside.T
        borders = borders.maximum(lengths).maximum(lengths.T)
        is_shared[entries] |= (own_size[entries] == size) & (inside.sum(axis=0)[cell] > 1)
    borders = csr_array(triu(borders, 1) + tril(borders, -1))
    return borders, is_shared


def _thinned(surface: Ints, most: int) -> Ints:
    """A fixed random choice of at most `most` entries from each surface."""
    order = np.argsort(surface + np.random.default_rng(0).random(len(surface)) * 0.5)
    rank = np.arange(len(surface)) - starts(surface, 0)[surface]
    return order[rank < most]


@kernel
def _lacks_neighbours(voxels: Voxels, start: Ints) -> Bools:
    result = np.empty(len(voxels.key), np.bool_)
    for s in range(len(start) - 1):
        keys = voxels.key[start[s] : start[s + 1]]
        for i in range(len(keys)):
            found = 0
            for step in STEPS:
                at = np.searchsorted(keys, keys[i] + step)
                found += at < len(keys) and keys[at] == keys[i] + step
            result[start[s] + i] = found < 4
    return result


def _edge_distance(voxels: Voxels, on_edge: Bools, chosen: Ints) -> Floats:
    # A fourth coordinate keeps the surfaces apart, so that one tree serves them all.
    span = float(np.linalg.norm(np.ptp(voxels.point, axis=0))) + 1.0
    points = np.column_stack([voxels.point, voxels.surface * 2.0 * span])
    distance = KDTree(points[on_edge]).query(points[chosen], distance_upper_bound=span)[0]
    return np.where(np.isfinite(distance), distance, 0.0)


@parallel_kernel
def _measure_discs(
    shell: Shell, tree: WideTree, position: Floats, triangle: Ints, radius: float, out: Floats
) -> None:
    for task in prange((len(position) + 255) // 256):
        near = np.empty(1 << 16, np.int32)
        for p in range(256 * task, min(256 * task + 256, len(position))):
            out[p, 0], out[p, 1] = _measure_disc(
                shell, tree, position[p], triangle[p], radius, near
            )


@kernel
def _measure_disc(
    shell: Shell, tree: WideTree, at: Floats, triangle: int, radius: float, near: Ints
) -> tuple[float, float]:
    """Anisotropy and curvature, both from where the disc's rim is nearest to the surface."""
    corners, normals, surface = shell.corners, shell.normal, shell.surface[triangle]
    centre, normal = (at[0], at[1], at[2]), row(normals, triangle)
    count = shell.start[surface + 1] - shell.start[surface]
    if count <= 16:
        near[:count] = np.arange(shell.start[surface], shell.start[surface + 1])
    else:
        scratch, count = new_scratch(), 0
        for u in near[: near_segment(tree, centre, (0.0, 0.0, 0.0), 1.5 * radius, scratch, near)]:
            if shell.surface[u] == surface:
                near[count], count = u, count + 1
    level, uphill = tangent_frame(normal)
    outside, curvature = 0, 0.0
    for sample in range(DISC_SAMPLES):
        angle = 2.0 * np.pi * (sample + 0.5) / DISC_SAMPLES
        rim = along(along(centre, level, radius * np.cos(angle)), uphill, radius * np.sin(angle))
        best, best_squared, height = triangle, np.inf, 0.0
        for u in near[:count]:
            squared = closest_point(corners, normals, u, rim)[1]
            if squared < best_squared:
                best, best_squared = u, squared
        offset = minus(rim, corner(corners, best, 0))
        for axis in range(3):
            height += offset[axis] * normals[best, axis]
        curvature += abs(height) / (radius * DISC_SAMPLES)
        # Past the border, the way to the surface is sideways rather than along its normal.
        if best_squared - height**2 > 0.5 * height**2 + (0.02 * radius) ** 2:
            outside |= 1 << sample
    half = DISC_SAMPLES // 2
    both = 0
    for sample in range(half):
        both += outside >> sample & outside >> (sample + half) & 1
    return both / half, curvature


def accessibility(
    caster: RayCaster, position: Floats, normal: Floats, reach: float
) -> Steps[Floats]:
    """The share of each probe's hemisphere that is open within `reach`."""
    result = np.empty(len(position))
    for progress, part in batches("Casting rays", len(position), caster.batch_size // RAYS):
        yield progress
        hit = caster.cast(*_hemispheres(position[part], normal[part]), reach)[1]
        result[part] = (hit.reshape(-1, RAYS) < 0).mean(axis=1)
    return result


_HEIGHT = (np.arange(RAYS) + 0.5) / RAYS
_SPIRAL = np.sqrt(1.0 - _HEIGHT**2) * np.exp(1j * np.pi * (3.0 - np.sqrt(5.0)) * np.arange(RAYS))
_DIRECTIONS = np.column_stack([_SPIRAL.real, _SPIRAL.imag, _HEIGHT])


@kernel
def _hemispheres(position: Floats, normals: Floats) -> tuple[Floats, Floats]:
    origins = np.empty((len(position) * RAYS, 3), np.float32)
    directions = np.empty_like(origins)
    for p in range(len(position)):
        normal = row(normals, p)
        level, uphill = tangent_frame(normal)
        for r in range(RAYS):
            x, y, z = row(_DIRECTIONS, r)
            store(origins, p * RAYS + r, along(row(position, p), normal, _LIFT))
            store(directions, p * RAYS + r, along(along(scaled(normal, z), level, x), uphill, y))
    return origins, directions
