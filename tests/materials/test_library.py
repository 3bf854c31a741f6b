"""Libraries: texture sets, .blend files of assets, and the ways in which they are offered."""

import json

import bpy
import numpy as np
import pytest

from blender_texassist import api
from blender_texassist.blender_io.library.map_names import read_map_name
from blender_texassist.blender_io.nodes.graph import Graph, source_of
from blender_texassist.engine.progress import drain
from blender_texassist.materials import swatches
from blender_texassist.materials.library.catalogue import read_catalogue
from tests.building import box, edit, give, material, new_file, reopen, save, shown, textured
from tests.libraries import write_set
from tests.looking import from_above, ground


@pytest.mark.parametrize(
    ("file", "stem", "role"),
    [
        ("Bricks076A_2K-JPG_Color.jpg", "Bricks076A", "colour"),
        ("BRICKS076A_2K-PNG_NORMALDX.PNG", "BRICKS076A", "normal_dx"),
        ("Metal032_1K-JPG_Metalness.jpg", "Metal032", "metallic"),
        ("Metal032.png", "Metal032", ""),
        ("metal_plate_metal_4k.exr", "metal_plate", "metallic"),
        ("rough_wood_nor_gl_1k.exr", "rough_wood", "normal"),
        ("rusty_metal_02_diff_2k.jpg", "rusty_metal_02", "diffuse"),
        ("brick_wall_001_rough_ao_1k.jpg", "brick_wall_001", "unused"),
        ("brick_wall_001_arm_1k.jpg", "brick_wall_001", "packed"),
        ("tlsmbgdn_8K_Albedo.jpg", "tlsmbgdn", "colour"),
        ("Crate_Lid_Base_Color.png", "Crate_Lid", "colour"),
        ("Crate_Lid_Normal_DirectX.png", "Crate_Lid", "normal_dx"),
        ("Crate_Lid_Mixed_AO.png", "Crate_Lid", "unused"),
        ("Crate_Lid_OcclusionRoughnessMetallic.tga", "Crate_Lid", "unreal_packed"),
        ("Crate Lid baseColor.tif", "Crate Lid", "colour"),
        ("base_color.png", "", "colour"),
        ("roughness.png", "", "roughness"),
    ],
)
def test_names_are_read_as_the_libraries_write_them(file, stem, role):
    assert read_map_name(file)[:2] == (stem, role)


def fed(made, name, tmp_path):
    """What reaches an input of the shader, as a render shows it."""
    copy = made.copy()
    graph, nodes = Graph(copy.node_tree), copy.node_tree.nodes
    value = source_of(nodes["Principled BSDF"].inputs[name])
    value = graph.math("MULTIPLY_ADD", value, 0.5, 0.5) if name == "Normal" else value
    graph.feed(nodes["Material Output"].inputs[0], graph.node("Emission", {0: value}))
    plane = give(ground(count=2), [0], copy)
    seen = from_above(tmp_path, pixels=4)[2, 2, :3]
    bpy.data.objects.remove(plane)
    return seen


def test_each_map_reaches_its_input_in_its_colour_space(tmp_path):
    write_set(
        tmp_path / "lib",
        "gl_{}_1k.png",
        diff=(128, 64, 0),
        nor_gl=(128, 200, 232),
        arm=(0, 64, 192),
    )
    write_set(tmp_path / "lib", "DX_{}.PNG", BASECOLOR=9, NORMAL_DIRECTX=(128, 55, 232), GLOSS=191)
    dx, gl = api.load_library(tmp_path / "lib")
    assert not any(image.has_data for image in bpy.data.images)
    assert fed(gl, "Base Color", tmp_path) == pytest.approx([0.216, 0.051, 0], abs=0.01)
    assert fed(gl, "Metallic", tmp_path) == pytest.approx([0.753] * 3, abs=0.01)
    for made in (gl, dx):
        assert fed(made, "Roughness", tmp_path) == pytest.approx([0.251] * 3, abs=0.01)
        assert fed(made, "Normal", tmp_path) == pytest.approx([0.5, 0.785, 0.91], abs=0.02)


@pytest.mark.parametrize(
    ("notes", "name"),
    [
        ({"name": "Oak Floor", "meta": [{"key": "scanArea", "value": "1.5x1.5 m"}]}, "Oak Floor"),
        ({"maps": [{"type": "albedo", "physicalSize": "1.5x3"}]}, "xk2a"),
        ({"dimensions": [1500, 1500]}, "xk2a"),
        ({"dimensionX": 150}, "xk2a"),
    ],
)
def test_a_stated_size_becomes_the_tile_size(tmp_path, notes, name):
    write_set(tmp_path, "xk2a_2K_{}.jpg", Albedo=9)
    write_set(tmp_path / "Thumbs", "xk2a_1K_{}.jpg", Albedo=9)
    (tmp_path / "xk2a.json").write_text(json.dumps(notes), "utf-8-sig")
    (made,) = api.load_library(tmp_path)
    assert (made.name, made.texassist.tile_size) == (name, 1.5)


