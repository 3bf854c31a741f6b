"""Live mode in the background, and the artist's "leave this alone"."""

import bpy
import bmesh
import pytest

from blender_texassist import api
from blender_texassist.materials.live import updating, watcher
from tests.building import (
    BLANK,
    HOUSE,
    box,
    edit,
    give,
    guessed,
    house,
    link,
    material,
    press_assign,
    reopen,
    save,
    shown,
    slot_names,
)


def update():
    bpy.context.view_layer.update()


@pytest.fixture
def street(settings):
    objects = house("A"), box("B", at=(9, 0, 0)), box("C", at=(18, 0, 0))
    settings.live = True
    update()
    return objects


def test_live_mode_is_off_until_it_is_started(settings):
    house(), (blank := box(at=(9, 0, 0)))
    update()
    assert (settings.live, shown(blank)) == (False, BLANK)
    settings.live = True
    update()
    assert shown(blank) == HOUSE


@pytest.mark.parametrize("route", ["script", "assign", "slot", "link"])
def test_the_scene_follows_a_change_by_any_route(street, route):
    model, _, other = street
    if route == "script":
        give(model, [4, 5], "Gold")
    elif route == "assign":
        edit(model, faces=[4, 5])
        press_assign(model, "Gold")
    else:
        if route == "link":
            model.material_slots[2].link = "OBJECT"
        model.material_slots[2].material = material("Gold")
    update()
    assert shown(other) == ["Brick"] * 4 + ["Gold"] * 2


def test_new_and_moved_geometry_is_ranked(street):
    added = box(at=(27, 0, 0))
    update()
    assert shown(added) == HOUSE
    bpy.data.objects.remove(street[0])
    update()
    assert shown(added) == BLANK


def test_its_own_writes_and_unrelated_updates_cause_no_work(street, monkeypatch):
    camera = link("Camera", bpy.data.cameras.new("Camera"))
    update()
    runs, run = [], updating.update
    monkeypatch.setattr(
        updating, "update", lambda *args, **kwargs: runs.append(1) or run(*args, **kwargs)
    )
    give(street[0], [0], "Tile")
    update(), update()
    camera.location.x = 3
    update()
    street[1].select_set(True)
    update()
    assert len(runs) == 1


def test_a_first_slot_in_edit_mode_does_not_make_every_face_an_example(settings):
    bare, other = box(), box(at=(9, 0, 0))
    settings.live = True
    edit(bare, faces=range(6))
    update()
    bare.data.materials.append(material("Brick"))
    update()
    assert shown(bare) == shown(other) == BLANK
    edit(bare, faces=[0])
    press_assign(bare, "Brick")
    update()
    assert (shown(other), guessed(bare)) == (["Brick"] * 6, [False] + [True] * 5)


@pytest.mark.parametrize("live", [True, False])
def test_assign_confirms_the_faces_that_were_already_right(street, settings, live):
    settings.live = live
    edit(street[1], faces=[0, 1, 5])
    update()
    press_assign(street[1], "Brick")
    update()
    assert guessed(street[1]) == [False, False, True, True, True, False]


@pytest.mark.parametrize("live", [True, False])
def test_assign_confirms_where_it_changes_nothing(street, settings, live):
    settings.live = live
    edit(street[1], faces=[0, 1])
    street[1].active_material_index = slot_names(street[1]).index("Brick")
    bpy.ops.object.material_slot_assign("EXEC_DEFAULT", True)  # as a button, it is remembered
    update()
    assert guessed(street[1]) == [False, False, True, True, True, True]
    edit(street[1], faces=[2])
    assert guessed(street[1])[2]


@pytest.mark.parametrize("live", [True, False])
def test_moving_slots_in_edit_mode_confirms_nothing(street, settings, live):
    settings.live = live
    edit(street[1], faces=[0])
    street[1].active_material_index = 1
    bpy.ops.object.material_slot_move(direction="UP")
    update()
    assert (shown(street[1]), guessed(street[1])) == (HOUSE, [True] * 6)


def drop(obj, face, name):
    obj.material_slots[obj.data.polygons[face].material_index].material = material(name)
    update()


@pytest.mark.parametrize("name", ["Gold", "Tile"])
def test_a_drop_on_a_guess_leaves_the_examples_and_makes_one_more(settings, monkeypatch, name):
    row = give(give(box(copies=40), [0], "Brick"), [5], "Tile")
    settings.live = True
    update()
    face = shown(row).index("Brick", 100)
    # There is no pointer without a window; the window tests use a real one.
    monkeypatch.setattr(watcher, "find_pointer", lambda: (None, 0, 0))
    monkeypatch.setattr(updating, "face_under", lambda *_: (row.session_uid, face))
    drop(row, face, name)
    examples = {i: x for i, x in enumerate(shown(row)) if not guessed(row)[i]}
    assert examples == {0: "Brick", 5: "Tile", face: name}
    assert len(set(slot_names(row))) == len(slot_names(row))


