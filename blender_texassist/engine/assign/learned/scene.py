"""A scene with everything worked out that does not depend on its examples."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...progress import Progress, Steps, batches
from .description.descriptors import Descriptors
from .description.parts import Parts
from .groupings import Groups, find_groups
from .model import Weights, pair_head, run_network
from .networks import BLOCK, in_blocks
from .pairs import EMBEDDING, pair_keys
from .part_pairs import PART_EMBEDDING, part_differences
from .peers import find_peers
from .surroundings import Surroundings, alike_groups, gather_surroundings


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
    part_codes: Floats  # (P, ...) each part's embedding, then its biases as target and as example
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
    groups, standing = find_groups(descriptors, parts, alike_groups(descriptors, peers))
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
        part_codes=run_network(weights, "part", parts.features),
        surroundings=gather_surroundings(descriptors, peers),
        groups=groups,
        standing=standing,
        standing_bias=standing_bias,
    )


def _run_in_steps(weights: Weights, name: str, values: Floats) -> Steps[Floats]:
    results = []
    for progress, rows in batches("Comparing surfaces", len(values), 16384):
        yield progress
        results.append(run_network(weights, name, values[rows]))
    return np.concatenate(results)


def relate_parts(scene: LearnedScene, source: LearnedScene, examples: Ints) -> Floats:
    """(examples, P, RELATIONS): how each part of `scene` relates to these parts of `source`."""
    ours, theirs = scene.part_codes, source.part_codes[examples]
    differences = part_differences(
        scene.parts, np.arange(len(ours)), source.parts, examples, same_scene=source is scene
    )
    apart = np.abs(ours[None, :, :PART_EMBEDDING] - theirs[:, None, :PART_EMBEDDING])
    inputs = np.concatenate([apart, differences], axis=2).reshape(len(theirs) * len(ours), -1)
    hidden = (inputs @ scene.weights["part_pair.weight"].T).reshape(len(theirs), len(ours), -1)
    hidden += np.hsplit(ours[:, PART_EMBEDDING:], 2)[0]
    hidden += np.hsplit(theirs[:, PART_EMBEDDING:], 2)[1][:, None]
    np.maximum(hidden, 0.0, out=hidden)
    relations = run_network(scene.weights, "relation", hidden.reshape(len(inputs), -1))
    return relations.reshape(len(theirs), len(ours), -1)
