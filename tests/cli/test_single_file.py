"""The terrain, spread and stretch commands."""

import json

import bpy
import numpy as np
import pytest
from PIL import Image

from benchmarks.cloths import discs
from blender_texassist import api, cli
from tests.building import box, link, reopen, save, shown
from tests.cli.test_batch import texassist
from tests.layers.test_baking import png
from tests.layers.test_terrain import POST, formula
from tests.looking import ground, pixel_places, read
from tests.stretch.test_stretch import aspects, sheet


@pytest.fixture(autouse=True)
def work(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return cli.run(line.split())


@pytest.mark.parametrize("name", ["heights.npz", "heights.npy", "heights.png"])
def test_a_height_map_becomes_a_baked_terrain(tmp_path, name):
    heights = np.linspace(255, 0, 18)[:, None] * np.ones(9)  # high in the north
    np.savez("heights.npz", elevation=heights, dx=1.0), np.save("heights.npy", heights)
    Image.fromarray((heights * 257).astype(np.uint16)).save("heights.png")
    layers = " ".join(
        f"--layer {x} {a} {b} {c}"
        for x, (a, b, c) in zip(("#ff0000", "#00ff00", "#0000ff"), POST, strict=True)
    )
    scale = "--z-scale 255" if name.endswith("png") else ""
    assert run(f"terrain {name} --output out {layers} {scale} --bake color splat --size 64") == 0
    expected = formula((pixel_places()[1] + 1) * 127.5, POST)
    assert np.abs(png("out/heights_splat1.png")[..., :3] - 255 * expected).max() <= 1.1
    assert png("out/heights_color.png")[-1, 0, :3].tolist() == [0, 0, 255]
    assert len(reopen(tmp_path / "out/heights.blend")["heights"].data.vertices) == heights.size


def test_a_mesh_gets_the_default_terrain_and_a_saved_one_is_baked_as_it_is(tmp_path):
    ground(lambda x, y: 0.3 * x)
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "land.obj"))
    assert texassist("terrain", "land.obj", "--output", "out").returncode == 0
    obj = reopen(tmp_path / "out/land.blend")["Ground"]
    obj.texassist.stack.texassist.layers[2].show = False
    before = save(tmp_path / "edited.blend").read_bytes()
    assert run("terrain edited.blend --output out --bake splat --size 8") == 0
    listed = json.loads((tmp_path / "out/Ground_bake.json").read_bytes())
    assert listed["images"]["Ground_splat1.png"]["channels"] == {"R": "Grass", "G": "Rock"}
    assert (tmp_path / "edited.blend").read_bytes() == before


def test_a_spread_is_made_and_later_baked(tmp_path):
    ground(count=3), link("Spring", None, (-1, -1, 0))
    save(tmp_path / "yard.blend")
    assert run("spread yard.blend --output out --source Spring --point 1 1 0 --preset rust") == 0
    assert shown(reopen(tmp_path / "out/yard.blend")["Ground"])[0] == "Spread"
    assert run("spread out/yard.blend --output bakes --bake fields --size 64") == 0
    x, y = pixel_places()
    (path,) = (tmp_path / "bakes").glob("*.exr")
    expected = np.minimum(np.hypot(x + 1, y + 1), np.hypot(x - 1, y - 1))
    assert read(path)[..., 3] == pytest.approx(expected, abs=0.02)


def test_a_farm_splits_the_frames(tmp_path):
    sheet()
    save(tmp_path / "creature.blend")
    Image.fromarray((discs(256, 3) * 255).astype(np.uint8)).save("mask.png")
    for frames in ("1-3x2", "2"):
        assert run(f"stretch creature.blend --output out --mask mask.png --frames {frames}") == 0
    assert len(list(tmp_path.glob("out/creature_stretch/Ground/*.exr"))) == 3
    (tmp_path / "out").rename(tmp_path / "delivered")
    reopen(tmp_path / "delivered/creature.blend")
    assert [aspects(tmp_path, frame).mean() < 1.02 for frame in (2, 3)] == [True, True]


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("terrain a.blend --output out --layer #ff0000 9 5 20", 1, "out of order"),
        ("terrain a.blend --output out --layer Sand 1 5 20", 1, 'no image file or material "Sand"'),
        ("terrain a.blend --output out --layer Sand 1 x 20", 2, "must be numbers"),
        ("terrain a.blend --output out --bake color", 1, '"Box" has no UV map'),
        ("terrain a.blend --output out --object Nope", 1, 'no object "Nope"'),
        ("terrain a.blend --output .", 1, "is the input"),
        ("terrain a.blend --output a.blend/out", 1, "cannot be written"),
        ("terrain a.blend --output out --size 99999", 1, "limits are"),
        ("terrain bad.npz --output out", 1, "bad.npz cannot be read"),
        ("terrain none.png --output out", 1, "none.png cannot be read"),
        ("spread a.blend --output out", 1, "no source was given"),
        ("stretch a.blend --output out", 1, "--object"),
        ("stretch a.blend --output out --object Box", 1, "has no mask"),
        ("stretch a.blend --output out --frames 9-1", 2, "not a frame"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, capsys, line, status, cause):
    box(), ground()
    save(tmp_path / "a.blend")
    (tmp_path / "bad.npz").write_text("no archive")
    assert run(line) == status
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("out/*"))


def test_an_earlier_output_is_replaced_only_when_asked(tmp_path):
    api.add_terrain([ground()])
    save(tmp_path / "a.blend")
    lines = [f"terrain a.blend --output out {x}" for x in ("", "", "--overwrite")]
    assert [run(line) for line in lines] == [0, 1, 0]
