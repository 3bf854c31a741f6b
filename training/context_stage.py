"""Training the second look, on situations that the pair scores get into."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.assign.learned.beliefs import CANDIDATES
from blender_texassist.engine.assign.learned.context import INPUTS, context_inputs
from blender_texassist.engine.assign.learned.model import Weights
from blender_texassist.engine.assign.learned.networks import BLOCK
from blender_texassist.engine.assign.learned.ranker import LearnedRanker
from blender_texassist.engine.assign.learned.scene import LearnedScene, prepare
from blender_texassist.engine.assign.ranking import Examples, Lesson
from blender_texassist.engine.progress import drain

from .data import Sample
from .fitting import fit

HIDDEN = 24
_TARGETS = 128
_AFTER_CLICKS = (2, 4, 7, 10, 14, 19, 25, 32, 40, 50, 60, 72, 85, 100, 120)


class Cases(NamedTuple):
    inputs: Tensor  # (N, CANDIDATES, INPUTS)
    absent: Tensor  # (N, CANDIDATES) true where there are fewer materials than places
    truth: Tensor  # (N,) the right candidate, or CANDIDATES


def _situations(
    sample: Sample, scene: LearnedScene, played: list[Ints], rng: np.random.Generator
) -> Iterator[tuple[Examples, list[Lesson[LearnedScene]], Floats]]:
    """Own examples, lessons, and how much each surface matters."""
    weight, truthfully = sample.area**0.8, sample.truthfully
    drawn = rng.choice(len(weight), 300, p=weight / weight.sum())
    is_small = sample.partner is not None
    for clicked in played:
        counts = rng.integers(1, len(clicked) + 1, 3) if is_small else _AFTER_CLICKS
        for count in counts:
            yield sample.examples(clicked[:count]), [], weight
    for count in (rng.integers(2, 20),) if is_small else (3, 10, 30, 100, 300):
        yield truthfully(drawn[:count]), [], weight
    yield (
        truthfully(np.append(drawn[0], np.flatnonzero(rng.random(len(weight)) < rng.random()))),
        [],
        weight,
    )
    for turn in range(1 if is_small or sample.is_kit else 3):
        along = sample.centre[:, :2] @ rng.normal(size=2)
        lower = along <= np.quantile(along, rng.uniform(0.25, 0.6))
        half, rest = truthfully(np.flatnonzero(lower)), weight * ~lower
        yield half, [], rest
        lesson = Lesson(replace(scene), half)
        if (partner := sample.partner) is not None:
            everything, rest = partner.truthfully(np.arange(len(partner.area))), weight
            lesson = Lesson(drain(prepare(partner.descriptors, scene.weights)), everything)
        if turn == 0:
            yield truthfully(drawn[:0]), [lesson], rest
            yield truthfully(drawn[~lower[drawn]][: rng.integers(1, 20)]), [lesson], rest


def collect_cases(
    samples: list[Sample],
    weights: Weights,
    played: dict[Sample, list[Ints]],
    rng: np.random.Generator,
) -> Cases:
    inputs, candidates, truth = [], [], []
    for sample in samples:
        ranker = LearnedRanker(drain(prepare(sample.descriptors, weights)))
        for examples, lessons, weight in _situations(sample, ranker.scene, played[sample], rng):
            context = drain(ranker.context(examples, sample.materials, lessons))
            odds = weight * (1.0 - context.votes.certain)
            if not odds.any():
                continue
            targets = rng.choice(
                len(odds),
                _TARGETS // 8 if sample.partner else _TARGETS * (1 + sample.is_kit),
                p=odds / odds.sum(),
            )
            for some in targets.reshape(-1, BLOCK // CANDIDATES):
                block = np.empty((INPUTS, BLOCK), np.float32)
                context_inputs(context, some, block)
                inputs.append(block.T.reshape(-1, CANDIDATES, INPUTS))
            candidates.append(context.beliefs.material[targets])
            truth.append(sample.truth[targets])
    listed = np.concatenate(candidates)
    right = listed == np.concatenate(truth)[:, None]
    place = np.where(right.any(axis=1), right.argmax(axis=1), CANDIDATES)
    return Cases(*map(torch.from_numpy, (np.concatenate(inputs), listed < 0, place)))


class ContextNetwork(nn.Module):
    def __init__(self, cases: Cases) -> None:
        super().__init__()
        some = cases.inputs[::16].flatten(0, 1)
        self.mean, self.deviation = some.mean(dim=0), some.std(dim=0) + 0.02
        self.layer, self.readout = nn.Linear(INPUTS, HIDDEN), nn.Linear(HIDDEN, 2, bias=False)

    def forward(self, inputs: Tensor, absent: Tensor) -> Tensor:
        score: Tensor = self.readout(self.layer((inputs - self.mean) / self.deviation).relu())
        return torch.cat([score[:, :, 0].masked_fill(absent, -1e4), score[:, :1, 1]], dim=1)


def train_context(cases: Cases, steps: int) -> ContextNetwork:
    network = ContextNetwork(cases)

    def loss() -> Tensor:
        rows = torch.randint(len(cases.truth), (512,))
        return nn.functional.cross_entropy(
            network(cases.inputs[rows], cases.absent[rows]), cases.truth[rows]
        )

    fit([(list(network.parameters()), 0.1)], loss, steps, 5e-3)
    return network


def export_context(network: ContextNetwork) -> dict[str, Floats]:
    layer = network.layer.weight / network.deviation
    parts = {
        "layer": layer,
        "bias": network.layer.bias - layer @ network.mean,
        "readout": network.readout.weight,
    }
    return {f"context.{part}": values.detach().numpy() for part, values in parts.items()}
