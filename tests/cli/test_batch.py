"""The command line, as a user runs it."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import bpy
import pytest

from blender_texassist.blender_io.files.scene_files import open_file, save_file
from blender_texassist.cli.batch.plan import plan_jobs
from blender_texassist.materials.kernels import ASSIGN
from tests.building import HOUSE, box, give, house, material, new_file, save, shown, textured
from tests.libraries import write_set

COMMAND = [sys.executable, "-m", "blender_texassist"]
PATHS = {"PYTHONPATH": str(Path(__file__).parents[2])}


def texassist(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=os.environ | PATHS,
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )


@pytest.fixture
def work(tmp_path, monkeypatch):
    """A finished source, and a folder with one blank."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PWD", str(tmp_path))  # where Blender's USDZ exporter returns to
    give(house(), range(4), textured("Brick", tmp_path / "art" / "maps" / "brick.png"))
    material("Tile", (0.5, 0.1, 0.1))
    save(tmp_path / "art" / "source.blend")
    bpy.ops.file.make_paths_relative()
    save(tmp_path / "art" / "source.blend")
    new_file(), box(at=(20, 0, 0))
    save(tmp_path / "in" / "blank.blend")
    return tmp_path


def materials_in(path):
    open_file(Path(path).absolute())
    return sorted(
        {name for obj in bpy.data.objects if obj.type == "MESH" for name in shown(obj)}, key=str
    )


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_every_type_goes_through_and_finds_its_image(work):
    ASSIGN.load()  # or both workers would compile the kernels
    written = ["a/é 家 'q' <b>.GLB", "=x.gltf", "b.obj", "c.fbx", "d.usdc", "e.usdz"]
    for name in written:
        save_file(work / "in" / name)
    bpy.ops.wm.stl_export(filepath=str(work / "in" / "f.stl"))
    bpy.ops.wm.ply_export(filepath=str(work / "in" / "f.ply"))
    before = contents("in") | contents("art")
    result = texassist(
        "transfer", "art/source.blend", "in", "--output", "out/deep", "--jobs", 2, "--contact-sheet"
    )
    assert result.returncode == 0, result.stderr
    assert contents("in") | contents("art") == before
    for name in (*written, "blank.blend", "f.stl.blend", "f.ply.blend"):
        assert materials_in(work / "out/deep" / name) == ["Brick", "Tile"], name
        assert [image.size[:] for image in bpy.data.images] == [(8, 8)], name
        report = json.loads((work / "out/deep" / f"{name}.json").read_text())
        assert (report["status"], report["unassigned"]) == ("done", 0)
    sheet = (work / "out/deep/contact-sheet.html").read_text()
    assert (sheet.count("<img"), "&lt;b&gt;.GLB" in sheet, "<b>.GLB" in sheet) == (18, True, False)


def test_bad_files_fail_by_name_and_the_rest_is_done(work):
    (work / "in/cut.blend").write_bytes((work / "in/blank.blend").read_bytes()[:3000])
    (work / "in/wrong.glb").write_text("hello")
    result = texassist("transfer", "art/source.blend", "in", "nowhere.obj", "--output", "out")
    assert result.returncode == 1
    for cause in (
        "cut.blend cannot be read",
        "wrong.glb cannot be read",
        "nowhere.obj does not exist",
    ):
        assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert [x.name for x in (work / "out").iterdir() if x.suffix != ".json"] == ["blank.blend"]


def test_nothing_is_overwritten_unless_asked(work):
    arguments = ("transfer", "art/source.blend", "in/blank.blend", "--output")
    result = texassist(*arguments, "in", "--overwrite")
    assert (result.returncode, "is an input" in result.stderr) == (1, True)
    assert texassist(*arguments, "out", "--dry-run").returncode == 0
    assert not (work / "out").exists()
    (work / "out").mkdir(), (earlier := work / "out/blank.blend").write_text("earlier")
    assert "exists already" in texassist(*arguments, "out").stderr
    assert texassist(*arguments, "out", "--resume").returncode == 0
    assert earlier.read_text() == "earlier"
    assert texassist(*arguments, "out", "--overwrite").returncode == 0
    assert materials_in(earlier) == ["Brick", "Tile"]


