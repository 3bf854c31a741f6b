"""Finish, and replacing a material."""

import bpy
import numpy as np
import pytest

from blender_texassist import api
from blender_texassist.blender_io.files.scene_files import open_file, save_file
from tests.building import (
    HOUSE,
    apply,
    box,
    cut_window,
    drawn,
    edit,
    give,
    guessed,
    house,
    link,
    material,
    primitive,
    repeats,
    shown,
    slot_names,
    snapshot,
    uvs,
)


def notes():
    blocks = [*bpy.data.meshes, *bpy.data.objects, bpy.context.scene]
    names = [name for block in blocks for name in block.keys()]  # noqa: SIM118
    names += [attribute.name for mesh in bpy.data.meshes for attribute in mesh.attributes]
    return {name for name in names if "texassist_" in name}


@pytest.mark.parametrize("way", ["api", "button"])
def test_finish_leaves_the_look_and_nothing_else(settings, brick, tmp_path, way):
    material("Grey").texassist.role = "PLACEHOLDER"
    wall, blockout = primitive("cube", (3, 0.2, 1.5), (0, 0, 1.5)), box(at=(9, 0, 0))
    cut_window(wall, (0, 0, 1))
    give(give(blockout, range(6), "Grey"), [], "Spare")
    settings.live = True
    apply(wall, [3], "Brick"), apply(wall, [5], "Tile"), apply(wall, [5], "Slate")
    edit(blockout, faces=[0])
    bpy.ops.texassist.freeze()
    before = drawn(wall), drawn(blockout)
    if way == "api":
        assert api.finish() > 6
    else:
        bpy.ops.texassist.finish()
    assert (drawn(wall), drawn(blockout)) == before
    assert (notes(), settings.live, material("Tile").users) == (set(), False, 0)
    assert sorted(slot_names(wall)) == sorted(set(drawn(wall)))
    assert sorted(slot_names(blockout)) == sorted({"Spare", *drawn(blockout)})
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    finished = snapshot()
    assert (api.clear_guesses(), api.propagate().changed) == (0, 0)
    assert snapshot() == finished
    name = wall.name
    save_file(tmp_path / "house.glb"), open_file(tmp_path / "house.glb")
    assert set(drawn(bpy.data.objects[name])) == set(before[0])


def test_finish_keeps_to_its_objects():
    house(), (first := box(at=(9, 0, 0))), (second := box(at=(18, 0, 0)))
    api.propagate()
    mapped = uvs(first)
    assert api.finish([first]) == 6
    assert api.clear_guesses() == 6
    assert (shown(first), shown(second)) == (HOUSE, [None] * 6)
    assert np.array_equal(uvs(first), mapped)


@pytest.mark.parametrize("name", ["Stone", "Tile"])
@pytest.mark.parametrize("live", [False, True])
def test_a_replaced_material_keeps_examples_and_guesses_apart(settings, name, live):
    model, blank = house(), box(at=(9, 0, 0))
    api.propagate()
    settings.live = live
    blank.data.polygons[0].hide = True
    assert api.replace_material(material("Brick"), material(name)) == 8
    assert shown(model) == shown(blank) == [name] * 4 + ["Tile"] * 2
    assert (guessed(model), guessed(blank)) == ([False] * 6, [True] * 6)
    assert (sorted(slot_names(blank)), slot_names(model).count(name)) == (sorted({name, "Tile"}), 1)
    assert (api.propagate().changed, material("Brick").users) == (0, 0)


def test_replacing_reaches_what_modifiers_and_curves_draw_and_the_uvs_follow(brick):
    wall = primitive("cube", (3, 0.2, 1.5), (0, 0, 1.5))
    cut_window(wall, (0, 0, 1))
    apply(wall, [3], "Brick")
    api.propagate()
    words = link("Words", bpy.data.curves.new("Words", "FONT"), (0, 9, 0))
    words.data.materials.append(brick)
    stone = brick.copy()
    stone.name, stone.texassist.tile_size = "Stone", 0.5
    bpy.ops.texassist.replace_material(old="Brick", new="Stone")
    assert (set(drawn(wall)), slot_names(words)) == ({"Stone"}, ["Stone"])
    assert repeats(wall) == pytest.approx(2)


def test_an_outline_can_be_replaced_and_outlasts_finishing():
    house(), (toon := give(box(at=(9, 0, 0)), [], "Ink"))
    toon.modifiers.new("Hull", "SOLIDIFY").material_offset = 1
    api.propagate()
    api.replace_material(material("Ink"), material("Sepia"))
    api.finish()
    assert drawn(toon) == shown(toon) + ["Sepia"] * 6


def test_replacing_spares_a_copy_out_of_scope():
    house(), (first := box(at=(9, 0, 0)))
    second = link("Copy", first.data, (18, 0, 0))
    api.propagate()
    api.replace_material(material("Brick"), material("Stone"), [first])
    assert (shown(first), shown(second)) == (["Stone"] * 4 + ["Tile"] * 2, HOUSE)
    assert guessed(first) == guessed(second) == [True] * 6


def test_replacing_outlasts_the_next_propagate_after_a_transfer(tmp_path):
    model = house()
    api.save_style(tmp_path / "style.blend")
    bpy.data.objects.remove(model)
    blank = box()
    api.transfer(tmp_path / "style.blend")
    api.replace_material(blank.material_slots[shown(blank)[0]].material, material("Stone"))
    api.propagate()
    assert shown(blank)[:4] == ["Stone"] * 4


def test_what_is_no_material_is_named():
    house()
    with pytest.raises(api.TexAssistError, match="Expected a Blender material, and got 'Brick'"):
        api.replace_material("Brick", material("Stone"))
