"""Seeing what materials really render as, and the grounds to try them on."""

import bpy
import numpy as np

from blender_texassist.blender_io.material_content import node_tree
from blender_texassist.blender_io.meshes.shapes import corner_vertices, indexed_mesh
from blender_texassist.blender_io.nodes.graph import Graph
from blender_texassist.engine.terrain.grids import grid_mesh
from tests.building import link


def glowing(name, colour):
    """Emits a colour, an image or what a function of a Graph gives, so light does not matter."""
    material = bpy.data.materials.new(name)
    g = Graph(node_tree(material))
    if isinstance(colour, bpy.types.Image):
        colour = g.node("TexImage", image=colour)
    shader = g.node("Emission", {"Color": colour(g) if callable(colour) else colour})
    g.feed(g.tree.get_output_node("ALL").inputs["Surface"], shader)
    return material


def primaries():
    return [glowing(name, colour) for name, colour in zip("RGB", np.eye(3).tolist(), strict=True)]


def ground(height=lambda x, y: 0 * x, count=33, size=2.0, at=(0, 0, 0), name="Ground", uvs=True):
    """A square grid. `height` is a function of world X and Y."""
    y, x = np.mgrid[:count, :count] * size / (count - 1) - size / 2
    vertices, quads, uv = grid_mesh(height(x + at[0], y + at[1]), size / (count - 1))
    mesh = indexed_mesh(name, vertices, quads)
    if uvs:
        mesh.uv_layers.new().uv.foreach_set("vector", uv[corner_vertices(mesh)].ravel())
    mesh.shade_smooth()
    return link(name, mesh, at)


def picture(name, pixels, **options):
    """From (H, W) greys or (H, W, 3) colours."""
    colours = np.ones((*pixels.shape[:2], 4), np.float32)
    colours[..., :3] = pixels.reshape(*pixels.shape[:2], -1)
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0], **options)
    image.pixels.foreach_set(colours.ravel())
    image.pack()
    return image


def read(path):
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels


def from_above(folder, width=2.0, pixels=64, centre=(0, 0), engine="CYCLES", samples=1):
    """Linear RGB, with row 0 at the south edge."""
    scene = bpy.context.scene
    if scene.camera is None:
        scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
    camera = scene.camera
    camera.location, camera.rotation_euler = (*centre, 1000), (0, 0, 0)
    camera.data.type, camera.data.ortho_scale, camera.data.clip_end = "ORTHO", width, 3000
    scene.render.engine, scene.render.filepath = engine, str(folder / "render.exr")
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.render.resolution_percentage = 100
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.cycles.samples, scene.cycles.use_denoising = samples, False
    scene.cycles.filter_width = 0.01 if samples == 1 else 1.0
    scene.eevee.taa_render_samples, scene.render.filter_size = 1, 0.0
    bpy.ops.render.render(write_still=True)
    return read(scene.render.filepath)[..., :3]


def pixel_places(width=2.0, pixels=64):
    """World X and Y of the pixels of from_above()."""
    y, x = (np.mgrid[:pixels, :pixels] + 0.5) * width / pixels - width / 2
    return x, y
