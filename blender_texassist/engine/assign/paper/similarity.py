"""Two-way probe similarity and the material score (sections 3.1.2 and 3.1.3)."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import inlined, kernel, parallel_kernel, prange
from ...geometry.groups import maxima


class ProbeSets(NamedTuple):
    """The probes of some surfaces."""

    start: Ints  # (S + 1,)
    attributes: Floats  # (P, A) float32
    low: Floats  # (S, A) bounds, which rule out most pairs of surfaces at once
    high: Floats


def probe_sets(start: Ints, attributes: Floats) -> ProbeSets:
    count = len(start) - 1
    surface = np.repeat(np.arange(count), np.diff(start))
    low, high = -maxima(surface, -attributes, count), maxima(surface, attributes, count)
    return ProbeSets(start, attributes, low, high)


def thresholds(scene_deviation: Floats, examples: ProbeSets, gamma: float, tau: float) -> Floats:
    """How far each attribute may differ for one material, given all its examples."""
    # A material's own deviation is defined only once two surfaces use it.
    own = examples.attributes.std(axis=0, dtype=np.float64) if len(examples.low) > 1 else 0.0
    return np.maximum(gamma * scene_deviation, tau * own) + 1e-6


@inlined
def _may_match(a: ProbeSets, s: int, b: ProbeSets, t: int, limit: Floats) -> bool:
    for i in range(len(limit) - 1, -1, -1):
        if a.low[s, i] - b.high[t, i] > limit[i] or b.low[t, i] - a.high[s, i] > limit[i]:
            return False
    return True


@kernel
def _share_matched(these: Floats, those: Floats, limit: Floats) -> float:
    matched = 0
    for p in range(len(these)):
        for q in range(len(those)):
            i = 0
            while i < len(limit) and abs(these[p, i] - those[q, i]) <= limit[i]:
                i += 1
            if i == len(limit):
                matched += 1
                break
    return matched / len(these)


@kernel
def similarity(a: ProbeSets, s: int, b: ProbeSets, t: int, limit: Floats) -> float:
    these = a.attributes[a.start[s] : a.start[s + 1]]
    those = b.attributes[b.start[t] : b.start[t + 1]]
    one_way = _share_matched(these, those, limit)
    return one_way * _share_matched(those, these, limit) if one_way else 0.0


@parallel_kernel
def material_score(targets: ProbeSets, examples: ProbeSets, limit: Floats) -> Floats:
    """The sum of squared similarities between each target and one material's examples."""
    count, tasks = len(targets.low), 64
    score = np.zeros(count)
    for task in prange(tasks):
        for t in range(task, count, tasks):
            for e in range(len(examples.low)):
                if _may_match(targets, t, examples, e, limit):
                    score[t] += similarity(targets, t, examples, e, limit) ** 2
    return score
