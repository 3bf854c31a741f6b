"""One parser for `texassist`, `python -m blender_texassist` and `blender --command texassist`.

Each command is a module with add_command() and run(). It imports bpy only inside run(), since
loading Blender takes a second and a batch needs it only in its workers.
"""

import argparse
import sys
from collections.abc import Sequence

from . import demo, propagate, spread, stretch, style, suggest, terminal, terrain, transfer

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
    for command in commands.choices.values():
        command.add_argument("--verbose", action="store_true", help="also show what Blender prints")
    return parser


def run(arguments: Sequence[str], *, owns_terminal: bool = False) -> int:
    try:
        options = build_parser().parse_args(arguments)
    except SystemExit as stop:  # Blender takes the exit status only as a return value
        return int(stop.code or 0)
    if owns_terminal:
        terminal.take_over(with_chatter=options.verbose)
    try:
        return _COMMANDS[options.command].run(options)
    except KeyboardInterrupt:
        terminal.warn("texassist: stopped. No result is half written.")
        return 130
    except Exception as error:
        terminal.warn(f"texassist: {terminal.describe(error)}")
        return 1


def run_as_program(arguments: Sequence[str]) -> int:
    return run(arguments, owns_terminal=True)


def main() -> None:
    sys.exit(run_as_program(sys.argv[1:]))
