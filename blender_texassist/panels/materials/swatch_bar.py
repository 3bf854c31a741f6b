"""The Assign tool's materials and their keys, along the bottom of the viewport."""

import bpy
import blf
import gpu
from gpu_extras.batch import batch_for_shader

from ...blender_io.library.entries import Entry
from ...blender_io.material_content import base_colour, images
from ...materials.display import is_assign_tool_active
from ...materials.library.choices import Choice, title_of
from ...materials.library.previews import preview_of
from ...materials.live.library_watcher import shown_catalogue
from ...materials.swatches import chosen, open_page, pages

# In pixels, before the interface's scale.
_WIDEST = 150
_HEIGHT = 24
_GAP = 2
_MARGIN = 3
_LEFT = 70
_BOTTOM = 8
_A_ROW = 5  # in one row of ten, a name would get four letters
_GREY: tuple[float, ...] = (0.2, 0.2, 0.2)
TOP = _BOTTOM + 3 * (_HEIGHT + _GAP)


def draw() -> None:
    context = bpy.context
    if not is_assign_tool_active(context.workspace):
        return
    shown_catalogue()
    if not (all_pages := pages()):
        return
    current, page = chosen(), open_page(all_pages)
    scale = context.preferences.system.ui_scale
    sidebar = next(region for region in context.area.regions if region.type == "UI")
    width = min(_WIDEST, ((context.region.width - sidebar.width) / scale - _LEFT) / _A_ROW)
    blf.size(0, 11 * scale)
    blf.color(0, 1.0, 1.0, 1.0, 1.0)
    for place, material in enumerate(all_pages[page]):
        row, column = divmod(place, _A_ROW)
        x, y = _LEFT + column * width, _BOTTOM + (1 - row) * (_HEIGHT + _GAP)
        ground = (0.1, 0.25, 0.6, 1.0) if material == current else (0.02, 0.02, 0.02, 0.85)
        side = _HEIGHT - 2 * _MARGIN
        _rectangle(x, y, width - _GAP, _HEIGHT, ground)
        _rectangle(x + _MARGIN, y + _MARGIN, side, side, (*_colour(material), 1.0))
        _label(f"{(place + 1) % 10}  {title_of(material)}", x + _HEIGHT, y, width - _HEIGHT - 4)
    if all_pages[1:]:
        whose = "Library" if isinstance(all_pages[page][0], Entry) else "This file"
        hint = f"{whose}, page {page + 1} of {len(all_pages)}. Page Down turns it, and F searches."
        _label(hint, _LEFT, TOP - _HEIGHT - _GAP, _A_ROW * width)


def _label(text: str, x: float, y: float, width: float) -> None:
    scale = bpy.context.preferences.system.ui_scale
    while len(text) > 2 and blf.dimensions(0, text)[0] > width * scale:
        text = text[:-2] + "…"
    blf.position(0, x * scale, (y + 8) * scale, 0)
    blf.draw(0, text)


def _colour(material: Choice) -> tuple[float, ...]:
    """A textured material's own colour is often left grey, so its preview tells more."""
    if isinstance(material, Entry):
        preview, plain = preview_of(material), _GREY
    else:
        preview, plain = images(material) and material.preview, base_colour(material)
    pixels = preview.icon_pixels_float[:] if preview else ()
    if weight := sum(pixels[3::4]):
        return tuple(sum(pixels[channel::4]) / weight for channel in range(3))
    return tuple(value ** (1 / 2.2) for value in plain)


def _rectangle(x: float, y: float, width: float, height: float, colour: tuple[float, ...]) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    corners = [(x, y), (x + width, y), (x, y + height), (x + width, y + height)]
    scale = bpy.context.preferences.system.ui_scale
    gpu.state.blend_set("ALPHA")
    shader.bind()
    shader.uniform_float("color", colour)
    with gpu.matrix.push_pop():
        gpu.matrix.scale((scale, scale))
        batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    gpu.state.blend_set("NONE")
