"""What strain is left, and the time of a frame against a fresh scipy factor-and-solve.

python -m benchmarks.stretch [strain] [speed] [tiles]
"""

import argparse
import resource
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from scipy.sparse.linalg import splu

from blender_texassist import api, register
from blender_texassist.blender_io.files.scene_files import start_empty
from blender_texassist.blender_io.images import save_pixels
from blender_texassist.blender_io.meshes.shapes import corner_vertices, indexed_mesh
from blender_texassist.engine.stretch.drawing import draw
from blender_texassist.engine.terrain.grids import grid_mesh

from .baseline import seconds
from .cloths import Cloth, affine, discs, folded_share, scars, sheet, tube, turned, wavy

SHAPES = {
    "rigid": (sheet, turned),
    "stretch 1.5": (sheet, affine(1.5)),
    "shear 0.5": (sheet, affine(xy=0.5)),
    "tube bent 90": (tube(), tube(90)),
    "1.5 by 0.67": (sheet, affine(1.5, yy=0.67)),
    "squash 0.6": (sheet, affine(0.6)),
}


def strain() -> None:
    masks = {
        "1K, 144 discs": discs(1024, 12),
        "1K, 144 scattered discs": discs(1024, 12, jitter=0.15),
        "4K, 2,025 discs": discs(4096, 45),
        "1K, scars": scars(1024),
    }
    for name, mask in masks.items():
        print(name)
        for label, (rest, shape) in SHAPES.items():
            cloth = Cloth.of(mask, rest)
            offsets = cloth.offsets(shape)
            line = f"{cloth.strain(shape, 0 * offsets):.1%} to {cloth.strain(shape, offsets):.3%}"
            if "scars" in name and rest is sheet:
                line += f"; shape error {cloth.scar_error(shape, offsets):.2%}"
            print(f"  {label}: {line}; {folded_share(offsets):.0e} folded")


def frame_times(side: int, across: int) -> None:
    mask = discs(side, across, jitter=0.1)
    preparing, cloth = seconds(lambda: Cloth.of(mask)), Cloth.of(mask)
    solver, pose = cloth.solver, wavy(*cloth.uv.T)
    atlas = np.zeros((*cloth.layout.atlas_size[::-1], 4), np.float32)

    def frame() -> None:
        draw(solver, solver.solve(pose), cloth.layout, 0, atlas)

    def with_scipy(work: Any) -> None:
        """The same frame, but for the factors: scipy's defaults, made once in the frame."""
        own, solver.factors = solver.factors, splu(solver.matrix)
        work()
        solver.factors = own

    solving = (
        seconds(lambda: solver.solve(pose), 7),
        seconds(lambda: with_scipy(lambda: solver.solve(pose)), 3),
    )
    whole = seconds(frame, 7), seconds(lambda: with_scipy(frame), 3)
    with tempfile.TemporaryDirectory() as folder:
        writing = seconds(lambda: save_pixels(atlas, Path(folder, "frame.exr"), "HALF"), 3)
    print(
        f"{side}, {across**2:,} features, {len(solver.points):,} points: "
        f"a frame {1e3 * whole[0]:.1f} ms, "
        f"{whole[1] / whole[0]:.1f}x scipy; "
        f"its solve alone {1e3 * solving[0]:.1f} ms, {solving[1] / solving[0]:.1f}x; "
        f"its file {1e3 * writing:.0f} ms; the rest pose {preparing:.2f} s"
    )


def speed() -> None:
    Cloth.of(discs()).offsets(wavy)
    frame_times(1024, 12)
    frame_times(4096, 45)


def tiles() -> None:
    """One frame of 100 UDIM tiles of 4K, each with 2,025 features."""
    start_empty()
    vertices, quads, uv = grid_mesh(np.zeros((201, 201)), 0.01)
    obj = bpy.data.objects.new("Sheet", indexed_mesh("Sheet", vertices, quads))
    obj.data.uv_layers.new().uv.foreach_set("vector", 10 * uv[corner_vertices(obj.data)].ravel())
    bpy.context.scene.collection.objects.link(obj)
    obj.modifiers.new("Wave", "WAVE")
    with tempfile.TemporaryDirectory() as name:
        first = Path(name, "mask.1001.png")
        save_pixels(
            np.dstack([discs(4096, 45)] * 3 + [np.ones((4096, 4096))]).astype(np.float32),
            first,
            "COLOR",
        )
        for number in range(1002, 1101):
            Path(name, f"mask.{number}.png").hardlink_to(first)
        bpy.ops.image.open(filepath=str(first), use_udim_detecting=True)
        (mask,) = (x for x in bpy.data.images if x.source == "TILED")
        time = seconds(
            lambda: print(api.compensate_stretch(obj, mask, [10], folder=Path(name, "out")))
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{len(mask.tiles)} tiles in {len(obj.texassist.stretch.baked)} images: "
        f"{time:.0f} s, {peak:.1f} GB at most"
    )


def main() -> None:
    parts = {x.__name__: x for x in (strain, speed, tiles)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["strain", "speed"])
    register()
    for name in parser.parse_args().names:
        parts[name]()


if __name__ == "__main__":
    main()
