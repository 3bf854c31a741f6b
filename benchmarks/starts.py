"""Whole commands from a cold process: the first after installing, and a later one.

    python -m benchmarks.starts MODELS

The baseline is a process that only imports bpy.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from .baseline import seconds
from .cloths import discs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    models = parser.parse_args().models.absolute()
    source, target = sorted((models / "buildings").glob("*.glb"))[:2]
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray((discs(1024, 40) * 255).astype(np.uint8)).save(
            mask := Path(folder, "mask.png")
        )
        environment = os.environ | {"XDG_CACHE_HOME": folder}

        def run(*arguments: object) -> None:
            command = [sys.executable, *map(str, arguments)]
            subprocess.run(command, env=environment, check=True, capture_output=True)

        print(f"import bpy: {seconds(partial(run, '-c', 'import bpy'), 3):.1f} s")
        for arguments in (
            ("transfer", source, target, "--replace"),
            ("terrain", models / "jacksboro_fault_dem.npz", "--bake", "color", "splat"),
            ("spread", models / "spot_triangulated.obj", "--point", 0, 1, 0, "--bake", "fields"),
            ("stretch", models / "Fox.glb", "--object", "fox", "--mask", mask, "--frames", "1-24"),
        ):
            first, later = (
                seconds(
                    partial(
                        run, "-m", "blender_texassist", *arguments, "--output", Path(folder, name)
                    )
                )
                for name in ("first", "later")
            )
            print(f"{arguments[0]}: first {first:.1f} s, later {later:.1f} s", flush=True)


if __name__ == "__main__":
    main()
