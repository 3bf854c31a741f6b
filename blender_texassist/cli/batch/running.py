"""Running a batch: deciding what is to be done, and telling how it went."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...blender_io.files.formats import check_readable
from ...blender_io.files.outputs import FileSet, Outputs
from ...engine.errors import TexAssistError
from ..terminal import ProgressBar, say, warn
from .contact_sheet import contact_sheet, is_contact_sheet
from .plan import Job, plan_jobs, scene_files
from .reports import NOT_OURS, Result, failure, with_side_files, write_report
from .settings import Batch
from .workers import run_workers

_LEAST_WORK = 200_000  # a file of this many bytes takes about as long as starting on any file


def run_batch(batch: Batch, files: Sequence[Path]) -> bool:
    """Do the files and print the progress. Say whether every one was done."""
    batch = replace(batch, sources=tuple(scene_files(batch.sources, batch.output)))
    for source in batch.sources:
        check_readable(source)
    jobs = plan_jobs(files, batch.output, batch.format and f".{batch.format}")
    input_files = with_side_files([*batch.sources, *(job.input for job in jobs)])
    inputs = FileSet(input_files)
    settled = {job: result for job in jobs if (result := _without_opening(batch, job, inputs))}
    work = {job: job.input.stat().st_size + _LEAST_WORK for job in jobs if job not in settled}
    bar = ProgressBar(list(work.values()))
    failed = 0
    told: set[str] = set()

    def results() -> Iterator[tuple[Job, Result]]:
        yield from settled.items()
        try:
            tick = bar.hide if batch.verbose else bar.show
            for job, result in run_workers(batch, list(work), input_files, tick):
                bar.advance(work[job])
                bar.hide()
                if result["status"] == "failed" and not batch.dry_run:
                    _report_failure(batch, job, result, inputs)
                yield job, result
        finally:
            bar.hide()

    for number, (job, result) in enumerate(results(), 1):
        failed += result["status"] == "failed"
        for problem in (x for x in result.get("library_problems", ()) if x not in told):
            told.add(problem)
            warn(f"texassist: {problem}")
        tell = warn if "error" in result else say
        tell(f"[{number}/{len(jobs)}] {job.input.name}: {result.get('error') or result['summary']}")
    outcome = "would be done" if batch.dry_run else f"done, in {batch.output}"
    say(f"{len(jobs) - failed} of {len(jobs)} files {outcome}")
    if batch.contact_sheet and not batch.dry_run and batch.output.is_dir():
        sheet = batch.output / "contact-sheet.html"
        page = contact_sheet(jobs, batch.output).encode(errors="replace")
        # On a farm, another batch may write its own sheet at this very moment.
        is_foreign = sheet.exists() and not is_contact_sheet(sheet)
        with Outputs(inputs, NOT_OURS) as outputs:
            outputs.write_bytes(sheet, page, replace=batch.overwrite or not is_foreign)
    return not failed


def _without_opening(batch: Batch, job: Job, inputs: FileSet) -> Result | None:
    """Return the result of a job that fails or is skipped at once; None if it has to be run."""
    refusal = "exists already. Use --overwrite to replace it, or --resume to skip it."
    try:
        check_readable(job.input)
        Outputs(inputs, refusal).check(job.output, replace=batch.overwrite or batch.resume)
    except TexAssistError as error:
        return failure(error)
    if batch.resume and job.output.exists():
        return {"status": "skipped", "summary": "done earlier"}
    return None


def _report_failure(batch: Batch, job: Job, result: Result, inputs: FileSet) -> None:
    """Write the report of a failed job. A finished job's is written together with its result."""
    if os.path.lexists(job.output):
        return  # the earlier output keeps its own report
    # The failure is printed in any case, and is often the very reason that this fails too.
    with suppress(TexAssistError), Outputs(inputs) as outputs:
        write_report(outputs, job, batch.sources, result, overwrite=batch.overwrite)
