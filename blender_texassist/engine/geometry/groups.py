"""Items that are numbered into groups."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..arrays import Floats, Ints
from ..compiling import kernel


def components(count: int, a: Ints, b: Ints) -> Ints:
    """The group of each of `count` items, where each a[i] is joined to b[i]."""
    links = coo_array((np.ones(len(a), np.bool_), (a, b)), shape=(count, count))
    labels: Ints = connected_components(links, directed=False)[1]
    return labels


def renumbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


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
