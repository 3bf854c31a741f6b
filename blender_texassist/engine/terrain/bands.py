"""Fitting height and slope bands to a few examples."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints

HEIGHT, SLOPE = 0, 1
_MISTAKE = 1.5  # a band costs 1, so a stray example is ignored if it would need two more
_CUTS_TRIED = 2  # on each axis
_MOST_EXAMPLES = 600
_MOST_CUTS_DEEP = 6
_CROSSING = 0.2  # the weight that two neighbouring tents have where they meet


class Band(NamedTuple):
    label: int
    low: tuple[float, ...]  # height and slope; infinite where nothing lies beyond
    high: tuple[float, ...]


class _Cut(NamedTuple):
    axis: int
    at: float
    below: "_Tree"
    above: "_Tree"


_Tree = _Cut | int


def fit_bands(examples: Floats, labels: Ints) -> list[Band]:
    """The fewest boxes that tell the (N, 2) examples apart, with borders midway between them."""
    share = _MOST_EXAMPLES // (labels.max() + 1)
    members = (np.flatnonzero(labels == label) for label in np.unique(labels))
    kept = np.concatenate([x[:: math.ceil(len(x) / share)] for x in members])
    examples = examples[kept]
    labels = labels[kept]
    spans = np.maximum(np.ptp(examples, axis=0), 1e-9)

    @cache
    def best(group: tuple[int, ...], depth: int) -> tuple[float, _Tree]:
        items = np.array(group)
        counts = np.bincount(labels[items])
        # A mistake weighs less among many examples, and a material's only example is never one.
        weights = np.where(totals == 1, 10.0, _MISTAKE * np.minimum(1.0, 20 / totals))
        lost = counts * weights[: len(counts)]
        found: tuple[float, _Tree] = 1.0 + lost.sum() - lost.max(), int(lost.argmax())
        if not depth or found[0] <= 2.0:  # any cut makes two bands, which cost 2
            return found
        for axis in (HEIGHT, SLOPE):
            for at, gap in _promising_cuts(examples[items, axis], labels[items], spans[axis]):
                is_below = examples[items, axis] < at
                (a, below), (b, above) = (
                    best(tuple(items[side].tolist()), depth - 1) for side in (is_below, ~is_below)
                )
                cost = a + b - 0.1 * gap  # of two equal fits, the one with wider gaps
                if cost < found[0]:
                    found = cost, _Cut(axis, at, below, above)
        return found

    totals = np.maximum(np.bincount(labels), 1)
    tree = best(tuple(range(len(labels))), min(len(totals) + 1, _MOST_CUTS_DEEP))[1]
    return _leaves(tree, (-np.inf, -np.inf), (np.inf, np.inf))


def _promising_cuts(values: Floats, labels: Ints, span: float) -> list[tuple[float, float]]:
    order = np.argsort(values)
    values = values[order]
    below = np.cumsum(np.eye(labels.max() + 1)[labels[order]], axis=0)
    gaps = np.diff(values) / span
    sides = below[:-1], below[-1] - below[:-1]
    purity = sum((side**2).sum(axis=1) / side.sum(axis=1) for side in sides) + gaps
    changes = np.flatnonzero((gaps > 1e-6) & (np.diff(labels[order]) != 0))
    places = changes if len(changes) else np.flatnonzero(gaps > 1e-6)
    chosen = places[np.argsort(-purity[places])[:_CUTS_TRIED]]
    return [((values[i] + values[i + 1]) / 2, gaps[i]) for i in chosen]


def _leaves(tree: _Tree, low: tuple[float, ...], high: tuple[float, ...]) -> list[Band]:
    if not isinstance(tree, _Cut):
        return [Band(tree, low, high)]
    top, bottom = (tuple(tree.at if k == tree.axis else x[k] for k in (0, 1)) for x in (high, low))
    return _leaves(tree.below, low, top) + _leaves(tree.above, bottom, high)


def tent(band: Band, lowest: float, highest: float) -> tuple[float, float, float]:
    """Return (min, optimal, max), such that neighbouring bands cross on their border."""
    low = max(band.low[HEIGHT], lowest)
    high = min(band.high[HEIGHT], highest)
    middle, reach = (low + high) / 2, max(high - low, 0.0) / 2 / (1 - _CROSSING)
    return middle - reach, middle, middle + reach
