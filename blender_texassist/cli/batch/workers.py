"""The processes that open a batch's files, so that a crash costs only one of them.

They share a folder: each claims the next job by creating a file, and leaves a result.
"""

import itertools
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

from ...blender_io.files.outputs import FileSet, Outputs
from ...engine.errors import TexAssistError
from ...runtime.helper_process import last_words, start_helper
from ..terminal import warn
from . import lifeline
from .plan import Job
from .reports import Result, failure, read_report
from .settings import Batch


def write_message(path: Path, text: str) -> None:
    """Leave a file in the workers' folder, which the other side never sees half written."""
    with Outputs() as outputs:
        outputs.write_bytes(path, text.encode(errors="backslashreplace"), replace=True)


def run_workers(
    batch: Batch, jobs: list[Job], input_files: list[Path], while_waiting: Callable[[], None]
) -> Iterator[tuple[Job, Result]]:
    waiting = dict(enumerate(jobs))
    earlier_reports = FileSet(job.beside_output("json") for job in jobs)
    with tempfile.TemporaryDirectory(prefix="texassist-") as name, lifeline.holding(Path(name)):
        folder = Path(name)
        order = {"batch": asdict(batch), "jobs": jobs, "inputs": input_files}
        write_message(folder / "order.json", json.dumps(order, default=str))
        numbers = itertools.count()
        logs = [folder / f"worker-{next(numbers)}.log" for _ in jobs[: batch.jobs]]
        workers = {log: start_helper(".cli.batch.worker", str(log), log) for log in logs}
        shown: dict[Path, int] = {}
        try:
            while waiting:
                while_waiting()
                time.sleep(0.02)
                ended = [log for log, worker in workers.items() if worker.poll() is not None]
                results = sorted(folder.glob("*.result"))
                for log in workers if batch.verbose else ():
                    shown[log] = _show_new_lines(log, shown.get(log, 0))
                for path in results:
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
                        is_done = is_new and job.output.exists()
                        yield job, (read_report(job) if is_done else {}) or failure(crash)
                    if len(claims) < len(jobs) and log.name in claims.values():
                        log = folder / f"worker-{next(numbers)}.log"
                        workers[log] = start_helper(".cli.batch.worker", str(log), log)
                    elif waiting and not workers:
                        raise TexAssistError(f"No file could be started. {crash}")
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


def _show_new_lines(log: Path, start: int) -> int:
    """Return how much of the log has been shown by now."""
    with log.open("rb") as file:
        file.seek(start)
        lines, end, _ = file.read().rpartition(b"\n")
    if end:
        warn(lines.decode(errors="replace"))
    return start + len(lines + end)
