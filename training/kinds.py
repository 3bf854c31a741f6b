"""Reproduce the weights that judge a part's kind: python -m training.kinds SCENES.

The truth is what the makers' names for their materials say, as the add-on reads them.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from benchmarks.object_scenes import ObjectScene, load_object_scene, material_names, scene_paths
from blender_texassist.engine.arrays import Floats
from blender_texassist.engine.assign.kinds.parts import (
    NETWORKS,
    POWERS,
    SHAPE,
    TABLES,
    WEIGHTS_FILE,
    shape_in_metres,
)
from blender_texassist.engine.assign.kinds.vocabulary import KINDS
from blender_texassist.engine.assign.kinds.words import KIND_OF, read_names
from blender_texassist.engine.assign.learned.description.descriptors import describe
from blender_texassist.engine.assign.learned.description.parts import describe_parts
from blender_texassist.engine.assign.learned.model import save_weights
from blender_texassist.engine.progress import drain

from .data import lay_out_level
from .fitting import fit
from .houses import generate_house, in_a_room
from .layers import Network

# Rows from a scene. Real buildings are few, and what the first pass is most used on.
_ROWS = {"buildings": 9000, "rooms": 3000, "houses": 900}
_OTHER_ROWS = 1500
_HOUSES = 60


class Lessons(NamedTuple):
    shape: Floats  # (N, SHAPE)
    kind: Floats  # (N, KINDS) shares


def _shares(clues: Floats) -> Floats:
    kinds = clues @ KIND_OF
    return kinds / (kinds.sum(axis=1, keepdims=True) + 1e-12)


def lessons_of(scene: ObjectScene, names: list[str], rng: np.random.Generator) -> Lessons:
    """`names` are those of the scene's materials."""
    layout = lay_out_level(scene, bare=True)
    parts = describe_parts(drain(describe(layout)), layout.cues)
    part, weight = parts.part[layout.shell.surface], scene.weight[layout.face]

    by_material = _shares(read_names(names))
    by_object = _shares(read_names(scene.object_names))
    material, owner = scene.material[layout.face], scene.owner[layout.face]
    # Where a material's name tells nothing, its object's stands in, at half the weight.
    spare = 0.5 * weight * ~by_material.any(axis=1)[material]
    kind = csr_array((weight, (part, material)), (len(parts.owner), len(by_material))) @ by_material
    kind += csr_array((spare, (part, owner)), (len(parts.owner), len(by_object))) @ by_object

    known = kind.sum(axis=1)
    rows = _ROWS.get(scene.field, _OTHER_ROWS)
    count = int(rows * np.sqrt(known.sum() / weight.sum()))
    drawn = rng.choice(len(known), count, p=known / known.sum()) if count else np.zeros(0, int)
    return Lessons(shape_in_metres(parts, layout.unit)[drawn], kind[drawn] / known[drawn, None])


def train_network(name: str, lessons: Lessons, steps: int = 1500) -> dict[str, Floats]:
    shape, kind = (torch.from_numpy(x).float() for x in lessons)
    network = Network(len(SHAPE), 64, len(KINDS), like=lessons.shape, blur=0.2)
    powers = torch.from_numpy(POWERS).float()

    def loss() -> Tensor:
        rows = torch.randint(len(shape), (512,))
        resized = shape[rows] + powers * 0.2 * torch.randn(512, 1)
        return nn.functional.cross_entropy(network(resized, one_scene=False), kind[rows])

    fit([(list(network.parameters()), 0.3)], loss, steps, 1e-2)
    return {key: value.detach().numpy() for key, value in network.export(name).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="has the folder train/")
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    found = [lessons_of(*generate_house(number, rng), rng) for number in range(_HOUSES)]
    for path in scene_paths(options.scenes / "train"):
        scene, names = load_object_scene(path), material_names(path)
        found.append(lessons_of(scene, names, rng))
        if scene.name.startswith("blendswap"):  # furniture that stands by itself
            found.append(lessons_of(*in_a_room(scene, names, rng), rng))
    lessons = Lessons(*map(np.concatenate, zip(*found, strict=True)))
    weights = {k: v for name in NETWORKS for k, v in train_network(name, lessons).items()}
    save_weights(options.output, weights, TABLES)


if __name__ == "__main__":
    main()
