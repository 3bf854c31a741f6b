"""One parser for `texassist`, `python -m blender_texassist` and `blender --command texassist`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .. import register
from ..engine.errors import TexAssistError
from . import surface_commands

_FORMATS = ("blend", "glb", "gltf", "obj", "fbx", "usd", "usda", "usdc", "usdz")


def _share(text: str) -> float:
    if not 0.0 <= (value := float(text)) <= 1.0:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return value


def _count(text: str) -> int:
    if (value := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return value


def _batch_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="DIR", help="the folder to write to")
    add(
        "--format",
        type=lambda x: x.lower().lstrip("."),
        choices=_FORMATS,
        help="the output type (default: the input's; .blend for .stl and .ply)",
    )
    add(
        "--method",
        type=str.upper,
        choices=("LEARNED", "PAPER"),
        help="default: the file's own setting",
    )
    add("--threshold", type=_share, metavar="0..1", help="leave less certain faces unassigned")
    add("--jobs", type=_count, default=1, metavar="N", help="files to work on at once")
    add("--dry-run", action="store_true", help="say what would be done, and write nothing")
    add(
        "--contact-sheet",
        action="store_true",
        help="write before and after pictures to DIR/contact-sheet.html",
    )
    earlier = parser.add_mutually_exclusive_group()
    earlier.add_argument(
        "--resume", action="store_true", help="skip files whose output is finished"
    )
    earlier.add_argument("--overwrite", action="store_true", help="replace earlier outputs")
    return parser


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="texassist",
        description="Materials for whole scenes, terrain layers, spreads and stretch compensation.",
        epilog="Exit status: 0 all done, 1 some file failed, 2 wrong usage.",
    )
    commands = parser.add_subparsers(dest="command", required=True)

    demo = commands.add_parser("demo", help="build a scene, propagate, and render before and after")
    demo.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="the folder to write to"
    )
    demo.add_argument(
        "--overwrite",
        action="store_true",
        help="also replace files that are not an untouched demo's",
    )

    shared = [_batch_options()]
    transfer = commands.add_parser(
        "transfer", parents=shared, help="give a finished scene's materials to others"
    )
    transfer.add_argument(
        "source", type=Path, metavar="SOURCE", help="a scene file, a style file or a folder"
    )
    transfer.add_argument(
        "files", type=Path, nargs="+", metavar="TARGET", help="scene files or folders"
    )
    transfer.add_argument(
        "--source",
        type=Path,
        action="append",
        default=[],
        dest="more_sources",
        metavar="SOURCE",
        help="a further source",
    )
    transfer.add_argument(
        "--replace", action="store_true", help="replace the materials that the targets have"
    )

    propagate = commands.add_parser(
        "propagate", parents=shared, help="complete files from their own examples"
    )
    propagate.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="scene files or folders"
    )

    style = commands.add_parser(
        "style", help="save a scene's examples and materials as a style file"
    )
    style.add_argument("source", type=Path, metavar="SOURCE", help="a scene file")
    style.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="the .blend to write"
    )
    style.add_argument("--overwrite", action="store_true", help="replace a file of that name")
    surface_commands.add_commands(commands)
    return parser


def run(arguments: Sequence[str]) -> int:
    try:
        options = build_parser().parse_args(arguments)
    except SystemExit as stop:  # Blender takes the exit status only as a return value
        return int(stop.code or 0)
    try:
        return _dispatch(options)
    except TexAssistError as error:
        print(f"texassist: {error}", file=sys.stderr)
        return 1


def _dispatch(options: argparse.Namespace) -> int:
    # A batch loads Blender only in its workers.
    if options.command in {"demo", "style", *surface_commands.COMMANDS}:
        register()
    if options.command in surface_commands.COMMANDS:
        from .single_file import run_job

        run_job(options)
        return 0
    if options.command == "demo":
        from ..materials.demo.making import make_demo

        for path in make_demo(options.output, overwrite=options.overwrite):
            print(f"Wrote {path}")
        return 0
    if options.command == "style":
        from ..materials.library.styles import style_from_file

        style_from_file(options.source, options.output, overwrite=options.overwrite)
        print(f"Wrote {options.output}")
        return 0
    from .batch.running import Batch, run_batch

    is_transfer = options.command == "transfer"
    batch = Batch(
        sources=(options.source, *options.more_sources) if is_transfer else (),
        replace=is_transfer and options.replace,
        **{name: getattr(options, name) for name in Batch.SHARED_OPTIONS},
    )
    return 0 if run_batch(batch, options.files) else 1


def main() -> None:
    sys.exit(run(sys.argv[1:]))
