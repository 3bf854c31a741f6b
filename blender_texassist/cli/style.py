"""`texassist style`: save a scene's examples as a small file to transfer from."""

import argparse
from pathlib import Path

from .. import register
from .arguments import Commands
from .terminal import say


def add_command(commands: Commands) -> None:

    parser = commands.add_parser(
        "style", help="save a scene's examples and materials as a style file"
    )
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="a scene file")
    add("--output", type=Path, required=True, metavar="FILE", help="the .blend to write")
    add("--overwrite", action="store_true", help="replace a file of that name")


def run(options: argparse.Namespace) -> int:

    register()
    from ..materials.library.styles import style_from_file

    style_from_file(options.source, options.output, overwrite=options.overwrite)
    say(f"Wrote {options.output}")
    return 0
