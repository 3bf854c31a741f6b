"""The options of `terrain`, `spread` and `stretch`."""

import argparse
import math
import re
from pathlib import Path
from typing import Any

from ..layers.spread.presets import PRESETS

COMMANDS = ("terrain", "spread", "stretch")
_MATERIAL = "one of the file's materials, an image file, or a colour as #rrggbb"


def _number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a finite number")
    return value


def _positive(text: str) -> float:
    if (value := _number(text)) <= 0:
        raise argparse.ArgumentTypeError(f"{text} is not more than 0")
    return value


def _frames(text: str) -> range:
    found = re.fullmatch(r"(\d{1,7})(?:(?:-|\.\.)(\d{1,7})(?:x([1-9]\d*))?)?", text.strip())
    if found is None or int(found[2] or found[1]) < int(found[1]):
        raise argparse.ArgumentTypeError(
            f"{text} is not a frame, or a range such as 1-100 or 1-100x4"
        )
    return range(int(found[1]), int(found[2] or found[1]) + 1, int(found[3] or 1))


class _NameAndNumbers(argparse.Action):
    def __call__(
        self, _parser: Any, found: argparse.Namespace, values: Any, _option: str | None = None
    ) -> None:
        try:
            numbers = tuple(map(_number, values[1:]))
        except (ValueError, argparse.ArgumentTypeError):
            raise argparse.ArgumentError(self, f"{' '.join(values[1:])} must be numbers") from None
        setattr(found, self.dest, [*getattr(found, self.dest), (values[0], numbers)])


def _command(commands: Any, name: str, summary: str, file_help: str = "a scene file") -> Any:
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


def _bake_options(add: Any) -> None:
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


def add_commands(commands: Any) -> None:
    add = _command(
        commands,
        "terrain",
        "layer materials by height and slope",
        "a scene file, or a height map: an image, .npy or .npz",
    )
    several = {"action": _NameAndNumbers, "default": []}
    add(
        "--layer",
        nargs=4,
        metavar=("MATERIAL", "MIN", "OPTIMAL", "MAX"),
        **several,
        help=f"a band of heights; MATERIAL is {_MATERIAL} "
        "(default: the file's own layers, or grass, rock and snow)",
    )
    add(
        "--cliff",
        nargs=2,
        metavar=("MATERIAL", "DEGREES"),
        **several,
        help="cover steeper slopes with this",
    )
    add("--noise", type=_number, default=0.0, metavar="0..10", help="roughen the borders of those")
    add("--fit", action="store_true", help="fit layers to the faces that have materials")
    add(
        "--cell",
        type=_positive,
        metavar="WIDTH",
        help="of a height map's cells (default: to give usual slopes)",
    )
    add(
        "--z-scale",
        type=_positive,
        metavar="FACTOR",
        help="for its heights (default: 1, and 100 for an image)",
    )
    _bake_options(add)

    add = _command(
        commands,
        "spread",
        "spread a material along the surface, or solve a file's own spreads, and bake",
    )
    add(
        "--point",
        nargs=3,
        type=_number,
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
    add("--material", help=f"in place of a preset: {_MATERIAL}")
    add(
        "--reach",
        type=_positive,
        metavar="DISTANCE",
        help="default: nearly half the size of the meshes",
    )
    add(
        "--gap",
        type=_positive,
        default=0.0,
        metavar="DISTANCE",
        help="cross to loose parts that are this near",
    )
    _bake_options(add)

    add = _command(commands, "stretch", "bake offsets that keep scales and scars rigid")
    add(
        "--mask",
        metavar="IMAGE",
        help="a file, or an image in the scene file (default: the object's own mask)",
    )
    add(
        "--frames",
        type=_frames,
        metavar="1-100",
        help="1-100x4 takes every fourth (default: the scene's range)",
    )
    add("--rest-frame", type=int, metavar="FRAME", help="default: the undeformed mesh")
