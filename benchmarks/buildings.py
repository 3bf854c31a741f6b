"""Transfer between model files that share materials: python -m benchmarks.buildings FOLDER

One to five files are the source, and the others are blank, welded, shuffled and without UVs.
"""

import argparse
import tempfile
from pathlib import Path

import bpy
import numpy as np

from blender_texassist import api
from blender_texassist.blender_io.files.scene_files import open_file, save_file
from blender_texassist.blender_io.material_content import stem
from blender_texassist.materials.faces.survey import Survey

from .levels import Level
from .scenes import Blockout, empty_scene


def as_level(path: Path, names: list[str]) -> Level:
    """`names` grows to hold every material, and numbers them."""
    open_file(path)
    survey = Survey()
    survey.refresh()
    soup, source = survey.soup()
    shown = [stem(survey.codes.material(code)) for code in survey.code[source[soup.face]].tolist()]
    names += sorted(set(shown) - set(names))
    order = np.random.default_rng(0).permutation(len(shown))
    vertices, triangles = np.unique(soup.corners[order].reshape(-1, 3), axis=0, return_inverse=True)
    material = np.array([names.index(name) for name in shown])[order]
    return Level(path.stem, vertices, triangles.reshape(-1, 3), np.arange(len(order)), material)


def score(sources: list[Path], target: Level, method: str) -> float:
    empty_scene(method)
    scene = Blockout(target, given_surfaces=False, slots=False)
    bpy.data.batch_remove(scene.materials)
    api.transfer(sources)
    slots = [int(m.name.split()[1][:3]) if m else -1 for m in scene.obj.data.materials] or [-1]
    return target.share(
        np.array(slots)[[face.material_index for face in scene.obj.data.polygons]]
        == target.material
    )


def quality(levels: list[Level], folder: Path, methods: list[str], draws: int) -> None:
    for level in levels:
        empty_scene()
        Blockout(level, given_surfaces=False).assign(level.area >= 0)
        save_file(folder / f"{level.name}.blend")
    for count in (1, 3, 5):
        results: dict[str, list[float]] = {method: [] for method in methods}
        for draw in range(draws):
            order = np.random.default_rng(draw).permutation(len(levels)).tolist()
            sources = [folder / f"{levels[i].name}.blend" for i in order[:count]]
            for method, scores in results.items():
                scores += [score(sources, levels[i], method) for i in order[-7:]]
        print(
            f"{count} as the source: "
            + ", ".join(f"{m} {np.mean(x):.1%}" for m, x in results.items()),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", default=["LEARNED", "PAPER"])
    parser.add_argument("--draws", type=int, default=3, help="of sources, each with seven targets")
    options = parser.parse_args()
    files, names = sorted(options.folder.absolute().glob("*.glb")), list[str]()
    empty_scene()
    with tempfile.TemporaryDirectory() as folder:
        levels = [as_level(path, names) for path in files]
        quality(levels, Path(folder), options.methods, options.draws)


if __name__ == "__main__":
    main()
