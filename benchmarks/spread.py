"""Geodesic distance against pygeodesic and potpourri3d, and the time of a drag step.

    python -m benchmarks.spread MODELS [cad] [spot] [spot100k] [level] [spot1m] [drag]

Error is the mean over vertices of |found - exact| / exact, and then over a few sources. The peers
run in a process of their own, since they crash or hang on some meshes.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from blender_texassist import api, register
from blender_texassist.blender_io.files.scene_files import open_file
from blender_texassist.blender_io.meshes.mesh_values import visible_meshes
from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.geometry.groups import components
from blender_texassist.engine.progress import drain
from blender_texassist.engine.spread.geodesic_mesh import Origins
from blender_texassist.engine.spread.refined_mesh import Meshes, RefinedMesh
from blender_texassist.layers.fields.solving import follow_drag, read_meshes, solve_field
from blender_texassist.layers.kernels import SPREAD
from blender_texassist.layers.stack import growth_node
from blender_texassist.runtime.state import suppress_updates

from .baseline import seconds

# The file, its levels of subdivision, and the tolerance at which our own solver counts as exact.
MESHES = {
    "cad": ("featuretype.STL", 0, 0.0),
    "spot": ("spot_triangulated.obj", 0, 0.0),
    "spot100k": ("spot_triangulated.obj", 2, 0.05),
    "level": ("pandora.obj", 0, 0.0),
    "spot1m": ("spot_triangulated.obj", 4, 0.08),
}
_PATIENCE = 60


def load(models: Path, name: str) -> bpy.types.Object:
    open_file(models / MESHES[name][0])
    (obj,) = visible_meshes()
    if levels := MESHES[name][1]:
        obj.modifiers.new("Subdivision", "SUBSURF").levels = levels
        with bpy.context.temp_override(object=obj):
            bpy.ops.object.modifier_apply(modifier="Subdivision")
    return obj


def largest_part(obj: bpy.types.Object) -> tuple[Floats, Ints]:
    """Welded, since the peers cannot cross a split vertex."""
    geodesics = RefinedMesh(read_meshes([obj])).geodesics
    part = components(
        len(geodesics.points),
        geodesics.triangles[:, [0, 0]].ravel(),
        geodesics.triangles[:, 1:].ravel(),
    )
    is_kept = part == np.bincount(part).argmax()
    triangles = (np.cumsum(is_kept) - 1)[geodesics.triangles[is_kept[geodesics.triangles[:, 0]]]]
    return geodesics.points[is_kept], triangles.astype(np.int32)


def ask_peer(
    peer: str, points: Floats, triangles: Ints, sources: Ints
) -> tuple[float, Floats] | None:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "given.npz"), points=points, triangles=triangles, sources=sources)
        command = [sys.executable, str(Path(__file__).with_name("geodesic_peers.py")), peer, folder]
        try:
            done = subprocess.run(command, capture_output=True, timeout=_PATIENCE, check=True)
        except subprocess.TimeoutExpired:
            print(f"  {peer}: not finished in {_PATIENCE} s")
        except subprocess.CalledProcessError:
            print(f"  {peer}: fails on this mesh")
        else:
            return json.loads(done.stdout.splitlines()[-1]), np.load(Path(folder, "found.npy"))
    return None


def compare(models: Path, name: str) -> None:
    obj = load(models, name)
    points, triangles = largest_part(obj)
    is_large = len(triangles) > 100_000
    sources = np.random.default_rng(7).integers(len(points), size=2 if is_large else 8)
    count = triangles.size
    corners = np.arange(count, dtype=np.int32).reshape(-1, 3)
    meshes = Meshes(
        points, np.zeros(len(points), np.int32), triangles.ravel(), corners, corners[:, 0] // 3
    )
    geodesics, origins = RefinedMesh(meshes).geodesics, [Origins(points[[x]]) for x in sources]
    print(f"{name}: {len(triangles):,} triangles")

    def from_scratch(start: Origins) -> Floats:
        return drain(RefinedMesh(meshes).geodesics.precise_distances(start))

    found = {}
    for label, solve in (("precise", from_scratch), ("live", geodesics.quick_distances)):
        results = np.array([solve(x) for x in origins])
        times = [seconds(partial(solve, x), 1 if is_large else 5) for x in origins]
        found[label] = float(np.mean(times)), results
    for peer in ("pygeodesic", "heat", "marching"):
        if answer := ask_peer(peer, points, triangles, sources):
            found[peer] = answer
    tolerance = MESHES[name][2]
    own_exact = np.array([drain(geodesics.precise_distances(x, tolerance)) for x in origins])
    found[f"ours at tolerance {tolerance}"] = np.nan, own_exact
    exact = found["pygeodesic"][1] if "pygeodesic" in found else own_exact
    is_scored = exact > 1e-9 * exact.max()
    for label, (time, distances) in found.items():
        error = np.mean(np.abs(distances - exact)[is_scored] / exact[is_scored])
        ours = found["precise" if label == "pygeodesic" else "live"][0]
        ratio = f", {time / ours:.1f}x ours" if label in {"pygeodesic", "heat", "marching"} else ""
        print(f"  {label}: {error:.4%}" + f", {1e3 * time:.2f} ms{ratio}" * bool(np.isfinite(time)))
    whole = seconds(lambda: api.surface_distance(obj, points[sources[:1]]), 1 if is_large else 5)
    print(f"  api.surface_distance: {1e3 * whole:.1f} ms")


def drag(models: Path, name: str) -> None:
    """With the writes, and the update of Blender's data that follows them."""
    obj = load(models, name)
    if name == "spot100k":
        obj.modifiers.new("Decimate", "DECIMATE").ratio = 100_000 / (2 * len(obj.data.polygons))
        with bpy.context.temp_override(object=obj):
            bpy.ops.object.modifier_apply(modifier="Decimate")
    start = obj.matrix_world @ obj.data.vertices[len(obj.data.vertices) // 2].co
    adding = seconds(lambda: api.add_spread([obj], [start]))
    (field,) = obj.texassist.stack.texassist.fields
    source = field.sources[0].object
    growth = growth_node(field).inputs[0]

    def step() -> None:
        with suppress_updates():
            source.location.y += 0.01
            bpy.context.view_layer.update()
            follow_drag(field.id_data, {source.session_uid})

    with suppress_updates():
        release = seconds(lambda: drain(solve_field(field)))
    usual, growth.default_value = seconds(step, 20), 100.0
    triangles = len(obj.data.loops) - 2 * len(obj.data.polygons)
    print(
        f"{name}, {triangles:,} triangles: a drag step {1e3 * usual:.1f} ms, "
        f"or {1e3 * seconds(step, 20):.1f} ms when the front covers everything; "
        f"the release {1e3 * release:.0f} ms, add_spread {1e3 * adding:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("names", nargs="*", default=[*MESHES, "drag"])
    options = parser.parse_args()
    register()
    for name in options.names:
        if name == "drag":
            SPREAD.load()
            for mesh in ("spot", "cad", "level", "spot100k", "spot1m"):
                drag(options.models, mesh)
        else:
            compare(options.models, name)


if __name__ == "__main__":
    main()
