"""Analysis and live clicks on scenes of objects, against the add-on at an earlier commit.

python -m benchmarks.scene_speed FOLDER [--baseline COMMIT] [--tenfold]
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from blender_texassist import api

from .baseline import compare_times, geometric_mean, seconds
from .object_scenes import ObjectScene, load_object_scene, scene_paths
from .staging import Stage

CLICKS = 20


def measure(scene: ObjectScene) -> list[float]:
    """The seconds of the analysis, and of the median live click with Blender's update."""
    stage = Stage(scene)
    analysis = seconds(api.analyze)
    bpy.context.scene.texassist.live = True
    bpy.context.view_layer.update()

    # The same objects in every version, each given the material that covers most of it.
    weight, clicks = np.bincount(scene.owner, scene.weight), []
    count, odds = min(CLICKS, np.count_nonzero(weight)), weight / weight.sum()
    for owner in np.random.default_rng(0).choice(len(weight), count, replace=False, p=odds):
        faces = scene.owner == owner
        material = int(np.bincount(scene.material[faces], scene.weight[faces]).argmax())
        is_change = (stage.shown()[faces] != material).any()
        stage.assign(faces, material)
        click = seconds(bpy.context.view_layer.update)
        if is_change:
            clicks.append(click)
    return [analysis, float(np.median(clicks))]


def copied(scene: ObjectScene, times: int) -> ObjectScene:
    """Copies of the scene in a row."""
    step = np.array([1.2 * np.ptp(scene.vertices[:, 0]), 0.0, 0.0], np.float32)
    copies = range(times)
    return replace(
        scene,
        vertices=np.concatenate([scene.vertices + x * step for x in copies]),
        triangles=np.concatenate([scene.triangles + x * len(scene.vertices) for x in copies]),
        surface=np.concatenate([scene.surface + x * (scene.surface.max() + 1) for x in copies]),
        material=np.tile(scene.material, times),
        owner=np.concatenate([scene.owner + x * len(scene.object_names) for x in copies]),
        object_names=scene.object_names * times,
    )


def denser(scene: ObjectScene) -> ObjectScene:
    """With each triangle cut into nine."""
    points = [(i, j, 3 - i - j) for i in range(4) for j in range(4 - i)]
    upright = [((i + 1, j), (i, j + 1), (i, j)) for i in range(3) for j in range(3 - i)]
    between = [((i, j + 1), (i + 1, j), (i + 1, j + 1)) for i in range(2) for j in range(2 - i)]
    cuts = [[points.index((i, j, 3 - i - j)) for i, j in x] for x in upright + between]
    grid = (np.array(points) @ scene.corners / 3.0).astype(np.float32).reshape(-1, 3)
    vertices, vertex = np.unique(grid, axis=0, return_inverse=True)
    surface, material, owner = np.repeat([scene.surface, scene.material, scene.owner], 9, axis=1)
    triangles = vertex.reshape(-1, len(points))[:, cuts].reshape(-1, 3)
    return replace(
        scene,
        vertices=vertices,
        triangles=triangles,
        surface=surface,
        material=material,
        owner=owner,
    )


def tenfold(paths: list[Path]) -> None:
    print("Times as long: analysis and click for ten copies, then for nine times the triangles")
    rows = []
    for scene in map(load_object_scene, paths):
        once = np.array(measure(scene))
        rows.append(np.append(measure(copied(scene, 10)) / once, measure(denser(scene)) / once))
        print(f"{scene.name:36}" + "".join(f"{x:8.1f}" for x in rows[-1]), flush=True)
    print(f"{'geometric mean':36}" + "".join(f"{x:8.1f}" for x in geometric_mean(np.array(rows))))


def _warm_up(path: Path) -> None:
    scene = load_object_scene(path)
    measure(scene.only(np.arange(len(scene.object_names)) < 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has a subfolder for each field")
    parser.add_argument("--baseline", default="0ad96a2", help="by default release 0.2.0")
    parser.add_argument("--tenfold", action="store_true", help="time larger forms of each scene")
    parser.add_argument("--one", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        _warm_up(options.folder)
        print(json.dumps(measure(load_object_scene(options.folder))))
    elif options.tenfold:
        _warm_up(scene_paths(options.folder)[0])
        tenfold(scene_paths(options.folder))
    else:
        paths = scene_paths(options.folder)
        compare_times([__spec__.name, "--one"], paths, options.baseline, ("analysis", "click"))


if __name__ == "__main__":
    main()
