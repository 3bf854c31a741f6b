"""How each material is used: its usual surfaces, and the texture graph."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import kernel
from ..ranking import SourceExamples
from .beliefs import Votes
from .columns import Columns
from .description.descriptors import TRAITS
from .description.parts import Parts
from .surroundings import SIDES, Surroundings

SUMMARY = Columns(
    *("examples", "all_examples", "share_of_scene", "share_from_afar"),
    *("parts", "objects", "share_with_placeholder"),
)


class Scene(Protocol):
    @property
    def parts(self) -> Parts: ...

    @property
    def surroundings(self) -> Surroundings: ...


class MaterialStats(NamedTuple):
    summary: Floats  # (M, SUMMARY)
    trait_mean: Floats  # (M, TRAITS)
    trait_spread: Floats  # (M, TRAITS)
    graph: Floats  # (SIDES, M, M, 2) how much likelier a neighbour is beside it: examples, all


def find_material_stats(
    scenes: Sequence[SourceExamples[Scene]], votes: Votes, materials: int
) -> MaterialStats:
    """The first of `scenes` is the one that is ranked."""
    arrays = (
        _summary(scenes, votes, materials),
        *_usual_traits(scenes, materials),
        _texture_graph(scenes, votes, materials),
    )
    return MaterialStats(*(np.ascontiguousarray(array, np.float32) for array in arrays))


def _summary(scenes: Sequence[SourceExamples[Scene]], votes: Votes, materials: int) -> Floats:
    counts = []
    stamped, parts, objects = np.zeros((3, materials))
    for source in scenes:
        (surface, material, _), of_scene = source.examples, source.scene.parts
        counts.append(np.bincount(material, minlength=materials))
        stamped += np.bincount(material, of_scene.placeholder[surface] != 0, materials)
        part = of_scene.part[surface]
        parts += _distinct(part, material, materials)
        objects += _distinct(of_scene.owner[part], material, materials)
    count, weight = np.sum(counts, axis=0), scenes[0].scene.surroundings.weight
    share = np.bincount(votes.material, weight * votes.chance, materials) / weight.sum()
    measures = {
        "examples": np.minimum(np.log(count + 0.5) / 3.0, 2.0),
        "all_examples": np.full(materials, np.log(min(count.sum(), 2000)) / 3.0),
        "share_of_scene": np.log(share + 1e-3) / 3.0,
        "share_from_afar": 1.0 - counts[0] / (count + 1e-9),
        "parts": np.log(np.minimum(parts, 50) + 0.5) / 3.0,
        "objects": np.log(np.minimum(objects, 50) + 0.5) / 3.0,
        "share_with_placeholder": stamped / (count + 1e-9),
    }
    return SUMMARY.stack(measures)


def _distinct(group: Ints, material: Ints, materials: int) -> Ints:
    """In how many groups each material has an example."""
    pairs = np.unique(group.astype(np.int64) * materials + material)
    return np.bincount(pairs % materials, minlength=materials)


def _usual_traits(scenes: Sequence[SourceExamples[Scene]], materials: int) -> tuple[Floats, Floats]:
    material = np.concatenate([x.examples.material for x in scenes])
    traits = np.concatenate([x.scene.surroundings.traits[x.examples.surface] for x in scenes])
    weight = np.concatenate([x.examples.area for x in scenes]) ** 0.25
    count = np.bincount(material, minlength=materials)
    total = np.maximum(np.bincount(material, weight, materials), 1e-9)[:, None]
    cell = (material[:, None] * len(TRAITS) + np.arange(len(TRAITS))).ravel()

    def mean_of(values: Floats) -> Floats:
        sums = np.bincount(cell, (values * weight[:, None]).ravel(), materials * len(TRAITS))
        return sums.reshape(materials, len(TRAITS)) / total

    mean = mean_of(traits)
    spread = mean_of(np.abs(traits - mean[material])) + 0.03 + 0.2 / np.maximum(count, 1)[:, None]
    return mean, spread


def _texture_graph(scenes: Sequence[SourceExamples[Scene]], votes: Votes, materials: int) -> Floats:
    here = scenes[0].scene.surroundings
    graph = np.zeros((2, SIDES, materials, materials), np.float32)
    count_borders(here, votes, np.flatnonzero(votes.certain), graph[0])
    count_borders(here, votes, np.arange(len(here.weight)), graph[1])
    for source in scenes[1:]:
        known: Ints = source.examples.main_material(len(source.scene.parts.part))
        sure = (known >= 0).astype(np.float32)
        count_borders(
            source.scene.surroundings, Votes(known, sure, sure), np.flatnonzero(sure), graph[0]
        )
    usual = graph[1].sum(axis=1, keepdims=True) + 1e-2
    usual /= usual.sum(axis=2, keepdims=True)
    fit = np.log((graph / usual + 1.0) / (graph.sum(axis=3, keepdims=True) + 1.0) + 0.05)
    return np.moveaxis(fit, 0, 3)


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
