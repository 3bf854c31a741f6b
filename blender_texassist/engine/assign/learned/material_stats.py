"""How each material is used: its usual surfaces, and the texture graph."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import inlined, kernel
from ..ranking import Examples, SourceExamples
from .beliefs import Votes
from .columns import Columns, Measures
from .description.descriptors import TRAITS
from .description.parts import Parts
from .surroundings import SIDES, Surroundings

SUMMARY = Columns(
    *("examples", "all_examples", "share_of_scene", "share_from_afar"),
    *("parts", "objects", "share_with_placeholder"),
)
# What is counted of each material's examples. `weight` is that of their traits.
_COUNTS = Columns("examples", "weight", "stamped", "parts", "objects")
_EXAMPLES, _WEIGHT, _STAMPED, _PARTS, _OBJECTS = _COUNTS.at(*_COUNTS.names)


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
    scenes = [replace(x, examples=_in_one_type(x.examples)) for x in scenes]
    counts, trait_sums = (
        np.zeros((len(scenes), materials, len(_COUNTS))),
        np.zeros((materials, len(TRAITS))),
    )
    for source, of_source in zip(scenes, counts, strict=True):
        parts, traits = source.scene.parts, source.scene.surroundings.traits
        _count(
            source.examples,
            parts.part,
            parts.owner,
            parts.placeholder,
            traits,
            of_source,
            trait_sums,
        )
    counted = _COUNTS.split(counts.sum(axis=0))
    total = np.maximum(counted["weight"], 1e-9)[:, None]
    mean, deviations = trait_sums / total, np.zeros_like(trait_sums)
    for source in scenes:
        _add_deviations(source.examples, source.scene.surroundings.traits, mean, deviations)
    arrays = (
        _summary(counted, counts[0, :, _EXAMPLES], scenes[0].scene.surroundings.weight, votes),
        mean,
        deviations / total + 0.03 + 0.2 / np.maximum(counted["examples"], 1)[:, None],
        _texture_graph(scenes, votes, materials),
    )
    return MaterialStats(*(np.ascontiguousarray(array, np.float32) for array in arrays))


def _in_one_type(examples: Examples) -> Examples:
    """So that the kernels compile once."""
    surface, material, area = examples
    return Examples(surface.astype(np.int64), material.astype(np.int64), area.astype(np.float64))


@kernel
def _count(
    examples: Examples,
    part: Ints,
    owner: Ints,
    placeholder: Ints,
    traits: Floats,
    counts: Floats,
    trait_sums: Floats,
) -> None:
    in_part = np.zeros((len(counts), len(owner)), np.bool_)
    in_object = np.zeros_like(in_part)
    for e, s in enumerate(examples.surface):
        m, weight = examples.material[e], _trait_weight(examples.area[e])
        counts[m, _EXAMPLES] += 1.0
        counts[m, _WEIGHT] += weight
        counts[m, _STAMPED] += placeholder[s] != 0
        counts[m, _PARTS] += not in_part[m, part[s]]
        counts[m, _OBJECTS] += not in_object[m, owner[part[s]]]
        in_part[m, part[s]] = in_object[m, owner[part[s]]] = True
        for k in range(traits.shape[1]):
            trait_sums[m, k] += weight * traits[s, k]


@kernel
def _add_deviations(examples: Examples, traits: Floats, mean: Floats, deviations: Floats) -> None:
    for e, s in enumerate(examples.surface):
        m, weight = examples.material[e], _trait_weight(examples.area[e])
        for k in range(traits.shape[1]):
            deviations[m, k] += weight * abs(traits[s, k] - mean[m, k])


@inlined
def _trait_weight(area: float) -> float:
    return np.sqrt(np.sqrt(area))


def _summary(counted: Measures, here: Floats, weight: Floats, votes: Votes) -> Floats:
    """`here` is each material's number of examples in the scene that is ranked."""
    count = counted["examples"]
    share = np.bincount(votes.material, weight * votes.chance, len(count)) / weight.sum()
    measures = {
        "examples": np.minimum(np.log(count + 0.5) / 3.0, 2.0),
        "all_examples": np.full(len(count), np.log(min(count.sum(), 2000)) / 3.0),
        "share_of_scene": np.log(share + 1e-3) / 3.0,
        "share_from_afar": 1.0 - here / (count + 1e-9),
        "parts": np.log(np.minimum(counted["parts"], 50) + 0.5) / 3.0,
        "objects": np.log(np.minimum(counted["objects"], 50) + 0.5) / 3.0,
        "share_with_placeholder": counted["stamped"] / (count + 1e-9),
    }
    return SUMMARY.stack(measures)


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
