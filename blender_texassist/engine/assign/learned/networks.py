"""Building blocks for running small networks inside kernels, BLOCK items at a time."""

import numpy as np

from ...arrays import Floats
from ...compiling import inlined, lean_kernel

BLOCK = 64
EXP_LIMIT = np.float32(25.0)
_LOG_SCALE, _LOG_OFFSET = np.float32(0.25 / 2**23), np.float32(127 / 4)
_LOG2_E = np.float32(np.log2(np.e))
_C0, _C1, _C2, _C3 = np.array([1.0, 0.695976, 0.224940, 0.079083], np.float32)  # 2^x on 0..1


@inlined
def rough_log(value: np.float32) -> np.float32:
    """About log2(value) / 4, read off the float's bits. The network is trained on this curve."""
    return np.float32(np.float32(value).view(np.int32)) * _LOG_SCALE - _LOG_OFFSET


@inlined
def quick_exp(value: np.float32) -> np.float32:
    """exp to 0.02%, in a form that vectorises."""
    power = min(max(value, -EXP_LIMIT), EXP_LIMIT) * _LOG2_E
    whole = np.floor(power)
    x = power - whole
    scale = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return np.float32(scale * (_C0 + x * (_C1 + x * (_C2 + x * _C3))))


@lean_kernel
def dense_block(weights: Floats, inputs: Floats, out: Floats) -> None:
    """out (H, BLOCK) += weights (H, N) @ inputs (N, BLOCK); H is even and N a multiple of 4."""
    for h in range(0, weights.shape[0], 2):
        for n in range(0, weights.shape[1], 4):
            a0, a1, a2, a3 = weights[h, n], weights[h, n + 1], weights[h, n + 2], weights[h, n + 3]
            g = h + 1
            b0, b1, b2, b3 = weights[g, n], weights[g, n + 1], weights[g, n + 2], weights[g, n + 3]
            for i in range(BLOCK):
                x0, x1, x2, x3 = inputs[n, i], inputs[n + 1, i], inputs[n + 2, i], inputs[n + 3, i]
                out[h, i] = out[h, i] + a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3
                out[g, i] = out[g, i] + b0 * x0 + b1 * x1 + b2 * x2 + b3 * x3


@lean_kernel
def read_out(weights: Floats, hidden: Floats, out: Floats) -> None:
    """out = weights @ relu(hidden), which overwrites `hidden`."""
    for h in range(len(hidden)):
        for i in range(BLOCK):
            hidden[h, i] = max(hidden[h, i], np.float32(0.0))
    for k in range(len(out)):
        for i in range(BLOCK):
            out[k, i] = 0.0
    dense_block(weights, hidden, out)


def in_blocks(values: Floats) -> Floats:
    """(S, D) as (blocks, D, BLOCK), padded with zeros."""
    padded = np.zeros((-(-len(values) // BLOCK) * BLOCK, values.shape[1]), np.float32)
    padded[: len(values)] = values
    return np.ascontiguousarray(padded.reshape(-1, BLOCK, values.shape[1]).transpose(0, 2, 1))
