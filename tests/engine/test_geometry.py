import numpy as np
import pytest
from scipy.optimize import minimize

from blender_texassist.engine.geometry import uv
from blender_texassist.engine.geometry.tree_caster import TreeCaster
from blender_texassist.engine.geometry.triangles import closest_point, find_twins, measure
from blender_texassist.engine.geometry.voxels import voxelize
from blender_texassist.engine.geometry.wide_tree import build_wide_tree, near_segment, new_scratch

SQUARE = np.array([[[0, 0, 0], [1, 0, 0], [1, 1, 0]], [[0, 0, 0], [1, 1, 0], [0, 1, 0]]], float)


def test_loose_triangles_connect_within_one_object_only():
    assert find_twins(SQUARE, np.zeros(2, np.int32)).tolist() == [-1, -1, 3, 2, -1, -1]
    assert (find_twins(SQUARE, np.arange(2, dtype=np.int32)) == -1).all()


def test_an_edge_of_three_triangles_connects_none():
    fin = np.array([[[0, 0, 0], [1, 1, 0], [0, 0, 1]]], float)
    assert (find_twins(np.concatenate([SQUARE, fin]), np.zeros(3, np.int32)) == -1).all()


@pytest.mark.parametrize("seed", range(10))
def test_closest_point_agrees_with_an_optimiser(seed):
    rng = np.random.default_rng(seed)
    corners, point = rng.normal(size=(1, 3, 3)), rng.normal(size=3)
    best = minimize(
        lambda w: ((w @ corners[0] - point) ** 2).sum(),
        np.full(3, 1 / 3),
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-12,
    )
    assert closest_point(corners, measure(corners)[1], 0, tuple(point))[1] == pytest.approx(
        best.fun, abs=1e-6
    )


def test_the_tree_finds_exactly_the_boxes_near_a_point():
    rng = np.random.default_rng(0)
    corners = rng.uniform(-9, 9, (500, 1, 3)) + rng.normal(size=(500, 3, 3))
    tree, found = build_wide_tree(corners), np.empty(500, np.int32)
    for point in rng.uniform(-9, 9, (30, 3)):
        count = near_segment(tree, tuple(point), (0.0,) * 3, 1.0, new_scratch(), found)
        near = ((corners.min(axis=1) - 1 <= point) & (point <= corners.max(axis=1) + 1)).all(axis=1)
        assert sorted(found[:count]) == np.flatnonzero(near).tolist()


def test_voxels_do_not_depend_on_the_triangulation():
    other = SQUARE * (-1, 1, 1) + (1, 0, 0)
    keys = [
        voxelize(x, np.zeros(2, np.int32), np.array([0.1])).key.tolist() for x in (SQUARE, other)
    ]
    assert keys[0] == keys[1]
    assert len(keys[0]) == 11 * 11


def test_projection_keeps_lengths_on_any_plane():
    rng = np.random.default_rng(1)
    polygons = uv.Polygons(np.arange(0, 61, 3, dtype=np.int32), rng.normal(size=(60, 3)))
    area, normal = uv.measure_polygons(polygons)
    values, no = np.zeros((60, 2), np.float32), np.zeros(20, bool)
    faces, scale = np.arange(20), np.full((20, 2), 0.5)
    uv.project(polygons, normal, no, no, np.zeros((60, 2)), faces, scale, no, values)
    assert uv.measure_uvs(polygons.start, values)[0] == pytest.approx(area / 4, rel=1e-4)
    assert uv.measure_stretch(polygons, values) == pytest.approx(1, abs=1e-2)
    assert uv.measure_stretch(polygons, values * np.float32([3, 1])) == pytest.approx(3, rel=1e-3)


@pytest.mark.parametrize("count", [1, 2, 9, 700])
def test_a_ray_meets_the_nearest_triangle(count):
    rng = np.random.default_rng(count)
    corners = rng.uniform(-4, 4, (count, 1, 3)) + rng.normal(size=(count, 3, 3))
    origins = rng.uniform(-5, 5, (200, 3)).astype(np.float32)
    directions = corners.mean(axis=1)[rng.integers(count, size=200)] - origins
    directions = (directions / np.linalg.norm(directions, axis=1)[:, None]).astype(np.float32)
    distances, _ = TreeCaster(corners).cast(origins, directions, 6.0)
    sides = corners[:, 1:] - corners[:, :1]
    for origin, direction, distance in zip(origins, directions, distances, strict=True):
        axes = np.concatenate([sides, np.tile(-direction, (count, 1, 1))], axis=1).swapaxes(1, 2)
        u, v, t = np.linalg.solve(axes, (origin - corners[:, 0])[..., None])[..., 0].T
        hits = (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0)
        assert distance == pytest.approx(t[hits].min(initial=6.0), rel=1e-5)
