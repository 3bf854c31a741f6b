"""The pair score: the log-odds that a target has the same material as one example.

Targets are handled a block at a time, one row for each value, so that every loop is a
straight run of vector instructions.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...compiling import inlined, lean_kernel
from .networks import BLOCK, dense_block, read_out, rough_log

# Rows of Descriptors.place_keys.
_CENTRE, _LOW, _HIGH, _NORMAL, _ROOM, _FOLDED, _HEIGHTS, _REGIONS, PLACE_KEYS = (
    0, 3, 6, 9, 12, 15, 17, 23, 29,
)  # fmt: skip
PLACE_INPUTS = 8 + PLACE_KEYS - _HEIGHTS
EMBEDDING, SHAPE_KEYS = 16, 12
SHAPE_END = EMBEDDING + SHAPE_KEYS
ASPECTS = 4  # scores a pair; a material may match each through a different example
_ZERO, _ONE, _TINY = np.float32(0.0), np.float32(1.0), np.float32(1e-5)
_CLOSE = np.float32(0.004)


class PairHead(NamedTuple):
    """One hidden layer over the keys' differences: embedding, shape and, in one scene, place."""

    weights: Floats  # (H, inputs)
    readout: Floats  # (ASPECTS, H)


@lean_kernel
def shape_inputs(targets: Floats, example: Floats, out: Floats) -> None:
    """`targets` (K, BLOCK) against `example` (K,)."""
    for k in range(len(example)):
        key = example[k]
        for i in range(BLOCK):
            out[k, i] = rough_log(abs(targets[k, i] - key) + _CLOSE)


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
    """`targets` (PLACE_KEYS, BLOCK) against `example`, into `out` (PLACE_INPUTS, BLOCK)."""
    _distance(targets, example, _CENTRE, 3, out[0])
    _distance(targets, example, _ROOM, 3, out[1])
    _distance(targets, example, _FOLDED, 2, out[2])
    gap, off_its_plane, off_own_plane, facing, parallel = out[3], out[4], out[5], out[6], out[7]
    out[3:7] = _ZERO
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
    for k in (4, 5):
        for i in range(BLOCK):
            out[k, i] = rough_log(abs(out[k, i]) + _CLOSE)
    shape_inputs(targets[_HEIGHTS:_REGIONS], example[_HEIGHTS:_REGIONS], out[8:])
    for k in range(_REGIONS, PLACE_KEYS):
        key, same = example[k], out[8 + k - _HEIGHTS]
        for i in range(BLOCK):
            same[i] = _ONE if targets[k, i] == key else _ZERO


@lean_kernel
def score_block(
    head: PairHead,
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
    shape_inputs(keys[EMBEDDING:SHAPE_END], example_keys[EMBEDDING:SHAPE_END], inputs[EMBEDDING:])
    if width > SHAPE_END:
        place_inputs(keys[SHAPE_END:], example_keys[SHAPE_END:], inputs[SHAPE_END:])
    for h in range(size):
        offset = example_bias[h]
        for i in range(BLOCK):
            hidden[h, i] = bias[h, i] + offset
    dense_block(head.weights, inputs, hidden)
    read_out(head.readout, hidden, out)


@inlined
def scratch_for(head: PairHead) -> tuple[Floats, Floats]:
    rows = head.weights.shape[0] + head.weights.shape[1]
    return np.empty((rows, BLOCK), np.float32), np.empty((ASPECTS, BLOCK), np.float32)
