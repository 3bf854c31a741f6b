"""Analysis, live clicks and transfer on game levels, against the add-on at an earlier commit.

python -m benchmarks.level_speed FOLDER [--baseline COMMIT] [--bare]
"""

import argparse
import json
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from blender_texassist import api

from .baseline import compare_times, seconds
from .levels import load_level
from .object_scenes import ObjectScene
from .staging import Stage

CLICKS = 60


def _staged(scene: ObjectScene, *, bare: bool) -> Stage:
    stage = Stage(scene)
    if not bare:
        surfaces = stage.objects[0].data.attributes.new("texassist_surface", "INT", "FACE")
        surfaces.data.foreach_set("value", scene.surface)
    return stage


def _median_click(stage: Stage) -> float:
    bpy.context.scene.texassist.live = True
    bpy.context.view_layer.update()
    scene, rng = stage.scene, np.random.default_rng(0)
    clicks: list[float] = []
    while (
        len(clicks) < CLICKS
        and (wrong := (stage.shown() != scene.material) & (scene.area > 0)).any()
    ):
        faces = scene.draw(wrong, rng)
        stage.assign(faces, scene.material[faces][0])
        clicks.append(seconds(bpy.context.view_layer.update))
    return float(np.median(clicks))


def _transfer(scene: ObjectScene, *, bare: bool) -> float:
    """From one half of the level, finished, to a file with the other half."""
    halves = replace(scene, owner=scene.lower_half().astype(np.int32), object_names=("Level",) * 2)
    source = _staged(halves.only(np.array([True, False])), bare=bare)
    for material in np.unique(source.scene.material):
        source.assign(source.scene.material == material, material)
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=(path := f"{folder}/half.blend"), copy=True)
        _staged(halves.only(np.array([False, True])), bare=bare)
        return seconds(partial(api.transfer, [path]))


def measure(path: Path, *, bare: bool) -> list[float]:
    """The seconds of the analysis, of a live click with Blender's update, and of a transfer."""
    level = load_level(path)
    arrays = level.vertices, level.triangles, level.surface, level.material
    scene = ObjectScene(level.name, *arrays, np.zeros_like(level.surface), ("Level",), "levels")
    stage = _staged(scene, bare=bare)
    return [seconds(api.analyze), _median_click(stage), _transfer(scene, bare=bare)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--baseline", default="0ad96a2", help="by default release 0.2.0")
    parser.add_argument("--bare", action="store_true", help="give no texassist_surface attribute")
    parser.add_argument("--one", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        measure(options.folder, bare=options.bare)  # loads the kernels
        print(json.dumps(measure(options.folder, bare=options.bare)))
    else:
        command = [__spec__.name, "--one", *["--bare"] * options.bare]
        works = "analysis", "click", "transfer"
        compare_times(command, sorted(options.folder.glob("*.npz")), options.baseline, works)


if __name__ == "__main__":
    main()
