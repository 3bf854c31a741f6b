"""One worker of a batch: it takes jobs from the shared folder until none is left."""

import json
import os
import time
import traceback
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import bpy

from ...blender_io.files.inputs import files_in_use
from ...blender_io.files.outputs import FileSet, Outputs
from ...blender_io.files.scene_files import open_file, start_empty, write_scene
from ...blender_io.library.entries import Entry, read_library
from ...blender_io.rendering import render_overview
from ...engine.errors import TexAssistError
from ...engine.progress import drain
from ...materials.propagation import propagate, transfer
from ...materials.source_paths import source_path
from ...materials.suggesting import suggest
from ...materials.transfer.replacing import materials_stripped
from ...materials.transfer.source_scenes import load_sources
from ...runtime.state import state
from .plan import Job
from .reports import NOT_OURS, Result, read_report, write_report
from .running import Batch, failure, write_message


class _Library(NamedTuple):
    entries: list[Entry]
    problems: list[str]


def main(log: str) -> None:
    folder = Path(log).parent
    parent = os.getppid()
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
        library = _Library([], [])
        if batch.library:
            library.entries.extend(drain(read_library(Path(batch.library), library.problems)))
    except TexAssistError as error:
        write_message(folder / "refusal", str(error))
        return
    inputs = FileSet(
        [
            *map(Path, order["inputs"]),
            *(x for source in sources for x in source.files),
            *(x for entry in library.entries for x in entry.files),
        ]
    )
    for number, job in enumerate(order["jobs"]):
        if os.getppid() != parent:  # the batch was killed
            return
        try:
            with (folder / f"{number}.claim").open("x") as claim:
                claim.write(Path(log).name)
        except FileExistsError:
            continue
        result = _attempt(batch, Job(*map(Path, job)), inputs, library)
        write_message(folder / f"{number}.result", json.dumps(result))


def _attempt(batch: Batch, job: Job, inputs: FileSet, library: _Library) -> Result:
    try:
        return process(batch, job, inputs, library)
    except (TexAssistError, OSError) as error:
        return failure(error)
    except MemoryError:
        return failure("There is not enough memory for this file.")
    except Exception as error:  # the other files must still be done
        return failure(f"Unexpected {error!r}") | {"traceback": traceback.format_exc()}


def process(batch: Batch, job: Job, inputs: FileSet, library: _Library) -> Result:
    """Do one file. Its result, side files, pictures and report are written together."""
    start = time.perf_counter()
    open_file(job.input)
    settings = bpy.context.scene.texassist
    inputs |= FileSet([*files_in_use(), *map(source_path, settings.sources)])
    if batch.method is not None:
        settings.method = batch.method
    if batch.threshold is not None:
        settings.threshold = batch.threshold
    with_pictures = batch.contact_sheet and not batch.dry_run
    pictures = {"before.jpg": render_overview()} if with_pictures else {}
    with materials_stripped() if batch.replace else nullcontext():
        if library.entries:
            report = drain(suggest([], None, library.entries, library.problems))
        else:
            report = drain(transfer(batch.sources, None) if batch.sources else propagate(None))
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
        write_scene(outputs, job.output, replace=batch.overwrite)
        seconds = round(time.perf_counter() - start, 3)
        result = done | {"summary": str(report), "seconds": seconds} | asdict(report)
        write_report(outputs, job, batch.sources, result, overwrite=batch.overwrite)
    return result
