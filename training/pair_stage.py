"""Training the embeddings, the relations of parts, and the two pair heads."""

import numpy as np
import torch
from torch import Tensor, nn

from blender_texassist.engine.arrays import Floats
from blender_texassist.engine.assign.learned.description.descriptors import FEATURES
from blender_texassist.engine.assign.learned.description.parts import PART_FEATURES
from blender_texassist.engine.assign.learned.networks import BLOCK, EXP_LIMIT
from blender_texassist.engine.assign.learned.pairs import ASPECTS, EMBEDDING, PAIR_INPUTS, PLACE_IN
from blender_texassist.engine.assign.learned.part_pairs import (
    PART_EMBEDDING,
    PART_PAIR_INPUTS,
    RELATIONS,
)

from .episodes import Episode, draw_episode, sample_odds
from .fitting import fit
from .layers import Network
from .play import Run
from .samples import Sample

HIDDEN, PART_HIDDEN = 40, 48
_WITHOUT_RELATIONS = 0.06  # of the episodes, since the search for peers goes without them


class PairNetwork(nn.Module):
    def __init__(self, features: Floats, part_features: Floats) -> None:
        super().__init__()
        sizes = len(FEATURES), 96, 64, EMBEDDING + 4 * HIDDEN
        self.surface = Network(*sizes, like=features, blur=0.3)
        part_sizes = len(PART_FEATURES), 64, PART_EMBEDDING + 2 * PART_HIDDEN
        self.part = Network(*part_sizes, like=part_features, blur=0.3)
        self.part_pair = nn.Linear(len(PART_PAIR_INPUTS), PART_HIDDEN, bias=False)
        self.relation = Network(PART_HIDDEN, RELATIONS)
        widths = {"near": len(PAIR_INPUTS), "far": PLACE_IN}
        self.heads = nn.ModuleDict({x: nn.Linear(n, HIDDEN, bias=False) for x, n in widths.items()})
        self.readouts = nn.ModuleDict({name: nn.Linear(HIDDEN, ASPECTS) for name in widths})
        self.mix = nn.Parameter(torch.full((ASPECTS,), 0.4))
        self.counts = nn.Parameter(torch.tensor([0.5, 0.0, 0.0]))

    def relations(self, episode: Episode) -> Tensor:
        """(examples, targets, RELATIONS), as `scene.relate_parts` gives them."""
        targets = episode.part_differences.shape[1]
        embedding, as_target, as_example = self.part(episode.part_features).split(
            [PART_EMBEDDING, PART_HIDDEN, PART_HIDDEN], dim=1
        )
        apart = (embedding[None, :targets] - embedding[targets:, None]).abs()
        hidden = self.part_pair(torch.cat([apart, episode.part_differences], dim=2))
        hidden = hidden + as_target[None, :targets] + as_example[targets:, None]
        relations = self.relation(hidden.relu().flatten(0, 1))
        chosen = relations.index_select(0, episode.part_pair.flatten())
        return chosen.view(-1, BLOCK, RELATIONS) * (torch.rand(()) > _WITHOUT_RELATIONS)

    def forward(self, episode: Episode) -> Tensor:
        embedding, *biases = self.surface(episode.features).split([EMBEDDING] + [HIDDEN] * 4, dim=1)
        name, (as_target, as_example) = (
            ("near", biases[:2]) if episode.near else ("far", biases[2:])
        )
        apart = (embedding[None, :BLOCK] - embedding[BLOCK:, None]).abs()
        inputs = torch.cat([apart, self.relations(episode), episode.differences], dim=2)
        hidden = self.heads[name](inputs) + as_target[None, :BLOCK] + as_example[BLOCK:, None]
        odds = self.readouts[name](hidden.relu()).clamp(-float(EXP_LIMIT), float(EXP_LIMIT)).exp()
        logs = (episode.materials.T @ odds.flatten(1)).log().view(-1, BLOCK, ASPECTS)
        seen = (logs @ self.mix).T - self.counts[0] * episode.materials.sum(dim=0).log()
        unseen = self.counts[1] + self.counts[2] * np.log(len(odds))
        return torch.cat([seen, unseen.expand(BLOCK, 1)], dim=1)

    def export(self) -> dict[str, Tensor]:
        weights = self.surface.export("surface") | self.part.export("part")
        weights |= self.relation.export("relation") | {"part_pair.weight": self.part_pair.weight}
        for name, readout in self.readouts.items():
            weights[f"{name}.weights"] = self.heads[name].weight
            weights[f"{name}.readout"] = readout.weight
            weights[f"{name}.bias"] = readout.bias
        return weights | {"mix": self.mix, "counts": self.counts}


def train_pairs(
    samples: list[Sample], played: dict[Sample, list[Run]], steps: int, rng: np.random.Generator
) -> dict[str, Floats]:
    odds = sample_odds(samples)
    some = [samples[index] for index in rng.choice(len(samples), 300, p=odds)]
    network = PairNetwork(
        np.concatenate([x.descriptors.features[x.draw(200, rng)] for x in some]),
        np.concatenate([x.parts.features[x.parts.part[x.draw(200, rng)]] for x in some]),
    )

    def loss() -> Tensor:
        total = torch.zeros(())
        for index in rng.choice(len(samples), 2, p=odds):
            episode = draw_episode(samples[index], played.get(samples[index], []), rng)
            each = nn.functional.cross_entropy(network(episode), episode.truth, reduction="none")
            has_example = episode.truth < episode.materials.shape[1]
            total = total + (each * torch.where(has_example, 1, 0.3)).mean()
        return total

    # Only the embeddings can learn scenes by heart, so they alone are held back hard.
    embeddings = [*network.surface.parameters(), *network.part.parameters()]
    rest = [x for x in network.parameters() if not any(x is held for held in embeddings)]
    fit([(embeddings, 0.3), (rest, 0.02)], loss, steps, 4e-3)
    return {name: value.detach().numpy() for name, value in network.export().items()}
