"""Reproduce the weights that judge a part's kind: python -m training.kinds SCENES.

The truth is what the makers' names for their materials say, as the add-on reads them.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.object_scenes import ObjectScene, load_object_scene, material_names, scene_paths
from blender_texassist.engine.arrays import Floats
from blender_texassist.engine.assign.kinds.shapes import (
    INPUTS,
    NETWORKS,
    POWERS,
    TABLES,
    WEIGHTS_FILE,
    in_metres,
    inputs_of,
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
    inputs: Floats  # (N, INPUTS)
    kind: Floats  # (N, KINDS) shares


def _shares(clues: Floats) -> Floats:
    kinds = clues @ KIND_OF
    return kinds / (kinds.sum(axis=1, keepdims=True) + 1e-12)


def lessons_of(scene: ObjectScene, names: list[str], rng: np.random.Generator) -> Lessons:
    """`names` are those of the scene's materials."""
    layout = lay_out_level(scene, bare=True)
    descriptors = drain(describe(layout))
    parts = describe_parts(descriptors, layout.cues)
    by_material = _shares(read_names(names))[scene.material[layout.face]]
    by_object = _shares(read_names(scene.object_names))[scene.owner[layout.face]]
    # Where a material's name tells nothing, its object's stands in, at half the weight.
    kind = np.where(by_material.any(axis=1, keepdims=True), by_material, 0.5 * by_object)
    weight = scene.weight[layout.face]
    known = weight * kind.sum(axis=1)

    count = int(_ROWS.get(scene.field, _OTHER_ROWS) * np.sqrt(known.sum() / weight.sum()))
    drawn = rng.choice(len(known), count, p=known / known.sum()) if count else np.zeros(0, int)
    inputs = inputs_of(descriptors, parts, layout.shell.surface[drawn])
    return Lessons(in_metres(inputs, layout.unit), kind[drawn] / kind[drawn].sum(axis=1)[:, None])


def train_network(name: str, lessons: Lessons, steps: int = 1500) -> dict[str, Floats]:
    inputs, kind = (torch.from_numpy(x).float() for x in lessons)
    network = Network(len(INPUTS), 64, len(KINDS), like=lessons.inputs, blur=0.35)
    powers = torch.from_numpy(POWERS)

    def loss() -> Tensor:
        rows = torch.randint(len(inputs), (512,))
        resized = inputs[rows] + powers * 0.2 * torch.randn(512, 1)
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
