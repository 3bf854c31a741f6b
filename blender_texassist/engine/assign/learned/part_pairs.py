"""How two loose parts relate, by their shapes, objects, names and places.

A scene has far fewer parts than surfaces, so this network is cheap. Its few outputs are inputs
of the pair score of each of their surfaces.
"""

import numpy as np

from ...arrays import Floats, Ints
from .columns import Columns, Measures, each, numbered
from .description.names import Texts, likeness
from .description.parts import PART_KEYS, Parts

PART_EMBEDDING = 12
RELATIONS = 8

_BY_PLACE = (
    *("same_scene", "same_part", "same_object", "gap", "relative_gap", "object_gap"),
    *("distance", "plan_distance", "bottom", "top", "overlap"),
)
PART_DIFFERENCES = Columns(
    *PART_KEYS.names,
    *each(["stem", "family"], ["same", "likeness"]),
    *("same_name", "numbers_near", "numbers_same"),
    *_BY_PLACE,
)
PART_PAIR_INPUTS = Columns(*numbered("embedding", PART_EMBEDDING), *PART_DIFFERENCES.names)


def part_differences(
    ours: Parts, targets: Ints, theirs: Parts, examples: Ints, *, same_scene: bool
) -> Floats:
    """(examples, targets, PART_DIFFERENCES). Both are parts."""
    apart = np.abs(ours.keys[targets].T[:, None, :] - theirs.keys[examples].T[:, :, None])
    measures = dict(zip(PART_KEYS.names, _log(apart), strict=True))
    measures |= _by_name(ours, ours.owner[targets], theirs, theirs.owner[examples])
    if same_scene:
        measures |= _by_place(ours, targets, examples)
    else:
        measures |= dict.fromkeys(_BY_PLACE, np.zeros_like(apart[0]))
    return PART_DIFFERENCES.stack(measures)


def _log(distance: Floats) -> Floats:
    return np.log(distance + np.float32(0.004)) / np.float32(3.0)


def _by_name(ours: Parts, objects: Ints, theirs: Parts, their_objects: Ints) -> Measures:
    a, b = ours.names, theirs.names

    def same(one: Texts, other: Texts) -> Floats:
        return (one.key[objects] == other.key[their_objects, None]) * one.rarity[objects]

    namesakes = a.stem.key[objects] == b.stem.key[their_objects, None]
    numbers_apart = np.abs(a.number[objects] - b.number[their_objects, None])
    # Duplicates, and objects that were made together, are numbered in a row.
    near = np.where(namesakes & (numbers_apart > 0), 1.0 / np.sqrt(numbers_apart + 1e-9), 0.0)
    return {
        "stem.same": same(a.stem, b.stem),
        "stem.likeness": likeness(a.stem, objects, b.stem, their_objects),
        "family.same": same(a.family, b.family),
        "family.likeness": likeness(a.family, objects, b.family, their_objects),
        "same_name": (a.whole[objects] == b.whole[their_objects, None]) * a.stem.rarity[objects],
        "numbers_near": near,
        "numbers_same": (numbers_apart == 0).astype(np.float32),
    }


def _box_pairs(boxes: Floats, targets: Ints, examples: Ints) -> tuple[Floats, Floats]:
    """Both broadcast to (6, examples, targets)."""
    return boxes[targets].T[:, None, :], boxes[examples].T[:, :, None]


def _shared_sides(a: Floats, b: Floats) -> Floats:
    """The sides of the box that two have in common; negative where they are apart."""
    return np.minimum(a[3:], b[3:]) - np.maximum(a[:3], b[:3])


def _length(vectors: Floats) -> Floats:
    return np.sqrt((vectors * vectors).sum(axis=0))


def _by_place(parts: Parts, targets: Ints, examples: Ints) -> Measures:
    objects, their_objects = parts.owner[targets], parts.owner[examples]
    a, b = _box_pairs(parts.box, targets, examples)
    sides, their_sides, shared = a[3:] - a[:3], b[3:] - b[:3], _shared_sides(a, b)
    gap = _length(np.minimum(shared, 0.0))
    object_shared = _shared_sides(*_box_pairs(parts.object_box, objects, their_objects))
    step = (a[:3] + a[3:] - b[:3] - b[3:]) / 2.0
    overlap = np.maximum(shared + 0.01, 0.0) / (np.maximum(sides, their_sides) + 0.01)
    several_objects = np.float32(len(parts.object_box) > 1)
    return {
        "same_scene": np.ones_like(gap),
        "same_part": (targets == examples[:, None]).astype(np.float32),
        "same_object": (objects == their_objects[:, None]) * several_objects,
        "gap": _log(gap),
        "relative_gap": _log(gap / (_length(sides) + _length(their_sides) + 1e-6)),
        "object_gap": _log(_length(np.minimum(object_shared, 0.0))),
        "distance": _log(_length(step)),
        "plan_distance": _log(_length(step[:2])),
        "bottom": _log(np.abs(a[2] - b[2])),
        "top": _log(np.abs(a[5] - b[5])),
        "overlap": np.cbrt(overlap.prod(axis=0)),
    }
