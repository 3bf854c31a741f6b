"""Episodes for the pair scores: targets and examples drawn from one scene, or from two.

The network learns what makes two surfaces share a material, never which material.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.assign.learned import pairs
from blender_texassist.engine.assign.learned.description.parts import Parts
from blender_texassist.engine.assign.learned.evidence import sampled_examples
from blender_texassist.engine.assign.learned.networks import BLOCK
from blender_texassist.engine.assign.learned.part_pairs import (
    PART_EMBEDDING,
    PART_PAIR_INPUTS,
    name_likeness,
    part_inputs,
    part_table,
)
from blender_texassist.engine.assign.ranking import Examples

from .blockouts import BLOCKOUTS
from .play import Run
from .samples import KITS, LEVELS, Sample

# The share of training that each field gets, by whether the scene is whole.
_FIELD_SHARES = {
    (LEVELS, True): 46,
    (LEVELS, False): 4,
    (KITS, True): 3,
    (KITS, False): 4,
    ("kits", True): 8,
    ("kits", False): 7,
    ("rooms", True): 8,
    ("rooms", False): 8,
    (BLOCKOUTS, False): 11,
}
_OTHER_SHARE = 5
_FORM_SHARES = {"named": 5.0, "nameless": 2.0, "placeholders": 2.0}
_MOST_EXAMPLES = 200


class Episode(NamedTuple):
    features: Tensor  # (targets + examples, FEATURES)
    differences: Tensor  # (examples, targets, the PAIR_INPUTS from SHAPE_IN on)
    part_features: Tensor  # (targets' parts + examples' parts, PART_FEATURES)
    part_differences: (
        Tensor  # (examples' parts, targets' parts, PART_PAIR_INPUTS less the embedding)
    )
    part_pair: Tensor  # (examples, targets) which of those pairs of parts each is
    near: bool  # whether the examples count as in the targets' scene
    materials: Tensor  # (examples, M) one-hot
    truth: Tensor  # (targets,) M for a material that no example has


def sample_odds(samples: list[Sample]) -> Floats:
    """How often to draw each sample: by field first, then by family, then by form."""
    fields = [(x.field, x.is_whole) for x in samples]
    families = [(x.field, x.is_whole, x.family) for x in samples]
    in_family = Counter(families)
    odds = np.array([_FORM_SHARES.get(x.form, 1.0) for x in samples])
    odds /= np.sqrt([in_family[key] for key in families])
    for field in set(fields):
        members = np.array([x == field for x in fields])
        odds[members] *= _FIELD_SHARES.get(field, _OTHER_SHARE) / odds[members].sum()
    return odds / odds.sum()


def clicked_examples(sample: Sample, played: list[Run], rng: np.random.Generator) -> Examples:
    """As after some clicks: on whole objects, on an earlier network's mistakes, or anywhere."""
    owner = sample.parts.owner[sample.parts.part]
    if owner.any() and rng.random() < (0.6 if sample.field == BLOCKOUTS else 0.06):
        finished = rng.permutation(owner.max() + 1)[: rng.integers(1, min(owner.max(), 12) + 1)]
        return sample.truthfully(np.flatnonzero(np.isin(owner, finished)))
    most = min(60 if sample.has_objects else 140, len(sample.area) / 2 + 2)
    count = int(np.exp(rng.uniform(np.log(2.5), np.log(most))))
    if played and rng.random() < 0.6:
        return sample.examples(np.concatenate(played[rng.integers(len(played))][:count]))
    drawn = sample.draw(4 * count, rng)
    # Artists click a common material less often than its area suggests.
    crowd = np.bincount(sample.truth[drawn])[sample.truth[drawn]]
    return sample.truthfully(drawn[np.argsort(rng.random(len(drawn)) * np.sqrt(crowd))[:count]])


