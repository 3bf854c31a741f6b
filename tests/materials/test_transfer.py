import bpy
import bmesh
import numpy as np
import pytest

from blender_texassist import api
from blender_texassist.api import TexAssistError
from blender_texassist.blender_io import stored
from blender_texassist.blender_io.files.scene_files import save_file
from blender_texassist.materials.transfer.source_scenes import SourceScene
from tests.building import (
    BLANK,
    HOUSE,
    box,
    edit,
    from_bmesh,
    give,
    guessed,
    house,
    material,
    new_file,
    reopen,
    save,
    shown,
    snapshot,
    textured,
    uvs,
)


@pytest.fixture
def source(tmp_path):
    give(house(), range(4), textured("Brick", tmp_path / "source" / "maps" / "brick.png"))
    material("Tile", (0.5, 0.1, 0.1))
    path = save(tmp_path / "source" / "finished é 家.blend")
    bpy.ops.file.make_paths_relative()
    save(path)
    new_file()
    return path


def census():
    names = (
        "materials",
        "images",
        "objects",
        "meshes",
        "scenes",
        "libraries",
        "worlds",
        "collections",
    )
    return {name: sorted(getattr(bpy.data, name).keys()) for name in names}


@pytest.mark.parametrize("name", ["LEARNED", "PAPER"])
def test_a_blank_scene_gets_the_sources_materials(source, name):
    bpy.context.scene.texassist.method = name
    blank, contents, before = box(at=(40, 7, 0)), source.read_bytes(), census()
    bpy.ops.texassist.transfer(filepath=str(source))
    assert (shown(blank), guessed(blank)) == (HOUSE, [True] * 6)
    assert census() == before | {"materials": ["Brick", "Tile"], "images": ["brick.png"]}
    assert source.read_bytes() == contents


def test_a_second_transfer_adds_nothing_even_after_reopening(source, tmp_path):
    box("Blank", at=(40, 7, 0))
    api.transfer(source)
    once = census(), snapshot()
    api.transfer(source)
    reopen(save(tmp_path / "elsewhere" / "deep" / "out.blend"))
    api.transfer(source)
    assert (census(), snapshot()) == once
    assert bpy.data.images["brick.png"].size[:] == (8, 8)


def test_a_different_material_of_the_same_name_is_left_as_it_is(source):
    ours, blank = material("Tile", (0, 0, 1)), box(at=(40, 7, 0))
    api.transfer(source)
    assert (ours.name, ours.users, shown(blank)[5]) == ("Tile", 0, "Tile.001")


def test_a_correction_keeps_the_rest_of_the_transfer(source):
    first, second = box(at=(40, 7, 0)), box(at=(60, 7, 0), size=(0.2, 0.3, 0.2))
    api.transfer(source)
    give(second, [5], "Gold")
    api.propagate()
    assert shown(first) == HOUSE
    api.clear_guesses()
    assert not bpy.context.scene.texassist.sources


@pytest.mark.parametrize("suffix", [".GLB", ".gltf", ".obj", ".fbx", ".usdc"])
def test_other_types_are_sources_even_in_edit_mode(source, tmp_path, suffix):
    reopen(source)
    save_file(exported := tmp_path / f"exported{suffix}")
    new_file()
    edit(blank := box(at=(40, 7, 0)), faces=[2])
    before = census()
    api.transfer(exported)
    assert (shown(blank), bpy.context.mode, blank.select_get()) == (HOUSE, "EDIT_MESH", True)
    assert {key for key, names in census().items() if names != before[key]} == {
        "materials",
        "images",
    }


def test_the_sources_default_material_is_no_example(tmp_path):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    house(at=(9, 0, 0))
    path = save(tmp_path / "source.blend")
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    api.transfer(path)
    assert set(shown(bpy.data.objects["Cube"])) <= {"Brick", "Tile"}
    assert "Material" in bpy.data.materials


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.blend", "does not exist"),
        ("cut.blend", "cannot be read|damaged"),
        ("junk.glb", "cannot be read"),
        ("junk.fbx", "cannot be read"),
        ("junk.obj", "no meshes"),
        ("notes.txt", "not one of the types"),
        ("bare.blend", "no examples"),
        ("source", "is a folder"),
    ],
)
def test_a_bad_source_is_named_and_changes_nothing(source, tmp_path, name, cause):
    blank = box()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "bare.blend"), copy=True)
    (tmp_path / "cut.blend").write_bytes(source.read_bytes()[:2000])
    for junk in ("junk.glb", "junk.fbx", "junk.obj", "notes.txt"):
        (tmp_path / junk).write_text("not a scene")
    before = census()
    with pytest.raises(TexAssistError, match=cause) as error:
        api.transfer(tmp_path / name)
    assert name in str(error.value)
    assert (census(), shown(blank), len(bpy.context.scene.texassist.sources)) == (before, BLANK, 0)


def test_a_source_is_read_once_for_many_targets(source, monkeypatch):
    box(), api.transfer(source)
    monkeypatch.setattr(SourceScene, "__init__", None)
    new_file()
    blank = box(at=(9, 0, 0))
    api.transfer(source)
    assert shown(blank) == HOUSE


