"""Whole `texassist transfer` commands, against the add-on at an earlier commit.

python -m benchmarks.batch MODELS [--baseline COMMIT]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

from blender_texassist.blender_io.files.scene_files import open_file, save_file

from .baseline import PROJECT, export
from .scenes import empty_scene

_COPIES = 900


def save_blank(original: Path, path: Path) -> None:
    open_file(original)
    for mesh in bpy.data.meshes:
        mesh.materials.clear()
    save_file(path)


def save_instanced(path: Path) -> None:
    """A small file that shows 4.6 million triangles."""
    empty_scene()
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=5)
    mesh = bpy.context.object.data
    mesh.shade_smooth()
    for number in range(1, _COPIES):
        copy = bpy.data.objects.new("Boulder", mesh)
        copy.location.xy = 3 * (number % 30), 3 * (number // 30)
        bpy.context.scene.collection.objects.link(copy)
    save_file(path)


def transfer(package_folder: Path, source: Path, target: Path) -> tuple[float, float]:
    """The seconds of the command, and the gigabytes of its largest process."""
    with tempfile.TemporaryDirectory() as output:
        command = [sys.executable, "-P", "-m", "blender_texassist", "transfer", str(source)]
        start = time.perf_counter()
        process = subprocess.Popen(
            [*command, str(target), "--output", output],
            env=os.environ | {"PYTHONPATH": str(package_folder)},
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return time.perf_counter() - start, usage.ru_maxrss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="has buildings/, pandora.obj and George.glb")
    parser.add_argument("--baseline", default="0ad96a2", help="by default release 0.2.0")
    options = parser.parse_args()
    models = options.models.absolute()
    buildings = sorted(models.glob("buildings/*.glb"))
    versions = PROJECT, export(options.baseline)
    empty_scene()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for suffix in (".glb", ".fbx", ".usdc", ".obj"):
            for path in buildings:
                save_blank(path, folder / suffix[1:] / path.with_suffix(suffix).name)
        save_blank(models / "pandora.obj", folder / "level.obj")
        save_blank(models / "George.glb", folder / "character.glb")
        save_instanced(folder / "instanced.glb")
        cases = {f"26 buildings, .{x}": (folder / x, 3) for x in ("glb", "fbx", "usdc", "obj")} | {
            "26 finished buildings": (models / "buildings", 3),
            "A level, .obj": (folder / "level.obj", 3),
            "An animated character, .glb": (folder / "character.glb", 3),
            f"{_COPIES} instances, .glb": (folder / "instanced.glb", 1),
        }
        for version in versions:  # compiles the kernels
            transfer(version, buildings[0], folder / "glb" / buildings[1].name)
        for case, (target, repeats) in cases.items():
            runs = [[transfer(x, buildings[0], target) for x in versions] for _ in range(repeats)]
            ours, theirs = np.median(runs, axis=0)
            faster, smaller = theirs / ours
            print(
                f"{case:30}{ours[0]:6.1f} s{faster:6.2f}x faster"
                f"{ours[1]:7.2f} GB{smaller:6.2f}x smaller",
                flush=True,
            )


if __name__ == "__main__":
    main()
