"""Training the embedding and the two pair heads.

An episode draws examples and targets from one level. The network learns what makes two
surfaces share a material, never which material, so it serves any scene.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.assign.learned import pairs
from blender_texassist.engine.assign.learned.networks import BLOCK, EXP_LIMIT
from blender_texassist.engine.assign.learned.pairs import ASPECTS, EMBEDDING, SHAPE_END, SHAPE_KEYS

from .data import Sample, family
from .fitting import fit

WIDTH, HIDDEN = 96, 32
# How often one level is drawn, by (cut small, is a kit). There are few kits, and they are
# what most Blender scenes look like.
_SHARE = {(False, False): 1.0, (False, True): 1.5, (True, False): 0.15, (True, True): 1.5}


class Episode(NamedTuple):
    features: Tensor  # (targets + examples, F)
    differences: Tensor  # (examples, targets, shape and place inputs)
    near: int  # this many examples count as in the targets' scene; the rest as in another
    materials: Tensor  # (examples, M) one-hot
    truth: Tensor  # (targets,) M for a material that no example has


class PairNetwork(nn.Module):
    def __init__(self, features: Floats) -> None:
        super().__init__()
        self.mean = torch.from_numpy(features.mean(axis=0))
        self.deviation = torch.from_numpy(features.std(axis=0) + 1e-3)
        sizes = (features.shape[1], WIDTH, 64, EMBEDDING + 4 * HIDDEN)
        self.embed = nn.ModuleList(nn.Linear(*sizes[i : i + 2]) for i in range(3))
        widths = (SHAPE_END + pairs.PLACE_INPUTS, SHAPE_END)
        self.heads = nn.ModuleList(nn.Linear(width, HIDDEN, bias=False) for width in widths)
        self.readouts = nn.ModuleList(nn.Linear(HIDDEN, ASPECTS, bias=False) for _ in widths)
        self.mix = nn.Parameter(torch.full((ASPECTS,), 0.4))
        self.counts = nn.Parameter(torch.tensor([0.5, 0.0, 0.0]))

    def forward(self, episode: Episode) -> Tensor:
        values = ((episode.features - self.mean) / self.deviation).clamp(-5, 5)
        if self.training:
            # Whole features vanish or shift for an episode, as they do from one artist to the next.
            width = values.shape[1]
            values = values * (torch.rand(width) > 0.3) / 0.7 + 0.3 * torch.randn(width)
        values = self.embed[2](self.embed[1](self.embed[0](values).relu()).relu())
        embedding, biases = values[:, :EMBEDDING], values[:, EMBEDDING:].chunk(4, dim=1)
        apart = (embedding[None, :BLOCK] - embedding[BLOCK:, None]).abs()
        inputs = torch.cat([apart, episode.differences], dim=2)
        scores = []
        for side, rows in enumerate((slice(episode.near), slice(episode.near, None))):
            head, own, theirs = self.heads[side], biases[2 * side], biases[2 * side + 1]
            hidden = head(inputs[rows, :, : head.in_features]) + own[None, :BLOCK]
            scores.append(self.readouts[side]((hidden + theirs[BLOCK:][rows, None]).relu()))
        odds = torch.cat(scores).clamp(-float(EXP_LIMIT), float(EXP_LIMIT)).exp()
        logs = torch.einsum("etk,em->tmk", odds, episode.materials).log()
        seen = logs @ self.mix - self.counts[0] * episode.materials.sum(dim=0).log()
        unseen = self.counts[1] + self.counts[2] * np.log(len(odds))
        return torch.cat([seen, unseen.expand(BLOCK, 1)], dim=1)

    def export(self) -> dict[str, Tensor]:
        weights = {"features.mean": self.mean, "features.deviation": self.deviation}
        weights |= {f"embed.{name}": value for name, value in self.embed.state_dict().items()}
        for side, name in enumerate(("near", "far")):
            weights[f"{name}.weights"] = self.heads[side].weight
            weights[f"{name}.readout"] = self.readouts[side].weight
        return weights | {"mix": self.mix, "counts": self.counts}


def _draw(sample: Sample, power: float, count: int, rng: np.random.Generator) -> Ints:
    total = np.cumsum(sample.area**power)
    return np.searchsorted(total, rng.random(count) * total[-1])


def _choose(
    sample: Sample, played: list[Ints], rng: np.random.Generator
) -> tuple[Ints, Sample, Ints, float]:
    """Targets, the examples' scene, the examples, and the share of them that count as near."""
    targets = _draw(sample, 0.8, 6 * BLOCK, rng)
    if sample.partner is not None and rng.random() < 0.4:
        return targets, sample.partner, np.unique(_draw(sample.partner, 0.5, 150, rng)), 0.0
    if rng.random() < 0.3:
        along = sample.centre[:, :2] @ rng.normal(size=2)
        lower, examples = along < np.median(along), np.unique(_draw(sample, 0.5, 400, rng))
        near = rng.choice([1.0, 0.0, rng.random()], p=[0.6, 0.25, 0.15])
        return targets[~lower[targets]], sample, examples[lower[examples]], near
    count = int(np.exp(rng.uniform(np.log(3), np.log(min(140, len(sample.area) / 2 + 1)))))
    if played and rng.random() < 0.5:
        examples = np.unique(sample.examples(played[rng.integers(len(played))][:count]).surface)
    else:
        drawn = _draw(sample, 0.7, 4 * count, rng)
        # Artists click a common material less often than its area suggests.
        crowd = np.bincount(sample.truth[drawn])[sample.truth[drawn]]
        examples = np.unique(drawn[np.argsort(rng.random(len(drawn)) * np.sqrt(crowd))[:count]])
    near = rng.choice([1.0, 0.0, rng.random()], p=[0.88, 0.07, 0.05])
    return targets[~np.isin(targets, examples)], sample, examples, near


