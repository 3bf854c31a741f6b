"""The whole training, for a few steps on made-up scenes, through the product's own kernels."""

from importlib.util import find_spec

import numpy as np
import pytest

from benchmarks.levels import Level
from benchmarks.object_scenes import ObjectScene
from blender_texassist.engine.assign.learned.model import load_weights, run_network, save_weights
from tests.engine.soups import town
from training.data import level_samples, scene_samples
from training.play import held_out_scores
from training.samples import LEVELS

pytestmark = pytest.mark.skipif(
    find_spec("torch") is None, reason="PyTorch is missing; `tools/run train --help` installs it"
)


def made_up(seed, kind):
    """Boxes whose tops, sides and bottoms differ, on a ground of a fourth material."""
    pieces = np.array(town(seed, 12))
    surface = np.repeat(np.arange(len(pieces)), 2)
    material = np.append(3, np.tile([0, 1, 1, 2, 1, 1], 12))[surface]
    vertices, triangles = np.unique(pieces.reshape(-1, 3), axis=0, return_inverse=True)
    fields = f"town {seed}", vertices, triangles.reshape(-1, 3), surface, material
    if kind is Level:
        return Level(*fields)
    return ObjectScene(*fields, (surface + 5) // 6, ("Ground", *["Box"] * 12), "buildings")


@pytest.fixture(scope="module")
def samples():
    rng = np.random.default_rng(0)
    found = [x for seed in range(3) for x in level_samples(made_up(seed, Level), LEVELS, rng)]
    return found + [x for seed in (3, 4) for x in scene_samples(made_up(seed, ObjectScene), rng)]


@pytest.fixture(scope="module")
def weights(samples, tmp_path_factory):
    import torch

    from training.schedule import Effort, train

    torch.set_num_threads(1)
    effort = Effort(
        rough_steps=30, fold_steps=80, pair_steps=150, cases=6000, second_look_steps=150
    )
    path = tmp_path_factory.mktemp("training") / "weights.npz"
    save_weights(path, train(samples, effort, np.random.default_rng(0), validate=True))
    return load_weights(path)


def test_a_short_training_learns_a_plain_rule(weights):
    unseen = scene_samples(made_up(9, ObjectScene), np.random.default_rng(0))[0]
    after_ten_clicks, *_ = held_out_scores(unseen, weights)
    assert after_ten_clicks > 0.95


def test_kinds_are_learned_from_generated_houses():
    from training.houses import generate_house
    from training.kinds import Lessons, lessons_of, train_network

    rng = np.random.default_rng(0)
    unseen, *seen = (lessons_of(*generate_house(x, rng), rng) for x in range(6))
    weights = train_network("one", Lessons(*map(np.concatenate, zip(*seen, strict=True))), 100)
    guessed = run_network(weights, "one", unseen.inputs).argmax(axis=1)
    assert np.mean(guessed == unseen.kind.argmax(axis=1)) > 0.9
