"""How each material is used: its usual surfaces, and the texture graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import kernel
from ..ranking import Lesson
from .beliefs import Votes
from .scene import LearnedScene
from .surroundings import SIDES, TRAITS, Surroundings


class Habits(NamedTuple):
    """How each material is used."""

    summary: Floats  # (M, 4) logs of its example count, all examples, its share; share from afar
    trait_mean: Floats  # (M, TRAITS)
    trait_spread: Floats  # (M, TRAITS)
    graph: Floats  # (SIDES, M, M, 2) how much likelier a neighbour is beside it: examples, all


def find_habits(taught: Sequence[Lesson[LearnedScene]], votes: Votes, materials: int) -> Habits:
    here = taught[0].scene.surroundings
    material = np.concatenate([x.examples.material for x in taught])
    traits = np.concatenate([x.scene.surroundings.traits[x.examples.surface] for x in taught])
    weight = np.concatenate([x.examples.area for x in taught]) ** 0.25
    count = np.bincount(material, minlength=materials)
    total = np.maximum(np.bincount(material, weight, materials), 1e-9)[:, None]
    cell = (material[:, None] * TRAITS + np.arange(TRAITS)).ravel()

    def mean_of(values: Floats) -> Floats:
        sums = np.bincount(cell, (values * weight[:, None]).ravel(), materials * TRAITS)
        return sums.reshape(materials, TRAITS) / total

    mean = mean_of(traits)
    spread = mean_of(np.abs(traits - mean[material])) + 0.03 + 0.2 / np.maximum(count, 1)[:, None]
    share = np.bincount(votes.material, here.weight * votes.chance, materials) / here.weight.sum()
    from_afar = 1.0 - np.bincount(taught[0].examples.material, minlength=materials) / (count + 1e-9)
    logs = np.log([count + 0.5, np.full(materials, min(len(material), 2000)), share + 1e-3]) / 3.0
    logs[0] = np.minimum(logs[0], 2.0)

    graph = np.zeros((2, SIDES, materials, materials), np.float32)
    count_borders(here, votes, np.flatnonzero(votes.certain), graph[0])
    count_borders(here, votes, np.arange(len(here.weight)), graph[1])
    for lesson in taught[1:]:
        known: Ints = lesson.examples.main_material(len(lesson.scene.area))
        sure = (known >= 0).astype(np.float32)
        count_borders(
            lesson.scene.surroundings, Votes(known, sure, sure), np.flatnonzero(sure), graph[0]
        )
    usual = graph[1].sum(axis=1, keepdims=True) + 1e-2
    usual /= usual.sum(axis=2, keepdims=True)
    fit = np.log((graph / usual + 1.0) / (graph.sum(axis=3, keepdims=True) + 1.0) + 0.05)
    arrays = np.vstack([logs, from_afar]).T, mean, spread, np.moveaxis(fit, 0, 3)
    return Habits(*(np.ascontiguousarray(array, np.float32) for array in arrays))


@kernel
def count_borders(around: Surroundings, votes: Votes, surfaces: Ints, graph: Floats) -> None:
    """Add to `graph` (SIDES, M, M) the materials that `surfaces` have for neighbours."""
    contact, share, side = around.contact, around.contact_share, around.contact_side
    for s in surfaces:
        weight = votes.chance[s] * (1.0 if votes.certain[s] else around.weight[s])
        for j in range(around.contact_count[s]):
            other = contact[s, j]
            if votes.material[other] >= 0:
                graph[side[s, j], votes.material[s], votes.material[other]] += (
                    weight * share[s, j] * votes.chance[other]
                )
