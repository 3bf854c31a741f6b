"""Moving the texture of one page, so that its features keep their shape in a pose."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, diags_array

from ..arrays import Floats, Ints
from ..geometry.groups import components, renumbered
from .factoring import Factors
from .folds import least_allowed, stiffen
from .pages import Page, PageLayout, UvMesh, both_ways
from .regions import find_features, held_pixels
from .rigidity import Chart, Features, add_forces, feature_rotations, lay_flat, lift, measure
from .tessellation import Tessellation, tessellate

ROUNDS = 4  # the mesh's stretch is measured where the texture lands, which the last round says
_STIFFEST = 10_000.0  # times the gaps
_CENTRE_WEIGHT = 10.0
# The thinnest that a gap may get: as features give way, then as it stiffens, and at the very least.
_THINNEST = 0.12, 0.06, 0.02
_LEAST_GAIN, _FADE = 0.05, 0.2  # shares of the strain: gains between the one and their sum fade in


class SolvedPose(NamedTuple):
    moves: Floats  # (N, 2) of the tessellation's points, in pixels
    before: Floats  # (R,) the strain of each rigid triangle
    after: Floats
    twist: Floats  # (R,) radians


def prepare(
    mesh: UvMesh, rest: Floats, layout: PageLayout, page: Page, greys: Ints
) -> "Solver | None":
    """Make a page's solver from the bytes of the mask under it, or None if nothing is rigid."""
    if not greys.any():
        return None
    corners = mesh.uv[page.triangles] * layout.density - page.origin - 0.5
    top, bottom = both_ways(corners, *page.size.tolist())
    held = held_pixels(corners, page.twins, (top < 0) | (top != bottom), layout.shrink)
    tessellation = tessellate(*find_features(greys, held, layout.shrink), held)
    if tessellation is None:
        return None
    chart = Chart(corners.reshape(-1, 2), page.twins, mesh.vertices[page.triangles].ravel())
    x, y = np.rint(tessellation.points).astype(int).clip(0, page.size - 1).T
    return Solver(tessellation, chart, top[y, x].clip(0), rest)


