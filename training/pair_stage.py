"""Training the embeddings, the relations of parts, and the two pair heads."""

from collections.abc import Sequence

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
from .layers import Head, Network
from .play import Run
from .samples import Sample

HIDDEN, PART_HIDDEN = 40, 48
_WITHOUT_RELATIONS = 0.06  # of the episodes, since the search for peers goes without them
_TAUGHT = 0.6  # the share of the loss that follows the teachers, where there are any


class PairNetwork(nn.Module):
    def __init__(self, features: Floats, part_features: Floats, blur: float) -> None:
        super().__init__()
        sizes = len(FEATURES), 96, 64, EMBEDDING + 4 * HIDDEN
        self.surface = Network(*sizes, like=features, blur=blur)
        part_sizes = len(PART_FEATURES), 64, PART_EMBEDDING + 2 * PART_HIDDEN
        self.part = Network(*part_sizes, like=part_features, blur=blur)
        self.relation = Head(len(PART_PAIR_INPUTS), PART_HIDDEN, RELATIONS)
        self.near = Head(len(PAIR_INPUTS), HIDDEN, ASPECTS)
        self.far = Head(PLACE_IN, HIDDEN, ASPECTS)
        self.mix = nn.Parameter(torch.full((ASPECTS,), 0.4))
        self.counts = nn.Parameter(torch.tensor([0.5, 0.0, 0.0]))

    def relations(self, episode: Episode) -> Tensor:
        """(examples, targets, RELATIONS), as `scene.relate_parts` gives them."""
        targets = episode.part_differences.shape[1]
        embedding, as_target, as_example = self.part(episode.part_features).split(
            [PART_EMBEDDING, PART_HIDDEN, PART_HIDDEN], dim=1
        )
        apart = (embedding[None, :targets] - embedding[targets:, None]).abs()
        inputs = torch.cat([apart, episode.part_differences], dim=2)
        relations = self.relation(inputs, as_target[:targets], as_example[targets:]).flatten(0, 1)
        chosen = relations.index_select(0, episode.part_pair.flatten())
        is_kept = not self.training or bool(torch.rand(()) > _WITHOUT_RELATIONS)
        return chosen.view(-1, BLOCK, RELATIONS) * is_kept

    def forward(self, episode: Episode) -> Tensor:
        embedding, *biases = self.surface(episode.features).split([EMBEDDING] + [HIDDEN] * 4, dim=1)
        head, as_target, as_example = (
            (self.near, *biases[:2]) if episode.near else (self.far, *biases[2:])
        )
        apart = (embedding[None, :BLOCK] - embedding[BLOCK:, None]).abs()
        inputs = torch.cat([apart, self.relations(episode), episode.differences], dim=2)
        scores = head(inputs, as_target[:BLOCK], as_example[BLOCK:])
        odds = scores.clamp(-float(EXP_LIMIT), float(EXP_LIMIT)).exp()
        logs = (episode.materials.T @ odds.flatten(1)).log().view(-1, BLOCK, ASPECTS)
        seen = (logs @ self.mix).T - self.counts[0] * episode.materials.sum(dim=0).log()
        unseen = self.counts[1] + self.counts[2] * np.log(len(odds))
        return torch.cat([seen, unseen.expand(BLOCK, 1)], dim=1)

    def export(self) -> dict[str, Floats]:
        weights = self.surface.export("surface") | self.part.export("part")
        weights |= (
            self.relation.export("relation") | self.near.export("near") | self.far.export("far")
        )
        weights |= {"mix": self.mix, "counts": self.counts}
        return {name: value.detach().numpy() for name, value in weights.items()}


def _loss(network: PairNetwork, episode: Episode, teachers: Sequence[PairNetwork]) -> Tensor:
    scores = network(episode)
    each = nn.functional.cross_entropy(scores, episode.truth, reduction="none")
    has_example = episode.truth < episode.materials.shape[1]
    loss: Tensor = (each * torch.where(has_example, 1, 0.3)).mean()
    if not teachers:
        return loss
    with torch.no_grad():
        taught = torch.stack([teacher(episode) for teacher in teachers]).mean(dim=0).softmax(dim=1)
    return loss.lerp(nn.functional.cross_entropy(scores, taught), _TAUGHT)


def train_pairs(
    samples: list[Sample],
    played: dict[Sample, list[Run]],
    steps: int,
    rng: np.random.Generator,
    teachers: Sequence[PairNetwork] = (),
) -> PairNetwork:
    """Several `teachers` together guess better than one, and their pupil as well as they do."""
    torch.manual_seed(int(rng.integers(2**31)))
    # Only the embeddings can learn scenes by heart, so they alone are held back hard.
    blur, decay = (0.15, 0.1) if teachers else (0.3, 0.3)
    odds = sample_odds(samples)
    some = [samples[index] for index in rng.choice(len(samples), 300, p=odds)]
    network = PairNetwork(
        np.concatenate([x.descriptors.features[x.draw(200, rng)] for x in some]),
        np.concatenate([x.parts.features[x.parts.part[x.draw(200, rng)]] for x in some]),
        blur,
    )

    def loss() -> Tensor:
        drawn = (samples[index] for index in rng.choice(len(samples), 2, p=odds))
        episodes = (draw_episode(x, played.get(x, []), rng) for x in drawn)
        return torch.stack([_loss(network, episode, teachers) for episode in episodes]).sum()

    embeddings = [*network.surface.parameters(), *network.part.parameters()]
    rest = [x for x in network.parameters() if not any(x is held for held in embeddings)]
    fit([(embeddings, decay), (rest, 0.02)], loss, steps, 4e-3)
    return network.eval()
