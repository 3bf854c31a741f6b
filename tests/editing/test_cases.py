"""What random files do not reach: compression, packages, side files, instances and damage."""

import json
import shutil
import sys
import zipfile

import bpy
import numpy as np
import pytest

from blender_texassist.blender_io.files.scene_files import open_file, save_file
from blender_texassist.materials.current import current_session
from tests.building import HOUSE, box, house, link, new_file, primitive, save, shown
from tests.editing.other_readers import Gltf, Usd, UsdGeom, UsdShade, check, validator_errors
from tests.editing.random_files import random_gltf, random_obj, random_usd
from tests.editing.running import attempt, done, finished_source


@pytest.fixture
def source(tmp_path):
    return finished_source(tmp_path)


def test_a_draco_mesh_is_decoded_only_where_it_is_divided(tmp_path, source):
    box("Blank"), house(at=(9, 0, 0))
    original, result = tmp_path / "a.glb", tmp_path / "out/a.glb"
    bpy.ops.export_scene.gltf(filepath=str(original), export_draco_mesh_compression_enable=True)
    if "KHR_draco_mesh_compression" not in Gltf(original).json.get("extensionsUsed", ()):
        pytest.skip("this bpy has no Draco")
    done(original, result, source)
    blank, own = (
        [("extensions" in x) for x in mesh["primitives"]] for mesh in Gltf(result).json["meshes"]
    )
    assert (blank, own) == ([False, False], [True, True])
    assert not any(validator_errors(result) or ())
    open_file(result)
    assert sorted(x.split(".")[0] for x in shown(bpy.data.objects["Blank"])) == sorted(HOUSE * 2)


@pytest.mark.parametrize("make", [random_gltf, random_obj])
def test_a_result_needs_nothing_of_its_input(tmp_path, source, make):
    original = make(tmp_path / "in/deep", np.random.default_rng(1))
    done(original, tmp_path / "out" / original.name, source, replace=True)
    (tmp_path / "in").rename(tmp_path / "was"), shutil.rmtree(tmp_path / "art")
    (tmp_path / "out").rename(tmp_path / "sent")
    assert (
        "Brick"
        in check(tmp_path / "was/deep" / original.name, tmp_path / "sent" / original.name).values()
    )
    open_file(tmp_path / "sent" / original.name)
    assert {image.size[:] for image in bpy.data.images} <= {(4, 4), (8, 8)}


def test_side_files_of_one_name_do_not_mix(tmp_path, source):
    for number in range(2):
        original = random_obj(tmp_path / str(number), np.random.default_rng(number))
        done(original, tmp_path / f"out/{number}.obj", source)
    for number in range(2):
        check(tmp_path / f"{number}/model.obj", tmp_path / f"out/{number}.obj")


def test_new_obj_materials_have_no_terms_that_stop_other_readers(tmp_path, source):
    box(), save_file(tmp_path / "a.obj")
    done(tmp_path / "a.obj", tmp_path / "out/a.obj", source)
    terms = {line.partition(" ")[0] for line in (tmp_path / "out/a.mtl").read_text().splitlines()}
    assert terms & {"Pr", "Pm", "aniso", "anisor"} == {"Pr", "Pm"}


def test_a_stage_is_packed_edited_and_unpacked(tmp_path, source):
    original = random_usd(tmp_path / "in", np.random.default_rng(0))
    steps = [original, tmp_path / "a/x.usdz", tmp_path / "b/x.usdz", tmp_path / "c/x.usda"]
    done(steps[0], steps[1], source, threshold=0.99)
    shutil.rmtree(tmp_path / "in"), (tmp_path / "asset.usda").unlink()
    done(steps[1], steps[2], source), done(steps[2], steps[3], source)
    assert None not in check(steps[1], steps[2]).values()
    first, second = (zipfile.ZipFile(x).namelist() for x in steps[1:3])
    assert second[: len(first)] == first
    stage = Usd.Stage.Open(str(steps[3]))
    files = [
        x.GetAttribute("inputs:file") for x in stage.Traverse() if x.HasAttribute("inputs:file")
    ]
    assert len(files) > 1 and all(x.Get().resolvedPath for x in files)
    assert (len(stage.GetPrototypes()), stage.GetCompositionErrors()) == (2, [])


