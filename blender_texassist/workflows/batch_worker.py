"""One worker of a batch: it takes jobs from the shared folder until none is left."""

import json
import os
import time
import traceback
from dataclasses import asdict
from pathlib import Path

import bpy

from ..engine.errors import TexAssistError
from ..engine.progress import drain
from ..scene.files import open_file, save_file, start_empty
from ..scene.pictures import render_overview
from ..scene.survey import read_only_reason, visible_objects
from .batch import Batch, Result, failure, write_whole
from .batch_plan import Job
from .changes import changes
from .propagation import propagate, transfer
from .sources import load_sources


def main(log: str) -> None:
    folder, parent = Path(log).parent, os.getppid()
    order = json.loads((folder / "order.json").read_text("utf-8"))
    batch = Batch(**order["batch"] | {"sources": tuple(map(Path, order["batch"]["sources"]))})
    paths = bpy.context.preferences.filepaths
    paths.use_scripts_auto_execute, paths.save_version, paths.file_preview_type = False, 0, "NONE"
    changes.muted = True  # a file may have been saved in live mode
    start_empty()
    try:
        load_sources(batch.sources)
    except TexAssistError as error:
        write_whole(folder / "refusal", str(error))
        return
    for number, job in enumerate(order["jobs"]):
        if os.getppid() != parent:  # the batch was killed
            return
        try:
            with (folder / f"{number}.claim").open("x") as claim:
                claim.write(Path(log).name)
        except FileExistsError:
            continue
        write_whole(folder / f"{number}.result", json.dumps(_attempt(batch, Job(*map(Path, job)))))


def _attempt(batch: Batch, job: Job) -> Result:
    start = time.perf_counter()
    try:
        return process(batch, job) | {"seconds": round(time.perf_counter() - start, 3)}
    except (TexAssistError, OSError) as error:
        return failure(error)
    except MemoryError:
        return failure("There is not enough memory for this file.")
    except Exception as error:  # the other files must still be done
        return failure(f"Unexpected {error!r}") | {"traceback": traceback.format_exc()}


def process(batch: Batch, job: Job) -> Result:
    open_file(job.input)
    settings = bpy.context.scene.texassist
    if batch.method is not None:
        settings.method = batch.method
    if batch.threshold is not None:
        settings.threshold = batch.threshold
    with_pictures = batch.contact_sheet and not batch.dry_run
    before = render_overview() if with_pictures else b""
    if batch.replace:
        _strip_materials()
    report = drain(transfer(batch.sources, None) if batch.sources else propagate(None))
    if batch.dry_run:
        return {"status": "done", "summary": f"{report}. Would write {job.output}"}
    after = render_overview() if with_pictures else b""
    save_file(job.output)
    if with_pictures:
        job.beside_output("before.jpg").write_bytes(before)
        job.beside_output("after.jpg").write_bytes(after)
    return {"status": "done", "summary": str(report)} | asdict(report)


def _strip_materials() -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    shown = {obj for obj in visible_objects(bpy.context.view_layer) if obj.type == "MESH"}
    hidden = {obj.data for obj in bpy.data.objects if obj not in shown}
    for obj in shown:
        if not read_only_reason(obj) and obj.texassist.use != "NEVER":
            for slot in obj.material_slots:
                if obj.data in hidden:
                    slot.link = "OBJECT"
                slot.material = None
            if obj.data not in hidden:
                obj.data.materials.clear()
