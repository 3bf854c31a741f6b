"""A scene with everything worked out that does not depend on its examples."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...progress import Progress, Steps, batches
from .descriptors import Descriptors
from .model import Weights, embed, pair_head
from .networks import in_blocks
from .pairs import EMBEDDING
from .peers import find_peers
from .surroundings import Surroundings, gather_surroundings


@dataclass(frozen=True, eq=False)
class LearnedScene:
    """A head is "near" for an example in the same scene and "far" for one in another."""

    weights: Weights
    area: Floats  # (S,)
    keys: Floats  # (S, D) embedding, shape keys, place keys
    key_blocks: Floats
    target_bias: dict[str, Floats]  # by head, in blocks
    example_bias: dict[str, Floats]  # by head, (S, H)
    surroundings: Surroundings


def prepare(descriptors: Descriptors, weights: Weights) -> Steps[LearnedScene]:
    parts = []
    for progress, part in batches("Comparing surfaces", len(descriptors.area), 16384):
        yield progress
        parts.append(embed(weights, descriptors.features[part]))
    embedded = np.concatenate(parts)
    keys = np.hstack([embedded[:, :EMBEDDING], descriptors.shape_keys.T, descriptors.place_keys.T])
    keys = np.ascontiguousarray(keys)
    biases = [np.ascontiguousarray(x) for x in np.hsplit(embedded[:, EMBEDDING:], 4)]
    head, mix = pair_head(weights, "near"), weights["mix"]
    peers = yield from find_peers(descriptors, head, mix, keys, biases[0], biases[1])
    yield Progress("Comparing surfaces", 1.0)
    return LearnedScene(
        weights,
        descriptors.area,
        keys,
        in_blocks(keys),
        target_bias={"near": in_blocks(biases[0]), "far": in_blocks(biases[2])},
        example_bias={"near": biases[1], "far": biases[3]},
        surroundings=gather_surroundings(descriptors, peers),
    )
