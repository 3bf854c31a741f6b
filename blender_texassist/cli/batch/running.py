"""Running a batch. Files are opened in worker processes, so a crash costs only one of them.

The workers share a folder: each claims the next job by creating a file, and leaves a result.
"""

import itertools
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ...blender_io.files.formats import check_readable
from ...blender_io.files.outputs import FileSet, Outputs
from ...engine.errors import TexAssistError
from ...runtime.helper_process import last_words, start_helper
from .contact_sheet import contact_sheet, is_contact_sheet
from .plan import Job, plan_jobs, scene_files
from .reports import NOT_OURS, Result, read_report, with_side_files, write_report


@dataclass(frozen=True)
class Batch:
    output: Path
    sources: tuple[Path, ...] = ()
    library: Path | None = None
    replace: bool = False
    format: str | None = None
    method: str | None = None
    threshold: float | None = None
    jobs: int = 1
    dry_run: bool = False
    contact_sheet: bool = False
    resume: bool = False
    overwrite: bool = False


def write_message(path: Path, text: str) -> None:
    """Leave a file in the workers' folder, which the other side never sees half written."""
    with Outputs() as outputs:
        outputs.write_bytes(path, text.encode(), replace=True)


def failure(error: object) -> Result:
    return {"status": "failed", "error": str(error)}


def run_batch(batch: Batch, files: Sequence[Path]) -> bool:
    """Do the files and print the progress. Say whether every one was done."""
    batch = replace(batch, sources=tuple(scene_files(batch.sources, batch.output)))
    for source in batch.sources:
        check_readable(source)
    jobs = plan_jobs(files, batch.output, batch.format and f".{batch.format}")
    input_files = with_side_files([*batch.sources, *(job.input for job in jobs)])
    inputs = FileSet(input_files)
    settled = {job: result for job in jobs if (result := _without_opening(batch, job, inputs))}
    failed = 0
    told: set[str] = set()

    def results() -> Iterator[tuple[Job, Result]]:
        yield from settled.items()
        waiting = [job for job in jobs if job not in settled]
        for job, result in _run_workers(batch, waiting, input_files):
            if result["status"] == "failed" and not batch.dry_run:
                _report_failure(batch, job, result, inputs)
            yield job, result

    for number, (job, result) in enumerate(results(), 1):
        failed += result["status"] == "failed"
        line = (
            f"[{number}/{len(jobs)}] {job.input.name}: {result.get('error') or result['summary']}"
        )
        for problem in (x for x in result.get("library_problems", ()) if x not in told):
            told.add(problem)
            print(f"texassist: {problem}", file=sys.stderr)
        print(line, file=sys.stderr if "error" in result else sys.stdout, flush=True)
    outcome = "would be done" if batch.dry_run else f"done, in {batch.output}"
    print(f"{len(jobs) - failed} of {len(jobs)} files {outcome}")
    if batch.contact_sheet and not batch.dry_run and batch.output.is_dir():
        sheet = batch.output / "contact-sheet.html"
        page = contact_sheet(jobs, batch.output).encode()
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


def _run_workers(
    batch: Batch, jobs: list[Job], input_files: list[Path]
) -> Iterator[tuple[Job, Result]]:
    waiting = dict(enumerate(jobs))
    earlier_reports = FileSet(job.beside_output("json") for job in jobs)
    with tempfile.TemporaryDirectory(prefix="texassist-") as name:
        folder = Path(name)
        order = {"batch": asdict(batch), "jobs": jobs, "inputs": input_files}
        write_message(folder / "order.json", json.dumps(order, default=str))
        numbers = itertools.count()
        logs = [folder / f"worker-{next(numbers)}.log" for _ in jobs[: batch.jobs]]
        workers = {log: start_helper(".cli.batch.worker", str(log), log) for log in logs}
        try:
            while waiting:
                time.sleep(0.02)
                ended = [log for log, worker in workers.items() if worker.poll() is not None]
                for path in sorted(folder.glob("*.result")):
                    yield waiting.pop(int(path.stem)), json.loads(path.read_text("utf-8"))
                    path.unlink()
                if (refusal := folder / "refusal").exists():
                    raise TexAssistError(refusal.read_text("utf-8"))
                for log in ended:
                    status = workers.pop(log).returncode
                    claims = {int(x.stem): x.read_text() for x in folder.glob("*.claim")}
                    lost = [
                        n for n, worker in claims.items() if worker == log.name and n in waiting
                    ]
                    crash = f"Blender stopped with status {status}. {last_words(log)}"
                    for number in lost:
                        job = waiting.pop(number)
                        # The worker may have stopped just after it wrote the result.
                        is_new = job.beside_output("json") not in earlier_reports
                        yield job, (read_report(job) if is_new else {}) or failure(crash)
                    if len(claims) < len(jobs) and log.name in claims.values():
                        log = folder / f"worker-{next(numbers)}.log"
                        workers[log] = start_helper(".cli.batch.worker", str(log), log)
                    elif waiting and not workers:
                        raise TexAssistError(f"No file could be started. {crash}")
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()