def test_side_files_never_replace_other_files(work):
    (work / "out").mkdir(), (theirs := work / "out/blank.mtl").write_text("the artist's")
    result = texassist("transfer", "art/source.blend", "in", "--output", "out", "--format", "obj")
    assert (result.returncode, "blank.mtl" in result.stderr, theirs.read_text()) == (
        1,
        True,
        "the artist's",
    )


def test_a_bad_source_or_wrong_usage_writes_nothing(work):
    for arguments, status, cause in (
        (("transfer", "gone.blend", "in"), 1, "gone.blend does not exist"),
        (("transfer", "in/blank.blend", "in"), 1, "has no examples"),
        (("transfer", "art/source.blend"), 2, "TARGET"),
        (("propagate", "in", "--threshold", "7"), 2, "between 0 and 1"),
    ):
        result = texassist(*arguments, "--output", "out")
        assert (result.returncode, cause in result.stderr) == (status, True), result.stderr
    assert not (work / "out").exists()


def test_propagate_replace_and_styles(work):
    new_file(), give(box("Gold"), range(6), "Gold"), box("Blank", at=(9, 0, 0))
    save(work / "gold.blend")
    assert texassist("propagate", "gold.blend", "--output", "a", "--format", "glb").returncode == 0
    assert materials_in("a/gold.glb") == ["Gold"]
    assert texassist("style", "art/source.blend", "--output", "style.blend").returncode == 0
    assert (
        texassist("transfer", "style.blend", "gold.blend", "--output", "b", "--replace").returncode
        == 0
    )
    assert materials_in("b/gold.blend") == ["Brick", "Tile"]
    assert shown(bpy.data.objects["Gold"]) == HOUSE


def test_a_gltf_keeps_its_shape_keys_and_custom_properties(work):
    blank = bpy.data.objects["Box"]
    blank["spawn"] = "guard"
    blank.shape_key_add(), blank.shape_key_add(name="Bulge")
    save_file(work / "prop.glb")
    assert texassist("transfer", "art/source.blend", "prop.glb", "--output", "out").returncode == 0
    assert not re.search(b"texassist_record|source.blend", (work / "out/prop.glb").read_bytes())
    open_file(work / "out/prop.glb")
    assert bpy.data.objects["Box"]["spawn"] == "guard"
    assert "Bulge" in bpy.data.objects["Box"].data.shape_keys.key_blocks


def test_no_python_of_a_file_is_run(work):
    for path in (work / "art/source.blend", work / "in/blank.blend"):
        open_file(path)
        script = bpy.data.texts.new("run.py")
        script.write(f"open({str(work / 'ran')!r}, 'w')")
        script.use_module = True
        bpy.data.objects[0].driver_add(
            "location", 2
        ).driver.expression = f"open({str(work / 'ran')!r}, 'w') and 0"
        save(path)
    assert texassist("transfer", "art/source.blend", "in", "--output", "out").returncode == 0
    assert not (work / "ran").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker through /proc")
def test_a_killed_worker_costs_one_file(work):
    for number in range(30):
        shutil.copy(work / "in/blank.blend", work / f"in/{number}.blend")
    batch = subprocess.Popen(
        [*COMMAND, "transfer", "art/source.blend", "in", "--output", "out"],
        env=os.environ | PATHS,
        stdout=subprocess.PIPE,
    )
    batch.stdout.readline()
    time.sleep(0.01)
    os.kill(int(Path(f"/proc/{batch.pid}/task/{batch.pid}/children").read_text()), signal.SIGKILL)
    batch.communicate(timeout=300)
    reports = [json.loads(path.read_text()) for path in (work / "out").glob("*.json")]
    failed = [report for report in reports if report["status"] == "failed"]
    assert (len(reports), batch.returncode) == (31, len(failed))
    assert all("stopped with status -9" in report["error"] for report in failed)


