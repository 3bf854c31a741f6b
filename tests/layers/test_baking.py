"""Bakes of a layer stack, against Cycles' own and against the formula."""

import json

import bpy
import numpy as np
import pytest
from PIL import Image

from blender_texassist import api
from blender_texassist.api import TerrainLayer, TexAssistError
from blender_texassist.blender_io import stored
from blender_texassist.blender_io.meshes.mesh_values import evaluated, read_values
from blender_texassist.layers.bake import texels
from blender_texassist.layers.bake.cycles_bake import cycles_pixels
from tests.building import give, material, snapshot, uvs
from tests.layers.test_terrain import POST, banded, elaborate, formula, hills, ramp
from tests.looking import glowing, ground, picture, pixel_places, read


def png(path):
    return np.asarray(Image.open(path)).astype(int)[::-1]


def tiled(name, seed, **options):
    image = picture(name, np.random.default_rng(seed).random((16, 16, 3)), **options)

    def colour(g):
        place = g.node(
            "Mapping", {0: g.node("TexCoord")["UV"], "Scale": 2.7, "Rotation": (0, 0, seed)}
        )
        return g.node("TexImage", {0: place}, image=image)

    return glowing(name, colour)


def move_uvs(obj, scale=1, by=0):
    obj.data.uv_layers[0].uv.foreach_set("vector", (uvs(obj) * scale + by).astype("f").ravel())


def every_mask():
    return [
        TerrainLayer(tiled("A", 0), (-1, -0.3, 0.1), noise=0.4),
        TerrainLayer(tiled("B", 1, float_buffer=True), (-0.3, 0.1, 1), mapping="TOP"),
        TerrainLayer(tiled("C", 2), slope=(35, 90), mapping="TRIPLANAR", cover=True),
        TerrainLayer(
            material("D", (0.9, 0.5, 0.1)), facing=(1, 1, 0), curvature=(0, 1), cover=True
        ),
    ]


@pytest.mark.parametrize("layers", [every_mask, lambda: None], ids=["every mask", "one click"])
@pytest.mark.parametrize("is_smooth", [True, False])
def test_the_direct_bake_is_within_a_step_of_cycles(tmp_path, monkeypatch, layers, is_smooth):
    obj = give(ground(hills), [40, 41], material("Road", (0.1, 0.1, 0.2)))
    obj.rotation_euler, obj.scale = (0.1, 0, 0.5), (1.2, 0.9, 1)
    if not is_smooth:
        obj.data.shade_flat()
    api.add_terrain([obj], layers())
    theirs = cycles_pixels(evaluated(obj), "UVMap", (0, 0), 128)[..., :3]
    monkeypatch.setattr(texels, "cycles_pixels", None)
    ours = png(api.bake([obj], tmp_path, size=128)[0])[..., :3]
    assert np.quantile(np.abs(ours - np.round(theirs * 255)), 0.999) <= 1


def test_other_materials_go_through_cycles_and_leave_no_trace(tmp_path):
    obj = ground(ramp)
    move_uvs(obj, by=(1, 0))
    metal = material("Metal", (0.0, 1.0, 0.0))
    metal.node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value = 1
    api.add_terrain([obj], [TerrainLayer(metal, POST[0]), TerrainLayer(elaborate(), POST[2])])
    before = snapshot(), len(bpy.data.materials), len(bpy.data.node_groups), len(bpy.data.images)
    path = api.bake([obj], tmp_path, size=64)[0]
    assert path.name == "Ground_color.1002.png"
    assert (png(path)[:, :8, :3] == (0, 255, 0)).all()
    assert png(path)[:, 50:, :3].std(axis=(0, 1)).min() > 10
    assert before == (
        snapshot(),
        len(bpy.data.materials),
        len(bpy.data.node_groups),
        len(bpy.data.images),
    )
    api.bake([obj], kinds="ATTRIBUTE")
    assert read_values(obj.data, stored.BAKED_COLOUR)[0] == pytest.approx((0, 1, 0, 1), abs=1e-3)


