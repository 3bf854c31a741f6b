"""Every tool on awkward scenes that nothing was tuned on, at one size and at ten times that.

    python -m benchmarks.everywhere [SCENE...] [--tools materials layers clicks] [--sizes 1 10]

Each scene runs in a process of its own. The baseline of a large scene is its small one.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import bpy
import bmesh
import numpy as np

from blender_texassist import api, register
from blender_texassist.blender_io.files.scene_files import open_file, save_file, start_empty
from blender_texassist.blender_io.images import new_image, show_pixels
from blender_texassist.blender_io.meshes.shapes import corner_vertices, indexed_mesh
from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.terrain.grids import grid_mesh
from blender_texassist.layers.kernels import BAKE, SPREAD
from blender_texassist.layers.looks import plain_material
from blender_texassist.materials.kernels import ASSIGN
from blender_texassist.stretch.kernels import STRETCH

from .baseline import seconds
from .cloths import discs
from .terrain import fractal

_BOX = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
Times = Iterator[tuple[str, float]]
rng = np.random.default_rng(1)


def link(mesh: bpy.types.Mesh | None, at: Floats | None = None) -> bpy.types.Object:
    obj = bpy.data.objects.new(f"Thing {rng.integers(1 << 40)}", mesh)
    obj.location = (0, 0, 0) if at is None else at
    bpy.context.scene.collection.objects.link(obj)
    return obj


def plots(count: int) -> Floats:
    return np.column_stack([*np.divmod(np.arange(count), int(count**0.5)), np.zeros(count)]) * 6.0


def boxes(places: Floats) -> bpy.types.Mesh:
    corners = np.array(list(np.ndindex(2, 2, 2))) * rng.uniform(1, 5, (len(places), 1, 3))
    quads = _BOX + 8 * np.arange(len(places))[:, None, None]
    return indexed_mesh(
        f"Boxes {rng.integers(1 << 40)}",
        (corners + places[:, None]).reshape(-1, 3),
        quads.reshape(-1, 4),
    )


def give_examples(obj: bpy.types.Object, faces: Ints, materials: int = 8) -> bpy.types.Object:
    obj.data.materials.append(None)
    for number in range(materials):
        obj.data.materials.append(plain_material(f"Material {number}", rng.random(3)))
    slots = np.zeros(len(obj.data.polygons), np.int32)
    slots[faces] = 1 + np.arange(len(faces)) % materials
    obj.data.polygons.foreach_set("material_index", slots)
    return obj


def one_mesh(size: int, share: float = 0.0, materials: int = 8) -> bpy.types.Object:
    count = 12_000 * size
    faces = rng.choice(count, max(int(share * count), 4 * materials), replace=False)
    return give_examples(link(boxes(plots(count // 6))), faces, materials)


def objects(size: int) -> bpy.types.Object:
    for place in plots(2000 * size):
        link(boxes(np.zeros((1, 3))), place)
    return give_examples(link(boxes(plots(20) - (50, 0, 0))), np.arange(32))


def instances(size: int) -> bpy.types.Object:
    """Twenty meshes: half of their copies linked duplicates, and half collection instances."""
    kinds = [(boxes(plots(4) / 6), bpy.data.collections.new("Kit")) for _ in range(20)]
    for mesh, collection in kinds:
        collection.objects.link(bpy.data.objects.new("Piece", mesh))
    for number, place in enumerate(plots(1000 * size) * 2):
        mesh, collection = kinds[number // 2 % 20]
        obj = link(mesh if number % 2 else None, place)
        if not number % 2:
            obj.instance_type, obj.instance_collection = "COLLECTION", collection
    return give_examples(link(boxes(plots(20) - (50, 0, 0))), np.arange(32))


def scan(size: int) -> bpy.types.Object:
    side = int((100_000 * size) ** 0.5) + 1
    vertices, quads, uv = grid_mesh(0.2 * side * fractal(side, 3, 1.9), 1.0)
    vertices += rng.normal(0, 0.1, vertices.shape)
    mesh = indexed_mesh("Scan", vertices * 40 / side, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
    mesh.uv_layers.new().uv.foreach_set(
        "vector", uv.astype(np.float32)[corner_vertices(mesh)].ravel()
    )
    mesh.shade_smooth()
    return give_examples(link(mesh), rng.choice(len(mesh.polygons), 32))


SCENES: dict[str, Callable[[int], bpy.types.Object]] = {
    "one_mesh": one_mesh,
    "edit_mode": one_mesh,
    "mostly_examples": partial(one_mesh, share=0.9),
    "many_materials": lambda size: one_mesh(2, materials=50 * size),
    "objects": objects,
    "instances": instances,
    "scan": scan,
}


def click(obj: bpy.types.Object) -> None:
    face, slot = int(rng.integers(len(obj.data.polygons))), int(rng.integers(1, 9))
    if obj.data.is_editmode:
        mesh = bmesh.from_edit_mesh(obj.data)
        mesh.faces.ensure_lookup_table()
        mesh.faces[face].material_index = slot
        bmesh.update_edit_mesh(obj.data, loop_triangles=False, destructive=False)
    else:
        obj.data.polygons[face].material_index = slot
    bpy.context.view_layer.update()


def materials(obj: bpy.types.Object, name: str, folder: Path) -> Times:
    if name == "edit_mode":
        bpy.ops.object.mode_set(mode="EDIT")
    yield "first propagate", seconds(api.propagate)
    yield "again, by operator", seconds(bpy.ops.texassist.propagate)
    yield "rank", seconds(lambda: api.rank(obj, 100))
    bpy.context.scene.texassist.live = True
    bpy.context.view_layer.update()
    yield "live click", seconds(partial(click, obj), 5)
    bpy.context.scene.texassist.live = False
    save_file(folder / "scene.blend")
    open_file(folder / "scene.blend")
    yield "reopened", seconds(api.propagate)


def layers(obj: bpy.types.Object, name: str, folder: Path) -> Times:
    chosen = None if name in {"objects", "instances"} else [obj]
    yield "add_terrain", seconds(lambda: api.add_terrain(chosen))
    yield "add_spread", seconds(lambda: api.add_spread(chosen, [(1, 1, 1)]))
    source = bpy.data.objects["Source"]
    source.location.x += 1
    yield "source moved", seconds(bpy.context.view_layer.update)
    bystander = link(None)
    bpy.context.view_layer.update()
    bystander.location.x += 1
    yield "unrelated update", seconds(bpy.context.view_layer.update)
    yield "surface_distance", seconds(lambda: api.surface_distance(obj, [(1, 1, 1)]))
    if name == "scan":
        yield "2K colour bake", seconds(lambda: api.bake([obj], folder))
    yield "remove_layers", seconds(lambda: api.remove_layers(chosen))
    if name == "scan":
        obj.modifiers.new("Wave", "WAVE")
        show_pixels(
            mask := new_image("Mask", 2048, 2048, "DATA"),
            np.dstack([discs(2048, 20)] * 4).astype(np.float32),
        )
        for label, frame in (("first stretch frame", 9), ("next stretch frame", 10)):
            yield label, seconds(partial(api.compensate_stretch, obj, mask, frame, folder=folder))


def _resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def clicks(obj: bpy.types.Object, _name: str, _folder: Path) -> Times:
    bpy.context.scene.texassist.live = True
    for label, count in (("MB after 100 clicks", 100), ("MB after 1,000 more", 1000)):
        for _ in range(count):
            click(obj)
        yield label, _resident_mb()


def measure(name: str, tool: str, size: int) -> None:
    start_empty()
    register()
    for kernels in (ASSIGN,) if tool != "layers" else (BAKE, SPREAD, STRETCH):
        kernels.load()
    obj = bpy.context.view_layer.objects.active = SCENES[name](size)
    bpy.context.view_layer.update()
    with tempfile.TemporaryDirectory() as folder:
        found = dict(
            {"materials": materials, "layers": layers, "clicks": clicks}[tool](
                obj, name, Path(folder)
            )
        )
    found["GB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"\nFOUND {json.dumps(found)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES))
    parser.add_argument("--tools", nargs="+", default=["materials", "layers"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 10])
    parser.add_argument("--patience", type=int, default=300, help="seconds for one scene")
    parser.add_argument("--here", action="store_true", help="one scene, in this process")
    options = parser.parse_args()
    if options.here:
        measure(options.scenes[0], options.tools[0], options.sizes[0])
        return
    for name, tool in ((x, y) for x in options.scenes for y in options.tools):
        if tool == "layers" and name in {"edit_mode", "mostly_examples"}:
            continue
        runs = []
        for size in options.sizes:
            command = [
                sys.executable,
                "-m",
                __spec__.name,
                name,
                "--here",
                "--tools",
                tool,
                "--sizes",
                str(size),
            ]
            try:
                done = subprocess.run(
                    command, stdout=subprocess.PIPE, text=True, check=True, timeout=options.patience
                )
                runs.append(json.loads(done.stdout.split("FOUND ")[1].splitlines()[0]))
            except subprocess.TimeoutExpired:
                print(f"{name}, {tool}, size {size}: not finished in {options.patience} s")
        for label in runs[0] if runs else ():
            values = [run[label] for run in runs]
            growth = f" ({values[-1] / values[0]:.1f}x)" * (len(values) > 1)
            print(
                f"{name}, {label}: {' and '.join(f'{x:.3g}' for x in values)}{growth}", flush=True
            )


if __name__ == "__main__":
    main()
