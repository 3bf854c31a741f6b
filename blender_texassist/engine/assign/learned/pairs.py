"""The pair score: the log-odds that a target has the same material as one example.

Targets are handled a block at a time, one row for each value, so that every loop is a
straight run of vector instructions.
"""

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import inlined, lean_kernel
from ..cues import colour_of
from .columns import Columns, each, numbered
from .description.descriptors import HEIGHT_KEYS, PLACE_KEYS, SHAPE_KEYS
from .description.regions import Regions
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
from .part_pairs import RELATIONS

EMBEDDING = 16
ASPECTS = 4  # scores a pair; a material may match each through a different example

KEYS = Columns(
    *numbered("embedding", EMBEDDING), *SHAPE_KEYS.names, "placeholder", "colour", *PLACE_KEYS.names
)
# A pair from two scenes has only the inputs before "distance".
PAIR_INPUTS = Columns(
    *numbered("embedding", EMBEDDING),
    *numbered("relation", RELATIONS),
    *SHAPE_KEYS.names,
    *("same_placeholder", "other_placeholder", "same_colour"),
    *("distance", "room_distance", "folded_distance", "gap", "off_its_plane", "off_own_plane"),
    *("facing", "parallel", *HEIGHT_KEYS, *each(["same"], Regions._fields)),
)

# Kernels cannot look names up, so these are the rows of KEYS and of PAIR_INPUTS that they use.
_SHAPE, _PLACEHOLDER, _COLOUR = KEYS.at(SHAPE_KEYS.names[0], "placeholder", "colour")
_CENTRE, _LOW, _HIGH, _NORMAL = KEYS.at("centre.x", "low.x", "high.x", "normal.x")
_ROOM, _FOLDED, _HEIGHTS, _REGIONS = KEYS.at("room.x", "folded.x", HEIGHT_KEYS[0], "plane")
_RELATION_IN, SHAPE_IN, PLACE_IN = PAIR_INPUTS.at("relation.0", SHAPE_KEYS.names[0], "distance")
_SAME_PLACEHOLDER, _OTHER_PLACEHOLDER = PAIR_INPUTS.at("same_placeholder", "other_placeholder")
_SAME_COLOUR, _HEIGHTS_IN, _REGIONS_IN = PAIR_INPUTS.at("same_colour", HEIGHT_KEYS[0], "same.plane")
_DISTANCE, _GAP, _FACING, _PARALLEL = PAIR_INPUTS.at("distance", "gap", "facing", "parallel")
_ROOM_DISTANCE, _FOLDED_DISTANCE = PAIR_INPUTS.at("room_distance", "folded_distance")
_OFF_ITS_PLANE, _OFF_OWN_PLANE = PAIR_INPUTS.at("off_its_plane", "off_own_plane")
_SHAPE_COUNT, _HEIGHT_COUNT, _REGION_COUNT = len(SHAPE_KEYS), len(HEIGHT_KEYS), len(Regions._fields)

_ZERO, _ONE, _TINY = np.float32(0.0), np.float32(1.0), np.float32(1e-5)
_CLOSE = np.float32(0.004)


def pair_keys(embedding: Floats, shape_keys: Floats, stamps: Ints, place_keys: Floats) -> Floats:
    """(S, KEYS). `stamps` are the surfaces' placeholders."""
    tables = embedding, shape_keys, _stamp_keys(stamps), place_keys
    return np.ascontiguousarray(np.column_stack(tables), np.float32)


def with_stamps(keys: Floats, stamps: Ints) -> Floats:
    """A copy of `pair_keys` with other placeholders."""
    keys = keys.copy()
    keys[:, [_PLACEHOLDER, _COLOUR]] = _stamp_keys(stamps)
    return keys


def _stamp_keys(stamps: Ints) -> Floats:
    exact = np.where(stamps == 0, 0, exact_key(stamps))
    return np.column_stack([exact, colour_of(stamps)]).astype(np.float32)


@lean_kernel
def shape_inputs(targets: Floats, example: Floats, out: Floats) -> None:
    """Compare `targets` (KEYS, BLOCK) with `example` by shape and placeholder, into `out`."""
    log_differences(targets, example, _SHAPE, _SHAPE_COUNT, out[SHAPE_IN:])
    placeholder, colour = example[_PLACEHOLDER], example[_COLOUR]
    known = _ONE if placeholder != 0 else _ZERO
    for i in range(BLOCK):
        out[_SAME_PLACEHOLDER, i] = known if targets[_PLACEHOLDER, i] == placeholder else _ZERO
    for i in range(BLOCK):
        both_known = known if targets[_PLACEHOLDER, i] != 0 else _ZERO
        out[_OTHER_PLACEHOLDER, i] = both_known - out[_SAME_PLACEHOLDER, i]
    for i in range(BLOCK):
        out[_SAME_COLOUR, i] = known if targets[_COLOUR, i] == colour else _ZERO


