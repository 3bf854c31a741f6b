"""Both solvers, against closed forms and against pygeodesic."""

import numpy as np
import pytest
from pygeodesic.geodesic import PyGeodesicAlgorithmExact
from scipy.spatial import ConvexHull, Delaunay

from blender_texassist.engine.geometry.nearest import Finder
from blender_texassist.engine.geometry.triangles import measure
from blender_texassist.engine.progress import drain
from blender_texassist.engine.spread.geodesic_mesh import Origins
from blender_texassist.engine.spread.refined_mesh import Meshes, RefinedMesh
from blender_texassist.engine.spread.refining import refine, side_lengths
from blender_texassist.engine.spread.surface import number_edges


def refined_mesh(points, triangles, **options):
    corners = np.arange(np.size(triangles), dtype=np.int32).reshape(-1, 3)
    vertices = np.ravel(triangles).astype(np.int32)
    owner = np.zeros(len(points), np.int32)
    return RefinedMesh(
        Meshes(np.array(points, float), owner, vertices, corners, corners[:, 0] // 3), **options
    )


def both(refined, *sources, tolerance=0.0):
    origins = Origins(np.array(sources, float))
    return drain(refined.geodesics.precise_distances(origins, tolerance))[
        refined.vertex
    ], refined.geodesics.quick_distances(origins)[refined.vertex]


@pytest.mark.parametrize("seed", range(6))
def test_a_plane_of_slivers_from_inside_a_face(seed):
    rng = np.random.default_rng(seed)
    flat = np.vstack([rng.random((300, 2)), list(np.ndindex(2, 2))])
    triangles = Delaunay(flat * (1, 40)).simplices  # good triangles of a very different plane
    triangles[::3] = triangles[::3, ::-1]
    points, source = np.column_stack([flat, 0 * flat[:, 0]]), (*rng.random(2), 0)
    exact, live = both(refined_mesh(points, triangles), source)
    assert exact == pytest.approx(np.linalg.norm(points - source, axis=1), abs=1e-7)
    assert np.mean(np.abs(live / exact - 1)) < 0.003


@pytest.mark.parametrize("seed", range(6))
def test_a_lumpy_ball_agrees_with_pygeodesic(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(600, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    triangles = ConvexHull(points).simplices
    points *= (1 + 0.3 * np.sin(points @ rng.normal(0, 3, 3)) + rng.normal(0, 0.01, 600))[:, None]
    theirs = PyGeodesicAlgorithmExact(points, triangles).geodesicDistances(np.array([0]))[0][1:]
    refined = refined_mesh(points, triangles)
    exact, live = both(refined, points[0])
    assert exact[1:] == pytest.approx(theirs, rel=1e-6)
    assert np.mean(np.abs(both(refined, points[0], tolerance=0.2)[0][1:] / theirs - 1)) < 0.0005
    assert np.mean(np.abs(live[1:] / theirs - 1)) < 0.015


def test_fins_doubled_faces_slivers_and_a_pinch():
    points = [
        (0, 0, 0),
        (0, 2, 0),
        (-1, 1, 0),
        (1, 1, 0),
        (0, 1, 3),
        (2, 1, 0),
        (2, 2, 0),
        (0, 1, 0),
        (9, 9, 9),
        (np.nan, 0, 0),
    ]
    triangles = [
        (0, 1, 2),
        (0, 1, 3),
        (1, 0, 4),
        (3, 1, 0),
        (3, 5, 6),
        (0, 7, 1),
        (2, 2, 3),
        (9, 0, 1),
    ]
    for distance in both(refined_mesh(points, triangles), (-1, 1, 0)):
        assert distance[[3, 4, 5, 6]] == pytest.approx([2, 4, 3, 2 + np.sqrt(2)], rel=1e-3)
        assert np.isinf(distance[8:]).all()


def test_vertices_a_rounding_error_apart_are_one():
    points = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1e-7, 0), (1, 1, 0), (1e-7, 1, 0)])
    assert both(refined_mesh(points, [(0, 1, 2), (3, 4, 5)]), (0, 0, 0))[0][4] == pytest.approx(
        np.sqrt(2)
    )


def test_a_gap_joins_parts_that_pass_through_each_other():
    points = [(-1, -1, 0), (1, -1, 0), (0, 1, 0), (0.01, 0, -1), (0.01, -0.3, 1), (0.01, 0.3, 1)]
    refined = refined_mesh(points, [(0, 1, 2), (3, 4, 5)], detail=1, gap=1e-6)
    assert both(refined, (0, 0, 0), tolerance=0.2)[0][3] == pytest.approx(1, abs=0.05)


def test_refining_keeps_the_surface_whole():
    points = np.random.default_rng(0).normal(size=(30, 3)) * (5, 1, 1)
    triangles = ConvexHull(points).simplices.astype(np.int32)
    fine = refine(points, triangles, 0.4, 10**6)
    assert side_lengths(fine.points, fine.triangles).max() <= 0.4
    assert (np.bincount(number_edges(fine.triangles.ravel(), len(fine.points))[0]) == 2).all()
    assert fine.weights @ points[triangles[fine.parent]] == pytest.approx(
        fine.points[fine.triangles], abs=1e-5
    )
    assert measure(fine.points[fine.triangles])[0].sum() == pytest.approx(
        measure(points[triangles])[0].sum()
    )


def test_the_nearest_triangle_is_found_far_from_the_origin():
    rng = np.random.default_rng(0)
    corners = 1e6 + rng.normal(size=(60, 1, 3)) * 3 + rng.normal(size=(60, 3, 3))
    points = 1e6 + rng.normal(size=(40, 3)) * 4
    each = np.array([Finder(x[None]).nearest(points).distance for x in corners])
    finder = Finder(corners)
    found = finder.nearest(points)
    assert found.distance == pytest.approx(each.min(axis=0))
    assert np.linalg.norm(finder.places(found) - points, axis=1) == pytest.approx(found.distance)


def test_the_live_solver_may_stop_early():
    flat = np.random.default_rng(0).random((900, 2))
    refined = refined_mesh(np.column_stack([flat, 0 * flat[:, 0]]), Delaunay(flat).simplices)
    origins = Origins(np.array([(0.3, 0.3, 0.0)]))
    whole = refined.geodesics.quick_distances(origins)
    assert refined.geodesics.quick_distances(origins, 0.25) == pytest.approx(
        np.minimum(whole, 0.25), abs=0.003
    )
