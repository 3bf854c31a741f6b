"""Rendering pictures with Cycles, which needs no display."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from ..engine.arrays import Floats
from .files.borrowing import leaving_no_trace
from .images import image_from_bytes, pixels_of
from .material_content import node_tree
from .meshes.mesh_values import visible_objects


def stage(
    scene: bpy.types.Scene, eye: Vector, target: Vector, size: tuple[int, int], *, draft: bool
) -> None:
    """Give a scene a camera, a sun and a sky."""
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.location = eye
    distance = (target - eye).length
    camera.rotation_euler = (target - eye).to_track_quat("-Z", "Y").to_euler()
    camera.data.clip_start = distance / 100
    camera.data.clip_end = distance * 100
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy = 3.0
    sun.data.color = (1.0, 0.93, 0.82)
    sun.data.angle = 0.05
    sun.rotation_euler = (0.95, 0.0, -0.45)
    for obj in (camera, sun):
        scene.collection.objects.link(obj)
    scene.camera = camera
    scene.world = bpy.data.worlds.new("Sky")
    node_tree(scene.world).nodes["Background"].inputs["Color"].default_value = (
        0.36,
        0.47,
        0.64,
        1.0,
    )
    scene.render.engine = "CYCLES"
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.cycles.samples = 16
    scene.cycles.max_bounces = 3
    scene.cycles.use_denoising = not draft and sys.modules["_cycles"].with_openimagedenoise


def render(scene: bpy.types.Scene, file_format: str) -> bytes:
    scene.render.image_settings.file_format = file_format
    bpy.ops.render.render(scene=scene.name)
    with tempfile.TemporaryDirectory(prefix="texassist-") as folder:
        bpy.data.images["Render Result"].save_render(str(Path(folder, "picture")), scene=scene)
        return Path(folder, "picture").read_bytes()


def render_overview() -> bytes:
    """A small JPEG of all that is visible, from above one corner."""
    objects = [
        x for x in visible_objects(bpy.context.view_layer) if x.type not in {"LIGHT", "CAMERA"}
    ]
    corners = np.array(
        [x.matrix_world @ Vector(c) for x in objects for c in x.bound_box] or [(0, 0, 0)]
    )
    middle = Vector((corners.min(axis=0) + corners.max(axis=0)) / 2)
    size = np.linalg.norm(np.ptp(corners, axis=0))
    with leaving_no_trace():
        scene = bpy.data.scenes.new("Overview")
        for obj in objects:
            scene.collection.objects.link(obj)
        stage(
            scene,
            middle + Vector((0.9, -1.35, 0.75)) * (float(size) or 1.0),
            middle,
            (360, 300),
            draft=True,
        )
        return render(scene, "JPEG")


def save_side_by_side(pictures: Sequence[bytes], path: Path) -> None:
    """Join PNGs of one height into one picture."""
    with leaving_no_trace():
        panels: list[Floats] = []
        for picture in pictures:
            panel = pixels_of(image_from_bytes("Panel", picture))
            panels += [panel, np.ones((len(panel), 6, 4), np.float32)]
        pixels = np.hstack(panels[:-1])
        joined = bpy.data.images.new("Joined", pixels.shape[1], pixels.shape[0])
        joined.pixels.foreach_set(pixels.ravel())
        joined.save(filepath=str(path))
