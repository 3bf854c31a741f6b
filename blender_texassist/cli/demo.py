"""`texassist demo`: a scene before and after propagating."""

import argparse
from pathlib import Path

from .. import register
from .arguments import Commands
from .terminal import say


def add_command(commands: Commands) -> None:

    parser = commands.add_parser(
        "demo", help="build a scene, propagate, and render before and after"
    )
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="DIR", help="the folder to write to")
    add(
        "--overwrite",
        action="store_true",
        help="also replace files that are not an untouched demo's",
    )


def run(options: argparse.Namespace) -> int:

    register()
    from ..materials.demo.making import make_demo

    for path in make_demo(options.output, overwrite=options.overwrite):
        say(f"Wrote {path}")
    return 0
