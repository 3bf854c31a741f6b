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
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from ..engine.errors import TexAssistError
from ..scene.formats import check_readable
from .batch_plan import Job, plan_jobs, scene_files
from .contact_sheet import contact_sheet
from .helper_process import last_words, start_helper

REPORT_VERSION = 1
Result = dict[str, Any]


@dataclass(frozen=True)
class Batch:
    SHARED_OPTIONS: ClassVar = (
        *("output", "format", "method", "threshold", "jobs"),
        *("dry_run", "contact_sheet", "resume", "overwrite"),
    )

    output: Path
    sources: tuple[Path, ...] = ()
    replace: bool = False
    format: str | None = None
    method: str | None = None
    threshold: float | None = None
    jobs: int = 1
    dry_run: bool = False
    contact_sheet: bool = False
    resume: bool = False
    overwrite: bool = False


def write_whole(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def failure(error: object) -> Result:
    return {"status": "failed", "error": str(error)}


def run_batch(batch: Batch, files: Sequence[Path]) -> bool:
    """Prints progress, and says whether every file was done."""
    batch = replace(batch, sources=tuple(scene_files(batch.sources, batch.output)))
    for source in batch.sources:
        check_readable(source)
    jobs = plan_jobs(files, batch.output, batch.format and f".{batch.format}")
    inputs = {path.resolve() for path in (*batch.sources, *(job.input for job in jobs))}
    settled = {job: result for job in jobs if (result := _without_opening(batch, job, inputs))}
    failed = 0

    def results() -> Iterator[tuple[Job, Result]]:
        yield from settled.items()
        for job, result in _run_workers(batch, [job for job in jobs if job not in settled]):
            yield job, result if batch.dry_run else _save_report(batch, job, result)

    for number, (job, result) in enumerate(results(), 1):
        failed += result["status"] == "failed"
        line = (
            f"[{number}/{len(jobs)}] {job.input.name}: {result.get('error') or result['summary']}"
        )
        print(line, file=sys.stderr if "error" in result else sys.stdout, flush=True)
    if batch.contact_sheet and not batch.dry_run and batch.output.is_dir():
        write_whole(batch.output / "contact-sheet.html", contact_sheet(jobs, batch.output))
    outcome = "would be done" if batch.dry_run else f"done, in {batch.output}"
    print(f"{len(jobs) - failed} of {len(jobs)} files {outcome}")
    return not failed


def _without_opening(batch: Batch, job: Job, inputs: set[Path]) -> Result | None:
    try:
        check_readable(job.input)
    except TexAssistError as error:
        return failure(error)
    if job.output.resolve() in inputs:
        return failure(
            f"{job.output} is an input, and is never overwritten. Choose another --output."
        )
    if not job.output.exists() or batch.overwrite:
        return None
    if batch.resume:
        return {"status": "skipped", "summary": "done earlier"}
    return failure(
        f"{job.output} exists already. Use --overwrite to replace it, or --resume to skip it."
    )


def _save_report(batch: Batch, job: Job, result: Result) -> Result:
    if result["status"] == "failed" and job.output.exists():
        return result  # the earlier output keeps its own report
    paths = {"input": job.input, "output": job.output, "sources": batch.sources}
    try:
        job.output.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps({"version": REPORT_VERSION} | paths | result, indent=2, default=str)
        write_whole(job.beside_output("json"), text)
    except OSError as error:
        return failure(result.get("error") or f"The report cannot be written: {error}")
    return result


def _run_workers(batch: Batch, jobs: list[Job]) -> Iterator[tuple[Job, Result]]:
    waiting = dict(enumerate(jobs))
    with tempfile.TemporaryDirectory(prefix="texassist-") as name:
        folder = Path(name)
        order = {"batch": asdict(batch), "jobs": jobs}
        write_whole(folder / "order.json", json.dumps(order, default=str))
        numbers = itertools.count()
        logs = [folder / f"worker-{next(numbers)}.log" for _ in jobs[: batch.jobs]]
        workers = {log: start_helper(".workflows.batch_worker", str(log), log) for log in logs}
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
                        yield waiting.pop(number), failure(crash)
                    if len(claims) < len(jobs) and log.name in claims.values():
                        log = folder / f"worker-{next(numbers)}.log"
                        workers[log] = start_helper(".workflows.batch_worker", str(log), log)
                    elif waiting and not workers:
                        raise TexAssistError(f"No file could be started. {crash}")
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()
