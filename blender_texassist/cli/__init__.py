"""One parser for `texassist`, `python -m blender_texassist` and `blender --command texassist`.

Each command is a module with add_command() and run(). It imports bpy only inside run(), since
loading Blender takes a second and a batch needs it only in its workers.
"""

import argparse
import sys
from collections.abc import Sequence

from ..engine.errors import TexAssistError
from . import demo, propagate, spread, stretch, style, suggest, terrain, transfer

_COMMANDS = {
    "demo": demo,
    "transfer": transfer,
    "propagate": propagate,
    "suggest": suggest,
    "style": style,
    "terrain": terrain,
    "spread": spread,
    "stretch": stretch,
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="texassist",
        description="Materials for whole scenes, terrain layers, spreads and stretch compensation.",
        epilog="Exit status: 0 all done, 1 some file failed, 2 wrong usage.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for module in _COMMANDS.values():
        module.add_command(commands)
    return parser


def run(arguments: Sequence[str]) -> int:
    try:
        options = build_parser().parse_args(arguments)
    except SystemExit as stop:  # Blender takes the exit status only as a return value
        return int(stop.code or 0)
    try:
        return _COMMANDS[options.command].run(options)
    except TexAssistError as error:
        print(f"texassist: {error}", file=sys.stderr)
        return 1


def main() -> None:
    sys.exit(run(sys.argv[1:]))
