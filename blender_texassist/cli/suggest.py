"""`texassist suggest`: give files a library's materials, with no example."""

import argparse
from pathlib import Path

from .arguments import Commands
from .batch.options import add_batch_options, run_batch_command


def add_command(commands: Commands) -> None:
    parser = commands.add_parser("suggest", help="give each part a library material of its kind")
    add_batch_options(parser)
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="scene files or folders")
    add(
        "--library",
        type=Path,
        required=True,
        metavar="PATH",
        help="a .blend, or a folder of such files or of texture sets",
    )
    add("--replace", action="store_true", help="replace the materials that the files have")


def run(options: argparse.Namespace) -> int:
    return run_batch_command(options, library=options.library.absolute(), replace=options.replace)
