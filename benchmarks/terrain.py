"""The direct bake against Cycles' Emit bake of the same stack, on the same threads.

python -m benchmarks.terrain [--size 2048] [--grid 513]
"""

import argparse
import tempfile
from pathlib import Path

import bpy
import numba
import numpy as np

from blender_texassist import api, register
from blender_texassist.api import TerrainLayer
from blender_texassist.blender_io.images import new_image, pixels_of, show_pixels
from blender_texassist.blender_io.meshes.mesh_values import evaluated
from blender_texassist.blender_io.nodes.graph import Graph
from blender_texassist.engine.arrays import Floats
from blender_texassist.layers.bake.cycles_bake import aim_at_image, bake_emission, unlit_twin
from blender_texassist.layers.bake.texels import Canvas, colour_picture
from blender_texassist.layers.looks import plain_material, principled
from blender_texassist.layers.terrain.height_maps import open_height_map

from .baseline import seconds


def fractal(side: int, seed: int, falloff: float) -> Floats:
    """Tileable, from 0 to 1."""
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(side)] * 2)) + 1 / side
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(side, side)))
    values = np.fft.ifft2(spectrum / frequency**falloff).real
    return (values - values.min()) / np.ptp(values)


def tiled_image(seed: int) -> bpy.types.Material:
    image = new_image(f"Texture {seed}", 1024, 1024, "COLOR")
    channels = [fractal(1024, 3 * seed + x, 1.0) for x in range(3)] + [np.ones((1024, 1024))]
    show_pixels(image, np.dstack(channels).astype(np.float32))
    image.pack()
    material = plain_material(image.name, image)
    g = Graph(material.node_tree)
    texture = principled(material).inputs["Base Color"].links[0].from_node
    g.feed(texture.inputs["Vector"], g.node("Mapping", {0: g.node("UVMap"), "Scale": 8.0}))
    return material


def compare(name: str, obj: bpy.types.Object, size: int, folder: Path) -> None:
    image = new_image("Direct", size, size, "COLOR")

    def direct() -> None:
        show_pixels(image, Canvas(obj, size).paint(colour_picture(), [(0, 0)], 16))

    direct()
    ours, whole = seconds(direct, 9), seconds(lambda: api.bake([obj], folder, size=size), 3)
    with unlit_twin(evaluated(obj)) as twin:
        render = bpy.context.scene.render
        render.threads_mode, render.threads = "FIXED", numba.get_num_threads()
        target = aim_at_image(twin, size)
        trimmed = seconds(bake_emission, 3)
        for material in twin.data.materials:
            material.cycles.emission_sampling = "AUTO"
        theirs = seconds(lambda: bpy.ops.object.bake(type="EMIT"), 3)
        steps = np.abs(pixels_of(target) - pixels_of(image))[..., :3].max(axis=-1) * 255
    print(
        f"{name}: direct {ours:.3f} s, Cycles {theirs:.2f} s, {theirs / ours:.0f}x; "
        f"Cycles with no margin and no light sampling {trimmed:.2f} s, {trimmed / ours:.0f}x. "
        f"Largest difference {steps.max():.0f}/255; "
        f"{(steps > 1.5).mean():.4%} of texels past 1/255. "
        f"api.bake with its PNG {whole:.2f} s."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2048)
    parser.add_argument("--grid", type=int, default=513)
    options = parser.parse_args()
    register()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "hills.npy", 255 * fractal(options.grid, 9, 2.2))
        open_height_map(folder / "hills.npy", None, None)
        obj = bpy.data.objects["hills"]
        print(f"{2 * len(obj.data.polygons):,} triangles, {numba.get_num_threads()} threads")
        bands = (-15, 20, 50), (20, 115, 175), (115, 175, 255)
        layers = [TerrainLayer(tiled_image(number), band) for number, band in enumerate(bands)]
        print(f"add_terrain: {seconds(lambda: api.add_terrain([obj], layers)):.3f} s")
        compare("Three tiled images", obj, options.size, folder)
        splat = seconds(lambda: api.bake([obj], folder, "SPLAT", size=options.size))
        print(f"Splat map with its PNG: {splat:.2f} s")
        print(f"One click: {seconds(lambda: api.add_terrain([obj])):.3f} s")
        compare("Procedural, with noise and cliffs", obj, options.size, folder)


if __name__ == "__main__":
    main()
