"""Training the second look."""

import numpy as np
import torch
from torch import Tensor, nn

from blender_texassist.engine.arrays import Floats
from blender_texassist.engine.assign.learned.group_votes import TRUST
from blender_texassist.engine.assign.learned.groupings import STANDING, WHOLES
from blender_texassist.engine.assign.learned.second_look import FOLLOWS_OUT, GROUP, INPUTS, OUTPUTS

from .cases import Cases
from .fitting import fit
from .layers import Network

FIRST, SECOND = 32, 16  # wider ones learn the training scenes by heart


class SecondLook(nn.Module):
    def __init__(self, cases: Cases) -> None:
        super().__init__()
        some = torch.from_numpy(cases.inputs[::16]).float().flatten(0, 1)
        self.mean, self.deviation = some.mean(dim=0), some.std(dim=0) + 0.02
        self.mean[GROUP:] = 0.0  # a grouping that a scene lacks must add nothing
        self.first, self.second = nn.Linear(len(INPUTS), FIRST), nn.Linear(FIRST, SECOND)
        self.readout = nn.Linear(SECOND, len(OUTPUTS))
        self.standing = Network(len(STANDING), 16, FIRST, like=cases.standing[::16], blur=0.3)
        gains = len(INPUTS) - GROUP
        self.trust = Network(len(TRUST), 8, FIRST + gains, like=cases.trust[::16], blur=0.15)

    def forward(self, inputs: Tensor, standing: Tensor, trust: Tensor) -> Tensor:
        """(N, CANDIDATES, OUTPUTS)."""
        by_trust = self.trust(trust, one_scene=False)
        gain = nn.functional.pad(1.0 + by_trust[:, FIRST:].tanh(), (GROUP, 0), value=1.0)
        bias = by_trust[:, :FIRST] + self.standing(standing, one_scene=False)
        hidden = self.first((inputs - self.mean) * (gain / self.deviation)[:, None]) + bias[:, None]
        score: Tensor = self.readout(self.second(hidden.relu()).relu())
        return score

    def losses(self, cases: Cases) -> tuple[Tensor, Tensor]:
        """Of the choice of material, and of following the wholes."""
        inputs, standing, trust, absent, truth, follows = map(torch.from_numpy, cases)
        score = self(inputs.float(), standing.float(), trust.float())
        listed = score[:, :, OUTPUTS["candidate"]].masked_fill(absent, -1e4)
        choice = torch.cat([listed, score[:, :1, OUTPUTS["unlisted"]]], dim=1)
        following = score[:, 0, FOLLOWS_OUT : FOLLOWS_OUT + len(WHOLES)]
        return (
            nn.functional.cross_entropy(choice, truth),
            nn.functional.binary_cross_entropy_with_logits(following, follows.float()),
        )

    def export(self) -> dict[str, Floats]:
        first = self.first.weight / self.deviation
        layers = {
            "first": first,
            "first_bias": self.first.bias - first @ self.mean,
            "second": self.second.weight,
            "second_bias": self.second.bias,
            "readout": self.readout.weight,
            "readout_bias": self.readout.bias,
        }
        weights = {f"second_look.{name}": value for name, value in layers.items()}
        weights |= self.standing.export("standing") | self.trust.export("trust")
        return {name: value.detach().numpy() for name, value in weights.items()}


def train_second_look(cases: Cases, steps: int, rng: np.random.Generator) -> SecondLook:
    network = SecondLook(cases)

    def loss() -> Tensor:
        rows = rng.integers(len(cases.truth), size=512)
        choice, following = network.losses(Cases._make(x.take(rows, axis=0) for x in cases))
        return choice + following

    fit([(list(network.parameters()), 0.4)], loss, steps, 5e-3)
    return network.eval()
