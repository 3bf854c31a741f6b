"""`texassist spread`: spread a material along the surface."""

import argparse
from typing import TYPE_CHECKING

from .. import register
from ..engine.errors import TexAssistError
from ..engine.progress import drain
from ..layers.spread.presets import PRESETS
from .arguments import MATERIAL_HELP, Commands, add_bake_options, add_file_command, number, positive

if TYPE_CHECKING:
    import bpy


def add_command(commands: Commands) -> None:
    add = add_file_command(
        commands,
        "spread",
        "spread a material along the surface, or solve a file's own spreads, and bake",
    )
    add(
        "--point",
        nargs=3,
        type=number,
        action="append",
        default=[],
        metavar=("X", "Y", "Z"),
        help="a source",
    )
    add(
        "--source",
        action="append",
        default=[],
        metavar="OBJECT",
        help="an empty, a curve or a mesh that touches",
    )
    add(
        "--source-material",
        action="append",
        default=[],
        metavar="NAME",
        help="start from its faces",
    )
    add(
        "--preset",
        type=str.upper,
        choices=tuple(PRESETS),
        default="MOSS",
        help="the look (default: MOSS)",
    )
    add("--material", help=f"in place of a preset: {MATERIAL_HELP}")
    add(
        "--reach",
        type=positive,
        metavar="DISTANCE",
        help="default: nearly half the size of the meshes",
    )
    add(
        "--gap",
        type=positive,
        default=0.0,
        metavar="DISTANCE",
        help="cross to loose parts that are this near",
    )
    add_bake_options(add)


def run(options: argparse.Namespace) -> int:

    register()
    from .layers_file import run_layers_command

    run_layers_command(options, _add_spread)
    return 0


def _add_spread(options: argparse.Namespace) -> "list[bpy.types.Object]":
    """Add a spread or solve the file's own, and return the objects that have one."""
    import bpy

    from ..layers.spread.spreads import add_spread
    from .layers_file import find_material
    from .single_file import chosen_objects, find_named

    sources = list(options.point)
    sources += [find_named(bpy.context.scene.objects, x, "object") for x in options.source]
    sources += [find_named(bpy.data.materials, x, "material") for x in options.source_material]
    objects = [obj for obj in chosen_objects(options) if obj not in sources]
    if not sources:
        return _solve_own_spreads(objects)
    look = find_material(options.material) if options.material else options.preset
    add_spread(objects, sources, look, options.reach, options.gap)
    return objects


def _solve_own_spreads(objects: "list[bpy.types.Object]") -> "list[bpy.types.Object]":
    from ..layers.editing import refresh, stack_of

    spreading = [x for x in objects if x.texassist.stack and x.texassist.stack.texassist.fields]
    if not spreading:
        raise TexAssistError(
            "The file has no spread, and no source was given. "
            "Use --point, --source or --source-material."
        )
    for stack in set(map(stack_of, spreading)):
        drain(refresh(stack))
        for field in stack.texassist.fields:
            if field.problem:
                raise TexAssistError(field.problem)
    return spreading