def test_a_slot_that_is_changed_with_no_pointer_is_meant_whole(settings):
    row = give(box(copies=40), [0], "Brick")
    settings.live = True
    update()
    drop(row, 0, "Gold")
    assert (set(shown(row)), guessed(row).count(False)) == ({"Gold"}, 1)


def test_a_large_slot_of_guesses_keeps_its_new_material_and_teaches_little(street):
    row = box(at=(40, 0, 0), copies=40)
    update()
    walls = [face for face, name in enumerate(shown(row)) if name == "Brick"]
    drop(row, walls[0], "Gold")
    assert {shown(row)[face] for face in walls} == {"Gold"}
    assert guessed(row).count(False) == 1


def test_a_drop_on_a_small_prop_is_meant_for_all_of_its_slot(street):
    drop(street[1], 0, "Gold")
    assert (shown(street[1])[:4], guessed(street[1])[:4]) == (["Gold"] * 4, [False] * 4)


def test_without_live_mode_a_swapped_slot_is_the_artists_work():
    house(), (blank := box(at=(9, 0, 0)))
    api.propagate()
    drop(blank, 0, "Gold")
    api.clear_guesses()
    assert shown(blank) == ["Gold"] * 4 + [None] * 2


def test_moving_slots_about_changes_nothing(street):
    bpy.context.view_layer.objects.active = street[1]
    street[1].active_material_index = 1
    bpy.ops.object.material_slot_move(direction="UP")
    update()
    assert (shown(street[1]), guessed(street[1])) == (HOUSE, [True] * 6)


def test_what_is_left_alone_stays_so_after_reopening(tmp_path):
    house("Model")
    names = ("Face", "Object", "Collected", "Wire", "Frozen", "Free")
    face, ignored, collected, wire, frozen, _ = (
        box(x, at=(9 + 9 * i, 0, 0)) for i, x in enumerate(names)
    )
    ignored.texassist.use, wire.display_type = "NEVER", "WIRE"
    collection = bpy.data.collections.new("Props")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(collected)
    collection.texassist.ignore = True
    edit(face, faces=[5])
    bpy.ops.texassist.ignore()
    bpy.ops.object.mode_set(mode="OBJECT")
    api.propagate()
    face.select_set(False), frozen.select_set(True)
    bpy.ops.texassist.freeze()
    objects = reopen(save(tmp_path / "scene.blend"))
    material("Tile").texassist.role = "LOCAL"
    api.propagate()
    assert [shown(objects[name]) for name in ("Model", *names)] == [
        HOUSE,
        ["Brick"] * 5 + [None],
        BLANK,
        BLANK,
        BLANK,
        HOUSE,
        ["Brick"] * 6,
    ]
    api.clear_guesses()
    assert (shown(objects["Frozen"]), guessed(objects["Frozen"])) == (HOUSE, [True] * 6)


def test_a_rejected_material_stays_rejected(tmp_path):
    house(), (blank := box("Blank", at=(9, 0, 0)))
    api.propagate()
    edit(blank, faces=[5])
    bpy.ops.texassist.reject()
    bpy.ops.object.mode_set(mode="OBJECT")
    blank = reopen(save(tmp_path / "scene.blend"))["Blank"]
    api.propagate()
    assert shown(blank) == [*HOUSE[:5], "Brick"]
    assert [m.name for m, _ in api.rank(blank, 5)] == ["Brick"]


def test_an_example_can_be_made_a_target_again(street):
    give(street[1], [0], "Gold")
    edit(street[1], faces=[0])
    bpy.ops.texassist.release()
    assert shown(street[1]) == shown(street[2]) == HOUSE


def test_faces_can_be_found_by_likeness_and_by_doubt():
    def selected(obj):
        return (
            [f.index for f in bmesh.from_edit_mesh(obj.data).faces if f.select]
            if obj.mode == "EDIT"
            else []
        )

    model, copy = house(), box(at=(9, 0, 0))
    odd = box(at=(30, 0, 0), size=(0.1, 9, 0.1))
    edit(model, faces=[0])
    bpy.ops.texassist.select_alike()
    assert {0, 2} <= set(selected(copy))
    assert selected(odd) == []
    sure = [api.rank(odd, face)[0][1] for face in range(6)]
    bpy.ops.texassist.select_unsure(below=max(sure) + 1e-3)
    assert (selected(odd), selected(model)) == (list(range(6)), [])
