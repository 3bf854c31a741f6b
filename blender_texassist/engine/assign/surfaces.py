"""Cutting a scene into surfaces: the pieces that are ranked as one."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from ..arrays import Bools, Floats, Ints
from ..geometry.groups import components, maxima, renumbered, totals
from ..geometry.triangles import cosines

SMOOTH = np.cos(np.radians(35.5))  # off the round angles that modellers use
FLAT = np.cos(np.radians(0.7))
DENSE_PIECES = 60  # a smooth region of this many evenly sized pieces is tessellation, not design
MOST_PATCHES = 3000  # for a region that is the whole scene; a pebble gets one
# A smooth region is one surface if its pieces are this fine, as a share of the scene's area.
FINE_IF_FLAT, FINE_IF_CURVED = 3e-5, 2e-4
CURVED_BENDS = 6
# The scene counts as at most this many typical regions, so that adding to it merges no more.
MOST_REGIONS = 3000


def find_surfaces(
    corners: Floats, measures: tuple[Floats, Floats, Floats], twin: Ints, face: Ints, given: Ints
) -> tuple[Ints, Ints]:
    """Each triangle's surface, and the dense region that this is a patch of, or else -1.

    `given` fixes the surface where it is not negative.

    An edge that the artist cut in a flat wall often marks a trim, so flat edges separate.
    Only the diagonals of triangulated quads, the facets of a curve, dense regions and very
    finely cut ones join.
    """
    free = given < 0
    if not free.any():
        return renumbered(given), np.full(len(given), -1)
    area, normal, lengths = measures
    edge = np.flatnonzero((twin > np.arange(len(twin))) & np.repeat(free, 3))
    cosine = cosines(normal, edge // 3, twin[edge] // 3)
    edge, cosine = edge[cosine > SMOOTH], cosine[cosine > SMOOTH]
    a, b = edge // 3, twin[edge] // 3

    is_whole_face = np.bincount(face)[face] == 1
    diagonal = is_whole_face[a] & is_whole_face[b]
    if diagonal.any():
        diagonal &= _is_diagonal(corners, normal, lengths, edge, twin[edge], cosine > FLAT)
    piece = components(int(face.max()) + 1, face[a[diagonal]], face[b[diagonal]])[face]

    a, b = piece[a], piece[b]
    piece_area = totals(piece, area)
    facet = (cosine < FLAT) & (np.abs(piece_area[a] - piece_area[b]) < 0.003 * piece_area[a])
    merged = components(len(piece_area), a[facet], b[facet])
    region, patch_count = _dense_regions(piece_area, a, b)
    dense = patch_count[region] > 1
    if dense.any():
        centre = np.stack([np.bincount(piece, area * x) for x in corners.sum(axis=1).T], axis=1)
        centre = centre / (3.0 * np.maximum(piece_area, 1e-300)[:, None])
        # Crossing a bend costs more, so that patches end where the shape changes.
        cost = np.linalg.norm(centre[a] - centre[b], axis=1) * (1.0 + 40.0 * (1.0 - cosine))
        crossing = dense[a] & (a != b)
        seeds = _seeds(region, dense, patch_count)
        patch = _nearest_seed(len(dense), a[crossing], b[crossing], cost[crossing], seeds)
        merged = np.where(dense, len(merged) + patch, merged)
    bends = np.bincount(region[a[cosine < FLAT]], minlength=len(patch_count))
    whole = (patch_count == 1) | _is_fine(piece_area, renumbered(merged), region, bends)
    merged = np.where(whole[region], 2 * len(merged) + region, merged)
    surface = renumbered(np.where(free, -1 - merged[piece], given))
    return surface, np.where(free & dense[piece], region[piece], -1)


def typical_size(size: Floats) -> tuple[float, Floats]:
    """The mean of these sizes on a log scale, and the weight that each had in it."""
    # Capped, so that a ground plane or a sky box does not set the scale of everything else.
    weight = np.minimum(size, np.quantile(size, 0.95, method="lower"))
    return float(np.exp(np.average(np.log(size), weights=weight))), weight


def _is_fine(piece_area: Floats, surface: Ints, region: Ints, bends: Ints) -> Bools:
    """For each smooth region, whether its surfaces are too small to be worth ranking apart."""
    area = np.bincount(region, piece_area)
    region_of_surface = np.empty(int(surface.max()) + 1, np.int32)
    region_of_surface[surface] = region
    typical, _ = typical_size(np.sqrt(area[area > 0]))
    scene_area = min(area.sum(), MOST_REGIONS * typical**2)
    limit = np.where(bends >= CURVED_BENDS, FINE_IF_CURVED, FINE_IF_FLAT) * scene_area
    return area < limit * np.bincount(region_of_surface)


def _is_diagonal(
    corners: Floats, normal: Floats, lengths: Floats, edge: Ints, other: Ints, flat: Bools
) -> Bools:
    """Whether each edge comes from triangulation rather than from the artist.

    It does if it is the longest edge of both its triangles. In a plane one is enough, unless it
    runs as artists cut: square to the level, or to the plane's longest side.
    """
    longest = (lengths >= (1.0 - 2e-5) * np.maximum.reduce(list(lengths.T))[:, None]).ravel()
    diagonal, a, length = longest[edge] & longest[other], edge[flat] // 3, lengths.ravel()
    plane = components(len(corners), a, other[flat] // 3)
    outline = length * (1.0 + 1e-4 * (np.arange(len(length)) % 7))  # settles ties at any scale
    outline[edge[flat]] = outline[other[flat]] = 0.0
    reach = maxima(np.repeat(plane, 3), outline[:, None], int(plane.max()) + 1)[:, 0]
    sides = np.flatnonzero(outline == np.repeat(reach[plane], 3))
    longest_side = np.zeros(len(reach), np.int64)
    longest_side[plane[sides // 3]] = sides

    def direction(edges: Ints) -> Floats:
        points, following = corners.reshape(-1, 3), edges - edges % 3 + (edges + 1) % 3
        return (points.take(following, axis=0) - points.take(edges, axis=0)) / length[edges, None]

    in_doubt = flat & (longest[edge] != longest[other])
    a = edge[in_doubt] // 3
    along, up = direction(edge[in_doubt]), normal.take(a, axis=0)
    cosine = np.einsum("ij,ij->i", along, direction(longest_side[plane[a]]))
    tilt = np.hypot(up[:, 0], up[:, 1])
    rise = np.where(tilt > 0.01, along[:, 2] / np.maximum(tilt, 0.01), cosine)
    turn = np.arcsin(np.minimum(np.abs([cosine, rise]), 1.0))
    square = (np.minimum(turn, np.pi / 2 - turn) < 2e-3).any(axis=0)
    diagonal[in_doubt] = ~square
    return diagonal


def _dense_regions(piece_area: Floats, a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """The smooth region of each piece, and each region's number of patches: 0 unless dense."""
    region = components(len(piece_area), a, b)
    count, area = np.bincount(region), np.bincount(region, piece_area)
    even_pieces = area**2 / np.maximum(np.bincount(region, piece_area**2), 1e-300)
    wanted = np.minimum(8.0 * np.sqrt(count), MOST_PATCHES * (area / area.sum()) ** 1.5)
    return region, np.where(even_pieces >= DENSE_PIECES, np.maximum(wanted, 1), 0).astype(np.int64)


def _seeds(region: Ints, dense: Bools, patch_count: Ints) -> Ints:
    pieces = np.random.default_rng(0).permutation(np.flatnonzero(dense))
    pieces = pieces[np.argsort(region[pieces], kind="stable")]
    rank = np.arange(len(pieces)) - np.searchsorted(region[pieces], region[pieces])
    return pieces[rank < patch_count[region[pieces]]]


def _nearest_seed(count: int, a: Ints, b: Ints, cost: Floats, seeds: Ints) -> Ints:
    # On a regular grid rounding errors would settle the ties, differently at each scale.
    jitter = np.random.default_rng(0).uniform(1.0, 1.1, len(cost))
    graph = coo_array(
        (cost * jitter + 1e-300, (a.astype(np.int32), b.astype(np.int32))), (count,) * 2
    )
    found = dijkstra(graph, directed=False, indices=seeds, min_only=True, return_predecessors=True)
    nearest: Ints = found[2]
    return nearest
