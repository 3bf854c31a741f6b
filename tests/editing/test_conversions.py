"""A conversion keeps what its type can hold, or fails and says what it would lose."""

import json

import bpy
import numpy as np
import pytest

from blender_texassist.blender_io.files.scene_files import open_file
from tests.building import cut_window, house, link, save
from tests.editing.other_readers import Gltf
from tests.editing.running import attempt, done
from tests.editing.test_fbx import slide

TYPES = ["glb", "fbx", "usdc", "obj"]


def convert(folder, suffix, **settings):
    report = done(save(folder / "a.blend"), folder / f"out/a.{suffix}", **settings)
    open_file(folder / f"out/a.{suffix}")
    return report


def meshes():
    return {x.name: x for x in bpy.data.objects if x.type == "MESH"}


@pytest.mark.parametrize("suffix", TYPES)
def test_what_a_render_shows_is_exported(tmp_path, suffix):
    cut_window(house("Wall"), (1, 0, 1)).hide_render = True
    smooth = house("Smooth", (9, 0, 0)).modifiers.new("Smooth", "SUBSURF")
    smooth.levels, smooth.render_levels, smooth.show_viewport = 0, 1, False
    house("Far", (20, 0, 0)).hide_viewport = True
    bpy.context.scene.collection.children.link(notes := bpy.data.collections.new("Notes"))
    notes.objects.link(bpy.data.objects.new("Note", meshes()["Far"].data))
    notes.hide_render = True
    report = convert(tmp_path, suffix)
    triangles = {name: len(x.data.loop_triangles) for name, x in meshes().items()}
    # USD gets the cage, with its scheme.
    assert triangles == {"Wall": 28, "Smooth": 12 if suffix == "usdc" else 48, "Far": 12}
    assert report["left_out"] == ["objects that no render shows (2)"]


@pytest.mark.parametrize("suffix", TYPES)
def test_a_rich_scene_is_kept_as_far_as_the_type_allows(tmp_path, suffix):
    obj = house()
    obj["spawn"] = "guard"
    obj.data.uv_layers.new(), obj.data.uv_layers.new()
    colours = obj.data.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT")
    colours.data.foreach_set("color", np.linspace(0, 1, 32))
    obj.data.color_attributes.active_color_index = obj.data.color_attributes.render_color_index = 0
    obj.shape_key_add()
    obj.shape_key_add(name="Bulge").data[0].co.z += 1
    slide(obj, 0), slide(house("Lift", (0, 9, 0)), 2)
    link("Eye", bpy.data.cameras.new("Eye")), link("Panel", bpy.data.lights.new("Panel", "AREA"))
    left_out = {x.partition(",")[0] for x in convert(tmp_path, suffix)["left_out"]}
    plain = {"further UV maps", "shape keys", "animation", "cameras", "custom properties"}
    assert left_out == {"glb": {"area lights"}, "obj": {"area lights", *plain}}.get(suffix, set())
    if suffix != "obj":
        bpy.context.scene.frame_set(30)
        places = [x.matrix_world.translation[:] for _, x in sorted(meshes().items())]
        assert np.array(places) == pytest.approx(np.array([(3, 0, 0), (0, 9, 3)]), abs=1e-3)


def test_a_painted_mask_does_not_tint_a_glb(tmp_path):
    colours = house().data.color_attributes
    colours.new("Mask", "FLOAT_COLOR", "POINT").data.foreach_set("color", np.zeros(32))
    colours.active_color_index = colours.render_color_index = 0
    done(save(tmp_path / "a.blend"), tmp_path / "a.glb")
    result = Gltf(tmp_path / "a.glb")
    attributes = result.json["meshes"][0]["primitives"][0]["attributes"]
    assert result.values(attributes["COLOR_0"]).all()
    assert not result.values(attributes["COLOR_1"])[:, :3].any()


def test_a_loss_fails_the_file_unless_it_is_allowed(tmp_path):
    head = house()
    head.shape_key_add()
    head.shape_key_add(name="Smile").data[0].co.z += 1
    head.modifiers.new("Mirror", "MIRROR")
    error = attempt(save(tmp_path / "a.blend"), result := tmp_path / "out/a.glb")["error"]
    assert "would lose shape keys" in error and not result.exists()
    assert done(tmp_path / "a.blend", result, allow_loss=True)["left_out"] == ["shape keys"]


def test_a_rig_keeps_its_skin_and_clips_and_gains_no_bone_shape(tmp_path):
    body = house("Body")
    bpy.ops.object.armature_add()
    rig = body.parent = body.modifiers.new("Rig", "ARMATURE").object = bpy.context.object
    body.vertex_groups.new(name=rig.data.bones[0].name).add(range(8), 1, "REPLACE")
    for axis in range(2):
        slide(rig.pose.bones[0], axis)
        rig.animation_data.nla_tracks.new().strips.new("Clip", 1, rig.animation_data.action)
        rig.animation_data.action = None
    done(save(tmp_path / "a.blend"), tmp_path / "a.glb")
    assert done(tmp_path / "a.glb", tmp_path / "a.fbx")["left_out"] == []
    open_file(tmp_path / "a.fbx")
    assert (list(meshes()), len(bpy.data.actions)) == (["Body"], 2)


def test_variants_go_through_a_blend_and_unknown_extensions_are_named(tmp_path):
    house()
    bpy.ops.export_scene.gltf(
        filepath=str(path := tmp_path / "a.gltf"), export_format="GLTF_SEPARATE"
    )
    document, name = json.loads(path.read_text()), "KHR_materials_variants"
    document["extensionsUsed"] = [name, "ACME_wear"]
    document["extensions"] = {name: {"variants": [{"name": "day"}, {"name": "night"}]}}
    mappings = {"mappings": [{"material": x, "variants": [x]} for x in range(2)]}
    document["meshes"][0]["primitives"][0]["extensions"] = {name: mappings}
    path.write_text(json.dumps(document))
    assert "ACME_wear" in done(path, tmp_path / "a.blend")["summary"]
    done(tmp_path / "a.blend", tmp_path / "a.glb")
    assert len(Gltf(tmp_path / "a.glb").json["extensions"][name]["variants"]) == 2
