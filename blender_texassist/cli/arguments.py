"""The kinds of argument that several commands take. Needs no bpy."""

import argparse
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

Commands = Any  # what add_subparsers() returns, whose class argparse keeps private
AddArgument = Callable[..., argparse.Action]

MATERIAL_HELP = "one of the file's materials, an image file, or a colour as #rrggbb"


def share(text: str) -> float:
    if not 0.0 <= (value := float(text)) <= 1.0:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return value


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return value


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a finite number")
    return value


def positive(text: str) -> float:
    if (value := number(text)) <= 0:
        raise argparse.ArgumentTypeError(f"{text} is not more than 0")
    return value


def frame_range(text: str) -> range:
    found = re.fullmatch(r"(\d{1,7})(?:(?:-|\.\.)(\d{1,7})(?:x([1-9]\d*))?)?", text.strip())
    if found is None or int(found[2] or found[1]) < int(found[1]):
        raise argparse.ArgumentTypeError(
            f"{text} is not a frame, or a range such as 1-100 or 1-100x4"
        )
    return range(int(found[1]), int(found[2] or found[1]) + 1, int(found[3] or 1))


class NameAndNumbers(argparse.Action):
    def __call__(
        self, _parser: Any, found: argparse.Namespace, values: Any, _option: str | None = None
    ) -> None:
        try:
            numbers = tuple(map(number, values[1:]))
        except (ValueError, argparse.ArgumentTypeError):
            raise argparse.ArgumentError(self, f"{' '.join(values[1:])} must be numbers") from None
        setattr(found, self.dest, [*getattr(found, self.dest), (values[0], numbers)])


def add_file_command(
    commands: Commands, name: str, summary: str, file_help: str = "a scene file"
) -> AddArgument:
    """Add a command that works on one file, and return the way to give it more options."""
    parser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help=file_help)
    add("--output", type=Path, required=True, metavar="DIR", help="the folder to write to")
    add(
        "--object",
        action="append",
        default=[],
        metavar="NAME",
        help="a mesh to work on (default: all visible)",
    )
    add("--overwrite", action="store_true", help="replace earlier outputs")
    return add


def add_bake_options(add: AddArgument) -> None:
    kinds = ("color", "splat", "fields", "attribute")
    add(
        "--bake",
        nargs="+",
        action="extend",
        default=[],
        type=str.lower,
        choices=kinds,
        help="what to bake",
    )
    add(
        "--size",
        type=int,
        default=2048,
        metavar="PIXELS",
        help="of each baked image (default: 2048)",
    )
