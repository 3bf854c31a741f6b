"""How two loose parts relate, by their shapes, objects, names and places.

A scene has far fewer parts than surfaces, so this network is cheap. Its few outputs are inputs
of the pair score of each of their surfaces. It runs on blocks of targets, as pairs.py does.
"""

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import inlined, lean_kernel, parallel_kernel, prange
from .columns import Columns, each, numbered, xyz
from .description.names import likeness
from .description.parts import PART_KEYS, Parts
from .networks import (
    BLOCK,
    Head,
    add_biases,
    dense_block,
    exact_key,
    log_differences,
    next_layer,
    rough_log,
)

PART_EMBEDDING = 12
RELATIONS = 8

_BOX = Columns(*xyz("low"), *xyz("high"))
# What is compared of two parts.
PART_TABLE = Columns(
    *numbered("embedding", PART_EMBEDDING),
    *PART_KEYS.names,
    *("stem", "family", "name", "stem.rarity", "family.rarity", "number", "part", "owner"),
    *_BOX.names,
    *each(["object"], _BOX.names),
)
# A pair from two scenes has 0 from "same_scene" on.
PART_PAIR_INPUTS = Columns(
    *numbered("embedding", PART_EMBEDDING),
    *PART_KEYS.names,
    *("stem.likeness", "family.likeness", "stem.same", "family.same", "same_name"),
    *("numbers_near", "numbers_same", "same_scene", "same_part", "same_object"),
    *("gap", "relative_gap", "object_gap", "distance", "plan_distance", "bottom", "top", "overlap"),
)

# Kernels cannot look names up, so these are the rows of the two tables that they use.
_KEYS, _STEM, _FAMILY, _NAME = PART_TABLE.at(PART_KEYS.names[0], "stem", "family", "name")
_STEM_RARITY, _FAMILY_RARITY, _NUMBER = PART_TABLE.at("stem.rarity", "family.rarity", "number")
_PART, _OWNER, _LOW, _OBJECT_LOW = PART_TABLE.at("part", "owner", "low.x", "object.low.x")
_INPUT = PART_PAIR_INPUTS.at
_KEYS_IN, _LIKENESS, _SAME_STEM = _INPUT(PART_KEYS.names[0], "stem.likeness", "stem.same")
_SAME_FAMILY, _SAME_NAME = _INPUT("family.same", "same_name")
_NUMBERS_NEAR, _NUMBERS_SAME, _SAME_SCENE = _INPUT("numbers_near", "numbers_same", "same_scene")
_SAME_PART, _SAME_OBJECT, _GAP = _INPUT("same_part", "same_object", "gap")
_RELATIVE_GAP, _OBJECT_GAP, _DISTANCE = _INPUT("relative_gap", "object_gap", "distance")
_PLAN_DISTANCE, _BOTTOM, _TOP, _OVERLAP = _INPUT("plan_distance", "bottom", "top", "overlap")
_KEY_COUNT, _INPUT_COUNT = len(PART_KEYS), len(PART_PAIR_INPUTS)
_ZERO, _HALF, _ONE = np.float32(0.0), np.float32(0.5), np.float32(1.0)
_CLOSE, _THIN = np.float32(0.004), np.float32(0.01)


def part_table(parts: Parts, chosen: Ints, embedding: Floats) -> Floats:
    """(chosen, PART_TABLE). `embedding` is that of the chosen parts."""
    names, owner = parts.names, parts.owner[chosen]
    columns = (
        *(exact_key(key[owner]) for key in (names.stem.key, names.family.key, names.whole)),
        *(x[owner] for x in (names.stem.rarity, names.family.rarity, names.number)),
        chosen,
        owner if len(parts.object_box) > 1 else np.full(len(owner), np.nan),  # NaN equals nothing
    )
    tables = embedding, parts.keys[chosen], *columns, parts.box[chosen], parts.object_box[owner]
    return np.ascontiguousarray(np.column_stack(tables), np.float32)


def name_likeness(ours: Parts, targets: Ints, theirs: Parts, examples: Ints) -> Floats:
    """(examples, 2, targets): by stem, and by family. Both are parts."""
    objects, their_objects = ours.owner[targets], theirs.owner[examples]
    stems = likeness(ours.names.stem, objects, theirs.names.stem, their_objects)
    families = likeness(ours.names.family, objects, theirs.names.family, their_objects)
    return np.ascontiguousarray(np.stack([stems, families], axis=1))


