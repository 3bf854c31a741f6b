"""Measuring two scenes by the same unit, whatever scale each was saved at."""

import numpy as np

from ..arrays import Floats
from .layout import Layout

_FURTHEST = np.log(3.0)  # the scenes' own units are taken to be at most this far off


def _shapes(layout: Layout) -> tuple[Floats, Floats, Floats]:
    """A number for the outline and tilt, the log size, and a weight, for each kind of surface."""
    area, perimeter, _, normal, _, _ = layout.extent
    outline = np.log(perimeter / np.sqrt(area) + 1.0) + 0.371 * normal[:, 2]
    kinds = np.unique(np.round(outline * 3e3) + 1j * np.round(np.log(area) * 1.5e3))
    size = kinds.imag / 3e3
    return kinds.real / 3e3, size, np.exp(np.minimum(size, 1.0) / 2.0)


def shared_unit(layout: Layout, reference: Layout) -> float:
    """The unit under which the parts that two scenes have in common are the same size.

    Surfaces of equal outline vote for the ratio of their sizes. With no clear winner the
    scene keeps its own unit.
    """
    (outline, size, weight), (their_outline, their_size, _) = _shapes(layout), _shapes(reference)
    first, end = np.searchsorted(their_outline, outline + [[-5e-4], [5e-4]])
    matches = np.where(end - first <= 16, end - first, 0)  # a square says little
    ours = np.repeat(np.arange(len(size)), matches)
    theirs = np.arange(len(ours)) - np.repeat(np.cumsum(matches) - matches - first, matches)
    shift, vote = size[ours] - their_size[theirs], weight[ours] / matches[ours]
    order = np.argsort(shift)
    shift, total = shift[order], np.concatenate(([0.0], np.cumsum(vote[order])))
    low, high = np.searchsorted(shift, shift + [[-1e-3], [1e-3]])
    support = (total[high] - total[low]) * np.maximum(1.0 - (shift / _FURTHEST) ** 2, 0.0)
    if not len(support) or support.max() < 0.03 * weight.sum():
        return layout.unit
    best = np.argmax(support)
    return float(layout.unit * np.exp(np.median(shift[low[best] : high[best]])))
