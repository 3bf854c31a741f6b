"""Opening a library of many texture sets, beside the least that each way must do.

python -m benchmarks.library [--sets N]
"""

import argparse
import os
import tempfile
from pathlib import Path

import bpy
from PIL import Image

from blender_texassist import api
from blender_texassist.blender_io.library.entries import read_library
from blender_texassist.engine.progress import drain

from .baseline import seconds
from .staging import start_empty


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title in (f"Rock{number:04}" for number in range(options.sets)):
            (folder / title).mkdir()
            for role in ("Color", "NormalGL", "Roughness", "Displacement"):
                Image.new("RGB", (8, 8)).save(folder / title / f"{title}_1K-JPG_{role}.jpg")
        files = list(map(str, folder.glob("*/*.jpg")))
        work = {
            "Listing the folders": lambda: list(os.walk(folder)),
            "The panel's catalogue": lambda: drain(read_library(folder, [])),
            "Blender's images.load alone": lambda: list(map(bpy.data.images.load, files)),
            "api.load_library": lambda: api.load_library(folder),
        }
        for title, call in work.items():
            start_empty()
            print(f"{title:30}{seconds(call):6.2f} s")


if __name__ == "__main__":
    main()
