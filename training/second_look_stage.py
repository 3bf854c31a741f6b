"""Training the second look."""

import numpy as np
import torch
from torch import Tensor, nn

from blender_texassist.engine.arrays import Floats
from blender_texassist.engine.assign.learned.beliefs import CANDIDATES
from blender_texassist.engine.assign.learned.group_votes import TRUST
from blender_texassist.engine.assign.learned.groupings import STANDING, WHOLES
from blender_texassist.engine.assign.learned.networks import PER_ROUGH_LOG
from blender_texassist.engine.assign.learned.second_look import FOLLOWS_OUT, GROUP, INPUTS, OUTPUTS

from .cases import Cases
from .fitting import fit
from .layers import Network

FIRST, SECOND = 16, 12  # wider ones are slower and no better
_DROPPED = 0.1  # of the inputs, or it learns the training scenes by heart


class SecondLook(nn.Module):
    def __init__(self, inputs: Floats, standing: Floats, trust: Floats) -> None:
        """What it is given later is standardised as these rows of `Cases` are."""
        super().__init__()
        some = torch.from_numpy(inputs).float().flatten(0, 1)
        self.mean, self.deviation = some.mean(dim=0), some.std(dim=0) + 0.02
        self.mean[GROUP:] = 0.0  # a grouping that a scene lacks must add nothing
        self.first, self.second = nn.Linear(len(INPUTS), FIRST), nn.Linear(FIRST, SECOND)
        self.readout = nn.Linear(SECOND, len(OUTPUTS))
        self.standing = Network(len(STANDING), 16, FIRST, like=standing, blur=0.3)
        gains = len(INPUTS) - GROUP
        self.trust = Network(len(TRUST), 8, FIRST + gains, like=trust, blur=0.15)

    def forward(self, inputs: Tensor, standing: Tensor, trust: Tensor) -> Tensor:
        """(N, CANDIDATES, OUTPUTS)."""
        by_trust = self.trust(trust, one_scene=False)
        gain = nn.functional.pad(1.0 + by_trust[:, FIRST:].tanh(), (GROUP, 0), value=1.0)
        bias = by_trust[:, :FIRST] + self.standing(standing, one_scene=False)
        gain = nn.functional.dropout(gain, _DROPPED, self.training)
        hidden = self.first((inputs - self.mean) * (gain / self.deviation)[:, None]) + bias[:, None]
        score: Tensor = self.readout(self.second(hidden.relu()).relu())
        return score

    def losses(self, cases: Cases) -> tuple[Tensor, Tensor]:
        """Of the choice of material, and of following the wholes."""
        inputs, standing, trust, absent, truth, follows = map(torch.from_numpy, cases)
        score = self(inputs.float(), standing.float(), trust.float())
        before = float(PER_ROUGH_LOG) * inputs[:, :, INPUTS.at("log_chance", "unlisted")].float()
        listed, unlisted = (before + score[:, :, OUTPUTS.at("candidate", "unlisted")]).unbind(dim=2)
        choice = torch.cat([listed.masked_fill(absent, -1e4), unlisted[:, :1]], dim=1)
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


def idle_second_look() -> dict[str, Floats]:
    """Weights that leave the first look's odds as they are."""
    shapes = (16, CANDIDATES, len(INPUTS)), (16, len(STANDING)), (16, len(TRUST))
    network = SecondLook(*(np.zeros(shape, np.float32) for shape in shapes))
    return {name: value * ("readout" not in name) for name, value in network.export().items()}


def train_second_look(cases: Cases, steps: int, rng: np.random.Generator) -> SecondLook:
    torch.manual_seed(int(rng.integers(2**31)))
    network = SecondLook(cases.inputs[::16], cases.standing[::16], cases.trust[::16])

    def loss() -> Tensor:
        rows = rng.integers(len(cases.truth), size=512)
        choice, following = network.losses(Cases._make(x.take(rows, axis=0) for x in cases))
        return choice + following

    fit([(list(network.parameters()), 1.0)], loss, steps, 5e-3)
    return network.eval()
