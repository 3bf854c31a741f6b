"""The options that `transfer`, `propagate` and `suggest` share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..arguments import count, share
from .running import run_batch
from .settings import Batch

_FORMATS = ("blend", "glb", "gltf", "obj", "fbx", "usd", "usda", "usdc", "usdz")


def add_batch_options(parser: argparse.ArgumentParser) -> None:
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
    add("--threshold", type=share, metavar="0..1", help="leave less certain faces unassigned")
    add("--jobs", type=count, default=1, metavar="N", help="files to work on at once")
    add("--dry-run", action="store_true", help="say what would be done, and write nothing")
    add(
        "--contact-sheet",
        action="store_true",
        help="write before and after pictures to DIR/contact-sheet.html",
    )
    add(
        "--allow-loss",
        action="store_true",
        help="convert to another type even if something is lost that the type could hold",
    )
    earlier = parser.add_mutually_exclusive_group()
    earlier.add_argument(
        "--resume", action="store_true", help="skip files whose output is finished"
    )
    earlier.add_argument("--overwrite", action="store_true", help="replace earlier outputs")


def run_batch_command(
    options: argparse.Namespace,
    sources: Sequence[Path] = (),
    *,
    library: Path | None = None,
    replace: bool = False,
) -> int:
    """Run the batch, and return the exit status. Only its workers load Blender."""
    batch = Batch(
        output=options.output,
        sources=tuple(sources),
        library=library,
        replace=replace,
        format=options.format,
        method=options.method,
        threshold=options.threshold,
        jobs=options.jobs,
        dry_run=options.dry_run,
        contact_sheet=options.contact_sheet,
        resume=options.resume,
        overwrite=options.overwrite,
        allow_loss=options.allow_loss,
        verbose=options.verbose,
    )
    return 0 if run_batch(batch, options.files) else 1
