"""The Assign tool's materials and their keys, along the bottom of the viewport."""

import bpy
import blf
import gpu
from gpu_extras.batch import batch_for_shader

from ...blender_io.material_content import base_colour, images
from ...materials.display import is_assign_tool_active
from ...materials.swatches import swatches

# In pixels, before the interface's scale.
_WIDEST = 104
_HEIGHT = 24
_MARGIN = 3
_LEFT = 70
_BOTTOM = 8


def draw() -> None:
    context = bpy.context
    if not is_assign_tool_active(context.workspace):
        return
    current = context.scene.texassist.material
    materials = swatches(current)
    scale = context.preferences.system.ui_scale
    sidebar = next(region for region in context.area.regions if region.type == "UI")
    room = (context.region.width - sidebar.width) / scale - _LEFT
    width = min(_WIDEST, room / max(len(materials), 1))
    gpu.state.blend_set("ALPHA")
    with gpu.matrix.push_pop():
        gpu.matrix.scale((scale, scale))
        for place, material in enumerate(materials):
            x = _LEFT + place * width
            ground = (0.1, 0.25, 0.6, 1.0) if material == current else (0.02, 0.02, 0.02, 0.85)
            _rectangle(x, _BOTTOM, width - 2, _HEIGHT, ground)
            side = _HEIGHT - 2 * _MARGIN
            _rectangle(x + _MARGIN, _BOTTOM + _MARGIN, side, side, (*_colour(material), 1.0))
    blf.size(0, 11 * scale)
    blf.color(0, 1.0, 1.0, 1.0, 1.0)
    for place, material in enumerate(materials):
        text = f"{(place + 1) % 10} {material.name}"
        while len(text) > 1 and blf.dimensions(0, text)[0] > (width - _HEIGHT - 4) * scale:
            text = text[:-1]
        blf.position(0, (_LEFT + place * width + _HEIGHT) * scale, (_BOTTOM + 8) * scale, 0)
        blf.draw(0, text)
    gpu.state.blend_set("NONE")


def _colour(material: bpy.types.Material) -> tuple[float, ...]:
    """A textured material's own colour is often left grey, so its preview tells more."""
    pixels = material.preview.icon_pixels_float[:] if images(material) and material.preview else ()
    if weight := sum(pixels[3::4]):
        return tuple(sum(pixels[channel::4]) / weight for channel in range(3))
    return tuple(value ** (1 / 2.2) for value in base_colour(material))


def _rectangle(x: float, y: float, width: float, height: float, colour: tuple[float, ...]) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    corners = [(x, y), (x + width, y), (x, y + height), (x + width, y + height)]
    shader.bind()
    shader.uniform_float("color", colour)
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