def test_usd_shapes_get_a_material_and_unseen_meshes_none(tmp_path, source):
    stage = Usd.Stage.CreateNew(str(original := tmp_path / "a.usda"))
    kinds = ("Cube", "Sphere", "Cylinder", "Cone", "Capsule")
    for number, kind in enumerate(kinds):
        UsdGeom.Xformable(stage.DefinePrim(f"/{kind}", kind)).AddTranslateOp().Set(
            (9 * number, 0, 0)
        )
    UsdGeom.Cube.Define(stage, "/Hidden").MakeInvisible()
    UsdGeom.Cube.Define(stage, "/Proxy").CreatePurposeAttr("proxy")
    stage.Save()
    report = done(original, result := tmp_path / "out/a.usda", source)
    assert report["skipped"] == [("Hidden", "it is hidden"), ("Proxy", "it is a proxy")]
    stage = Usd.Stage.Open(str(result))
    bound = (
        x for x in stage.Traverse() if UsdShade.MaterialBindingAPI(x).ComputeBoundMaterial()[0]
    )
    assert tuple(x.GetName() for x in bound) == kinds


def test_a_binding_that_cannot_be_outranked_fails_the_file(tmp_path, source):
    stage = Usd.Stage.CreateNew(str(original := tmp_path / "a.usda"))
    group = UsdShade.MaterialBindingAPI.Apply(stage.DefinePrim("/Group", "Xform"))
    group.Bind(UsdShade.Material.Define(stage, "/Clay"), UsdShade.Tokens.strongerThanDescendants)
    UsdGeom.Cube.Define(stage, "/Group/Cube"), stage.Save()
    assert (
        "/Group/Cube" in attempt(original, tmp_path / "out/a.usda", source, replace=True)["error"]
    )
    assert not (tmp_path / "out/a.usda").exists()


def test_without_pxr_usd_is_refused_by_name(tmp_path, source, monkeypatch):
    original = random_usd(tmp_path / "in", np.random.default_rng(0))
    for name in [x for x in sys.modules if ".editing.usd." in x]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "pxr", None)
    assert "has no pxr" in attempt(original, tmp_path / "out" / original.name, source)["error"]


def test_a_material_that_the_file_has_is_not_added_again(tmp_path, source):
    open_file(source), bpy.data.meshes[0].uv_layers.new(), save_file(tmp_path / "source.glb")
    box("Blank", (9, 0, 0)), save_file(original := tmp_path / "a.glb")
    done(original, result := tmp_path / "out/a.glb", tmp_path / "source.glb")
    assert set(check(original, result).values()) == {"Brick", "Tile"}
    assert Gltf(result).json["materials"] == Gltf(original).json["materials"]


@pytest.mark.parametrize("suffix", ["blend", "glb"])
def test_a_finished_file_is_not_analysed(tmp_path, source, suffix):
    house(), save_file(original := tmp_path / f"a.{suffix}")
    report = done(original, tmp_path / "out" / original.name, source)
    assert (report["changed"], current_session().analysis) == (0, None)
    assert report["examples"] >= 6


@pytest.mark.parametrize("suffix", ["blend", "glb"])
def test_copies_are_not_multiplied_out(tmp_path, source, suffix):
    ball = primitive("ico_sphere", subdivisions=5)
    for number in range(400):
        link("Ball", ball.data, (3 * (number % 20), 3 * (number // 20), 5))
    save_file(original := tmp_path / f"a.{suffix}")
    attempt(original, tmp_path / "out" / original.name, source, dry_run=True)
    assert len(current_session().analysis.layout.face) < 401 * 5120 / 5
    looks = {tuple(shown(obj)) for obj in bpy.data.objects if obj.type == "MESH"}
    assert len(looks) == 1 and None not in looks.pop()


def test_damaged_files_fail_with_their_cause(tmp_path, source):
    box()
    for suffix in ("glb", "gltf", "obj", "fbx", "usdc", "usdz"):
        new_file(), box(), save_file(whole := tmp_path / "in" / f"a.{suffix}")
        for damage in (
            b"",
            b"hello",
            whole.read_bytes()[: whole.stat().st_size // 2] + b"\nf 1 2 99",
        ):
            whole.write_bytes(damage)
            error = attempt(whole, tmp_path / "out" / whole.name, source)["error"]
            assert f"a.{suffix} cannot be read" in error, error
    original = tmp_path / "loop.gltf"
    nodes = {"nodes": [{"children": [0]}], "scenes": [{"nodes": [0]}]}
    original.write_text(json.dumps({"asset": {"version": "2.0"}} | nodes))
    assert "twice" in attempt(original, tmp_path / "out/loop.gltf", source)["error"]
    assert not (tmp_path / "out").exists()


def test_a_blend_from_a_newer_blender_is_refused(tmp_path, source):
    house(), box(at=(9, 0, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(newer := tmp_path / "newer.blend"), compress=False)
    ours, later = (b"%d%02d" % (bpy.app.version[0], bpy.app.version[1] + x) for x in (0, 1))
    newer.write_bytes(newer.read_bytes().replace(ours, later, 1))
    new_file(), box(), save(blank := tmp_path / "blank.blend")
    for target, sources in ((newer, ()), (blank, (newer,))):
        assert "newer than this" in attempt(target, tmp_path / "out/a.blend", *sources)["error"]
