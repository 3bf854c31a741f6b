import bpy
import numpy as np
import pytest

from blender_texassist import api
from tests.building import box, edit, give, house, link, material, textured, uvs


def size_of(obj, face):
    return np.ptp(uvs(obj)[4 * face : 4 * face + 4], axis=0)


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_a_blockout_gets_uvs_that_run_on_along_a_wall(mode):
    model, blank = house(), box(at=(0, 2, 0))
    if mode == "EDIT":
        edit(blank, model)
    api.propagate()
    if mode == "EDIT":
        bpy.ops.object.mode_set(mode="OBJECT")
    assert size_of(model, 0) == pytest.approx((1, 1.5))  # a 2 by 3 wall, and tiles of 2
    shared = {tuple(x) for x in uvs(model)[:4].round(5)} & {
        tuple(x) for x in uvs(blank)[:4].round(5)
    }
    assert len(shared) == 2


def test_new_uvs_take_the_density_of_the_examples_and_old_ones_stay():
    model, blank = house(), box(at=(9, 0, 0))
    square = np.tile(np.array([(0, 0), (6, 0), (6, 4), (0, 4)], np.float32), (6, 1))
    model.data.uv_layers.new().uv.foreach_set("vector", square.ravel())
    api.propagate()
    assert np.array_equal(uvs(model), square)
    assert size_of(blank, 0) == pytest.approx((4, 6))


def test_uvs_follow_the_tile_size_until_the_artist_edits_them():
    house(), (blank := box(at=(9, 0, 0)))
    api.propagate()
    blank.data.uv_layers[0].uv[0].vector.x += 0.25
    edited = uvs(blank)[:4]
    material("Brick").texassist.tile_size = 0.5
    api.propagate()
    assert size_of(blank, 1) == pytest.approx((4, 6))
    api.clear_guesses()
    assert np.array_equal(uvs(blank)[:4], edited)
    assert not uvs(blank)[4:].any()


def test_a_shared_mesh_is_aligned_to_its_object():
    house(), (blank := box(at=(9.3, 0.7, 0)))
    blank.rotation_euler.z = 0.4
    link("Copy", blank.data, (20, 0, 0))
    api.propagate()
    assert np.abs(uvs(blank)[:4, 0]) == pytest.approx([0.5] * 4)


def test_texels_are_square_and_can_turn_to_fit(tmp_path, settings):
    tall = give(box(size=(1, 1, 4)), range(6), textured("Plank", tmp_path / "wide.png", (32, 8)))
    api.propagate()
    assert size_of(tall, 0) == pytest.approx((0.5, 8))
    settings.turn_uvs = True
    api.propagate()
    assert size_of(tall, 0) == pytest.approx((2, 2))


def test_a_colour_picked_from_a_palette_image_is_kept(tmp_path):
    model = give(box(), range(6), textured("Palette", tmp_path / "palette.png"))
    model.data.uv_layers.new().uv.foreach_set("vector", [0.3, 0.6] * 24)
    api.propagate()
    assert uvs(model) == pytest.approx(np.tile((0.3, 0.6), (24, 1)))


def test_uvs_can_be_left_out(settings):
    settings.make_uvs = False
    house(), (blank := box(at=(9, 0, 0)))
    api.propagate()
    assert not blank.data.uv_layers


def test_only_stretched_primitives_are_redone_and_only_when_asked():
    cubes = []
    for x, scale in ((0, (1, 1, 1)), (9, (1, 5, 2))):
        bpy.ops.mesh.primitive_cube_add(location=(x, 0, 0))
        cubes.append(give(bpy.context.object, range(6), "Brick"))
        cubes[-1].scale = scale
    stock = uvs(cubes[0])
    api.propagate()
    assert np.array_equal(uvs(cubes[1]), stock)
    bpy.ops.texassist.redo_stretched_uvs()
    api.propagate()
    assert np.array_equal(uvs(cubes[0]), stock)
    assert size_of(cubes[1], 0) == pytest.approx((10 / 8, 4 / 8))  # the plain cube's density
