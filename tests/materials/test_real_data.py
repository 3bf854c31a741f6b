"""Floors under the scores on real levels and models. benchmarks/ reports the figures themselves."""

import bpy
import numpy as np
import pytest

from benchmarks.cloths import discs
from benchmarks.levels import load_level
from benchmarks.quality import play
from benchmarks.scenes import FORMS, Blockout, empty_scene
from blender_texassist import api
from blender_texassist.blender_io.files.scene_files import open_file
from blender_texassist.blender_io.meshes.mesh_values import visible_meshes
from blender_texassist.properties.preferences import preferences
from tests.building import box
from tests.looking import picture
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared


def score(name, method="LEARNED", clicks=50, **options):
    empty_scene(method)
    return play(
        Blockout(load_level(SHARED / f"levels/train/{name}.npz"), **options), clicks=clicks
    ).right[-1]


def test_the_learned_method_is_well_ahead_of_the_papers():
    learned, paper = (
        np.mean([score(x, method) for x in ("oa_dm3", "aggressor", "oacmpdm8", "slimefac")])
        for method in ("LEARNED", "PAPER")
    )
    assert paper > 0.45
    assert learned > paper + 0.1


def test_bvhtree_scores_as_embree_does():
    embree = score("oa_dm3", "PAPER", clicks=20)
    preferences().rays = "BVHTREE"
    scene = Blockout(load_level(SHARED / "levels/train/oa_dm3.npz"))
    bpy.data.objects.remove(bpy.data.objects["oa_dm3"])
    assert play(scene, clicks=20).right[-1] == pytest.approx(embree, abs=0.03)


@pytest.mark.parametrize("form", FORMS)
def test_a_messy_form_of_a_level_gets_the_same_guesses(form):
    level, results = load_level(SHARED / "levels/train/aggressor.npz"), []
    clicked = np.isin(level.surface, np.random.default_rng(0).choice(level.surface, 150))
    for each in ("clean", form):
        empty_scene()
        scene = Blockout(level, form=each)
        scene.assign(clicked)
        api.propagate()
        results.append(scene.shown())
    assert level.share(results[0] == results[1]) > (0.85 if form == "flipped" else 0.95)


def test_pandoras_slots_vote_as_the_materials_they_really_are():
    open_file(SHARED / "models/pandora.obj")
    assert len(bpy.data.materials) == 206
    assert len(api.rank(box(), 0)) == 35


@pytest.mark.parametrize(("name", "most"), [("Fox", 0.4), ("Knight", 0.9), ("George", 0.9)])
def test_skinned_models_lose_strain(tmp_path, name, most):
    open_file(SHARED / f"models/{name}.glb")
    obj = max((x for x in visible_meshes() if x.modifiers), key=lambda x: len(x.data.polygons))
    report = api.compensate_stretch(obj, picture("Mask", discs(1024, 50)), [5, 12], folder=tmp_path)
    assert 0 < report.strain_after < most * report.strain_before


def test_spot_is_reached_across_its_uv_seams():
    open_file(SHARED / "models/spot_triangulated.obj")
    (spot,) = visible_meshes()
    whole = api.surface_distance(spot, [(0, 1, 0.3)])
    spot.modifiers.new("", "EDGE_SPLIT").split_angle = 0
    assert api.surface_distance(spot, [(0, 1, 0.3)]) == pytest.approx(whole, rel=1e-3)
