"""The networks' layers, as they are trained."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from blender_texassist.engine.arrays import Floats


class Network(nn.Module):
    """What `model.run_network` runs."""

    def __init__(self, *sizes: int, like: Floats | None = None, blur: float = 0.0) -> None:
        """Inputs are standardised as the rows of `like`. Training hides a share `blur` of them."""
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.blur, self.scaling = blur, {}
        if like is not None:
            like = like.astype(np.float64)
            scaling = {"mean": like.mean(axis=0), "deviation": like.std(axis=0) + 0.02}
            self.scaling = {name: torch.from_numpy(x).float() for name, x in scaling.items()}

    def forward(self, values: Tensor, *, one_scene: bool = True) -> Tensor:
        if self.scaling:
            values = ((values - self.scaling["mean"]) / self.scaling["deviation"]).clamp(-5, 5)
        if self.training and self.blur:
            # Whole features vanish or shift for a scene, as they do from one artist to the next.
            shape = values.shape[1:] if one_scene else values.shape
            kept = (torch.rand(shape) > self.blur) / (1.0 - self.blur)
            values = values * kept + self.blur * torch.randn(shape)
        for number, layer in enumerate(self.layers):
            values = layer(values.relu() if number else values)
        return values

    def export(self, name: str) -> dict[str, Tensor]:
        arrays = self.scaling | dict(self.layers.state_dict())
        return {f"{name}.{key}": value for key, value in arrays.items()}


class Head(nn.Module):
    """The `networks.Head` that kernels run over pairs."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.first, self.readout = nn.Linear(inputs, hidden, bias=False), nn.Linear(hidden, outputs)

    def forward(self, inputs: Tensor, as_target: Tensor, as_example: Tensor) -> Tensor:
        """`inputs` are (examples, targets, inputs); the others are each side's bias."""
        scores: Tensor = self.readout((self.first(inputs) + as_target + as_example[:, None]).relu())
        return scores

    def export(self, name: str) -> dict[str, Tensor]:
        arrays = {
            "weights": self.first.weight,
            "readout": self.readout.weight,
            "bias": self.readout.bias,
        }
        return {f"{name}.{key}": value for key, value in arrays.items()}
