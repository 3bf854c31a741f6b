"""A binary tree of bounding boxes over triangles."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import kernel

STACK_DEPTH = 128
_BITS = 20


class BoxTree(NamedTuple):
    boxes: Floats  # (2T - 1, 6) low and high corner; node 0 is the root
    child: Ints  # (2T - 1,) the first of two adjacent children, or ~triangle at a leaf


def build_tree(corners: Floats) -> BoxTree:
    boxes, codes = _boxes_and_codes(corners)
    order = np.argsort(codes)
    return BoxTree(*_split(boxes, codes[order], order))


@kernel
def _boxes_and_codes(corners: Floats) -> tuple[Floats, Ints]:
    boxes = np.empty((len(corners), 6))
    reach = 1e-300
    for t in range(len(corners)):
        for axis in range(3):
            a, b, c = corners[t, 0, axis], corners[t, 1, axis], corners[t, 2, axis]
            boxes[t, axis], boxes[t, axis + 3] = min(a, b, c), max(a, b, c)
            reach = max(reach, -boxes[t, axis], boxes[t, axis + 3])
    codes = np.zeros(len(corners), np.int64)
    for t in range(len(corners)):
        size = 0.0
        for axis in range(3):
            middle = (boxes[t, axis] + boxes[t, axis + 3]) / (4.0 * reach) + 0.5
            cell = int(middle * (2**_BITS - 1))
            size = max(size, boxes[t, axis + 3] - boxes[t, axis])
            for bit in range(_BITS):
                codes[t] |= (cell >> bit & 1) << (3 * bit + axis)
        # Large triangles get a subtree of their own, or they would bloat the boxes of small ones.
        if size > 4.0:
            codes[t] |= 1 << (3 * _BITS)
    return boxes, codes


@kernel
def _split(leaf_boxes: Floats, codes: Ints, order: Ints) -> tuple[Floats, Ints]:
    count = 2 * len(codes) - 1
    first, last = np.zeros(count, np.int32), np.full(count, len(codes) - 1, np.int32)
    child, boxes = np.empty(count, np.int32), np.empty((count, 6), np.float32)
    pending = np.zeros(STACK_DEPTH, np.int32)
    depth, used = 1, 1
    while depth:
        depth -= 1
        node = pending[depth]
        low, high = first[node], last[node]
        if low == high:
            child[node] = ~order[low]
            continue
        cut, beyond = (low + high) // 2, high
        if codes[low] != codes[high]:
            cut = low
            while beyond - cut > 1:  # find where the highest differing bit turns on
                middle = (cut + beyond) // 2
                if codes[middle] ^ codes[low] < codes[middle] ^ codes[high]:
                    cut = middle
                else:
                    beyond = middle
        child[node] = used
        first[used], last[used], first[used + 1], last[used + 1] = low, cut, cut + 1, high
        pending[depth], pending[depth + 1] = used + 1, used
        depth, used = depth + 2, used + 2
    for node in range(count - 1, -1, -1):
        left = child[node]
        for axis in range(6):
            if left < 0:
                boxes[node, axis] = leaf_boxes[~left, axis]
            elif axis < 3:
                boxes[node, axis] = min(boxes[left, axis], boxes[left + 1, axis])
            else:
                boxes[node, axis] = max(boxes[left, axis], boxes[left + 1, axis])
    return boxes, child