@lean_kernel
def part_inputs(
    targets: Floats, example: Floats, alike: Floats, first: int, same_scene: bool, out: Floats
) -> None:
    """Compare `targets` (PART_TABLE, BLOCK) with `example`, into `out`.

    `alike` is the example's `name_likeness`, in which these targets start at `first`.
    """
    for k in range(PART_EMBEDDING):
        key = example[k]
        for i in range(BLOCK):
            out[k, i] = abs(targets[k, i] - key)
    log_differences(targets, example, _KEYS, _KEY_COUNT, out[_KEYS_IN:])
    for k in range(2):
        for i in range(BLOCK):
            out[_LIKENESS + k, i] = alike[k, np.uint64(first + i)]
    _by_name(targets, example, out)
    if same_scene:
        _by_place(targets, example, out)
    else:
        for k in range(_SAME_SCENE, _INPUT_COUNT):
            for i in range(BLOCK):
                out[k, i] = _ZERO


@inlined
def _by_name(targets: Floats, example: Floats, out: Floats) -> None:
    for row, key, rarity in (
        (_SAME_STEM, _STEM, _STEM_RARITY),
        (_SAME_FAMILY, _FAMILY, _FAMILY_RARITY),
        (_SAME_NAME, _NAME, _STEM_RARITY),
    ):
        for i in range(BLOCK):
            out[row, i] = targets[rarity, i] * np.float32(targets[key, i] == example[key])
    for i in range(BLOCK):
        # Duplicates, and objects that were made together, are numbered in a row.
        apart = abs(targets[_NUMBER, i] - example[_NUMBER])
        in_a_row = targets[_STEM, i] == example[_STEM] and apart > 0
        out[_NUMBERS_NEAR, i] = _ONE / np.sqrt(apart) if in_a_row else _ZERO
        out[_NUMBERS_SAME, i] = apart == 0


@inlined
def _shared_side(targets: Floats, example: Floats, low: int, i: int) -> np.float32:
    """The length that two boxes have in common along one axis; negative where they are apart."""
    return min(targets[low + 3, i], example[low + 3]) - max(targets[low, i], example[low])


@inlined
def _by_place(targets: Floats, example: Floats, out: Floats) -> None:
    for i in range(BLOCK):
        gap = object_gap = size = their_size = distance = plan_distance = _ZERO
        overlap = _ONE
        for axis in range(3):
            low, high = _LOW + axis, _LOW + axis + 3
            side, their_side = targets[high, i] - targets[low, i], example[high] - example[low]
            shared = _shared_side(targets, example, low, i)
            gap += np.square(min(shared, _ZERO))
            overlap *= max(shared + _THIN, _ZERO) / (max(side, their_side) + _THIN)
            shared = _shared_side(targets, example, _OBJECT_LOW + axis, i)
            object_gap += np.square(min(shared, _ZERO))
            size, their_size = size + side * side, their_size + their_side * their_side
            step = targets[low, i] - example[low] + _HALF * (side - their_side)
            plan_distance, distance = distance, distance + step * step
        out[_SAME_SCENE, i] = _ONE
        out[_SAME_PART, i] = targets[_PART, i] == example[_PART]
        out[_SAME_OBJECT, i] = targets[_OWNER, i] == example[_OWNER]
        out[_GAP, i], out[_OBJECT_GAP, i] = np.sqrt(gap), np.sqrt(object_gap)
        out[_RELATIVE_GAP, i] = np.sqrt(gap) / (np.sqrt(size) + np.sqrt(their_size) + _CLOSE)
        out[_DISTANCE, i], out[_PLAN_DISTANCE, i] = np.sqrt(distance), np.sqrt(plan_distance)
        out[_BOTTOM, i] = abs(targets[_LOW + 2, i] - example[_LOW + 2])
        out[_TOP, i] = abs(targets[_LOW + 5, i] - example[_LOW + 5])
        out[_OVERLAP, i] = np.sqrt(np.sqrt(overlap))
    for k in range(_GAP, _OVERLAP):
        for i in range(BLOCK):
            out[k, i] = rough_log(out[k, i] + _CLOSE)


@parallel_kernel
def relate(
    head: Head,
    targets: Floats,
    target_bias: Floats,
    examples: Floats,
    example_bias: Floats,
    alike: Floats,
    same_scene: bool,
) -> Floats:
    """(examples, targets, RELATIONS). The targets and their biases are in blocks."""
    relations = np.empty((len(examples), len(targets) * BLOCK, RELATIONS), np.float32)
    for block in prange(len(targets)):
        first = block * BLOCK
        inputs = np.empty((_INPUT_COUNT, BLOCK), np.float32)
        hidden = np.empty((len(head.weights), BLOCK), np.float32)
        found = np.empty((RELATIONS, BLOCK), np.float32)
        for e in range(len(examples)):
            part_inputs(targets[block], examples[e], alike[e], first, same_scene, inputs)
            add_biases(target_bias[block], example_bias[e], hidden)
            dense_block(head.weights, inputs, hidden)
            next_layer(head.readout, head.bias, hidden, found)
            for i in range(BLOCK):
                for k in range(RELATIONS):
                    relations[e, first + i, k] = found[k, i]
    return relations
