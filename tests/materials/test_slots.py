"""Slots stay as an artist would keep them, and guesses outlast what artists do to slots."""

import bpy
import pytest

from blender_texassist import api
from tests.building import (
    BLANK,
    HOUSE,
    apply,
    box,
    drawn,
    give,
    guessed,
    house,
    join,
    link,
    material,
    move_slot,
    new_file,
    reopen,
    save,
    select,
    shown,
    slot_names,
    snapshot,
)


def grey_box(name="Blockout", at=(9, 0, 0), placeholder="Grey"):
    material(placeholder).texassist.role = "PLACEHOLDER"
    obj = box(name, at)
    obj.data.materials.append(material(placeholder))
    return obj


def test_a_passing_guess_leaves_no_slot_and_the_artists_spare_one_stays(settings):
    model, bare, spare = box(), box(at=(9, 0, 0)), give(box(at=(18, 0, 0)), [], "Spare")
    settings.live = True
    for name in "ABC":
        apply(model, [0], name)
        assert slot_names(model) == slot_names(bare) == [name]
        assert slot_names(spare) == [None, "Spare", name]
    api.propagate()
    assert material("A").users == 0


def test_an_added_slot_gives_way_to_the_artists_own(settings):
    house(), (blank := box(at=(9, 0, 0)))
    settings.live = True
    select(blank)
    bpy.ops.object.material_slot_add()
    assert slot_names(blank) == ["Brick", "Tile", None]
    blank.active_material = material("Brick")
    bpy.context.view_layer.update()
    assert (slot_names(blank), blank.active_material.name) == (["Tile", "Brick"], "Brick")
    assert (shown(blank), guessed(blank)) == (HOUSE, [True] * 6)


def test_object_linked_slots_move_along_when_one_before_them_goes():
    model, first = house(), box(at=(9, 0, 0))
    api.propagate()
    second = link("Copy", first.data, (18, 0, 0))
    give(first, [5], "Gold")
    second.material_slots[2].link = "OBJECT"
    second.material_slots[2].material = material("Silver")
    for name in ("Gold", "Silver"):
        material(name).texassist.role = "LOCAL"
    give(model, range(6), "Tile")
    api.propagate()
    assert (slot_names(first), slot_names(second)) == (["Tile", "Gold"], ["Tile", "Silver"])
    assert (shown(first), shown(second)) == (["Tile"] * 5 + ["Gold"], ["Tile"] * 5 + ["Silver"])


@pytest.mark.parametrize("reopened", [False, True])
def test_guesses_and_their_placeholders_outlast_renames_slot_moves_and_joins(tmp_path, reopened):
    house()
    first, second = grey_box(), grey_box(at=(18, 0, 0), placeholder="White")
    bare = box(at=(27, 0, 0))
    api.propagate()
    for name in ("Brick", "Grey"):
        material(name).name = f"Old {name}"
    move_slot(first, 0, "DOWN")
    join(give(box("All", (36, 0, 0)), range(6), "Gold"), first, second, bare)
    if reopened:
        reopen(save(tmp_path / "joined.blend"))
    joined = bpy.data.objects["All"]
    assert api.clear_guesses() == 18
    assert [shown(joined).count(x) for x in ("Gold", "Old Grey", "White", None)] == [6] * 4
    assert set(slot_names(joined)) == {"Gold", "Old Grey", "White", None}
    assert "texassist_stamps" not in bpy.context.scene


def test_a_placeholder_comes_back_after_its_unused_slot_was_removed():
    house(), (blockout := grey_box())
    api.propagate()
    select(blockout)
    bpy.ops.object.material_slot_remove_unused()
    api.clear_guesses()
    assert (shown(blockout), slot_names(blockout)) == (["Grey"] * 6, ["Grey"])


def test_a_new_material_with_a_guesss_former_name_is_an_example():
    house(), (blank := box(at=(9, 0, 0)))
    api.propagate()
    material("Brick").name = "Old"
    give(blank, [0], "Brick")
    assert guessed(blank) == [False] + [True] * 5


def test_guesses_stay_guesses_in_a_file_that_renames_their_materials(tmp_path):
    house(), box("Blank", (9, 0, 0))
    api.propagate()
    path = save(tmp_path / "kit.blend")
    new_file()
    house()
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Blank")
    blank = bpy.data.objects["Blank"]
    assert shown(blank)[0] == "Brick.001"
    api.clear_guesses()
    assert shown(blank) == BLANK


@pytest.mark.parametrize(("slots", "offset"), [("-O", 1), ("-O", 50), ("O-", -1)])
def test_an_outline_stays_where_solidify_finds_it(slots, offset):
    house(), (toon := box(at=(9, 0, 0)))
    material("Outline").texassist.role = "LOCAL"
    for slot in slots:
        toon.data.materials.append(material("Outline") if slot == "O" else None)
    toon.data.polygons.foreach_set("material_index", [slots.index("-")] * 6)
    hull = toon.modifiers.new("Hull", "SOLIDIFY")
    hull.material_offset = offset
    before = snapshot()
    api.propagate()
    assert None not in shown(toon)
    assert drawn(toon) == shown(toon) + ["Outline"] * 6
    api.clear_guesses()
    assert (snapshot(), hull.material_offset) == (before, offset)


def test_a_bevel_keeps_its_material_when_a_slot_before_it_goes():
    model, blank = house(), box(at=(9, 0, 0))
    api.propagate()
    blank.data.materials.append(material("Edge"))
    blank.modifiers.new("Bevel", "BEVEL").material = 2
    give(model, range(6), "Tile")
    api.propagate()
    assert (slot_names(blank), drawn(blank).count("Edge")) == (["Tile", "Edge"], 20)


def test_a_material_goes_to_one_copy_where_copies_may_differ(settings):
    house(), (chair := box(at=(9, 0, 0)))
    copy = link("Copy", chair.data, (18, 0, 0))
    settings.vary_copies = True
    api.propagate()
    select(copy)
    bpy.ops.texassist.apply_material(material=material("Gold").name)
    assert (shown(chair), shown(copy)) == (HOUSE, ["Gold"] * 6)


@pytest.mark.parametrize("name", ["IOR", "Anisotropic", "Coat Roughness", "Thin Film Thickness"])
def test_any_edit_makes_the_default_material_the_artists(name):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    house(at=(9, 0, 0))
    material("Material").node_tree.nodes["Principled BSDF"].inputs[name].default_value += 0.3
    api.propagate()
    assert shown(bpy.data.objects["Cube"]) == ["Material"] * 6