def draw_episode(sample: Sample, played: list[Ints], rng: np.random.Generator) -> Episode:
    """`played` are runs of clicks on the mistakes of an earlier network."""
    targets, source, examples, near = _choose(sample, played, rng)
    if not len(targets) or not len(examples):
        return draw_episode(sample, played, rng)
    targets, examples = np.resize(targets, BLOCK), rng.permutation(examples)[:200]
    ours, theirs = sample.descriptors, source.descriptors
    differences = np.empty((len(examples), SHAPE_KEYS + pairs.PLACE_INPUTS, BLOCK), np.float32)
    for keys, their_keys, compare, rows in (
        (ours.shape_keys, theirs.shape_keys, pairs.shape_inputs, slice(SHAPE_KEYS)),
        (ours.place_keys, theirs.place_keys, pairs.place_inputs, slice(SHAPE_KEYS, None)),
    ):
        block = np.ascontiguousarray(keys[:, targets])
        for example, out in zip(
            np.ascontiguousarray(their_keys[:, examples].T), differences, strict=True
        ):
            compare(block, example, out[rows])
    materials = np.unique(source.truth[examples])
    label = np.full(sample.materials, len(materials))
    label[materials] = np.arange(len(materials))
    return Episode(
        torch.from_numpy(np.concatenate([ours.features[targets], theirs.features[examples]])),
        torch.from_numpy(differences).transpose(1, 2),
        round(near * len(examples)),
        torch.eye(len(materials))[label[source.truth[examples]]],
        torch.from_numpy(label[sample.truth[targets]]),
    )


def train_pairs(
    samples: list[Sample], played: dict[Sample, list[Ints]], steps: int, rng: np.random.Generator
) -> dict[str, Floats]:
    network = PairNetwork(np.concatenate([x.descriptors.features[:1500] for x in samples]))
    kinds = [(family(sample.name), sample.form == "cut", sample.is_kit) for sample in samples]
    alike = Counter(kinds)
    odds = np.array([_SHARE[kind[1:]] / alike[kind] for kind in kinds])

    def loss() -> Tensor:
        total = torch.zeros(())
        for index in rng.choice(len(samples), 2, p=odds / odds.sum()):
            episode = draw_episode(samples[index], played.get(samples[index], []), rng)
            each = nn.functional.cross_entropy(network(episode), episode.truth, reduction="none")
            total = (
                total
                + (each * torch.where(episode.truth < episode.materials.shape[1], 1, 0.3)).mean()
            )
        return total

    rest = [value for name, value in network.named_parameters() if not name.startswith("embed")]
    # Only the embedding can learn levels by heart, so it alone is held back hard.
    fit([(list(network.embed.parameters()), 0.3), (rest, 0.02)], loss, steps, 4e-3)
    return {name: value.detach().numpy() for name, value in network.export().items()}