@inlined
def _distance(targets: Floats, example: Floats, first: int, count: int, out: Floats) -> None:
    out[:] = _TINY
    for k in range(first, first + count):
        key = example[k]
        for i in range(BLOCK):
            out[i] += (targets[k, i] - key) * (targets[k, i] - key)
    for i in range(BLOCK):
        out[i] = rough_log(out[i])


@lean_kernel
def place_inputs(targets: Floats, example: Floats, out: Floats) -> None:
    """Compare `targets` (KEYS, BLOCK) with `example` by place, into `out`."""
    _distance(targets, example, _CENTRE, 3, out[_DISTANCE])
    _distance(targets, example, _ROOM, 3, out[_ROOM_DISTANCE])
    _distance(targets, example, _FOLDED, 2, out[_FOLDED_DISTANCE])
    gap, facing, parallel = out[_GAP], out[_FACING], out[_PARALLEL]
    off_its_plane, off_own_plane = out[_OFF_ITS_PLANE], out[_OFF_OWN_PLANE]
    for k in (_GAP, _FACING, _OFF_ITS_PLANE, _OFF_OWN_PLANE):
        for i in range(BLOCK):
            out[k, i] = _ZERO
    for axis in range(3):
        low, high = example[_LOW + axis], example[_HIGH + axis]
        centre, normal = example[_CENTRE + axis], example[_NORMAL + axis]
        for i in range(BLOCK):
            apart = max(targets[_LOW + axis, i] - high, low - targets[_HIGH + axis, i], _ZERO)
            gap[i] += apart * apart
        for i in range(BLOCK):
            off_its_plane[i] += (targets[_CENTRE + axis, i] - centre) * normal
        for i in range(BLOCK):
            off_own_plane[i] += (targets[_CENTRE + axis, i] - centre) * targets[_NORMAL + axis, i]
        for i in range(BLOCK):
            facing[i] += targets[_NORMAL + axis, i] * normal
    for i in range(BLOCK):
        gap[i] = rough_log(gap[i] + _TINY)
    for i in range(BLOCK):
        parallel[i] = abs(facing[i])
    for k in (_OFF_ITS_PLANE, _OFF_OWN_PLANE):
        for i in range(BLOCK):
            out[k, i] = rough_log(abs(out[k, i]) + _CLOSE)
    log_differences(targets, example, _HEIGHTS, _HEIGHT_COUNT, out[_HEIGHTS_IN:])
    for k in range(_REGION_COUNT):
        key, same = example[_REGIONS + k], out[_REGIONS_IN + k]
        for i in range(BLOCK):
            same[i] = _ONE if targets[_REGIONS + k, i] == key else _ZERO


@inlined
def set_relations(relations: Floats, parts: Ints, scratch: Floats) -> None:
    """Note for `score_block` how the targets' `parts` relate to the example's part."""
    for i in range(BLOCK):
        part = np.uint64(parts[i])
        for k in range(RELATIONS):
            scratch[_RELATION_IN + k, i] = relations[part, k]


@lean_kernel
def score_block(
    head: Head,
    keys: Floats,
    bias: Floats,
    example_keys: Floats,
    example_bias: Floats,
    scratch: Floats,
    out: Floats,
) -> None:
    """Scores (ASPECTS, BLOCK) of a block of targets against one example."""
    size, width = head.weights.shape
    inputs, hidden = scratch[:width], scratch[width : width + size]
    for k in range(EMBEDDING):
        key = example_keys[k]
        for i in range(BLOCK):
            inputs[k, i] = abs(keys[k, i] - key)
    shape_inputs(keys, example_keys, inputs)
    if width > PLACE_IN:
        place_inputs(keys, example_keys, inputs)
    add_biases(bias, example_bias, hidden)
    dense_block(head.weights, inputs, hidden)
    next_layer(head.readout, head.bias, hidden, out)


@inlined
def scratch_for(head: Head) -> tuple[Floats, Floats]:
    """Its relations start at 0, which the network is trained to take as unknown."""
    rows = head.weights.shape[0] + head.weights.shape[1]
    return np.zeros((rows, BLOCK), np.float32), np.empty((ASPECTS, BLOCK), np.float32)
