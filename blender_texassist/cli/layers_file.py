"""What `terrain` and `spread` share: adding layers to one file, and baking them."""

import re
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import bpy
from mathutils import Color

from ..blender_io.files.scene_files import open_file, write_scene
from ..blender_io.images import check_side
from ..engine.errors import TexAssistError
from ..engine.progress import drain
from ..layers.bake.baking import NOT_OURS, Bake, bake_into
from ..layers.looks import plain_material
from .single_file import find_image, find_named, output_blend, working_on_open_file
from .terminal import say


def run_layers_command(
    options: Namespace,
    add_layers: Callable[[Namespace], list[bpy.types.Object]],
    open_input: Callable[[Path, Namespace], None] | None = None,
) -> None:
    """Open the file, call `add_layers`, bake the objects that it returns, and save.

    `open_input` is for a command that reads more than scene files.
    """
    source = options.file.absolute()
    blend = output_blend(options)
    if blend.exists() and not options.overwrite:
        raise TexAssistError(f"{blend} exists. Use --overwrite to replace it.")
    check_side(options.size, "The bake")
    if open_input is None:
        open_file(source)
    else:
        open_input(source, options)
    baked: list[Path] = []
    with working_on_open_file(options, NOT_OURS) as outputs:
        objects = add_layers(options)
        if options.bake:
            bake = Bake(
                options.bake, blend.parent, options.size, overwrite=options.overwrite, source=source
            )
            baked = drain(bake_into(outputs, objects, bake))
        write_scene(outputs, blend, replace=options.overwrite)
    for path in (*baked, blend):
        say(f"Wrote {path}")


def find_material(name: str) -> bpy.types.Material:
    """Return one of the file's materials, or make one of an image file or a colour as #rrggbb."""
    if name not in bpy.data.materials:
        if re.fullmatch("#[0-9a-fA-F]{6}", name):
            colour = Color([byte / 255 for byte in bytes.fromhex(name[1:])])
            return plain_material(name, colour.from_srgb_to_scene_linear()[:])
        if Path(name).is_file():
            return plain_material(Path(name).stem, find_image(name))
    return find_named(bpy.data.materials, name, "image file or material")