def test_one_map_in_several_sizes_and_types_is_no_doubt_and_colours_are_variants(tmp_path):
    for pattern in ("cloth_{}_1k.jpg", "cloth_{}_4k.jpg", "cloth_{}_4k.png"):
        write_set(tmp_path, pattern, col_1=9, col_2=99, rough=9)
    assert [x.name for x in api.load_library(tmp_path)] == ["cloth 1", "cloth 2"]
    assert {x.filepath[-6:] for x in bpy.data.images} == {"4k.png"}


def test_what_cannot_be_used_is_named_and_the_rest_loads(tmp_path, capfd):
    for name in ("Good", "Torn", "Dull", "Twice"):
        write_set(tmp_path, name + "_{}.png", Color=9, Roughness=9)
    write_set(tmp_path, "Twice_{}.png", Albedo=99)
    write_set(tmp_path, "Bare_{}.png", Normal=99)
    (tmp_path / "Torn_Color.png").write_text("<html>")
    (tmp_path / "Dull_Roughness.png").write_bytes(b"")
    (tmp_path / "._Good_Color.png").write_text("from a Mac")
    (tmp_path / "old.blend").write_text("no")
    assert [x.name for x in api.load_library(tmp_path)] == ["Dull", "Good"]
    told = [x for x in capfd.readouterr().err.splitlines() if x.startswith("TexAssist")]
    causes = ("old.blend", '"Bare"', "Twice_Albedo.png", "Dull_Roughness.png", "Torn_Color.png")
    assert [[cause in line for cause in causes].index(True) for line in told] == [0, 1, 2, 3, 4]
    assert len(bpy.data.materials) == 2


@pytest.mark.parametrize(
    ("name", "cause"), [("", "no materials"), ("gone", "does not exist"), ("a.txt", "no library")]
)
def test_what_is_no_library_is_refused(tmp_path, name, cause):
    (tmp_path / "a.txt").touch()
    with pytest.raises(api.TexAssistError, match=cause):
        api.load_library(tmp_path / name)


@pytest.fixture
def assets(tmp_path):
    """A folder with a .blend of two assets, its texture, and one texture set."""
    oak = textured("Oak", tmp_path / "lib/textures/oak_diff_1k.png")
    for made in (oak, material("Number 7"), material("No asset")):
        made.use_fake_user = True
    oak.asset_mark(), material("Number 7").asset_mark()
    material("Number 7").asset_data.tags.new("glass")
    save(tmp_path / "lib/assets.blend")
    write_set(tmp_path / "lib/Plaster001", "Plaster001_{}.png", Color=(255, 128, 0))
    new_file()
    return tmp_path / "lib"


def test_a_material_comes_once_and_is_saved_only_if_used(assets, tmp_path):
    first = api.load_library(assets)
    assert [x.name for x in first] == ["Number 7", "Oak", "Plaster001"]
    first[1].name, first[1].roughness = "Mine", 0.9
    assert api.load_library(assets) == first
    assert api.load_library(assets / "assets.blend") == first[:2]
    box("Glass")
    api.suggest(first)
    reopen(save(tmp_path / "scene.blend"))
    assert [(x.name, x.asset_data, x.library) for x in bpy.data.materials] == [
        ("Number 7", None, None)
    ]
    assert len(api.load_library(assets)) == len(bpy.data.materials) == 3


def test_the_button_appends_only_what_it_uses_from_blenders_libraries(assets):
    libraries = bpy.context.preferences.filepaths.asset_libraries
    added = libraries.new(name="Mine", directory=str(assets))
    try:
        wall = box("Wall", size=(5, 0.2, 3))
        bpy.ops.texassist.suggest()
    finally:
        libraries.remove(added)
    assert shown(wall) == ["Plaster001"] * 6
    assert bpy.data.materials.keys() == ["Plaster001"]
    assert np.allclose(wall.data.materials[0].diffuse_color, (1, 0.22, 0, 1), atol=0.01)


def test_keys_and_search_reach_into_the_library(assets):
    bpy.context.scene.texassist.library = str(assets)
    entries = drain(read_catalogue()).entries
    own = material("Own")
    bpy.ops.texassist.choose_swatch(pages=1)
    bpy.ops.texassist.choose_swatch(place=1)
    assert swatches.chosen().traits.name == "Oak"
    assert bpy.data.materials.keys() == ["Own"]
    bpy.context.scene.texassist.material = own
    assert swatches.chosen() == own
    edit(crate := box(), faces=[0])
    for _ in range(2):
        bpy.ops.texassist.apply_material(material=list(entries)[1])
    assert shown(crate)[0] == "Oak"
    assert bpy.data.materials.keys() == ["Oak", "Own"]


def test_an_unreadable_choice_gives_way_to_the_next(assets):
    write_set(assets, "Concrete_{}.png", Color=9)
    (assets / "Plaster001/Plaster001_Color.png").write_text("torn")
    bpy.context.scene.texassist.library = str(assets)
    wall = box("Wall", size=(5, 0.2, 3))
    bpy.ops.texassist.suggest()
    assert shown(wall) == ["Concrete"] * 6
    assert "Plaster001_Color.png" in drain(read_catalogue()).problems[0]
