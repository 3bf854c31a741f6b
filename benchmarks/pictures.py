"""The pictures of terrain, spreads and stretch in the docs.

python -m benchmarks.pictures MODELS OUTPUT [terrain] [spread] [stretch]
"""

import argparse
import io
import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from PIL import Image
from scipy.spatial import cKDTree

from blender_texassist import api, register
from blender_texassist.blender_io.files.scene_files import open_file
from blender_texassist.blender_io.images import new_image, show_pixels
from blender_texassist.blender_io.meshes.mesh_values import (
    evaluated,
    in_world,
    matrix_of,
    visible_meshes,
    world_positions,
)
from blender_texassist.blender_io.nodes.graph import Graph
from blender_texassist.blender_io.rendering import render, stage
from blender_texassist.layers.looks import plain_material, principled
from blender_texassist.layers.terrain.height_maps import open_height_map


def save_grid(pictures: Sequence[bytes], columns: int, path: Path) -> None:
    tiles = [np.asarray(Image.open(io.BytesIO(x)).convert("RGB")) for x in pictures]
    rows = [np.hstack(tiles[x : x + columns]) for x in range(0, len(tiles), columns)]
    Image.fromarray(np.vstack(rows)).save(path, quality=86)


def terrain(models: Path, output: Path) -> None:
    open_height_map(models / "jacksboro_fault_dem.npz", 83.0, 2.2)
    api.add_terrain(None)
    scene = bpy.context.scene
    stage(
        scene, Vector((15500, -15500, 7600)), Vector((-1500, -3000, 600)), (1200, 560), draft=False
    )
    bpy.data.objects["Sun"].rotation_euler = (1.12, 0, -0.6)
    bpy.data.lights["Sun"].energy = 4.0
    save_grid([render(scene, "PNG")], 1, output / "terrain.jpg")


def open_spot(models: Path) -> bpy.types.Object:
    open_file(models / "spot_triangulated.obj")
    (spot,) = visible_meshes()
    spot.data.materials.clear()
    spot.data.shade_smooth()
    return spot


def spread(models: Path, output: Path) -> None:
    pictures = []
    head = (0.1, 0.45, 0.75)
    hoof = (0.35, -0.1, -0.7)
    hind = (0.35, -0.8, -0.7)
    back = (0.2, -0.6, 0.3)
    for looks in (
        [("SAND", [head], 0.95)],
        [("MOSS", [hoof, hind, head], 0.52)],
        [("LAVA", [head], 0.85), ("WATER", [back], 0.62)],
        [("RUST", [(0.4, -0.45, -0.15)], 0.72)],
    ):
        spot = open_spot(models)
        for preset, sources, reach in looks:
            api.add_spread([spot], sources, preset, reach=reach)
        stage(
            bpy.context.scene,
            Vector((2.6, 1.2, 0.95)),
            Vector((0, -0.1, 0.06)),
            (520, 480),
            draft=False,
        )
        bpy.data.objects["Sun"].rotation_euler = (0.8, 0, 1.5)
        pictures.append(render(bpy.context.scene, "PNG"))
    save_grid(pictures, 2, output / "spread.jpg")


def with_scales(obj: bpy.types.Object, across: int) -> bpy.types.Image:
    """Round scales in staggered rows."""
    y, x = np.mgrid[: 2 * across, : across + 1].reshape(2, -1)
    centres = np.column_stack([x + y % 2 / 2, y * 0.866]) / across
    places = (np.mgrid[:2048, :2048].reshape(2, -1).T[:, ::-1] + 0.5) / 2048
    distance = cKDTree(centres).query(places)[0].reshape(2048, 2048)
    mask = new_image("Scales", 2048, 2048, "DATA")
    grey = ((0.31 / across - distance) * 2048 + 0.5).clip(0, 1)
    show_pixels(mask, np.dstack([grey, grey, grey, np.ones_like(grey)]).astype(np.float32))
    mask.pack()
    material = plain_material("Scales", (0.5, 0.5, 0.5))
    g = Graph(material.node_tree)
    scales = g.node("TexImage", image=mask)
    colour = g.mix(scales, (0.02, 0.1, 0.09), (0.85, 0.55, 0.12), "RGBA")
    g.feed_all(principled(material), {"Base Color": colour, "Roughness": 0.5})
    obj.data.materials.clear()
    obj.data.materials.append(material)
    return mask


def bend(obj: bpy.types.Object, radius: float) -> None:
    """Sideways, by a shape key."""
    x, y, z = world_positions(obj).T
    bent = np.column_stack(
        [(radius + x) * np.cos(y / radius) - radius, (radius + x) * np.sin(y / radius), z]
    )
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.data.foreach_set("co", in_world(bent, np.linalg.inv(matrix_of(obj))).ravel())
    key.value = 1.0


def stretch(models: Path, output: Path) -> None:
    pictures = []
    for name in ("spot", "fox"):
        if name == "spot":
            obj, frame = open_spot(models), 1
            bend(obj, radius=0.75)
        else:
            open_file(models / "Fox.glb")
            obj, frame = next(x for x in visible_meshes() if x.modifiers), 10
            animation = obj.modifiers[0].object.animation_data
            animation.action = next(x for x in bpy.data.actions if x.name.startswith("Run"))
            animation.action_slot = animation.action.slots[0]
        mask, scene = with_scales(obj, 44 if name == "spot" else 52), bpy.context.scene
        scene.frame_set(frame)
        points = world_positions(evaluated(obj))
        middle = Vector((points.min(axis=0) + points.max(axis=0)) / 2)
        size = np.ptp(points, axis=0).max()
        eye = Vector((2.1, -0.15, 0.25)) if name == "spot" else Vector((1.15, -0.1, 0.1))
        stage(scene, middle + eye * size, middle, (600, 440), draft=False)
        bpy.data.objects["Sun"].rotation_euler = (0.9, 0, 1.5)
        pictures.append(render(scene, "PNG"))
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {api.compensate_stretch(obj, mask, [frame], folder=folder)}")
            pictures.append(render(scene, "PNG"))
    save_grid(pictures, 2, output / "stretch.jpg")


def main() -> None:
    makers = {x.__name__: x for x in (terrain, spread, stretch)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("names", nargs="*", default=list(makers))
    options = parser.parse_args()
    register()
    for name in options.names:
        makers[name](options.models, options.output)


if __name__ == "__main__":
    main()
