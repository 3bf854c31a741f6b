"""What a batch may not touch, and the report that it leaves beside each result. Needs no bpy."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ...blender_io.files.outputs import Outputs, read_note
from ...blender_io.files.side_files import side_files
from .plan import Job

REPORT_VERSION = 1
NOT_OURS = "exists already, and is not from an earlier batch. Use --overwrite to replace it."
Result = dict[str, Any]


def failure(error: object) -> Result:
    return {"status": "failed", "error": str(error)}


def with_side_files(paths: Iterable[Path]) -> list[Path]:
    """List scene files together with the files that they need."""
    return [file for path in paths for file in (path, *side_files(path))]


def read_report(job: Job) -> Result:
    """Return the report of an earlier run. It is empty if the file is missing, or is no report."""
    return read_note(job.beside_output("json"), "input", "output", "status")


def write_report(
    outputs: Outputs, job: Job, sources: Sequence[Path], result: Result, *, overwrite: bool
) -> None:
    heading = {"input": job.input, "output": job.output, "sources": sources}
    outputs.write_json(
        job.beside_output("json"),
        {"version": REPORT_VERSION} | heading | result,
        replace=overwrite or bool(read_report(job)),
    )
