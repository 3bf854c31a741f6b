"""Items that are numbered into groups."""

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import inlined, kernel


def components(count: int, a: Ints, b: Ints) -> Ints:
    """The group of each of `count` items, where each a[i] is joined to b[i].

    Groups are numbered in the order of their first items.
    """
    return _union_find(count, np.ascontiguousarray(a, np.int32), np.ascontiguousarray(b, np.int32))


@inlined
def _root(parent: Ints, item: int) -> int:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@kernel
def _union_find(count: int, a: Ints, b: Ints) -> Ints:
    parent = np.arange(count, dtype=np.int32)
    for i in range(len(a)):
        one, other = _root(parent, a[i]), _root(parent, b[i])
        parent[max(one, other)] = min(one, other)
    group, found = np.empty(count, np.int32), 0
    for item in range(count):
        if parent[item] == item:
            group[item] = found
            found += 1
        else:
            group[item] = group[parent[item]]
    return group


def renumbered(labels: Ints) -> Ints:
    """Number the distinct labels from 0, in their order."""
    is_whole = labels.dtype.kind == "i" and len(labels)
    if is_whole and np.ptp(labels) < 4 * len(labels):  # then counting is far quicker than sorting
        shifted = labels - labels.min()
        return (np.cumsum(np.bincount(shifted) > 0, dtype=np.int32) - 1)[shifted]
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def sorted_by(labels: Ints) -> Ints:
    """The items in the order of their groups, and within a group in their own."""
    return _counting_sort(labels.astype(np.int32, copy=False), starts(labels, 0))


@kernel
def _counting_sort(labels: Ints, next_place: Ints) -> Ints:
    order = np.empty(len(labels), np.int64)
    for item in range(len(labels)):
        order[next_place[labels[item]]] = item
        next_place[labels[item]] += 1
    return order


def intersected(first: Ints, *others: Ints) -> Ints:
    """Number the items so that those which agree in all the labels share a number."""
    group = renumbered(first)
    for labels in others:
        group = renumbered(group.astype(np.int64) * len(group) + renumbered(labels))
    return group


def totals(labels: Ints, values: Floats) -> Floats:
    """The sum of `values` in each group."""
    return np.bincount(labels, values).astype(np.float64, copy=False)


def heaviest(labels: Ints, weight: Floats) -> Ints:
    """The item of most weight in each group. Every label from 0 up must be in use."""
    order = np.argsort(weight, kind="stable")
    item = np.empty(int(labels.max()) + 1, np.int64)
    item[labels[order]] = order
    return item


def starts(labels: Ints, count: int) -> Ints:
    """Once the items are sorted by label, group g is starts[g]:starts[g + 1]."""
    return np.concatenate(([0], np.cumsum(np.bincount(labels, minlength=count))))


@kernel
def maxima(labels: Ints, values: Floats, count: int) -> Floats:
    """The largest of each column of `values` (N, D) in each group, (count, D)."""
    result = np.full((count, values.shape[1]), -np.inf)
    for i in range(len(labels)):
        for d in range(values.shape[1]):
            result[labels[i], d] = max(result[labels[i], d], values[i, d])
    return result