def _choose(
    sample: Sample, played: list[Run], rng: np.random.Generator
) -> tuple[Ints, Sample, Examples, bool]:
    """Targets, the examples' scene, the examples, and whether they count as near."""
    targets = sample.draw(6 * BLOCK, rng)
    if (partner := sample.partner) is not None and rng.random() < 0.4:
        return targets, partner, partner.truthfully(partner.draw(150, rng)), False
    if sample.has_objects and rng.random() < 0.02:  # a revision of the same model
        return targets, sample, sample.truthfully(sample.draw(200, rng)), False
    if rng.random() < (0.18 if sample.has_objects else 0.35):
        shown, scored = sample.halves(rng)
        examples, targets = sample.truthfully(np.flatnonzero(shown)), sample.draw(12 * BLOCK, rng)
        near = rng.random() < (0.3 if sample.has_objects else 0.7)
        return targets[scored[targets]], sample, examples, near
    examples = clicked_examples(sample, played, rng)
    targets = targets[~np.isin(targets, examples.surface, kind="table")]
    return targets, sample, examples, rng.random() < 0.95


def _keys(sample: Sample, surfaces: Ints) -> Floats:
    embedding = np.zeros((len(surfaces), pairs.EMBEDDING), np.float32)
    shape, place = sample.descriptors.shape_keys, sample.descriptors.place_keys
    stamps = sample.parts.placeholder[surfaces]
    return pairs.pair_keys(embedding, shape[surfaces], stamps, place[surfaces])


def _part_differences(
    ours: Parts, targets: Ints, theirs: Parts, examples: Ints, near: bool
) -> Floats:
    def table(parts: Parts, chosen: Ints) -> Floats:
        return part_table(parts, chosen, np.zeros((len(chosen), PART_EMBEDDING), np.float32))

    padded = np.resize(targets, BLOCK)
    block, alike = table(ours, padded).T.copy(), name_likeness(ours, padded, theirs, examples)
    inputs = np.empty((len(examples), len(PART_PAIR_INPUTS), BLOCK), np.float32)
    for example, likeness, out in zip(table(theirs, examples), alike, inputs, strict=True):
        part_inputs(block, example, likeness, 0, near, out)
    return inputs[:, PART_EMBEDDING:, : len(targets)].transpose(0, 2, 1)


def draw_episode(sample: Sample, played: list[Run], rng: np.random.Generator) -> Episode:
    """`played` are runs of clicks on the mistakes of an earlier network."""
    targets, source, given, near = _choose(sample, played, rng)
    if not len(targets) or not len(given.surface):
        return draw_episode(sample, played, rng)
    chosen = rng.permutation(sampled_examples(given, source.parts))[:_MOST_EXAMPLES]
    targets, examples = np.resize(targets, BLOCK), given.surface[chosen]

    block = np.ascontiguousarray(_keys(sample, targets).T)
    differences = np.empty((len(examples), len(pairs.PAIR_INPUTS), BLOCK), np.float32)
    for keys, out in zip(_keys(source, examples), differences, strict=True):
        pairs.shape_inputs(block, keys, out)
        if near:
            pairs.place_inputs(block, keys, out)
    differences = differences[:, pairs.SHAPE_IN : None if near else pairs.PLACE_IN]

    parts, column = np.unique(sample.parts.part[targets], return_inverse=True)
    their_parts, row = np.unique(source.parts.part[examples], return_inverse=True)
    materials, shown = np.unique(given.material[chosen], return_inverse=True)
    label = np.full(sample.materials, len(materials))
    label[materials] = np.arange(len(materials))
    ours, theirs = sample.descriptors.features, source.descriptors.features
    return Episode(
        torch.from_numpy(np.concatenate([ours[targets], theirs[examples]])),
        torch.from_numpy(differences).transpose(1, 2),
        torch.from_numpy(
            np.concatenate([sample.parts.features[parts], source.parts.features[their_parts]])
        ),
        torch.from_numpy(_part_differences(sample.parts, parts, source.parts, their_parts, near)),
        torch.from_numpy(row[:, None] * len(parts) + column),
        near,
        torch.eye(len(materials))[shown],
        torch.from_numpy(label[sample.truth[targets]]),
    )
