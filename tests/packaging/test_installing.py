"""The add-on as users get it: an extension zip, a wheel, or a git URL."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import bpy
import pytest

from benchmarks.levels import load_level
from benchmarks.scenes import Blockout, empty_scene
from tests.building import HOUSE, box, house, reopen, save, shown
from tests.executable import BLENDER, ROOT, install, needs_blender, run
from tests.shared_data import SHARED, needs_shared


def test_enabling_loads_no_heavy_library_and_disabling_leaves_nothing():
    code = """
import sys, bpy, blender_texassist
before = [len(getattr(bpy.app.handlers, x)) for x in ("depsgraph_update_post", "undo_post")]
for _ in range(2):
    blender_texassist.register()
    assert bpy.ops.texassist.propagate.poll()
    blender_texassist.unregister()
assert not {"numba", "scipy"} & sys.modules.keys() and not hasattr(bpy.types.Scene, "texassist")
assert before == [len(getattr(bpy.app.handlers, x)) for x in ("depsgraph_update_post", "undo_post")]
"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True, timeout=120)


def test_a_script_that_exports_gltf_afterwards_exits(tmp_path):
    code = "import bpy, sys; from blender_texassist import api; api.analyze()\n"
    code += "bpy.ops.export_scene.gltf(filepath=sys.argv[1])"
    subprocess.run(
        [sys.executable, "-c", code, tmp_path / "a.glb"], cwd=ROOT, check=True, timeout=180
    )


def test_warming_up_compiles_all_that_real_work_needs(tmp_path):
    code = """
import gc, numba, bpy
from blender_texassist import api
from blender_texassist.layers.kernels import BAKE, SPREAD
from blender_texassist.materials.kernels import ASSIGN
from blender_texassist.stretch.kernels import STRETCH
from tests.building import *
def compiled():
    kernels = (x for x in gc.get_objects() if isinstance(x, numba.core.registry.CPUDispatcher))
    ours = (x for x in kernels if "texassist" in x.__module__)
    return {(x.__name__, str(signature)) for x in ours for signature in x.signatures}
new_file(), house(), api.register(), ASSIGN.load()
import sys; api.save_style(sys.argv[1])
before = compiled()
for method in ("LEARNED", "PAPER"):
    new_file(), box(), give(box(at=(9, 0, 0), copies=30), [0], "Gold")
    bpy.context.scene.texassist.method = method
    api.propagate(), api.transfer(sys.argv[1]), api.next_question()
assert compiled() == before, compiled() - before

from benchmarks.cloths import discs
from tests.looking import glowing, ground, picture
for kernels in (BAKE, SPREAD, STRETCH):
    kernels.load()
before = compiled()
new_file()
obj, mask = ground(count=5), picture("Mask", discs(256, 3))
obj.data.shade_flat(), obj.data.materials.append(glowing("Scales", mask))
api.compensate_stretch(obj, mask, [1], folder=sys.argv[1] + " bakes")
sources = (0, 0, 0), box(at=(0, 0, -1)), obj.data.materials[0]
api.add_spread([obj, box(at=(2, 0, -1))], sources, gap=0.1), api.add_terrain([obj])
api.bake([obj], sys.argv[1] + " bakes", ["COLOR", "FIELDS", "ATTRIBUTE"], size=16)
api.surface_distance(obj, [(0, 0, 0)])
assert compiled() == before, compiled() - before
"""
    subprocess.run(
        [sys.executable, "-c", code, tmp_path / "style.blend"], cwd=ROOT, check=True, timeout=300
    )


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_pip_install_runs_the_demo_outside_the_checkout(tmp_path, origin):
    if origin == "wheel":
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
            cwd=ROOT,
            check=True,
        )
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists() and shutil.which("git"):
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    # It borrows the dependencies from here, which saves 1.5 GB; pip still checks that they fit.
    venv.create(tmp_path / "venv", symlinks=True)
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    clean = {"cwd": tmp_path, "check": True, "timeout": 600, "env": os.environ | {"PYTHONPATH": ""}}
    subprocess.run(
        [tmp_path / "venv/bin/python", "-m", "pip", "install", "--no-build-isolation", package],
        **clean,
    )
    subprocess.run([tmp_path / "venv/bin/texassist", "demo", "--output", "out"], **clean)
    assert bpy.data.images.load(str(tmp_path / "out/demo.png")).size[:] == (1606, 540)
    assert set(shown(reopen(tmp_path / "out/demo.blend")["Pillar.005"])) == {"Marble"}


def transfer_in_blender(folder):
    profile = install()
    command = (BLENDER, "--background", "--command", "texassist", "transfer")
    result = run(
        *command, folder / "source.blend", folder / "target.blend", "--output", folder / "out"
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert not list(profile.glob("extensions/user_default/texassist/**/*.nb[ic]"))
    # A file of a newer Blender may not open here, so the executable reads it.
    code = "import bpy; m = bpy.data.meshes[0]\n"
    code += "print('\\nSHOWN', *(m.materials[p.material_index].name for p in m.polygons), sep='|')"
    return (
        run(BLENDER, "-b", folder / "out/target.blend", "--python-expr", code)
        .stdout.split("SHOWN|")[1]
        .splitlines()[0]
        .split("|")
    )


@needs_blender
def test_the_zip_transfers_from_an_empty_profile(tmp_path):
    empty_scene(), house(), save(tmp_path / "source.blend")
    empty_scene(), box(at=(9, 0, 0)), save(tmp_path / "target.blend")
    assert transfer_in_blender(tmp_path) == HOUSE
    command = (BLENDER, "--background", "--command", "texassist")
    assert run(*command, "transfer").returncode == 2
    assert (
        run(
            *command, "propagate", tmp_path / "target.blend", "--output", tmp_path / "none"
        ).returncode
        == 1
    )


@needs_blender
@needs_shared
def test_the_zip_transfers_one_level_to_another(tmp_path):
    source, target = (load_level(SHARED / f"levels/train/{x}.npz") for x in ("oa_dm1", "oa_dm2"))
    empty_scene(), Blockout(source).assign(source.area >= 0), save(tmp_path / "source.blend")
    empty_scene(), Blockout(target, slots=False), save(tmp_path / "target.blend")
    names = transfer_in_blender(tmp_path)
    assert len(names) == len(target.triangles)
    assert len(set(names)) > 8
