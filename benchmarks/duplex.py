"""The README's picture: a BIM model bare, after Suggest, and after a few corrections.

python -m benchmarks.duplex SCENE.npz PICTURE
"""

import argparse
import tempfile
from pathlib import Path

import bpy
from mathutils import Vector

from blender_texassist import api
from blender_texassist.blender_io.rendering import render, stage
from blender_texassist.engine.progress import drain
from blender_texassist.materials import decisions
from blender_texassist.materials.extents import faces_around
from blender_texassist.materials.library.catalogue import read_catalogue
from blender_texassist.materials.library.choices import material_of
from blender_texassist.materials.suggestions import solve_now

from .object_scenes import load_object_scene
from .pictures import save_grid
from .sample_library import write_library
from .staging import Stage

SIZE = 600, 420
# Clicks of the Assign tool: the pixel from the picture's top left, what it takes, and the material.
CORRECTIONS = [
    ((269, 118), "SURFACE", "Glass"),
    ((411, 143), "SURFACE", "Glass"),
    ((167, 150), "SURFACE", "White Plastic"),
    ((75, 335), "OBJECT", "Planks"),
]


def click(pixel: tuple[int, int], extent: str, name: str) -> None:
    scene = bpy.context.scene
    top_right, _, bottom_left, _ = scene.camera.data.view_frame(scene=scene)
    across = top_right - bottom_left
    aim = top_right - Vector(
        (across.x * (1 - pixel[0] / SIZE[0]), across.y * pixel[1] / SIZE[1], 0)
    )
    direction = scene.camera.matrix_world.to_3x3() @ aim
    depsgraph = bpy.context.evaluated_depsgraph_get()
    _, _, _, face, obj, _ = scene.ray_cast(depsgraph, scene.camera.location, direction)
    entries = drain(read_catalogue()).entries.values()
    material = material_of(next(entry for entry in entries if entry.traits.name == name))
    session, _ = drain(solve_now())
    faces = faces_around(session, session.survey.face_number(obj, face), extent)
    decisions.give(session, faces, material)
    api.propagate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as library:
        write_library(Path(library))
        bpy.data.batch_remove(Stage(load_object_scene(options.scene)).materials)
        bpy.ops.mesh.primitive_plane_add(size=400, location=(0, 0, 1.4), calc_uvs=False)
        bpy.context.object.name = "Lawn"
        scene = bpy.context.scene
        stage(scene, Vector((15.5, -24.5, 5.2)), Vector((0.8, -3.6, 4.4)), SIZE, draft=False)
        bpy.data.objects["Sun"].rotation_euler = 1.0, 0.0, 0.45
        scene.cycles.samples, scene.cycles.max_bounces = 32, 8
        scene.view_settings.exposure = -1.0  # bare, it is all white
        pictures = [render(scene, "PNG")]
        scene.view_settings.exposure = 0.2
        scene.texassist.library = library
        bpy.ops.texassist.suggest()
        pictures.append(render(scene, "PNG"))
        for correction in CORRECTIONS:
            click(*correction)
        save_grid([*pictures, render(scene, "PNG")], 3, options.picture)


if __name__ == "__main__":
    main()