class Solver:
    """One page's equations, factored once from the rest pose and the mask."""

    def __init__(self, tessellation: Tessellation, chart: Chart, homes: Ints, rest: Floats) -> None:
        self.points, self._is_pinned, self.triangles, self._grey = tessellation
        count = len(self.points)
        self._chart = chart
        self.is_rigid = self._grey > 0
        sides = (self.points[self.triangles[:, 1:]] - self.points[self.triangles[:, :1]]).transpose(
            0, 2, 1
        )
        self._area = np.abs(np.linalg.det(sides)) / 2
        self._from_pixels = np.linalg.inv(sides).reshape(-1, 4)
        # With this stiffness, a lone disc of some grey loses that share of its strain.
        stiffness = (2 * self._grey / (1 - self._grey + 1e-9)).clip(max=_STIFFEST)
        # Small triangles, in narrow gaps and at scars' tips, pass the strain on to large ones.
        give = np.where(
            self.is_rigid, 1.0, (np.median(self._area) / self._area).clip(1e-3, 30) ** 0.8
        )

        rigid = self.triangles[self.is_rigid]
        is_core = self._grey[self.is_rigid] >= 0.5
        keys = rigid + count * ~is_core[:, None]  # a faint halo does not join the features in it
        feature = renumbered(
            components(2 * count, keys[:, [0, 0]].ravel(), keys[:, 1:].ravel())[keys[:, 0]]
        )
        self._feature_count = int(feature.max()) + 1
        self._feature_at = np.full(count, -1, np.int32)
        for chosen in (~is_core, is_core):
            self._feature_at[rigid[chosen]] = feature[chosen, None]
        self._homes = np.where(self._feature_at >= 0, homes, -1).astype(np.int32)
        self._rest = self._lifted(rest, self.points)
        self._rigid_area = (self._area * self._grey)[self.is_rigid]
        weight = (self._area * stiffness)[self.is_rigid]
        self._features = Features(
            rigid, feature, self._from_pixels[self.is_rigid], weight, *lay_flat(self._rest, rigid)
        )

        self._free = np.flatnonzero(
            ~self._is_pinned & (np.bincount(self.triangles.ravel(), minlength=count) > 0)
        )
        self.matrix = self._energy(give + stiffness)[self._free][:, self._free].tocsc()
        self.factors = Factors(self.matrix)
        # Pieces that only pinned points join do not affect each other.
        self._piece_at = np.full(count, -1, np.int32)
        self._piece_at[self._free] = components(len(self._free), *self.matrix.tocoo().coords)
        self._piece = self._piece_at[rigid].max(axis=1)
        self._piece_count = int(self._piece_at.max()) + 1

    def _energy(self, stiffness: Floats) -> Any:
        """A weighted cotangent Laplacian, and a spring on the middle point of each feature."""
        slopes = self._from_pixels.reshape(-1, 2, 2)
        slopes = np.concatenate([-slopes.sum(axis=1, keepdims=True), slopes], axis=1)
        entries = slopes @ slopes.transpose(0, 2, 1) * (self._area * stiffness)[:, None, None]
        places = self.triangles.repeat(3, axis=1).ravel(), np.tile(self.triangles, 3).ravel()
        count = len(self.points)
        inside = np.flatnonzero(self._feature_at >= 0)
        feature = self._feature_at[inside]
        points = self.points[inside]
        middles = (
            np.column_stack([np.bincount(feature, x) for x in points.T])
            / np.bincount(feature).clip(1)[:, None]
        )
        order = np.lexsort((np.linalg.norm(points - middles[feature], axis=1), feature))
        springs = np.full(count, 1e-9)
        springs[inside[order[np.unique(feature[order], return_index=True)[1]]]] = _CENTRE_WEIGHT
        return (coo_array((entries.ravel(), places), (count, count)) + diags_array(springs)).tocsr()

    def _lifted(self, pose: Floats, places: Floats) -> Floats:
        lifted = np.zeros((len(places), 3))
        lift(self._chart, pose, places, self._homes, lifted)
        return lifted

    def solve(self, pose: Floats) -> SolvedPose:
        """Move the texture for `pose`, the (V, 3) deformed mesh. No other frame plays a part."""
        features = self._features
        folding = (self.triangles, self._from_pixels)
        places = self.points
        lifted = self._lifted(pose, self.points)
        before = measure(features, places, lifted)[0]
        rotations = feature_rotations(features, self._feature_count, self._rest, lifted)
        moves = np.zeros_like(places)
        room = np.ones((2, self._feature_count))
        for number in range(ROUNDS):
            if number:
                # Growth gives way first, and the rest only if that was not enough.
                room[int(number == ROUNDS - 1)] *= least_allowed(
                    moves, *folding, _THINNEST[0], self._feature_at, self._feature_count
                )
                lifted = self._lifted(pose, places := self.points + moves)
            forces = np.zeros_like(moves)
            add_forces(features, places, lifted, rotations, room, forces)
            moves[self._free] = self.factors.solve(forces.take(self._free, axis=0))
        stiffen(moves, *folding, self._is_pinned, _THINNEST[1])
        moves *= least_allowed(moves, *folding, _THINNEST[2], self._piece_at, self._piece_count)[
            self._piece_at, None
        ]
        after, twist, growth = self._measured(pose, moves)

        # A piece that would hardly gain fades out, and so is never left worse than it was.
        had = self._piece_means(before, self._rigid_area)
        has = np.maximum(*(self._piece_means(after, self._rigid_area * x) for x in (1.0, growth)))
        kept = np.where(had > 0, (1 - has / (had + 1e-300) - _LEAST_GAIN) / _FADE, 1.0).clip(0, 1)
        if kept.min() < 1:
            moves *= kept[self._piece_at, None]
            after, twist, _ = self._measured(pose, moves)
        return SolvedPose(moves, before, after, twist)

    def _piece_means(self, values: Floats, weights: Floats) -> Floats:
        sums, totals = (
            np.bincount(self._piece, x, self._piece_count) for x in (values * weights, weights)
        )
        return sums / (totals + 1e-300)

    def _measured(self, pose: Floats, moves: Floats) -> tuple[Floats, Floats, Floats]:
        return measure(self._features, self.points + moves, self._lifted(pose, self.points + moves))

    def strain_sums(self, solution: SolvedPose) -> Floats:
        """Sum the strain before and after, weighted by rigid area, and then that area."""
        weights = self._rigid_area
        return np.array(
            [(solution.before * weights).sum(), (solution.after * weights).sum(), weights.sum()]
        )
