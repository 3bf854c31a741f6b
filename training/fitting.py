"""The optimiser loop that both stages share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


def fit(
    groups: list[tuple[list[nn.Parameter], float]],
    loss: Callable[[], Tensor],
    steps: int,
    rate: float,
) -> None:
    """`groups` pair parameters with their weight decay."""
    options = [{"params": parameters, "weight_decay": decay} for parameters, decay in groups]
    optimiser = torch.optim.AdamW(options, rate, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=steps, pct_start=0.1
    )
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_([value for parameters, _ in groups for value in parameters], 1.0)
        optimiser.step()
        schedule.step()
