"""`texassist propagate`: complete files from their own examples."""

import argparse
from pathlib import Path

from .arguments import Commands
from .batch.options import add_batch_options, run_batch_command


def add_command(commands: Commands) -> None:

    parser = commands.add_parser("propagate", help="complete files from their own examples")
    add_batch_options(parser)
    parser.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="scene files or folders"
    )


def run(options: argparse.Namespace) -> int:
    return run_batch_command(options)
