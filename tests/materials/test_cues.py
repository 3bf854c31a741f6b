"""Objects, names and placeholders as cues. In each scene the shapes alone could not tell."""

import bpy
import bmesh
import numpy as np
import pytest
from mathutils import Vector

from blender_texassist import api
from blender_texassist.api import TexAssistError
from blender_texassist.blender_io import stored
from blender_texassist.blender_io.files.scene_files import open_file, save_file
from blender_texassist.materials.current import current_session
from tests.building import (
    box,
    edit,
    from_bmesh,
    give,
    link,
    material,
    new_file,
    press_assign,
    reopen,
    save,
    shown,
    snapshot,
    textured,
)
from tests.cli.test_batch import texassist

KINDS = [0, 1, 2, 2, 0, 1, 1, 0, 2, 0, 0, 2, 1, 2, 1, 0, 2, 1]
NAMES = ["Crate", "Fridge", "Pillar"]
MATERIALS = ["Wood", "Steel", "Stone"]
COLOURS = [(0.6, 0.3, 0.1), (0.2, 0.2, 0.7), (0.1, 0.6, 0.2)]
WANTED = [[MATERIALS[kind]] * 6 for kind in KINDS]


def boxes(cue, seed=0):
    """Boxes of random sizes in a grid, whose kind shows only in the cue."""
    rng, made = np.random.default_rng(seed), []
    for number, kind in enumerate(KINDS):
        place = (5 * (number % 6), 5 * (number // 6), 0)
        name = NAMES[kind] if cue == "names" else "Cube"
        made.append(obj := box(name, place, rng.uniform(1.5, 2.5, 3)))
        if cue == "parents":
            obj.parent = bpy.data.objects.get(NAMES[kind]) or link(NAMES[kind], None)
        elif cue == "collections":
            move_to_collection(obj, NAMES[kind])
        elif cue == "colours":
            obj.data.materials.append(material(f"Colour {kind}", COLOURS[kind]))
    return made


def move_to_collection(obj, name):
    if name not in bpy.data.collections:
        bpy.context.scene.collection.children.link(bpy.data.collections.new(name))
    bpy.context.scene.collection.objects.unlink(obj)
    bpy.data.collections[name].objects.link(obj)


def finish(objects, count):
    """Give the first objects their materials, as dropping one on an object does."""
    for obj, kind in zip(objects[:count], KINDS, strict=False):
        obj.data.materials.clear()
        obj.data.materials.append(material(MATERIALS[kind]))


def with_cue(cue, seed=0):
    objects = boxes(cue, seed)
    if cue == "colours":
        api.make_placeholders()
    return objects


CUES = ["names", "parents", "collections", "colours"]


@pytest.mark.parametrize("cue", CUES)
def test_two_examples_of_a_kind_are_enough(cue):
    objects = with_cue(cue)
    finish(objects, 6)
    api.propagate()
    assert list(map(shown, objects)) == WANTED


@pytest.mark.parametrize("through", ["scene", "style"])
@pytest.mark.parametrize("cue", CUES)
def test_a_revised_model_gets_its_materials_back(tmp_path, cue, through):
    finish(with_cue(cue), len(KINDS))
    path = tmp_path / "first.blend"
    if through == "style":
        api.save_style(path)
    else:
        save(path)
    new_file()
    revised = with_cue(cue, seed=1)
    api.transfer(path)
    assert list(map(shown, revised)) == WANTED


def test_a_transfer_reads_the_names_that_the_source_has_in_its_own_file(tmp_path):
    finish(boxes("collections"), len(KINDS))
    path = save(tmp_path / "first.blend")
    api.analyze()
    theirs = current_session().survey.soup()[0].names
    new_file()
    boxes("collections", seed=1)
    api.transfer(path)
    (source,) = current_session()._sources
    assert sorted(source.soup.names) == sorted(theirs)


@pytest.mark.parametrize("worked_in_place", [False, True])
def test_replace_follows_the_old_materials(tmp_path, worked_in_place):
    if worked_in_place:
        boxes("colours")
        for kind in range(3):
            textured(f"Colour {kind}", tmp_path / f"{kind}.png")
    else:
        finish(with_cue("colours"), len(KINDS))
    source = save(tmp_path / "first.blend")
    new_file()
    boxes("colours", seed=1)
    target = save(tmp_path / "revised.blend")
    assert (
        texassist("transfer", source, target, "--replace", "--output", tmp_path / "done").returncode
        == 0
    )
    objects = sorted(reopen(tmp_path / "done" / "revised.blend"), key=lambda obj: obj.name)
    if worked_in_place:
        images = [obj.active_material.node_tree.nodes["Image Texture"].image for obj in objects]
        assert [image.name for image in images] == [f"{kind}.png" for kind in KINDS]
        assert all(len(set(shown(obj))) == 1 for obj in objects)
    else:
        assert list(map(shown, objects)) == WANTED


def test_placeholders_of_an_unrelated_import_do_not_sway_a_transfer(tmp_path):
    results = []
    for has_placeholders in (False, True):
        new_file()
        objects = boxes("names")
        if has_placeholders:
            for number, obj in enumerate(objects):
                obj.data.materials.append(material(f"Other {number % 2}", (number % 2, 1, 1)))
            api.make_placeholders()
        finish(objects, len(KINDS))
        path = save(tmp_path / f"{has_placeholders}.blend")
        new_file()
        target = with_cue("colours", seed=1)
        api.transfer(path)
        results.append([[(m.name, c) for m, c in api.rank(obj, 0)] for obj in target])
    assert results[0] == results[1]


def test_a_rename_counts_at_the_next_live_click(settings):
    objects = boxes("none")
    finish(objects, 5)
    settings.live = True
    bpy.context.view_layer.update()
    for obj, kind in zip(objects, KINDS, strict=True):
        obj.name = NAMES[kind]
    give(objects[5], range(6), MATERIALS[KINDS[5]])
    bpy.context.view_layer.update()
    assert list(map(shown, objects)) == WANTED


def test_a_click_on_a_placeholder_needs_no_new_analysis(settings):
    objects = with_cue("colours")
    settings.live = True
    bpy.context.view_layer.update()
    analysis = current_session().analysis
    for obj, kind in zip(objects[:6], KINDS, strict=False):
        edit(obj, faces=range(6))
        press_assign(obj, MATERIALS[kind])
        bpy.ops.object.mode_set(mode="OBJECT")
        api.confirm([obj])
    assert current_session().analysis is analysis
    assert list(map(shown, objects)) == WANTED


def test_placeholders_outlast_saving_and_clearing_gives_them_back(tmp_path):
    objects = boxes("colours")
    for kind in range(3):
        material(f"Colour {kind}").texassist.role = "PLACEHOLDER"
    before = snapshot()
    for obj, kind in zip(objects[:6], KINDS, strict=False):
        give(obj, range(6), MATERIALS[kind])  # the slot that this leaves unused tells what it had
    api.propagate()
    objects = sorted(reopen(save(tmp_path / "work.blend")), key=lambda obj: obj.name)
    assert api.propagate().changed == 0
    assert list(map(shown, objects)) == WANTED
    api.clear_guesses()
    assert all(snapshot()[obj.name] == before[obj.name] for obj in objects[6:])
    assert all(stored.PLACEHOLDER in obj.data.attributes for obj in objects[:6])


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".fbx", ".usdc"])
def test_the_button_takes_an_imports_colours_and_spares_its_textures(tmp_path, suffix):
    boxes("colours")
    box("Poster", (-9, 0, 0)).data.materials.append(textured("Print", tmp_path / "print.png"))
    save_file(tmp_path / f"model{suffix}")
    open_file(tmp_path / f"model{suffix}")
    assert bpy.ops.texassist.make_placeholders() == {"FINISHED"}
    marked = [x.name for x in bpy.data.materials if x.texassist.role == "PLACEHOLDER"]
    assert [name.replace("_", " ") for name in marked] == ["Colour 0", "Colour 1", "Colour 2"]


