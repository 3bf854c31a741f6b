"""`texassist terrain`: layer materials by height and slope."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from .. import register
from ..engine.progress import drain
from .arguments import (
    MATERIAL_HELP,
    Commands,
    NameAndNumbers,
    add_bake_options,
    add_file_command,
    number,
    positive,
)
from .terminal import say

if TYPE_CHECKING:
    import bpy


def add_command(commands: Commands) -> None:
    add = add_file_command(
        commands,
        "terrain",
        "layer materials by height and slope",
        "a scene file, or a height map: an image, .npy or .npz",
    )
    several = {"action": NameAndNumbers, "default": []}
    add(
        "--layer",
        nargs=4,
        metavar=("MATERIAL", "MIN", "OPTIMAL", "MAX"),
        **several,
        help=f"a band of heights; MATERIAL is {MATERIAL_HELP} "
        "(default: the file's own layers, or grass, rock and snow)",
    )
    add(
        "--cliff",
        nargs=2,
        metavar=("MATERIAL", "DEGREES"),
        **several,
        help="cover steeper slopes with this",
    )
    add("--noise", type=number, default=0.0, metavar="0..10", help="roughen the borders of those")
    add("--fit", action="store_true", help="fit layers to the faces that have materials")
    add(
        "--cell",
        type=positive,
        metavar="WIDTH",
        help="of a height map's cells (default: to give usual slopes)",
    )
    add(
        "--z-scale",
        type=positive,
        metavar="FACTOR",
        help="for its heights (default: 1, and 100 for an image)",
    )
    add_bake_options(add)


def run(options: argparse.Namespace) -> int:

    register()
    from .layers_file import run_layers_command

    run_layers_command(options, _add_terrain, open_input=_open_scene_or_height_map)
    return 0


def _open_scene_or_height_map(path: Path, options: argparse.Namespace) -> None:
    from ..blender_io.files.scene_files import open_file
    from ..layers.terrain import height_maps

    if path.suffix.lower() in height_maps.ARRAYS + height_maps.PICTURES:
        cell = height_maps.open_height_map(path, options.cell, options.z_scale)
        say(f"A cell is {cell:g} wide.")
    else:
        open_file(path)


def _add_terrain(options: argparse.Namespace) -> "list[bpy.types.Object]":
    """Add, fit or refresh the terrain, and return the objects that have it."""
    from ..layers.editing import refresh, stack_of
    from ..layers.terrain.terrains import TerrainLayer, add_terrain, fit_terrain
    from .layers_file import find_material
    from .single_file import chosen_objects

    objects = chosen_objects(options)
    given = [
        TerrainLayer(find_material(name), band, noise=options.noise) for name, band in options.layer
    ]
    for name, (slope,) in options.cliff:
        cliff = TerrainLayer(
            find_material(name),
            slope=(slope, 180.0),
            noise=options.noise,
            cover=True,
            mapping="TRIPLANAR",
        )
        given.append(cliff)
    layered = [obj for obj in objects if obj.texassist.stack]
    if options.fit:
        fit_terrain(objects)
        return objects
    if given or not layered:
        add_terrain(objects, given or None)
        return objects
    for stack in set(map(stack_of, layered)):
        drain(refresh(stack))
    return layered
