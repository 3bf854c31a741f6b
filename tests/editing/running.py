"""A batch's work on one file, in this process."""

from pathlib import Path

from blender_texassist.blender_io.files.outputs import FileSet
from blender_texassist.cli.batch import worker
from blender_texassist.cli.batch.plan import Job
from blender_texassist.cli.batch.settings import Batch
from tests.building import give, house, material, new_file, save, textured


def finished_source(folder):
    """Textured Brick walls and plain Tile lids. It leaves an empty file open."""
    new_file()
    give(house(), range(4), textured("Brick", folder / "art" / "brick.png"))
    material("Tile", (0.5, 0.1, 0.1))
    path = save(folder / "art" / "source.blend")
    new_file()
    return path


def attempt(target, result, *sources, **settings):
    batch = Batch(result.parent, sources, **settings)
    job = Job(Path(target).absolute(), result.absolute())
    return worker.attempt(batch, job, FileSet([job.input]), worker.Library([], []))


def done(target, result, *sources, **settings):
    report = attempt(target, result, *sources, **settings)
    assert report["status"] == "done", report
    return report
