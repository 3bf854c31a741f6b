"""What live mode costs the add-on, against a frame at 60 Hz: python -m benchmarks.live FOLDER"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import bmesh
import numpy as np

from blender_texassist.engine.arrays import Ints
from blender_texassist.materials.current import current_session, forget_sessions
from blender_texassist.materials.faces.slots import SlotTable
from blender_texassist.materials.live import updating
from blender_texassist.runtime import scheduler
from blender_texassist.runtime import state as state_module
from blender_texassist.runtime.state import suppress_updates

from .levels import Level, load_levels
from .scenes import Blockout, empty_scene
from .speed import assemble

FRAME = 1 / 60


@contextmanager
def timing(owner: Any, name: str) -> Iterator[list[float]]:
    """The seconds spent in a function, in a list of one."""
    function, spent = getattr(owner, name), [0.0]

    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        try:
            return function(*arguments)
        finally:
            spent[0] += time.perf_counter() - start

    setattr(owner, name, timed)
    try:
        yield spent
    finally:
        setattr(owner, name, function)


def say(what: str, seconds: float) -> None:
    print(f"{what}: {seconds * 1e3:.2f} ms, {seconds / FRAME:.2f} frames", flush=True)


def split(level: Level, count: int) -> list[tuple[Ints, Blockout]]:
    """The level as objects of neighbouring surfaces, each with the level's faces that it has."""
    groups = [np.arange(len(level.surface_area))]
    centre = level.corners[np.unique(level.surface, return_index=True)[1], 0]
    while len(groups) < count:
        group = groups.pop(0)
        group = group[np.argsort(centre[group, np.argmax(np.ptp(centre[group], axis=0))])]
        groups += np.array_split(group, 2)
    pieces: list[tuple[Ints, Blockout]] = []
    for group in groups:
        faces = np.flatnonzero(np.isin(level.surface, group))
        used, triangles = np.unique(level.triangles[faces], return_inverse=True)
        piece = Level(
            "Piece",
            level.vertices[used],
            triangles.reshape(-1, 3),
            level.surface[faces],
            level.material[faces],
        )
        pieces.append((faces, Blockout(piece, slots=count == 1)))
    return pieces


def _assign(scene: Blockout, faces: Ints) -> None:
    mesh, material = scene.obj.data, scene.materials[scene.level.material[faces[0]]]
    if material.name not in mesh.materials:
        for added in (None, material)[bool(mesh.materials) :]:
            mesh.materials.append(added)
    slot = mesh.materials.find(material.name)
    if mesh.is_editmode:
        edited = bmesh.from_edit_mesh(mesh).faces
        edited.ensure_lookup_table()
        for face in faces.tolist():
            edited[face].material_index = slot
        bmesh.update_edit_mesh(mesh, loop_triangles=False, destructive=False)
    else:
        for face in faces.tolist():
            mesh.polygons[face].material_index = slot


def clicks(level: Level, objects: int, *, edit_mode: bool = False) -> None:
    empty_scene()
    pieces = split(level, objects)
    rng = np.random.default_rng(0)
    update = bpy.context.view_layer.update
    if edit_mode:
        bpy.context.view_layer.objects.active = pieces[0][1].obj
        bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.scene.texassist.live = True
    update()
    times, right = [], np.zeros(len(level.area), np.bool_)
    for _ in range(120):
        clicked = level.draw(~right, rng)
        faces, scene = next(piece for piece in pieces if clicked[piece[0]].any())
        _assign(scene, np.flatnonzero(clicked[faces]))
        with (
            timing(scheduler, "_advance") as total,
            timing(SlotTable, "_write") as slots,
            timing(state_module, "flush_updates") as blender,
        ):
            update()
        times.append((total[0] - slots[0] - blender[0], slots[0] + blender[0]))
        survey = current_session().survey
        for faces, scene in pieces:
            codes = np.array([survey.codes.of(material) for material in scene.materials])
            right[faces] = (
                survey.code[survey.owners[scene.obj.session_uid].faces]
                == codes[scene.level.material]
            )
    ours, theirs = np.array(times[80:]).T
    where = f"{objects:,} object{'s' * (objects > 1)}{', Edit Mode' * edit_mode}"
    say(f"A click, {where}: median", float(np.median(ours)))
    say("  nine in ten are under", float(np.quantile(ours, 0.9)))
    say("  Blender's own work on new slots and changed meshes: median", float(np.median(theirs)))


def unrelated_update() -> None:
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    bpy.context.scene.collection.objects.link(camera)
    bpy.context.view_layer.update()
    marks: list[float] = []

    def mark(*_: object) -> None:
        marks.append(time.perf_counter())

    after_update: list[Callable[..., None]] = bpy.app.handlers.depsgraph_update_post
    after_update[:] = [mark, *after_update, mark]
    for step in range(200):
        camera.location.x = step
        bpy.context.view_layer.update()
    del after_update[0], after_update[-1]
    say("  an unrelated update", float(np.median(np.diff(marks)[::2])))


def longest_step() -> None:
    forget_sessions()
    marks = [time.perf_counter()]
    with suppress_updates():
        marks += [time.perf_counter() for _ in updating.update(None)]
        marks.append(time.perf_counter())
    say("  the longest step of a full update", float(np.diff(marks).max()))


def start_up() -> None:
    for what, before, work in (
        ("Enabling", "pass", "import blender_texassist as x; x.register()"),
        (
            "The announced first load",
            "import blender_texassist as x; x.register()",
            "x.materials.kernels.ASSIGN.load()",
        ),
    ):
        code = f"import bpy, numpy, timeit; {before}; "
        code += f"print(timeit.timeit({work!r}, number=1, globals=globals()))"
        runs = [subprocess.check_output([sys.executable, "-c", code]).split()[-1] for _ in range(3)]
        say(what, min(map(float, runs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    level = assemble(load_levels(parser.parse_args().folder), 8000)
    print(f"Blender {bpy.app.version_string}; {level.name}; clicks 81 to 120")
    start_up()
    clicks(level, 1, edit_mode=True)
    for objects in (1, 2000):
        clicks(level, objects)
        unrelated_update()
        longest_step()


if __name__ == "__main__":
    main()
