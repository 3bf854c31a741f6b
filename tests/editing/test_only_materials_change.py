"""A file that stays in its format gets the materials that were chosen, and loses nothing."""

import shutil
from operator import attrgetter

import bpy
import numpy as np
import pytest

from blender_texassist import api
from blender_texassist.blender_io.editing.editors import editing
from blender_texassist.blender_io.files.outputs import Outputs
from tests.building import give, material, shown, textured
from tests.editing.other_readers import check, face_key, validator_errors
from tests.editing.random_files import random_gltf, random_obj, random_usd
from tests.editing.running import done, finished_source
from tests.shared_data import SHARED, needs_shared

SEEDS = (*range(8), 44)  # the last leaves a face of an unbound USD subset unassigned


def paint_at_random(folder, rng):
    """Give some faces of the staged file new materials or its own, and let the rest follow."""
    choices = [textured("Brick", folder / "brick.png"), material("Tile", (1, 0, 0))]
    choices += sorted(set(bpy.data.materials) - set(choices), key=attrgetter("name"))
    objects = list({x.data: x for x in bpy.data.objects if x.type == "MESH"}.values())
    for obj in objects:
        for face in np.flatnonzero(rng.random(len(obj.data.polygons)) < 0.3).tolist():
            give(obj, [face], choices[rng.integers(len(choices))])
    bpy.context.scene.texassist.threshold = rng.choice([0.0, 0.6])
    api.propagate()
    return {
        face_key([obj.data.vertices[x].co for x in face.vertices]): name
        for obj in objects
        for face, name in zip(obj.data.polygons, shown(obj), strict=True)
    }


def assert_no_new_validator_error(pairs):
    if errors := validator_errors(*(path for pair in pairs for path in pair)):
        new = {x: errors[2 * n + 1] - errors[2 * n] for n, (x, _) in enumerate(pairs)}
        assert not any(new.values()), new


@pytest.mark.parametrize("make", [random_gltf, random_obj, random_usd])
def test_random_files_get_what_was_chosen_and_keep_the_rest(tmp_path, make):
    pairs = []
    for seed in SEEDS:
        rng, folder = np.random.default_rng(seed), tmp_path / str(seed)
        original = make(folder / "in", rng)
        result = folder / "out" / "deep" / original.name
        if make is random_gltf and seed % 2:
            result = result.with_suffix(".gltf" if original.suffix == ".glb" else ".glb")
        with editing(original) as file, Outputs() as outputs:
            chosen = paint_at_random(folder, rng)
            file.write(outputs, result, replace=False)
        found = check(original, result)
        # USD has a copy of a material for each name of a UV map.
        assert {key: found[key] and found[key].removesuffix("_1") for key in chosen} == chosen, seed
        assert len(chosen) == len(found), seed
        pairs.append((original, result))
    if make is random_gltf:
        assert_no_new_validator_error(pairs)


@needs_shared
def test_real_files_keep_all_but_their_materials(tmp_path):
    source, pairs = finished_source(tmp_path), []
    usd = shutil.copytree(SHARED / "formats/usd", tmp_path / "usd")
    names = ("BoxAnimated.usdz", "vehicleVariants.usda", "sedanGeo.usda", "wheelRedGeo.usd")
    models = (SHARED / "models" / x for x in ("Fox.glb", "spot_control_mesh.obj"))
    gltf = sorted(SHARED.glob("formats/gltf/*/*.gltf"))
    for original in (*gltf, *models, *(next(usd.rglob(name)) for name in names)):
        done(original, result := tmp_path / "out" / original.name, source, replace=True)
        assert {x.split("_")[0] for x in check(original, result).values()} <= {"Brick", "Tile"}
        pairs += [(original, result)] * (".gl" in original.suffix)
    assert_no_new_validator_error(pairs)