def test_the_button_spares_the_artists_own_flat_materials():
    objects = with_cue("colours")
    finish(objects, 6)
    with pytest.raises(TexAssistError, match="no flat-coloured material"):
        api.make_placeholders()
    own = give(box("Own", (-9, 0, 0)), range(6), "Paint")
    second_import = give(box("New", (-19, 0, 0)), range(6), "Colour 7")
    second_import.select_set(True)
    bpy.ops.texassist.make_placeholders()
    assert material("Colour 7").texassist.role == "PLACEHOLDER"
    assert own.material_slots[1].material.texassist.role == "NORMAL"


def test_round_objects_come_out_plain():
    rng, objects = np.random.default_rng(0), boxes("names")[:6]
    for number in range(8):
        mesh = bmesh.new()
        bmesh.ops.create_monkey(mesh)
        objects.append(from_bmesh("Statue", mesh, (5 * number, -6, 1)))
        objects[-1].rotation_euler = rng.uniform(-1, 1, 3)
    finish(objects, 6)
    give(objects[6], range(500), "Bronze")
    api.propagate()
    assert all(set(shown(obj)) == {"Bronze"} for obj in objects[6:])


@pytest.mark.parametrize("touching", [True, False])
def test_a_face_with_no_area_follows_its_object(touching):
    objects = boxes("names")
    mesh = bmesh.new()
    mesh.from_mesh(objects[-1].data)
    start, end = (vertex.co + Vector((0, 0, 0 if touching else 9)) for vertex in mesh.verts[:2])
    mesh.faces.new([mesh.verts.new(point) for point in (start, start.lerp(end, 0.5), end)])
    mesh.to_mesh(objects[-1].data)
    finish(objects, 6)
    assert api.propagate().unassigned == 0
    assert shown(objects[-1]) == [MATERIALS[KINDS[-1]]] * 7
