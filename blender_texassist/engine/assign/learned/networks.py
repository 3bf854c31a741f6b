"""Building blocks for running small networks inside kernels, BLOCK items at a time."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import float32, void
from numba.core import cgutils
from numba.extending import intrinsic

from ...arrays import Floats, Ints
from ...compiling import inlined, lean_kernel

BLOCK = 64
# As many sums as the processor's vector registers hold.
_TILE_ROWS, _TILE_COLUMNS = 4, 64 if binding.get_host_cpu_features().get("avx512f") else 16
EXP_LIMIT = np.float32(25.0)
_LOG_SCALE, _LOG_OFFSET = np.float32(0.25 / 2**23), np.float32(127 / 4)
_CLOSE = np.float32(0.004)  # keys that differ by less count as equal
PER_ROUGH_LOG = np.float32(4.0 * np.log(2.0))  # turns it into a natural log
_LOG2_E = np.float32(np.log2(np.e))
_C0, _C1, _C2, _C3 = np.array([1.0, 0.695976, 0.224940, 0.079083], np.float32)  # 2^x on 0..1


class Head(NamedTuple):
    """One hidden layer over the inputs of a pair."""

    weights: Floats  # (H, inputs)
    readout: Floats  # (outputs, H)
    bias: Floats  # (outputs,)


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


def exact_key(hashes: Ints) -> Ints:
    """A positive number for each hash, within the 24 bits that a float32 holds exactly."""
    return hashes % (2**24 - 3) + 1


@inlined
def log_differences(targets: Floats, example: Floats, first: int, count: int, out: Floats) -> None:
    """Compares `count` keys of a block of targets with an example's, from the row `first` on."""
    for k in range(count):
        key = example[first + k]
        for i in range(BLOCK):
            out[k, i] = rough_log(abs(targets[first + k, i] - key) + _CLOSE)


@inlined
def add_biases(of_targets: Floats, of_example: Floats, hidden: Floats) -> None:
    """Starts a hidden layer (H, BLOCK) with what each side of a pair adds by itself."""
    for h in range(len(of_example)):
        offset = of_example[h]
        for i in range(BLOCK):
            hidden[h, i] = of_targets[h, i] + offset


@lean_kernel
def dense_block(weights: Floats, inputs: Floats, out: Floats) -> None:
    """out (H, BLOCK) += weights (H, N) @ inputs (N, BLOCK), where H is a multiple of 4."""
    for row in range(0, len(weights), _TILE_ROWS):
        for column in range(0, BLOCK, _TILE_COLUMNS):
            _multiply_tile(weights, inputs, out, row, column)


@intrinsic
def _multiply_tile(_: Any, weights: Any, inputs: Any, out: Any, row: Any, column: Any) -> Any:
    """One tile of `dense_block`, in LLVM's own vectors so that its sums stay in registers.

    Plain loops store them after every step, and BLAS repacks its inputs: both run half as fast.
    """
    if any(array.layout != "C" or array.dtype != float32 for array in (weights, inputs, out)):
        return None
    lanes = ir.VectorType(ir.FloatType(), _TILE_COLUMNS)
    from_first_lane = ir.VectorType(ir.IntType(32), _TILE_COLUMNS)(None)

    def write(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        weight_array, input_array, out_array = (
            context.make_array(kind)(context, code, value)
            for kind, value in zip(signature.args[:3], arguments[:3], strict=True)
        )
        first_row, first_column = arguments[3:]
        width = code.extract_value(weight_array.shape, 1)
        rows = [code.add(first_row, width.type(i)) for i in range(_TILE_ROWS)]

        def lanes_at(array: Any, row: Any) -> Any:
            offset = code.add(code.mul(row, width.type(BLOCK)), first_column)
            return code.bitcast(code.gep(array.data, [offset]), lanes.as_pointer())

        def weight_in_all_lanes(row: Any, n: Any) -> Any:
            weight = code.load(code.gep(weight_array.data, [code.add(code.mul(row, width), n)]))
            vector = code.insert_element(lanes(None), weight, ir.IntType(32)(0))
            return code.shuffle_vector(vector, vector, from_first_lane)

        starts = (code.load(lanes_at(out_array, row), align=4) for row in rows)
        sums = [cgutils.alloca_once_value(code, start) for start in starts]
        with cgutils.for_range(code, width) as loop:
            values = code.load(lanes_at(input_array, loop.index), align=4)
            for row, total in zip(rows, sums, strict=True):
                term = code.fmul(weight_in_all_lanes(row, loop.index), values, flags=["contract"])
                code.store(code.fadd(code.load(total), term, flags=["contract"]), total)
        for row, total in zip(rows, sums, strict=True):
            code.store(code.load(total), lanes_at(out_array, row), align=4)

    return void(weights, inputs, out, row, column), write


@lean_kernel
def next_layer(weights: Floats, bias: Floats, hidden: Floats, out: Floats) -> None:
    """out = weights @ relu(hidden) + bias, which overwrites `hidden`."""
    for h in range(len(hidden)):
        for i in range(BLOCK):
            hidden[h, i] = max(hidden[h, i], np.float32(0.0))
    for k in range(len(out)):
        for i in range(BLOCK):
            out[k, i] = bias[k]
    dense_block(weights, hidden, out)


def in_blocks(values: Floats) -> Floats:
    """(S, D) as (blocks, D, BLOCK), padded with zeros."""
    padded = np.zeros((-(-len(values) // BLOCK) * BLOCK, values.shape[1]), np.float32)
    padded[: len(values)] = values
    return np.ascontiguousarray(padded.reshape(-1, BLOCK, values.shape[1]).transpose(0, 2, 1))