def test_a_full_disk_leaves_no_half_written_output(work):
    new_file(), box(copies=3000)
    save(work / "in/large.blend")

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    assert (
        texassist("transfer", "art/source.blend", "in", "--output", "warm", "--dry-run").returncode
        == 0
    )
    for kind in ("glb", "obj"):
        result = texassist(
            "transfer",
            "art/source.blend",
            "in",
            "--output",
            kind,
            "--format",
            kind,
            preexec_fn=limit_file_size,
        )
        assert (result.returncode, "large.blend" in result.stderr) == (1, True)
        assert (
            (work / kind / f"blank.{kind}").exists(),
            (work / kind / f"large.{kind}").exists(),
        ) == (True, False)


def test_a_scene_past_the_limit_is_refused_under_a_memory_cap(work):
    new_file(), (dense := house()).modifiers.new("Dense", "SUBSURF")
    dense.modifiers[0].levels = 6
    collection = bpy.data.collections.new("Dense")
    collection.objects.link(dense)
    for _ in range(500):
        instance = bpy.data.objects.new("Instance", None)
        instance.instance_type, instance.instance_collection = "COLLECTION", collection
        bpy.context.scene.collection.objects.link(instance)
    save(work / "huge.blend")
    result = texassist(
        "propagate",
        "huge.blend",
        "--output",
        "out",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 << 30,) * 2),
    )
    assert (result.returncode, "past the limit of 20,000,000 triangles" in result.stderr) == (
        1,
        True,
    )


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_files_can_be_fanned_out_with_gnu_parallel(work):
    shutil.copy(work / "in/blank.blend", work / "in/with space.blend")
    (work / "in/bad.blend").write_text("hello")
    command = [
        "parallel",
        *COMMAND,
        "transfer",
        "art/source.blend",
        "{}",
        "--output",
        "out",
        "--resume",
        ":::",
    ]
    result = subprocess.run(
        [*command, *(work / "in").glob("*.blend")], env=os.environ | PATHS, capture_output=True
    )
    assert result.returncode == 1  # the number of failed files
    assert sorted(x.name for x in (work / "out").glob("*.blend")) == [
        "blank.blend",
        "with space.blend",
    ]


def test_two_targets_with_one_name_do_not_collide(tmp_path):
    files = [
        tmp_path / name
        for name in ("x/a/house.glb", "y/a/house.glb", "y/b/House.glb", "y/shed.stl")
    ]
    jobs = plan_jobs([*files, files[0]], tmp_path / "out", None)
    names = [job.output.relative_to(tmp_path / "out").as_posix() for job in jobs]
    assert names == ["x/a/house.glb", "y/a/house.glb", "b/House.glb", "shed.blend"]


def test_suggest_gives_files_a_librarys_materials_and_names_what_it_left_out(work):
    write_set(Path("lib"), "{}_Color.png", Plaster=200, Oak=90, Glass=250)
    write_set(Path("lib"), "Odd_{}.png", Normal=128)
    new_file()
    box("Wall", size=(5, 0.2, 3)), give(box("Beam", (0, 3, 0)), range(6), "Timber")
    save(Path("bare.blend").absolute())
    result = texassist("suggest", "bare.blend", "--library", "lib", "--output", "out", "--replace")
    assert result.returncode == 0, result.stderr
    assert result.stderr.count('"Odd"') == 1
    open_file(Path("out/bare.blend").absolute())
    assert [shown(x)[0] for x in bpy.data.objects] == ["Oak", "Plaster"]
    assert "Glass" not in bpy.data.materials
    result = texassist("suggest", "bare.blend", "--library", "gone", "--output", "other")
    assert (result.returncode, "gone does not exist" in result.stderr) == (1, True)
