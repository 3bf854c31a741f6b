"""One worker of a batch: it takes jobs from the shared folder until none is left."""

import json
import time
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import bpy

from ...blender_io.converting.converted_file import OpenedFile
from ...blender_io.editing.editors import EditedFile, can_be_edited, editing
from ...blender_io.files.inputs import files_in_use
from ...blender_io.files.outputs import FileSet, Outputs
from ...blender_io.files.scene_files import start_empty
from ...blender_io.library.entries import Entry, read_library
from ...blender_io.rendering import render_overview
from ...engine.progress import drain
from ...materials.current import current_session
from ...materials.propagation import propagate, report_if_finished, transfer
from ...materials.report import Report
from ...materials.source_paths import source_path
from ...materials.suggesting import suggest
from ...materials.transfer.replacing import materials_stripped
from ...materials.transfer.source_scenes import load_sources
from ...runtime.state import state
from ..terminal import describe
from . import lifeline
from .plan import Job
from .reports import NOT_OURS, Result, failure, read_report, write_report
from .settings import Batch
from .workers import write_message


class Library(NamedTuple):
    entries: list[Entry]
    problems: list[str]


def main(log: str) -> None:
    folder = Path(log).parent
    is_orphan = lifeline.watch(folder)
    order = json.loads((folder / "order.json").read_text("utf-8"))
    batch = Batch(**order["batch"] | {"sources": tuple(map(Path, order["batch"]["sources"]))})
    paths = bpy.context.preferences.filepaths
    paths.use_scripts_auto_execute = False
    paths.save_version = 0
    paths.file_preview_type = "NONE"
    state.updates_suppressed = True  # a file may have been saved in live mode
    start_empty()
    try:
        sources = load_sources(batch.sources)
        library = Library([], [])
        if batch.library:
            library.entries.extend(drain(read_library(Path(batch.library), library.problems)))
    except Exception as error:
        write_message(folder / "refusal", describe(error))
        return
    inputs = FileSet(
        [
            *map(Path, order["inputs"]),
            *(x for source in sources for x in source.files),
            *(x for entry in library.entries for x in entry.files),
        ]
    )
    for number, job in enumerate(order["jobs"]):
        if is_orphan.is_set():
            return
        try:
            with (folder / f"{number}.claim").open("x") as claim:
                claim.write(Path(log).name)
        except FileExistsError:
            continue
        result = attempt(batch, Job(*map(Path, job)), inputs, library)
        write_message(folder / f"{number}.result", json.dumps(result))


def attempt(batch: Batch, job: Job, inputs: FileSet, library: Library) -> Result:
    start = time.perf_counter()
    try:
        if not can_be_edited(job.input, job.output):
            opened = OpenedFile(job.input, allow_loss=batch.allow_loss)
            return _process(batch, job, opened, inputs, library, start)
        with editing(job.input) as edited:
            return _process(batch, job, edited, inputs, library, start)
    except Exception as error:  # the other files must still be done
        return failure(describe(error))


def _process(
    batch: Batch,
    job: Job,
    file: EditedFile | OpenedFile,
    inputs: FileSet,
    library: Library,
    start: float,
) -> Result:
    """Do one file. Its result, side files, pictures and report are written together."""
    sources = map(source_path, bpy.context.scene.texassist.sources)
    inputs |= FileSet([*file.files, *files_in_use(), *sources])
    with_pictures = batch.contact_sheet and not batch.dry_run
    pictures = {"before.jpg": render_overview()} if with_pictures else {}
    report = Report(0, 0, 0, 0, 0.0) if file.has_only_materials else _guess(batch, library)
    report = replace(report, skipped=report.skipped + file.skipped)
    done: Result = {"status": "done"}
    if library.problems:
        done["library_problems"] = list(dict.fromkeys(library.problems))
    if batch.dry_run:
        return done | {"summary": f"{report}. Would write {job.output}"}
    if with_pictures:
        pictures["after.jpg"] = render_overview()

    has_own_pictures = read_report(job).get("status") == "done"
    with Outputs(inputs, NOT_OURS) as outputs:
        for name, picture in pictures.items():
            path = job.beside_output(name)
            outputs.write_bytes(path, picture, replace=batch.overwrite or has_own_pictures)
        left_out = file.write(outputs, job.output, replace=batch.overwrite)
        summary = f"{report}. Left out: {'; '.join(left_out)}" if left_out else str(report)
        seconds = round(time.perf_counter() - start, 3)
        result = done | {"summary": summary, "seconds": seconds, "left_out": left_out}
        result |= asdict(report)
        write_report(outputs, job, batch.sources, result, overwrite=batch.overwrite)
        outputs.move_last(job.output)
    return result


def _guess(batch: Batch, library: Library) -> Report:
    settings = bpy.context.scene.texassist
    if batch.method is not None:
        settings.method = batch.method
    if batch.threshold is not None:
        settings.threshold = batch.threshold
    with materials_stripped() if batch.replace else nullcontext():
        current_session().survey.skips_copies = not settings.vary_copies
        if report := report_if_finished():
            return report
        if library.entries:
            return drain(suggest([], None, library.entries, library.problems))
        return drain(transfer(batch.sources, None) if batch.sources else propagate(None))
