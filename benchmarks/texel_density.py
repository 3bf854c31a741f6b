"""New UVs against the artists' own: python -m benchmarks.texel_density FOLDER

Half of each level keeps its UVs. The other half has its true materials and no UVs.
"""

import argparse
from pathlib import Path

import numpy as np

from blender_texassist import api
from blender_texassist.engine.arrays import Floats
from blender_texassist.engine.geometry.uv import measure_uvs

from .levels import Level, load_levels
from .scenes import Blockout, empty_scene


def density(level: Level, uv: Floats) -> Floats:
    start = np.arange(0, 3 * len(uv) + 1, 3, dtype=np.int32)
    return np.sqrt(measure_uvs(start, uv.reshape(-1, 2))[0] / np.maximum(level.area, 1e-12))


def within(level: Level, theirs: Floats) -> list[float]:
    """The share of area within 10% of the artists' density, and within a factor of 2."""
    empty_scene()
    scene, lower = Blockout(level), level.lower_half()
    scene.assign(level.area >= 0)
    scene.obj.data.uv_layers.new().uv.foreach_set("vector", (theirs * lower[:, None, None]).ravel())
    api.propagate()
    ours = np.empty_like(theirs)
    scene.obj.data.uv_layers[0].uv.foreach_get("vector", ours.ravel())
    wanted = density(level, theirs)
    scored = ~lower & np.isin(level.material, level.material[lower]) & (wanted > 0)
    error = np.abs(np.log((density(level, ours) + 1e-12) / (wanted + 1e-12)))
    return [level.share(error < np.log(factor), scored) for factor in (1.1, 2.01)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    shares = [
        within(x, np.load(folder / f"{x.name}.npz")["uv"].astype(np.float32))
        for x in load_levels(folder)
    ]
    print(
        "Within 10% of the artists' density: {:.1%}; within a factor of 2: {:.1%}".format(
            *np.mean(shares, axis=0)
        )
    )


if __name__ == "__main__":
    main()
