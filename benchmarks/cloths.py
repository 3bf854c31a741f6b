"""Masks, deformations, and a measure of strain that reads only the finished offset image."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.ndimage import map_coordinates

from blender_texassist.engine.arrays import Floats
from blender_texassist.engine.stretch.drawing import draw
from blender_texassist.engine.stretch.pages import PageLayout, UvMesh, lay_out
from blender_texassist.engine.stretch.solver import Solver, prepare
from blender_texassist.engine.terrain.grids import grid_mesh

Shape = Callable[[Floats, Floats], Floats]  # from U and V to places in space


def _cells(width: int, height: int) -> Floats:
    return np.mgrid[:height, :width][::-1].transpose(1, 2, 0)


def discs(
    side: int = 512, across: int = 8, cover: float = 0.33, jitter: float = 0.0, seed: int = 0
) -> Floats:
    """`jitter` is a share of the distance between them."""
    radius = np.sqrt(cover / np.pi) / across
    cells = _cells(across, across)
    centres = (
        cells + 0.5 + np.random.default_rng(seed).uniform(-jitter, jitter, cells.shape)
    ) / across
    places = (np.arange(side, dtype=np.float32) + 0.5) / side
    own = centres.astype(np.float32)[np.ix_(*[(places * across).astype(int)] * 2)]
    distance = np.hypot(places - own[..., 0], places[:, None] - own[..., 1])
    return ((radius - distance) * side + 0.5).clip(0, 1)


SCARS = (((0.15, 0.2), (0.75, 0.3)), ((0.2, 0.45), (0.45, 0.85)), ((0.6, 0.5), (0.85, 0.8)))


def scars(side: int = 512, width: float = 0.012) -> Floats:
    places = (_cells(side, side) + 0.5) / side
    mask = np.zeros((side, side))
    for start, end in np.array(SCARS):
        share = ((places - start) @ (end - start) / ((end - start) ** 2).sum()).clip(0, 1)
        mask += np.linalg.norm(places - start - share[..., None] * (end - start), axis=-1) < width
    return mask


def sheet(u: Floats, v: Floats) -> Floats:
    return np.stack([u, v, 0 * u], axis=-1)


def affine(xx: float = 1.0, xy: float = 0.0, yy: float = 1.0) -> Shape:
    return lambda u, v: sheet(xx * u + xy * v, yy * v)


def turned(u: Floats, v: Floats) -> Floats:
    return np.stack([0.6 * u + 3, 0.8 * u - 1, v + 2], axis=-1)


def tube(bend: float = 0.0, radius: float = 1 / (2 * np.pi), length: float = 1.0) -> Shape:
    """V runs along it. A bend of 90 degrees stretches its outside by a quarter."""

    def shape(u: Floats, v: Floats) -> Floats:
        x, y = radius * np.cos(2 * np.pi * u), radius * np.sin(2 * np.pi * u)
        if not bend:
            return np.stack([x, y, v * length], axis=-1)
        arm = length / np.radians(bend)
        angle = np.radians(bend) * v
        return np.stack([(arm + x) * np.cos(angle) - arm, y, (arm + x) * np.sin(angle)], axis=-1)

    return shape


def wavy(u: Floats, v: Floats) -> Floats:
    return sheet(1.25 * u + 0.06 * np.sin(5 * v), v + 0.05 * np.sin(6 * u))


class Cloth(NamedTuple):
    """A unit UV square of some rest shape, prepared for a mask."""

    mask: Floats
    rest: Shape
    uv: Floats
    layout: PageLayout
    solver: Solver

    @classmethod
    def of(cls, mask: Floats, rest: Shape = sheet, count: int = 65) -> "Cloth":
        _, quads, uv = grid_mesh(np.zeros((count, count)), 1.0)
        triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32)
        mesh, points = UvMesh(uv[triangles], triangles, np.arange(len(triangles))), rest(*uv.T)
        layout = lay_out(mesh, points, mask.shape[::-1], is_udim=False)
        greys = np.rint(mask * 255).astype(np.uint8)
        solver = prepare(mesh, points, layout, layout.pages[0], greys)
        assert solver is not None
        return cls(mask, rest, uv, layout, solver)

    def offsets(self, shape: Shape) -> Floats:
        """(H, W, 2), in half floats as the files have them."""
        atlas = np.zeros((*self.layout.atlas_size[::-1], 4), np.float32)
        draw(self.solver, self.solver.solve(shape(*self.uv.T)), self.layout, 0, atlas)
        return atlas[..., :2].astype(np.float16).astype(np.float64)

    def strain(self, shape: Shape, offsets: Floats) -> float:
        """The mean over all that shows a feature, by differences across texels."""
        uv, looked_up = texel_places(offsets), texel_places(offsets) + offsets
        middles = (looked_up[1:, 1:] + looked_up[:-1, :-1]) / 2
        inside = sample(self.mask, middles) > 0.5 * self.mask.max()
        was, now = (
            np.stack(cell_slopes(x), axis=-1)[inside]
            for x in (self.rest(*np.moveaxis(looked_up, -1, 0)), shape(*np.moveaxis(uv, -1, 0)))
        )
        stretches = np.linalg.svd(now @ np.linalg.pinv(was), compute_uv=False)[:, :2]
        return np.abs(stretches - 1).max(axis=1).mean()

    def scar_error(self, shape: Shape, offsets: Floats) -> float:
        """The worst scar's largest miss of its own rigid outline, as a share of half its length."""
        uv, looked_up = texel_places(offsets), texel_places(offsets) + offsets
        inside, errors = sample(self.mask, looked_up) > 0.9, []
        was, now = self.rest(*looked_up[inside].T), shape(*uv[inside].T)
        lines = np.array(SCARS)
        along = np.linspace(0, 1, 20)[:, None, None] * (lines[:, 1] - lines[:, 0]) + lines[:, 0]
        scar = (
            np.linalg.norm(looked_up[inside][:, None, None] - along, axis=-1)
            .min(axis=1)
            .argmin(axis=1)
        )
        for number, (start, end) in enumerate(lines):
            a, b = (x[scar == number] - x[scar == number].mean(axis=0) for x in (was, now))
            left, _, right = np.linalg.svd(a.T @ b)
            errors.append(
                np.linalg.norm(a @ left @ right - b, axis=1).max() / np.linalg.norm(end - start) * 2
            )
        return max(errors)


def texel_places(image: Floats) -> Floats:
    height, width = image.shape[:2]
    return (_cells(width, height) + 0.5) / (width, height)


def sample(image: Floats, uv: Floats) -> Floats:
    places = np.moveaxis(uv * image.shape[::-1] - 0.5, -1, 0)[::-1]
    return map_coordinates(image, places, order=1, mode="nearest")


def cell_slopes(values: Floats) -> tuple[Floats, Floats]:
    """Along U and V, midway between four texels, as a shader blends them."""
    across, up = np.diff(values, axis=1), np.diff(values, axis=0)
    return across[1:] + across[:-1], up[:, 1:] + up[:, :-1]


def folded_share(offsets: Floats) -> float:
    """Of the cells between texels, those in which the lookup runs backwards."""
    across, up = cell_slopes(texel_places(offsets) + offsets)
    return (across[..., 0] * up[..., 1] - across[..., 1] * up[..., 0] <= 0).mean()
