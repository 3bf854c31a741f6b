"""Stretch compensation on Blender's own meshes, judged by what Cycles renders."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from scipy import ndimage

import blender_texassist
from benchmarks.cloths import discs
from blender_texassist import api
from blender_texassist.api import TexAssistError
from blender_texassist.blender_io.material_content import content
from blender_texassist.blender_io.nodes.graph import Graph
from blender_texassist.engine.progress import drain
from blender_texassist.engine.stretch import pages
from blender_texassist.stretch.baking import compensate_stretch
from tests.building import link, new_file, reopen, save, shown, snapshot, uvs
from tests.looking import from_above, glowing, ground, picture

STRETCH, SHEAR = Matrix.Diagonal((1.5, 1, 1)), Matrix(((1, 0.5, 0), (0, 1, 0), (0, 0, 1)))


@pytest.fixture(autouse=True)
def saved(settings, tmp_path):
    save(tmp_path / "creature.blend")


def disc_mask():
    return picture("Discs", discs(256, 3))


def deform(obj, matrix=STRETCH):
    """At rest on frame 1, and fully deformed on frame 3."""
    obj.shape_key_add()
    key = obj.shape_key_add()
    for point in key.data:
        point.co = matrix @ point.co
    for frame, value in ((1, 0.0), (3, 1.0)):
        key.value = value
        key.keyframe_insert("value", frame=frame)
    return obj


def sheet(matrix=STRETCH, **options):
    obj, mask = ground(count=9, **options), disc_mask()
    obj.data.materials.append(glowing("Scales", mask))
    return deform(obj, matrix), mask


def aspects(folder, frame, width=3.2, centre=(0, 0)):
    bpy.context.scene.frame_set(frame)
    seen = from_above(folder, width, 320, centre)[..., 0]
    labels, count = ndimage.label(seen > 0.2)
    spreads = (np.linalg.eigvalsh(np.cov(np.nonzero(labels == x + 1))) for x in range(count))
    return np.array([np.sqrt(high / low) for low, high in spreads])


@pytest.mark.parametrize("matrix", [STRETCH, SHEAR])
def test_discs_stay_round_in_any_frame_order_without_the_add_on(tmp_path, matrix):
    obj, mask = sheet(matrix)
    assert aspects(tmp_path, 3).min() > 1.45
    bpy.context.scene.frame_set(7)
    report = api.compensate_stretch(obj, mask, range(1, 4))
    assert (report.baked, bpy.context.scene.frame_current) == (3, 7)
    assert report.strain_after < 0.002 < 0.1 < report.strain_before
    bpy.context.scene.render.use_persistent_data = True
    save(tmp_path / "creature.blend")
    blender_texassist.unregister()
    moved = tmp_path / "moved"
    moved.mkdir()
    for name in ("creature.blend", "creature_stretch"):
        (tmp_path / name).rename(moved / name)
    reopen(moved / "creature.blend")
    for frame in (3, 1, 2):
        found = aspects(tmp_path, frame)
        assert len(found) == 9
        assert found.mean() < 1.02
    assert aspects(tmp_path, 4).min() > 1.45  # not baked, and so as it was


def test_other_users_look_as_before_and_one_click_restores_all(tmp_path):
    obj, mask = sheet()
    twin = link("Twin", obj.data, (9, 0, 0))
    before = snapshot(), content(obj.active_material)
    api.compensate_stretch(obj, mask, [3])
    assert shown(twin)[0] == "Scales"
    assert aspects(tmp_path, 3, centre=(9, 0)).min() > 1.45
    api.compensate_stretch(obj, mask, [2, 3])
    assert shown(obj)[0] == "Scales + Rigid"
    bpy.context.view_layer.objects.active = obj
    bpy.ops.texassist.remove_stretch()
    assert (snapshot(), content(obj.active_material)) == before
    assert not bpy.data.node_groups
    assert not [x for x in bpy.data.images if x.source == "SEQUENCE"]


def test_a_rest_frame_and_a_texture_inside_a_group(tmp_path):
    obj, mask = sheet()
    group = bpy.data.node_groups.new("Skin", "ShaderNodeTree")
    group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
    g = Graph(group)
    colour = g.node("TexImage", {0: g.node("Mapping", {0: g.node("TexCoord")["UV"]})}, image=mask)
    group.links.new(colour.socket, group.nodes.new("NodeGroupOutput").inputs[0])
    obj.data.materials[0], before = glowing("Grouped", lambda g: g.group(group)), content(group)
    obj.scale = (1 / 1.5, 1, 1)
    api.compensate_stretch(obj, mask, [1, 3], rest_frame=3)
    obj.scale = (1, 1, 1)
    api.compensate_stretch(obj, mask, [3])
    assert aspects(tmp_path, 3).mean() < 1.02
    api.compensate_stretch(obj, mask, [2], rest_frame=3)
    assert aspects(tmp_path, 2) == pytest.approx(1.5, abs=0.04)
    assert content(group) == before


@pytest.mark.parametrize("is_applied", [False, True])
def test_mirrored_halves_that_share_uvs_each_get_their_own_offsets(tmp_path, is_applied):
    obj, mask = ground(count=9), disc_mask()
    obj.data.materials.append(glowing("Scales", mask))
    obj.data.transform(Matrix.Translation((1, 0, 0)))
    obj.modifiers.new("Mirror", "MIRROR")
    if is_applied:
        with bpy.context.temp_override(object=obj):
            bpy.ops.object.modifier_apply(modifier="Mirror")
    cage = link("Cage", bpy.data.lattices.new("Cage"))
    cage.scale, cage.data.points_u, cage.data.interpolation_type_u = (2, 2, 2), 3, "KEY_LINEAR"
    for point in cage.data.points:
        point.co_deform.x *= 1.5 if point.co.x > 0 else 1.0
    obj.modifiers.new("", "LATTICE").object = cage
    subsurf = obj.modifiers.new("", "SUBSURF")
    subsurf.subdivision_type, subsurf.render_levels = "SIMPLE", 2
    assert aspects(tmp_path, 1, centre=(1.5, 0), width=3).max() > 1.45
    api.compensate_stretch(obj, mask, [1])
    for centre, width in (((1.5, 0), 3), ((-1, 0), 2)):
        found = aspects(tmp_path, 1, width, centre)
        assert len(found) == 9
        assert found.mean() < 1.02


@pytest.mark.parametrize("is_packed", [False, True])
def test_udim_tiles_in_several_atlases(tmp_path, monkeypatch, is_packed):
    monkeypatch.setattr(pages, "_ATLAS_TEXELS", 512**2)
    for number, across in ((1001, 3), (1002, 2)):
        picture("Tile", discs(256, across)).save(filepath=str(tmp_path / f"mask.{number}.png"))
    bpy.ops.image.open(filepath=str(tmp_path / "mask.1001.png"), use_udim_detecting=True)
    mask = next(x for x in bpy.data.images if x.source == "TILED")
    if is_packed:
        mask.pack()
    obj = ground(count=9)
    obj.data.transform(Matrix.Diagonal((2, 1, 1, 1)))
    obj.data.uv_layers[0].uv.foreach_set("vector", (uvs(obj) * np.float32((2, 1))).ravel())
    obj.data.materials.append(glowing("Scales", mask))
    api.compensate_stretch(deform(obj), mask, [3])
    assert len(obj.texassist.stretch.baked) == 2
    for x, count in ((-1.5, 9), (1.5, 4)):
        found = aspects(tmp_path, 3, 3, (x, 0))
        assert len(found) == count
        assert found.mean() < 1.02


def test_seams_and_faces_without_uv_area_do_not_move(tmp_path):
    obj, mask = sheet(SHEAR)
    uv = uvs(obj).reshape(8, 8, 4, 2)
    uv[:, 4:] -= (0.5, 0.0)  # a seam down the middle, through discs, onto the same texels
    uv[0, 0] = (0.3, 0.3)
    obj.data.uv_layers[0].uv.foreach_set("vector", uv.ravel())
    obj.data.materials[0] = glowing("Place", lambda g: g.node("UVMap"))
    views = [((0.0, 0.0), 0.002), ((-1.31, -0.87), 0.05)]
    bpy.context.scene.frame_set(3)
    before = [
        from_above(tmp_path, width, 8, centre) for centre, width in [*views, ((0.5, 0.1), 0.3)]
    ]
    api.compensate_stretch(obj, mask, [3])
    for (centre, width), was in zip(views, before, strict=False):
        assert from_above(tmp_path, width, 8, centre) == pytest.approx(was, abs=1e-4)
    assert np.abs(from_above(tmp_path, 0.3, 8, (0.5, 0.1)) - before[-1]).max() > 0.005


def test_normals_turn_with_their_feature(tmp_path):
    obj, mask = sheet(SHEAR)
    leaning = picture("Leaning", np.full((4, 4, 3), (0.8, 0.5, 0.9)), is_data=True)
    obj.data.materials[0] = glowing(
        "Normal", lambda g: g.node("NormalMap", {"Color": g.node("TexImage", image=leaning)}) + 1.0
    )
    api.compensate_stretch(obj, mask, [3])
    bpy.context.scene.frame_set(3)
    x, y, _ = from_above(tmp_path, 0.01, 4)[1, 1] - 1
    assert np.arctan2(y, x) == pytest.approx(-np.arctan(0.25), abs=0.02)


def test_a_stopped_bake_changes_nothing_and_is_resumed(tmp_path):
    obj, mask = sheet()
    before = snapshot()
    steps = compensate_stretch(obj, mask, range(1, 6), None, None)
    next(x for x in steps if x.stage == "Baking frame 4")
    steps.close()
    assert (snapshot(), bpy.context.scene.frame_current) == (before, 1)
    report = drain(compensate_stretch(obj, mask, range(1, 6), None, None))
    assert (report.baked, report.reused) == (2, 3)
    obj.data.shape_keys.key_blocks[1].data[40].co.z = 0.1
    assert api.compensate_stretch(obj, mask, range(1, 6)).reused == 1
    assert api.compensate_stretch(obj, picture("Other", discs(256, 2)), range(1, 6)).reused == 0


def test_the_preview_follows_the_pose_and_stays_out_of_renders(tmp_path):
    obj, mask = sheet()
    before, settings = snapshot(), obj.texassist.stretch
    obj.data.shape_keys.animation_data_clear()
    obj.data.shape_keys.key_blocks[1].value = 0.0
    settings.mask, settings.preview = mask, "TEXTURE"
    obj.data.shape_keys.key_blocks[1].value = 1.0
    bpy.context.view_layer.update()
    assert aspects(tmp_path, 1).min() > 1.45
    obj.modifiers[-1].show_render = True  # as the viewport has it
    assert aspects(tmp_path, 1).mean() < 1.02
    for view, strain in (("BEFORE", 0.5), ("AFTER", 0.0)):
        settings.preview = view
        assert max(settings.preview_image.pixels[:][3::4]) == pytest.approx(1 + strain, abs=0.01)
    settings.preview = "OFF"
    assert snapshot() == before
    assert not obj.modifiers


def test_bad_input_is_named_and_leaves_the_materials(tmp_path):
    obj, mask = sheet()
    bare, building = sheet(uvs=False, name="Bare")[0], sheet(name="Building")[0]
    building.modifiers.new("", "BUILD").frame_duration = 4
    missing = bpy.data.images.new("Missing", 4, 4)
    missing.source, missing.filepath = "FILE", "/nowhere/mask.png"
    (tmp_path / "file").touch()
    bpy.context.scene.frame_set(9)
    before = snapshot()
    for arguments, options, cause in (
        ((bare, mask, [1]), {}, '"Bare" has no UV map'),
        ((obj, picture("Black", np.zeros((8, 8))), [1]), {}, 'mask "Black" is empty'),
        ((building, mask, [9, 3]), {}, 'topology of "Building" at frame 3'),
        ((obj, missing, [1]), {}, '"Missing" cannot be read'),
        ((obj, None, [1]), {}, "must be a Blender image"),
        ((obj, mask, []), {}, "no frames"),
        ((obj, mask, [1.5]), {}, "whole number"),
        ((obj, mask, [1]), {"folder": tmp_path / "file"}, "cannot be written"),
    ):
        with pytest.raises(TexAssistError, match=cause):
            api.compensate_stretch(*arguments, **options)
        assert (snapshot(), bpy.context.scene.frame_current) == (before, 9)


def test_what_only_renders_is_baked_as_it_renders(tmp_path):
    obj, mask = ground(count=9), disc_mask()
    obj.data.materials.append(glowing("Scales", mask))
    cage = obj.modifiers.new("", "LATTICE")
    cage.object = link("Cage", bpy.data.lattices.new("Cage"))
    cage.object.scale, cage.object.data.interpolation_type_u = (2, 2, 2), "KEY_LINEAR"
    for point in cage.object.data.points:
        point.co_deform.x *= 1.5
    cage.show_viewport, obj.hide_viewport = False, True
    api.compensate_stretch(obj, mask, [1])
    assert (cage.show_viewport, obj.hide_viewport) == (False, True)
    assert aspects(tmp_path, 1).mean() < 1.02


def test_a_spread_and_offsets_show_together_and_come_off_apart(tmp_path):
    obj, mask = sheet()
    before = snapshot()
    api.add_spread([obj], [(-1, -1, 0)], glowing("Black", (0, 0, 0)), reach=0.1)
    api.compensate_stretch(obj, mask, [3])
    assert shown(obj)[0] == "Scales + Spread + Rigid"
    assert aspects(tmp_path, 3).mean() < 1.02
    api.remove_layers()
    assert shown(obj)[0] == "Scales + Rigid"
    api.remove_stretch()
    assert snapshot() == before


def test_a_file_that_was_never_saved_keeps_its_frames_in_the_user_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_DATAFILES", str(tmp_path))
    new_file()
    obj, mask = sheet()
    first, again = (api.compensate_stretch(obj, mask, [3]) for _ in range(2))
    assert first.folder.is_relative_to(tmp_path / "texassist_stretch")
    assert again.reused == 1
    reopen(save(tmp_path / "elsewhere" / "late.blend"))
    assert aspects(tmp_path, 3).mean() < 1.02
