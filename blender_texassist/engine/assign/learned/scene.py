"""A scene with everything worked out that does not depend on its examples."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...progress import Progress, Steps, batches
from .description.descriptors import Descriptors
from .description.parts import Parts
from .groupings import Groups, find_groups
from .model import Weights, pair_head, run_network
from .networks import BLOCK, in_blocks
from .pairs import EMBEDDING, pair_keys
from .part_pairs import PART_EMBEDDING, name_likeness, part_table, relate
from .peers import find_peers
from .surroundings import Surroundings, alike_contacts, gather_surroundings


class PartCodes(NamedTuple):
    table: Floats  # (P, PART_TABLE)
    blocks: Floats  # the same in blocks
    target_bias: Floats  # in blocks
    example_bias: Floats  # (P, H)


@dataclass(frozen=True, eq=False)
class LearnedScene:
    weights: Weights
    area: Floats  # (S,)
    keys: Floats  # (S, KEYS)
    key_blocks: Floats
    target_bias: dict[str, Floats]  # by pair head, in blocks
    example_bias: dict[str, Floats]  # by pair head, (S, H)
    parts: Parts
    part_blocks: Ints  # (blocks, BLOCK) each surface's part
    part_codes: PartCodes
    surroundings: Surroundings
    groups: Groups
    standing: Floats  # (S, STANDING)
    standing_bias: Floats  # (S, H) what that adds to the second look's first layer


def prepare(descriptors: Descriptors, parts: Parts, weights: Weights) -> Steps[LearnedScene]:
    embedded = yield from _run_in_steps(weights, "surface", descriptors.features)
    keys = pair_keys(
        embedded[:, :EMBEDDING], descriptors.shape_keys, parts.placeholder, descriptors.place_keys
    )
    near_target, near_example, far_target, far_example = (
        np.ascontiguousarray(bias) for bias in np.hsplit(embedded[:, EMBEDDING:], 4)
    )
    head, mix = pair_head(weights, "near"), weights["mix"]
    peers = yield from find_peers(descriptors, head, mix, keys, near_target, near_example)
    yield Progress("Grouping surfaces")
    groups, standing = find_groups(descriptors, parts, alike_contacts(descriptors, peers))
    standing_bias = yield from _run_in_steps(weights, "standing", standing)
    key_blocks = in_blocks(keys)
    return LearnedScene(
        weights,
        descriptors.area,
        keys,
        key_blocks,
        target_bias={"near": in_blocks(near_target), "far": in_blocks(far_target)},
        example_bias={"near": near_example, "far": far_example},
        parts=parts,
        part_blocks=np.resize(parts.part, (len(key_blocks), BLOCK)),
        part_codes=_encode_parts(parts, weights),
        surroundings=gather_surroundings(descriptors, peers),
        groups=groups,
        standing=standing,
        standing_bias=standing_bias,
    )


def _encode_parts(parts: Parts, weights: Weights) -> PartCodes:
    embedding, biases = np.hsplit(run_network(weights, "part", parts.features), [PART_EMBEDDING])
    table = part_table(parts, np.arange(len(embedding)), embedding)
    as_target, as_example = np.hsplit(biases, 2)
    return PartCodes(table, in_blocks(table), in_blocks(as_target), as_example.copy())


def _run_in_steps(weights: Weights, name: str, values: Floats) -> Steps[Floats]:
    results = []
    for progress, rows in batches("Comparing surfaces", len(values), 16384):
        yield progress
        results.append(run_network(weights, name, values[rows]))
    return np.concatenate(results)


def relate_parts(scene: LearnedScene, source: LearnedScene, examples: Ints) -> Floats:
    """(examples, P or more, RELATIONS): how each part of `scene` relates to these of `source`."""
    ours, theirs = scene.part_codes, source.part_codes
    targets = np.arange(len(ours.blocks) * BLOCK) % len(ours.table)
    return relate(
        pair_head(scene.weights, "relation"),
        ours.blocks,
        ours.target_bias,
        theirs.table[examples],
        theirs.example_bias[examples],
        name_likeness(scene.parts, targets, source.parts, examples),
        source is scene,
    )
