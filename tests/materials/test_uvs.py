import bpy
import numpy as np
import pytest

from blender_texassist import api
from tests.building import (
    apply,
    box,
    edit,
    give,
    house,
    link,
    material,
    primitive,
    repeats,
    shown,
    snapshot,
    textured,
    uvs,
)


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


@pytest.mark.parametrize("kind", ["point", "line", "nudged", "turned"])
def test_uvs_that_anyone_made_stay(brick, kind):
    model = give(primitive("cube"), range(6), brick)
    target = primitive("cube", (3, 0.2, 1))
    for obj in (model, target):
        uv = uvs(obj)
        if kind == "nudged":
            uv[5] -= 0.05
        else:
            uv = {"point": uv * 0 + 0.3, "line": uv * (0, 1) + (0.3, 0), "turned": uv[:, ::-1]}[
                kind
            ]
        obj.data.uv_layers[0].uv.foreach_set("vector", uv.astype(np.float32).ravel())
    before = uvs(model), uvs(target)
    api.propagate()
    assert shown(target) == ["Brick"] * 6
    assert np.array_equal((uvs(model), uvs(target)), before)


def test_uvs_can_be_left_out(settings):
    settings.make_uvs = False
    house(), (blank := box(at=(9, 0, 0)))
    api.propagate()
    assert not blank.data.uv_layers


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("cube", {}),
        ("plane", {}),
        ("grid", {}),
        ("circle", {"fill_type": "NGON"}),
        ("cylinder", {}),
        ("cylinder", {"vertices": 12, "end_fill_type": "TRIFAN"}),
        ("cylinder", {"vertices": 4}),
        ("cone", {}),
    ],
)
def test_a_scaled_primitive_gets_undistorted_uvs_at_real_size_until_cleared(brick, kind, options):
    model, target = give(primitive("cube"), range(6), brick), primitive(kind, (2, 2, 3), **options)
    before = snapshot()
    api.propagate()
    assert repeats(target) == pytest.approx(0.5, abs=0.01)
    assert snapshot()[model.name] == before[model.name]
    brick.texassist.tile_size, target.scale.x = 1, 3
    api.propagate()
    assert repeats(target) == pytest.approx(1, abs=0.02)
    api.clear_guesses()
    assert snapshot() == before


@pytest.mark.parametrize("kind", ["uv_sphere", "ico_sphere", "torus"])
def test_a_round_primitive_gets_uvs_at_about_real_size(brick, kind):
    give(box(), range(6), brick)
    target = primitive(kind, (6, 6, 6))
    api.propagate()
    assert 0.4 < np.median(repeats(target)) < 0.501


def test_a_column_has_one_seam(brick):
    give(box(), range(6), brick)
    column = primitive("cylinder")
    api.propagate()
    sides = [x for face in column.data.polygons if face.loop_total == 4 for x in face.loop_indices]
    assert len(np.unique(uvs(column)[sides].round(3), axis=0)) == 2 * 33


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("change", ["extrude", "subdivide"])
def test_a_cube_that_is_modelled_on_keeps_getting_uvs(brick, change, when):
    give(box(), range(6), brick)
    wall = primitive("cube", (3, 0.2, 1))
    if when == "after":
        api.propagate()
    edit(wall, faces=[5])
    if change == "extrude":
        bpy.ops.mesh.extrude_region_move(TRANSFORM_OT_translate={"value": (0, 0, 1)})
    else:
        bpy.ops.mesh.subdivide(number_cuts=2)
    bpy.ops.object.mode_set(mode="OBJECT")
    api.propagate()
    brick.texassist.tile_size = 4
    api.propagate()
    assert repeats(wall) == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("way", ["panel", "assign", "confirm"])
def test_a_walls_example_is_mapped_like_its_guesses(brick, way):
    wall = primitive("cube", (3, 0.2, 1))
    if way == "panel":
        apply(wall, [3], "Brick")
        assert repeats(wall)[12:16] == pytest.approx(0.5)
    else:
        give(wall, [3], brick)
    api.propagate()
    if way == "confirm":
        api.confirm(), api.clear_guesses()
    brick.texassist.tile_size = 1
    api.propagate()
    assert repeats(wall) == pytest.approx(1)


def test_cut_faces_are_mapped_like_their_wall(brick):
    wall, cutter = primitive("cube", (3, 0.2, 1)), primitive("cube", (0.5, 1, 0.3))
    wall.modifiers.new("Window", "BOOLEAN").object = cutter
    apply(wall, [3], "Brick")
    api.propagate()
    seen = wall.evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert len(seen.data.polygons) > 6
    assert repeats(seen) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("way", "size"), [("slot", 9), ("panel", 1), ("clipped", 9)])
def test_a_picture_on_a_plane_stays(brick, way, size):
    poster = primitive("plane", (size, 0.7 * size, 1))
    before = uvs(poster)
    if way == "clipped":
        brick.node_tree.nodes["Image Texture"].extension = "CLIP"
    give(poster, [0], brick) if way == "slot" else apply(poster, [0], "Brick")
    api.propagate()
    assert np.array_equal(uvs(poster), before)


def test_a_lawn_is_no_picture(brick):
    apply(lawn := primitive("plane", (15, 15, 1)), [0], "Brick")
    assert repeats(lawn) == pytest.approx(0.5)


def test_a_plain_colour_leaves_a_primitives_uvs(brick):
    model, target = give(box(), range(6), brick), primitive("cube", (3, 0.2, 1))
    before = uvs(target)
    api.propagate()
    give(model, range(6), "Paint")
    api.propagate()
    assert np.array_equal(uvs(target), before)


def test_a_stretched_primitive_with_the_artists_material_is_redone_only_when_asked(brick):
    plain, stretched = (give(primitive("cube", x), range(6), brick) for x in ((1, 1, 1), (1, 5, 2)))
    stock = uvs(plain)
    api.propagate()
    assert np.array_equal(uvs(stretched), stock)
    bpy.ops.texassist.redo_stretched_uvs()
    stretched.scale.x = 4
    api.propagate(), api.clear_guesses()
    assert np.array_equal(uvs(plain), stock)
    assert repeats(stretched) == pytest.approx(0.5)


def test_the_artists_new_map_is_left_alone():
    house(), (blank := box(at=(9, 0, 0)))
    api.propagate()
    copied = uvs(blank)
    blank.data.uv_layers.new(name="Lightmap").active_render = True
    material("Brick").texassist.tile_size = 5
    api.propagate(), api.clear_guesses()
    assert blank.data.uv_layers.keys() == ["Lightmap"]
    assert np.array_equal(uvs(blank), copied)


def test_another_attribute_may_have_the_maps_name():
    house(), (blank := box(at=(9, 0, 0)))
    blank.data.attributes.new("UVMap", "FLOAT_VECTOR", "CORNER")
    api.propagate()
    assert repeats(blank) == pytest.approx(0.5)
    assert blank.data.attributes["UVMap"].data_type == "FLOAT_VECTOR"


def test_doubling_made_uvs_is_an_edit():
    house(), (blank := box(at=(9, 0, 0)))
    api.propagate()
    doubled = 2 * uvs(blank)
    blank.data.uv_layers[0].uv.foreach_set("vector", doubled.ravel())
    api.propagate(), api.clear_guesses()
    assert np.array_equal(uvs(blank), doubled)
