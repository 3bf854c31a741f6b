"""A small library for pictures: generated texture sets, and a .blend of plain assets."""

import json
from pathlib import Path

import bpy
import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from blender_texassist.blender_io.material_content import node_tree
from blender_texassist.engine.arrays import Floats

from .staging import start_empty

_SIDE = 512
Colour = tuple[int, int, int]
# Two colours, the width in metres, the rows and columns of any blocks, and the joints' colour.
_SETS: dict[str, tuple[Colour, Colour, float, tuple[int, int], Colour]] = {
    "Plaster": ((226, 222, 214), (238, 235, 228), 2.0, (0, 0), (0, 0, 0)),
    "Concrete": ((140, 140, 136), (168, 167, 162), 2.0, (0, 0), (0, 0, 0)),
    "Bricks": ((122, 58, 42), (176, 102, 72), 1.8, (24, 8), (176, 168, 156)),
    "Oak": ((146, 100, 58), (186, 140, 88), 1.0, (0, 0), (0, 0, 0)),
    "Planks": ((140, 96, 56), (192, 148, 98), 2.0, (16, 2), (70, 48, 30)),
    "Tiles": ((206, 210, 210), (226, 228, 226), 1.2, (4, 4), (130, 130, 128)),
    "Slate": ((52, 56, 62), (82, 86, 92), 2.0, (8, 6), (30, 30, 34)),
    "Linen": ((96, 110, 122), (120, 134, 146), 0.5, (0, 0), (0, 0, 0)),
    "Grass": ((58, 82, 34), (112, 132, 60), 5.0, (0, 0), (0, 0, 0)),
    "Gravel": ((104, 100, 94), (178, 172, 162), 1.0, (0, 0), (0, 0, 0)),
}
_ASSETS = {
    "Glass": {"Base Color": (0.75, 0.88, 0.92, 1), "Roughness": 0.0, "Transmission Weight": 1.0},
    "Dark Steel": {"Base Color": (0.05, 0.055, 0.06, 1), "Roughness": 0.4, "Metallic": 1.0},
    "White Plastic": {"Base Color": (0.8, 0.8, 0.8, 1), "Roughness": 0.3},
}


def _mottling(rng: np.random.Generator, stretch: float) -> Floats:
    """Noise from 0 to 1 that tiles."""
    layers = (
        gaussian_filter(rng.normal(size=(_SIDE, _SIDE)), (x, x * stretch), mode="wrap")
        for x in (0.7, 3.0, 14.0)
    )
    noise: Floats = np.clip(0.5 + 0.1 * sum(x / x.std() for x in layers), 0.0, 1.0)
    return noise


def write_library(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for name, (dark, light, width, (rows, columns), joint) in _SETS.items():
        shade = _mottling(rng, 12.0 if name in {"Oak", "Planks"} else 1.0)
        is_joint = np.zeros((_SIDE, _SIDE), np.bool_)
        if rows:
            y, x = np.mgrid[:_SIDE, :_SIDE] / _SIDE
            row = (y * rows).astype(int)
            along = (x * columns + row % 2 / 2 * (rows != columns)) % columns
            shade = 0.4 * shade + 0.6 * rng.random((rows, columns))[row, along.astype(int)]
            is_joint = (y * rows % 1 < 0.005 * rows) | (along % 1 < 0.005 * columns)
        colour = np.add(dark, shade[..., None] * np.subtract(light, dark))
        colour[is_joint] = joint
        (folder / name).mkdir(parents=True)
        for role, pixels in (("Color", colour), ("Roughness", 220 - 60 * shade)):
            Image.fromarray(pixels.astype(np.uint8)).save(folder / name / f"{name}_{role}.png")
        (folder / name / "info.json").write_text(json.dumps({"dimensions": [1000 * width] * 2}))

    start_empty()
    for name, inputs in _ASSETS.items():
        material = bpy.data.materials.new(name)
        for socket, value in inputs.items():
            node_tree(material).nodes["Principled BSDF"].inputs[socket].default_value = value
        material.asset_mark()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "assets.blend"), copy=True)
