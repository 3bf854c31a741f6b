import numpy as np
import pytest

from blender_texassist.engine.assign import layout
from blender_texassist.engine.assign.scale import shared_unit
from blender_texassist.engine.errors import TexAssistError
from tests.engine.soups import cuboid, layout_of, quad, sheet, sphere, town


def test_a_triangulated_box_has_six_surfaces():
    assert layout_of(cuboid((0, 0, 0), (1, 2, 3)), given=False).count == 6


def test_a_trim_cut_into_a_flat_wall_stays_apart():
    wall = [quad((0, 0, 0), (5, 0, 0), (0, 0, 0.2)), quad((0, 0, 0.2), (5, 0, 0), (0, 0, 3))]
    assert layout_of(wall, given=False).count == 2


def test_the_side_of_a_barrel_is_one_surface():
    angle = np.arange(17) % 16 * np.pi / 8
    rings = [np.stack([np.cos(angle), np.sin(angle), np.full(17, z)], axis=1) for z in (0, 2)]
    assert layout_of([sheet(np.array(rings))], given=False).count == 1


def test_a_dense_sculpt_has_few_surfaces_and_a_pebble_one():
    assert layout_of([sphere(200)], given=False).count < 2500  # of 80,000 quads
    assert (
        layout_of([sphere(12), quad((-50, -50, -1), (100, 0, 0), (0, 100, 0))], given=False).count
        == 2
    )


def test_a_huge_ground_plane_hardly_moves_the_unit():
    plane = quad((-5e4, -5e4, -1), (1e5, 0, 0), (0, 1e5, 0))
    assert layout_of([*town(0), plane]).unit == pytest.approx(layout_of(town(0)).unit, rel=0.15)


@pytest.mark.parametrize("scale", [1.0, 0.01, 39.37])
def test_scenes_that_share_parts_get_the_same_unit(scale):
    source = layout_of(town(0))
    target = layout_of([x * scale for x in town(0)[1:37] + town(1)[100:]])
    assert shared_unit(target, source) == pytest.approx(source.unit * scale, rel=2e-3)


def test_too_many_surfaces_are_refused(monkeypatch):
    monkeypatch.setattr(layout, "MOST_SURFACES", 100)
    with pytest.raises(TexAssistError, match="151 surfaces, past the limit of 100"):
        layout_of(town(0))


def test_a_trim_stays_apart_where_its_border_is_a_triangles_longest_edge():
    a, b, c, d, middle = np.array([(0, 0, 1), (6, 0, 1), (6, 0, 2), (0, 0, 2), (3, 0, 2)], float)
    trim = np.array([[a, b, middle], [a, middle, d], [b, c, middle]])
    found = layout_of([quad((0, 0, -3), (6, 0, 0), (0, 0, 4)), trim], given=False)
    assert np.count_nonzero(found.shell.surface == found.shell.surface[found.face == 0]) == 2
