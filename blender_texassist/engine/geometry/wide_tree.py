"""A tree of boxes with eight children to a node, so that a line is tested against eight at once."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import float32, int64
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from ..arrays import Floats, Ints
from ..compiling import inlined, kernel, lean_kernel
from .boxtree import STACK_DEPTH as _BINARY_DEPTH
from .boxtree import BoxTree, build_tree
from .vectors import Vector

WIDTH = 8
STACK_DEPTH = WIDTH * _BINARY_DEPTH
_NOWHERE = 1e30  # where the box of an unused child lies
_ROUNDING = 1.00001  # so that a line does not slip past the flat box of a flat triangle

Single = tuple[np.float32, np.float32, np.float32]


class WideTree(NamedTuple):
    boxes: Floats  # (N, 6, WIDTH) the children's low and high corners; node 0 is the root
    child: Ints  # (N, WIDTH) a node, or ~triangle


class Line(NamedTuple):
    """The points start + t * step, thickened by a margin."""

    from_low: Single  # start + margin
    from_high: Single  # start - margin
    inverse: Single  # 1 / step


def build_wide_tree(corners: Floats) -> WideTree:
    binary = build_tree(corners)
    return WideTree(*_link(binary, *_choose_children(binary)))


@kernel
def _choose_children(binary: BoxTree) -> tuple[Ints, Ints]:
    """Each node's children as nodes of `binary`, or -1; and the node that each of those becomes."""
    boxes, child = binary
    chosen = np.empty((len(child) // 2 + 1, WIDTH), np.int32)
    becomes, size = np.empty(len(child), np.int32), np.empty(len(child), np.float32)
    for old in range(len(child)):
        size[old] = 0.0 if child[old] >= 0 else -np.inf
        for axis in range(3):
            size[old] += boxes[old, axis + 3] - boxes[old, axis]
    chosen[0, 0] = 0
    node, count = 0, 1
    while node < count:
        slots = chosen[node]
        slots[1:] = -1
        for used in range(1, WIDTH):  # the largest box gives way to its two halves
            largest = 0
            for k in range(1, used):
                if size[slots[k]] > size[slots[largest]]:
                    largest = k
            left = child[slots[largest]]
            if left < 0:
                break
            slots[largest], slots[used] = left, left + 1
        for old in slots:
            if old >= 0 and child[old] >= 0:
                chosen[count, 0], becomes[old] = old, count
                count += 1
        node += 1
    return chosen[:count], becomes


@kernel
def _link(binary: BoxTree, chosen: Ints, becomes: Ints) -> tuple[Floats, Ints]:
    boxes = np.full((len(chosen), 6, WIDTH), _NOWHERE, np.float32)
    child = np.zeros((len(chosen), WIDTH), np.int32)
    for node in range(len(chosen)):
        for k in range(WIDTH):
            old = chosen[node, k]
            if old >= 0:
                child[node, k] = becomes[old] if binary.child[old] >= 0 else binary.child[old]
                for side in range(6):
                    boxes[node, side, k] = binary.boxes[old, side]
    return boxes, child


@inlined
def _single(x: float, y: float, z: float) -> Single:
    return np.float32(x), np.float32(y), np.float32(z)


@inlined
def line_along(start: Vector, step: Vector, margin: float) -> Line:
    return Line(
        _single(start[0] + margin, start[1] + margin, start[2] + margin),
        _single(start[0] - margin, start[1] - margin, start[2] - margin),
        _single(1.0 / (step[0] + 1e-30), 1.0 / (step[1] + 1e-30), 1.0 / (step[2] + 1e-30)),
    )


@intrinsic
def entered(_: Any, boxes: Any, node: Any, line: Any, reach: Any, entries: Any) -> Any:
    """A bit for each child of `node` whose box the line enters for some t from 0 to `reach`.

    Writes those t to `entries` (WIDTH,). numba does not vectorise so short a loop by itself.
    """
    if any(array.layout != "C" or array.dtype != float32 for array in (boxes, entries)):
        return None
    lanes = ir.VectorType(ir.FloatType(), WIDTH)
    from_first_lane = ir.VectorType(ir.IntType(32), WIDTH)(None)

    def write(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
        def rows_of(argument: int) -> Any:
            array = context.make_array(signature.args[argument])(context, code, arguments[argument])
            return code.bitcast(array.data, lanes.as_pointer())

        def in_all_lanes(value: Any) -> Any:
            vector = code.insert_element(lanes(None), value, ir.IntType(32)(0))
            return code.shuffle_vector(vector, vector, from_first_lane)

        def extreme(comparison: str, a: Any, b: Any) -> Any:
            return code.select(code.fcmp_ordered(comparison, a, b), a, b)

        node, line, reach = arguments[1:4]
        sides = code.gep(rows_of(0), [code.mul(node, node.type(6))])
        enters, leaves = lanes([0.0] * WIDTH), in_all_lanes(reach)
        for axis in range(3):
            *starts, inverse = (in_all_lanes(code.extract_value(line, [k, axis])) for k in range(3))
            low, high = (code.load(code.gep(sides, [node.type(axis + k)]), align=4) for k in (0, 3))
            a = code.fmul(code.fsub(low, starts[0]), inverse)
            b = code.fmul(code.fsub(high, starts[1]), inverse)
            enters = extreme(">", enters, extreme("<", a, b))
            leaves = extreme("<", leaves, extreme(">", a, b))
        code.store(enters, rows_of(4), align=4)
        inside = code.fcmp_ordered("<=", enters, code.fmul(leaves, lanes([_ROUNDING] * WIDTH)))
        return code.zext(code.bitcast(inside, ir.IntType(WIDTH)), node.type)

    return int64(boxes, int64, line, float32, entries), write


class Scratch(NamedTuple):
    """What a walk through the tree writes on."""

    pending: Ints  # (STACK_DEPTH,) nodes
    pending_entries: Floats  # (STACK_DEPTH,)
    entries: Floats  # (WIDTH,)


@inlined
def new_scratch() -> Scratch:
    pending_entries, entries = np.empty(STACK_DEPTH, np.float32), np.empty(WIDTH, np.float32)
    return Scratch(np.empty(STACK_DEPTH, np.int32), pending_entries, entries)


@lean_kernel
def near_segment(
    tree: WideTree, start: Vector, step: Vector, margin: float, scratch: Scratch, found: Ints
) -> int:
    """Put the triangles whose boxes come within `margin` of a segment in `found`; count them.

    The search ends when `found` is full.
    """
    line, pending = line_along(start, step, margin), scratch.pending
    pending[0] = 0
    depth, count = 1, 0
    while depth:
        depth -= 1
        node = pending[depth]
        bits = entered(tree.boxes, node, line, 1.0, scratch.entries)
        while bits:
            child = tree.child[node, trailing_zeros(bits)]
            bits &= bits - 1
            if child >= 0:
                pending[depth] = child
                depth += 1
                continue
            found[count] = ~child
            count += 1
            if count == len(found):
                return count
    return count