@pytest.mark.parametrize("scale", [1000, 0.01])
def test_the_target_may_be_in_other_units(source, scale):
    blank = box(at=(0, 0, 0), size=np.multiply((2, 2, 3), scale))
    api.transfer(source)
    assert shown(blank) == HOUSE


def test_a_style_brings_materials_and_their_texel_density(source, tmp_path):
    model = reopen(source)["House"]
    material("Brick").texassist.tile_size = 0.5
    api.propagate(), model.data.attributes.remove(model.data.attributes[stored.MADE_UV])
    material("Brick").texassist.tile_size = 7
    before = census()
    style = tmp_path / "styles" / "house.blend"
    assert api.save_style(style) == 2
    assert census() == before
    assert style.stat().st_size < 100_000
    with pytest.raises(TexAssistError, match="exists already"):
        api.save_style(style)
    new_file()
    blank = box(at=(40, 7, 0))
    api.transfer(style)
    assert shown(blank) == HOUSE
    assert np.ptp(uvs(blank)[:4], axis=0) == pytest.approx((4, 6), rel=1e-3)
    assert bpy.data.images["brick.png"].size[:] == (8, 8)


def test_a_style_from_a_newer_version_is_refused(source, tmp_path, monkeypatch):
    reopen(source)
    with monkeypatch.context() as newer:
        newer.setattr(stored, "VERSION", stored.VERSION + 1)
        api.save_style(tmp_path / "style.blend")
    new_file(), box()
    with pytest.raises(TexAssistError, match="newer TexAssist"):
        api.transfer(tmp_path / "style.blend")


def test_a_style_puts_materials_back_on_a_model_with_other_triangles(tmp_path):
    def part(segments, seed):
        mesh = bmesh.new()
        for x in range(4):
            made = bmesh.ops.create_cone(
                mesh, cap_ends=True, segments=segments, radius1=1, radius2=1, depth=2
            )
            bmesh.ops.translate(mesh, vec=(3 * x, 0, 0), verts=made["verts"])
        bmesh.ops.triangulate(mesh, faces=mesh.faces)
        order = np.random.default_rng(seed).permutation(len(mesh.faces)).tolist()
        mesh.faces.index_update()
        mesh.faces.sort(key=lambda face: order[face.index])
        obj = from_bmesh("Part", mesh)
        return obj, [f"M{round(f.center.x / 3)}{round(f.normal.z)}" for f in obj.data.polygons]

    obj, names = part(32, 0)
    for face, name in enumerate(names):
        give(obj, [face], name)
    api.save_style(tmp_path / "style.blend")
    new_file()
    obj, names = part(40, 1)
    api.transfer(tmp_path / "style.blend")
    assert shown(obj) == names


def test_a_borrowed_material_stays_the_artists_to_edit(source, tmp_path):
    box("Blank", at=(40, 7, 0))
    api.transfer(source)
    material("Tile", (0, 1, 0)).name = "Moss"
    blank = reopen(save(tmp_path / "out.blend"))["Blank"]
    api.propagate(), api.transfer(source)
    assert (shown(blank)[5], census()["materials"]) == ("Moss", ["Brick", "Moss"])
    source.unlink()
    with pytest.raises(TexAssistError, match="which is gone"):
        api.propagate()


def test_a_source_saved_in_live_mode_is_only_read(source):
    reopen(source)["House"].modifiers.new("Bevel", "BEVEL")
    bpy.context.scene.texassist.live = True
    save(source), new_file()
    blank, bpy.context.scene.texassist.live = box(at=(9, 0, 0)), True
    api.transfer(source)
    bpy.context.view_layer.update()
    assert shown(blank) == HOUSE


@pytest.mark.parametrize("through", ["scene", "style"])
def test_the_same_geometry_gets_all_that_the_source_shows(tmp_path, through):
    def blockout():
        parts = [((0, 0, -1), (20, 20, 1)), ((0, 0, 3), (7, 7, 0.2))]
        parts += [((0, y, 0), (6, 0.3, 3)) for y in (-3, 3)]
        parts += [((x, -3, 0), (0.3, 0.3, 3)) for x in (-2, 2)]  # flush with a wall
        return [box(f"Part {i}", *part) for i, part in enumerate(parts)]

    parts = blockout()
    for part, face, name in ((0, 5, "Grass"), (1, 5, "Tile"), (2, 3, "Brick"), (4, 0, "Wood")):
        give(parts[part], [face], name)
    api.propagate()
    finished = list(map(shown, parts))
    (api.save_style if through == "style" else save)(tmp_path / "finished.blend")
    new_file()
    parts = blockout()
    api.transfer(tmp_path / "finished.blend")
    assert list(map(shown, parts)) == finished


@pytest.mark.parametrize("moved", ["project", "scene"])
def test_a_source_is_found_after_a_move(source, tmp_path, moved):
    box(at=(40, 7, 0))
    api.transfer(source)
    path = save(source.with_name("shot.blend"))
    if moved == "project":
        path = source.parent.rename(tmp_path / "elsewhere") / path.name
    else:
        path = path.rename(tmp_path / path.name)
    reopen(path)
    reopen(save(tmp_path / "other" / "copy.blend"))
    new = box(at=(60, 7, 0))
    api.propagate()
    assert shown(new) == HOUSE
