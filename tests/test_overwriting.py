"""What each tool may replace, and what it must spare."""

import json
import shutil
from pathlib import Path

import bpy
import pytest

from blender_texassist import api, cli
from blender_texassist.api import TexAssistError
from blender_texassist.blender_io import stored
from blender_texassist.blender_io.meshes.attributes import ObjectModeFaces
from blender_texassist.layers.bake.baking import Bake, bake
from blender_texassist.materials.transfer.replacing import materials_stripped
from tests.blender_io.test_outputs import files_in, room_for
from tests.building import box, give, house, link, material, new_file, reopen, save, shown, textured
from tests.cli.test_batch import texassist
from tests.layers.test_baking import png
from tests.looking import glowing, ground
from tests.stretch.test_stretch import SHEAR, aspects, sheet

STORED = Path(__file__).with_name("stored")


@pytest.fixture(autouse=True)
def work(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def coloured(name, colour):
    obj = ground(name=name)
    obj.data.materials.append(glowing(f"{name} paint", colour))
    return obj


def colour_of(path):
    return png(path)[4, 4, :3].tolist()


# Styles


def test_the_save_style_button_replaces_only_a_style(tmp_path):
    house()
    save(tmp_path / "level.blend")
    reopen(STORED / "style-1.blend")
    save(tmp_path / "edited.blend")
    shutil.copyfile(STORED / "style-1.blend", tmp_path / "style.blend")
    (tmp_path / "notes.blend").write_text("no blend")
    new_file(), give(box(), range(6), "Gold")
    before = files_in(tmp_path)
    for name in ("level", "level.blend", "edited", "notes"):
        with pytest.raises(RuntimeError, match="exists already"):
            bpy.ops.texassist.save_style(filepath=str(tmp_path / name))
    assert files_in(tmp_path) == before
    bpy.ops.texassist.save_style(filepath=str(tmp_path / "style"))
    new_file()
    blank = box()
    api.transfer(tmp_path / "style.blend")
    assert shown(blank) == ["Gold"] * 6


def test_a_style_never_replaces_the_scene_or_its_library(tmp_path):
    house()
    save(tmp_path / "library.blend"), new_file(), house()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.materials = ["Brick"]
    save(tmp_path / "scene.blend")
    before = files_in(tmp_path)
    for name in before:
        with pytest.raises(TexAssistError, match="is an input"):
            api.save_style(tmp_path / name, overwrite=True)
    assert files_in(tmp_path) == before


# Batches


def test_a_batch_spares_foreign_reports_pictures_and_sheets_until_asked(tmp_path):
    house()
    for name in "abc":
        save(tmp_path / f"in/{name}.blend")
    (tmp_path / "out").mkdir()
    theirs = dict.fromkeys(("a.blend.json", "b.blend.after.jpg", "contact-sheet.html"), b"[]")
    for name, content in theirs.items():
        (tmp_path / "out" / name).write_bytes(content)
    arguments = ("propagate", "in", "--output", "out", "--contact-sheet")
    result = texassist(*arguments)
    assert result.returncode == 1
    assert all(f"{name} exists already" in result.stderr for name in theirs)
    assert theirs.items() <= files_in(tmp_path / "out").items()
    assert [x.name for x in tmp_path.glob("out/*.blend")] == ["c.blend"]
    assert texassist(*arguments, "--overwrite").returncode == 0
    (tmp_path / "out/a.blend").unlink()
    assert texassist(*arguments, "--resume").returncode == 0  # now they are all its own
    assert (tmp_path / "out/contact-sheet.html").read_text().count("<img") == 6


def test_a_batch_spares_what_its_inputs_need(tmp_path):
    house()
    save(tmp_path / "out/linking.blend"), new_file(), house()
    save(tmp_path / "in/mesh.blend")
    with bpy.data.libraries.load(str(tmp_path / "out/linking.blend"), link=True) as (_, linked):
        linked.materials = ["Brick"]
    give(box(at=(9, 0, 0)), range(6), linked.materials[0])
    save(tmp_path / "in/linking.blend")
    # Two models share one buffer, and one of the two is an earlier result.
    bpy.ops.export_scene.gltf(filepath="out/mesh.gltf", export_format="GLTF_SEPARATE")
    shutil.copyfile("out/mesh.gltf", "out/other.gltf")
    before = files_in(tmp_path)
    for arguments, spared in (
        (["in/linking.blend"], "linking.blend"),
        (["in/mesh.blend", "out/other.gltf", "--format", "gltf"], "mesh.bin"),
    ):
        result = texassist("propagate", *arguments, "--output", "out", "--overwrite")
        assert f"{spared} is an input" in result.stderr
    assert files_in(tmp_path) == before


def test_replace_changes_only_what_a_transfer_may(tmp_path):
    give(box(), range(6), "New")
    source = save(tmp_path / "source.blend")
    new_file()
    names = ["Plain", "Wire", "Cutter", "Sign", "Part", "Shared"]
    objects = {x: give(box(x, (5 * i, 0, 0)), range(6), "Old") for i, x in enumerate(names)}
    objects["Wire"].display_type = "WIRE"
    objects["Plain"].modifiers.new("Hole", "BOOLEAN").object = objects["Cutter"]
    give(objects["Sign"], [5], "Logo"), give(objects["Shared"], [5], "Logo")
    material("Logo").texassist.role = "LOCAL"
    part = objects["Part"].data
    part.polygons[0].hide = True
    part.attributes.new(stored.FLAGS, "INT", "FACE").data[1].value = stored.IGNORED
    collection = bpy.data.collections.new("Heroes")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(link("Hero", objects["Shared"].data, (0, 9, 0)))
    collection.texassist.ignore = True
    with materials_stripped():
        api.transfer(source)
    assert {obj.name: shown(obj) for obj in bpy.data.objects} == {
        "Plain": ["New"] * 6,
        "Wire": ["Old"] * 6,
        "Cutter": ["Old"] * 6,
        "Sign": ["New"] * 5 + ["Logo"],
        "Part": ["Old"] * 2 + ["New"] * 4,
        "Shared": ["New"] * 5 + ["Logo"],
        "Hero": ["Old"] * 5 + ["Logo"],
    }
    assert ObjectModeFaces(part).read(stored.FLAGS).tolist() == [0, stored.IGNORED, 0, 0, 0, 0]


@pytest.mark.parametrize("name", ["demo.blend", "demo.png", "demo.json"])
def test_the_demo_spares_files_that_are_not_its_own(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert cli.run(["demo", "--output", "."]) == 1
    assert f"{name} may hold your own work" in capsys.readouterr().err
    assert files_in(tmp_path) == {name: b"mine"}


# Bakes


@pytest.mark.parametrize("names", [("Tile.1", "Tile_1"), ("Tile", "tile")])
def test_bakes_of_similar_names_keep_their_own_files(tmp_path, names):
    red, blue = coloured(names[0], (1, 0, 0)), coloured(names[1], (0, 0, 1))
    paths = [api.bake([x], tmp_path, size=8, overwrite=True)[0] for x in (red, blue, blue, red)]
    assert paths[:2] == paths[:1:-1]
    assert paths[0].name.casefold() != paths[1].name.casefold()
    assert [colour_of(x) for x in paths[:2]] == [[255, 0, 0], [0, 0, 255]]


def test_a_bake_spares_a_namesake_and_follows_its_own_object(tmp_path):
    first = coloured("Ground", (1, 0, 0))
    save(tmp_path / "one.blend")
    image, _ = api.bake([first], tmp_path, size=8)
    save(tmp_path / "one, later.blend")
    first.name = "Hero"
    for _ in ("in the same file", "in another"):
        with pytest.raises(TexAssistError, match="not from an earlier bake of this object"):
            api.bake([coloured("Ground", (0, 0, 1))], tmp_path, size=8)
        new_file(), save(tmp_path / "two.blend")
    assert colour_of(image) == [255, 0, 0]
    for name, size in (("one.blend", 16), ("one, later.blend", 32)):
        api.bake([reopen(tmp_path / name)["Ground"]], tmp_path, size=size)
        assert len(png(image)) == size


def test_a_painted_bake_is_spared_and_one_from_0_2_0_is_replaced(tmp_path):
    obj = coloured("Ground", (1, 0, 0))
    image, listing = api.bake([obj], tmp_path, size=8)
    image.write_text("painted")
    with pytest.raises(TexAssistError, match="edited since"):
        api.bake([obj], tmp_path, size=8)
    assert image.read_text() == "painted"
    images = {image.name: {"color_space": "sRGB", "channels": {"R": "red"}}}
    listing.write_text(json.dumps({"version": 1, "object": "Ground", "images": images}))
    assert colour_of(api.bake([obj], tmp_path, size=8)[0]) == [255, 0, 0]


def test_a_bake_never_replaces_an_image_that_it_or_the_scene_reads(tmp_path):
    obj, preview = coloured("Ground", (1, 0, 0)), ground(name="Preview")
    preview.data.materials.append(textured("Photo", tmp_path / "art/Ground_color.png"))
    (tmp_path / "link").symlink_to("art")
    with pytest.raises(TexAssistError, match="is an input"):
        api.bake([obj], tmp_path / "link", size=8, overwrite=True)
    image, _ = api.bake([obj], tmp_path, size=8)
    bpy.data.images["Ground_color.png"].filepath = str(image)
    assert len(png(api.bake([obj], tmp_path, size=16)[0])) == 16  # only the preview shows it
    api.add_terrain([obj], [api.TerrainLayer(material("Photo"))])
    before = files_in(tmp_path)
    with pytest.raises(TexAssistError, match="is an input"):
        api.bake([obj], tmp_path, size=8, overwrite=True)
    assert files_in(tmp_path) == before


def test_a_stopped_bake_leaves_the_earlier_one_whole(tmp_path):
    objects = [coloured(name, (1, 0, 0)) for name in "AB"]
    api.bake(objects, tmp_path, size=8)
    before = files_in(tmp_path)
    steps = bake(objects, Bake(["COLOR"], tmp_path, size=16))
    next(x for x in steps if x.stage == "Baking B")
    steps.close()
    assert files_in(tmp_path) == before


def test_a_command_that_cannot_save_its_blend_keeps_the_earlier_bakes(tmp_path):
    ground(count=300)
    save(tmp_path / "land.blend")
    line = "terrain land.blend --output out --overwrite --bake color --size {}"
    assert cli.run(line.format(8).split()) == 0
    before = files_in(tmp_path)
    with room_for(200_000):
        status = cli.run(line.format(16).split())
    assert status == 1
    assert files_in(tmp_path) == before


# Stretch offsets


@pytest.mark.parametrize("other", ["in the same folder", "takes its name", "is in another file"])
def test_a_stretch_bake_spares_the_frames_of_another_object(tmp_path, other):
    folder = None if other == "takes its name" else tmp_path / "frames"
    obj, mask = sheet()
    save(tmp_path / "one.blend")
    frames = api.compensate_stretch(obj, mask, [3], folder=folder).folder
    before = files_in(frames)
    obj.hide_render = True
    if other == "takes its name":
        obj.name = "Hero"
    if other == "is in another file":
        new_file(), save(tmp_path / "two.blend")
    second, mask = sheet(SHEAR)
    assert api.compensate_stretch(second, mask, [3], folder=folder).folder == frames
    assert before.items() < files_in(frames).items()
    assert aspects(tmp_path, 3).mean() < 1.02
    assert api.compensate_stretch(second, mask, [3], folder=folder).reused == 1


def test_a_duplicate_keeps_its_frames_and_so_does_the_original(tmp_path):
    obj, mask = sheet()
    save(tmp_path / "one.blend")
    frames = api.compensate_stretch(obj, mask, [2, 3]).folder
    before = files_in(frames)
    duplicate = obj.copy()
    duplicate.data = obj.data.copy()
    duplicate.location.x = 9
    bpy.context.scene.collection.objects.link(duplicate)
    for point in obj.data.shape_keys.key_blocks[1].data:
        point.co.x *= 0.9
    api.compensate_stretch(obj, mask, [3])
    assert before.items() < files_in(frames).items()
    assert aspects(tmp_path, 3).mean() < 1.02
    assert aspects(tmp_path, 3, centre=(9, 0)).mean() < 1.02
    assert aspects(tmp_path, 2).mean() < 1.1  # 1.17 without offsets


def test_a_damaged_frame_is_mended_and_a_foreign_file_is_spared(tmp_path):
    obj, mask = sheet()
    api.compensate_stretch(obj, mask, [3], folder=tmp_path / "ours")
    (frame,) = tmp_path.glob("ours/*.exr")
    frame.write_bytes(frame.read_bytes()[:100])
    assert api.compensate_stretch(obj, mask, [3], folder=tmp_path / "ours").baked == 1
    assert aspects(tmp_path, 3).mean() < 1.02
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / frame.name).write_text("mine")
    with pytest.raises(TexAssistError, match="not from an earlier bake"):
        api.compensate_stretch(obj, mask, [3], folder=tmp_path / "theirs")
    assert files_in(tmp_path / "theirs") == {frame.name: b"mine"}


def test_frames_from_0_2_0_are_the_objects_own(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    skin = reopen(tmp_path / "surfaces-1.blend")["Skin"]
    mask = skin.texassist.stretch.mask
    report = api.compensate_stretch(skin, mask, [3])
    assert report.reused == 1
    names = files_in(report.folder).keys()
    skin.data.shape_keys.key_blocks[1].data[4].co.z = 0.1
    assert api.compensate_stretch(skin, mask, [3]).baked == 1
    assert files_in(report.folder).keys() == names
