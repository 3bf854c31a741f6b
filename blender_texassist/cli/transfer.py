"""`texassist transfer`: give other files the materials of a finished scene."""

import argparse
from pathlib import Path

from .arguments import Commands
from .batch.options import add_batch_options, run_batch_command


def add_command(commands: Commands) -> None:

    parser = commands.add_parser("transfer", help="give a finished scene's materials to others")
    add_batch_options(parser)
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="a scene file, a style file or a folder")
    add("files", type=Path, nargs="+", metavar="TARGET", help="scene files or folders")
    add(
        "--source",
        type=Path,
        action="append",
        default=[],
        dest="more_sources",
        metavar="SOURCE",
        help="a further source",
    )
    add("--replace", action="store_true", help="replace the materials that the targets have")


def run(options: argparse.Namespace) -> int:

    sources = [options.source, *options.more_sources]
    return run_batch_command(options, sources, replace=options.replace)