def test_splat_maps_sum_to_255_and_keep_rgb_under_no_alpha(tmp_path):
    obj, bands = ground(ramp), [(50 * i - 70, 50 * i, 50 * i + 80) for i in range(6)]
    names = ["Sand", "Grün", 'a "b"', "Rock", "Scree", "Snow"]
    api.add_terrain(
        [obj], [TerrainLayer(material(x), y) for x, y in zip(names, bands, strict=True)]
    )
    *images, listing = api.bake([obj], tmp_path, "SPLAT", size=64)
    weights = np.concatenate([png(x) for x in images], axis=-1)
    assert (weights.sum(axis=-1) == 255).all()
    assert np.abs(weights[..., :6] - 255 * formula(ramp(*pixel_places()), bands)).max() <= 1.1
    assert weights[0, 0].tolist() == [255, 0, 0, 0, 0, 0, 0, 0]
    listed = json.loads(listing.read_bytes())
    assert [
        x for image in images for x in listed["images"][image.name]["channels"].values()
    ] == names
    assert listed["version"] == stored.VERSION


def test_udim_tiles_and_margins(tmp_path):
    obj = ground(ramp)
    move_uvs(obj, (2, 0.5))
    api.add_terrain([obj], banded())
    *images, _ = api.bake([obj], tmp_path, "SPLAT", size=32, margin=4)
    assert [x.name for x in images] == ["Ground_splat1.1001.png", "Ground_splat1.1002.png"]
    joined = np.concatenate([png(x) for x in images], axis=1)
    expected = 255 * formula(ramp(*pixel_places()), POST)[0]
    assert np.abs(joined[:20, :, :3] - expected).max() <= 1.1
    assert (joined[20:] == (255, 0, 0, 0)).all()


def test_a_colour_attribute_needs_no_uvs():
    obj = ground(ramp, uvs=False)
    api.add_terrain([obj], banded())
    assert api.bake([obj], kinds="ATTRIBUTE") == []
    heights = np.array([obj.data.vertices[x.vertex_index].co.z for x in obj.data.loops])
    assert (
        np.abs(read_values(obj.data, stored.BAKED_COLOUR)[:, :3] - formula(heights, POST)).max()
        < 1e-4
    )
    assert obj.data.color_attributes.active_color_name == stored.BAKED_COLOUR


def test_a_bake_replaces_only_earlier_bakes(tmp_path):
    obj = ground(ramp, name="../a/b")
    api.add_terrain([obj], banded())
    colour, _ = api.bake([obj], tmp_path, size=8)
    assert colour.parent == tmp_path
    assert read(api.bake([obj], tmp_path, size=16)[0]).shape == (16, 16, 4)
    (theirs := colour.with_name(colour.name.replace("color", "splat1"))).write_text("painted")
    with pytest.raises(TexAssistError, match="not from an earlier bake"):
        api.bake([obj], tmp_path, "SPLAT", size=8)
    assert theirs.read_text() == "painted"


def test_what_stops_a_bake_is_named(tmp_path):
    good, bare, point, wide = ground(), ground(uvs=False, name="Bare"), ground(), ground()
    move_uvs(point, 0), move_uvs(wide, 40)
    api.add_terrain(None, banded())
    (tmp_path / "file").touch()
    for objects, folder, options, cause in (
        ([good, bare], tmp_path, {}, '"Bare" has no UV map'),
        ([point], tmp_path, {}, "has no area"),
        ([wide], tmp_path, {}, "outside the UDIM tiles"),
        ([good], tmp_path / "file/below", {}, "below cannot be written"),
        ([good], "//bakes", {}, "not saved yet"),
        ([good], tmp_path, {"size": 100_000}, "limits are 1 and 8,192"),
        ([good], tmp_path, {"kinds": "FIELDS"}, "no distance field"),
        ([good], tmp_path, {"kinds": "NORMAL"}, "not one of the bakes"),
    ):
        with pytest.raises(TexAssistError, match=cause):
            api.bake(objects, folder, **options)
    assert [x.name for x in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize("shift", [(-1 / 16, 0), (0, -1)])
def test_uvs_that_stray_from_their_square_wrap_around(tmp_path, shift):
    obj = ground(ramp)
    move_uvs(obj, by=shift)
    api.add_terrain([obj], banded())
    image, _ = api.bake([obj], tmp_path, "SPLAT", size=64)
    expected = np.roll(255 * formula(ramp(*pixel_places()), POST), int(64 * shift[0]), axis=1)
    assert image.name == "Ground_splat1.png"
    assert np.abs(png(image)[..., :3] - expected).max() <= 1.1
