"""The strain that the offset image leaves, measured from that image alone."""

from functools import cache

import numpy as np
import pytest

from benchmarks.cloths import Cloth, affine, discs, folded_share, scars, sheet, tube, turned, wavy


@cache
def spotted(rest=sheet):
    return Cloth.of(discs(512, 6), rest)


@pytest.mark.parametrize(
    ("rest", "shape", "most"),
    [
        (sheet, turned, 0.0001),
        (sheet, affine(1.5), 0.0025),
        (sheet, affine(xy=0.5), 0.0025),
        (tube(length=2), tube(90, length=2), 0.015),
    ],
)
def test_features_keep_their_shape(rest, shape, most):
    cloth = spotted(rest)
    assert cloth.strain(shape, cloth.offsets(shape)) <= most


@pytest.mark.parametrize("shape", [affine(1.5), affine(xy=0.5), affine(1.5, yy=0.67), wavy])
def test_long_scars_stay_straight(shape):
    cloth = Cloth.of(scars())
    assert cloth.scar_error(shape, 0 * cloth.offsets(shape)) > 0.1
    assert cloth.scar_error(shape, cloth.offsets(shape)) < 0.02


def test_grey_is_partly_rigid():
    shape, strains = affine(1.5), []
    for grey in (0.25, 0.5, 0.75, 1.0):
        cloth = Cloth.of(discs(512, 3, cover=0.1) * grey)
        strains.append(cloth.strain(shape, cloth.offsets(shape)) / 0.5)
    assert strains == pytest.approx([0.75, 0.5, 0.25, 0.0], abs=0.1)


def wild_shape(rng):
    linear = np.eye(3, 2) + rng.normal(0, 0.6, (3, 2))
    waves = rng.normal(0, 7, (3, 2))
    sizes = rng.normal(0, 0.08, 3)
    return lambda u, v: (
        np.stack([u, v], -1) @ linear.T + sizes * np.sin(np.stack([u, v], -1) @ waves.T)
    )


def wild_mask(rng):
    """Blobs with holes and narrow gaps, some grey, that run into the border."""
    from scipy.ndimage import gaussian_filter

    noise = gaussian_filter(rng.normal(size=(512, 512)), rng.uniform(6, 20))
    return ((noise / noise.std() - rng.uniform(-0.5, 1)) * rng.choice([1.5, 30])).clip(0, 1)


@pytest.mark.parametrize("seed", range(8))
def test_nothing_folds_or_ends_worse(seed):
    rng = np.random.default_rng(seed)
    cloth = Cloth.of(wild_mask(rng))
    solver = cloth.solver
    for shape in (wild_shape(rng), wild_shape(rng), affine(3, 1.5, 0.2), affine(0.3), affine(0)):
        solution = solver.solve(shape(*cloth.uv.T))
        was, now = (
            np.linalg.det(x[solver.triangles[:, 1:]] - x[solver.triangles[:, :1]])
            for x in (solver.points, solver.points + solution.moves)
        )
        assert (now / was).min() > 0
        offsets = cloth.offsets(shape)
        assert not offsets[[0, -1]].any()
        assert not offsets[:, [0, -1]].any()
        assert folded_share(offsets) < 2e-5
        assert cloth.strain(shape, offsets) <= cloth.strain(shape, 0 * offsets) * 1.001


@pytest.mark.parametrize("mask", [discs(512, 6, jitter=0.15), wild_mask(np.random.default_rng(1))])
def test_nothing_pops_as_squash_runs_out_of_room(mask):
    cloth = Cloth.of(mask, count=9)

    def largest_step(count):
        poses = (affine(1 + t, 0.4 * t, 1 - 0.7 * t)(*cloth.uv.T) for t in np.linspace(0, 1, count))
        return np.abs(np.diff([cloth.solver.solve(x).moves for x in poses], axis=0)).max()

    # A jump would stay as large however fine the steps.
    assert largest_step(321) < 0.3 * largest_step(41)
