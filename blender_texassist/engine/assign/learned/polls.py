"""Counting the votes within each group of surfaces."""

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import lean_kernel, parallel_kernel, prange
from .beliefs import CANDIDATES, Votes
from .surroundings import GROUPINGS, Surroundings


@parallel_kernel
def poll_groups(around: Surroundings, votes: Votes, candidates: Ints, materials: int) -> Floats:
    """(GROUPINGS, S, 3, CANDIDATES): each candidate's share of the votes of the surface's group,
    its share of the group's examples, and the other examples' share."""
    result = np.empty((GROUPINGS, len(candidates), 3, CANDIDATES), np.float32)
    for g in prange(GROUPINGS):
        _poll(
            around.members[g],
            around.group_start[g],
            around.weight,
            votes,
            candidates,
            np.zeros(materials + 1),
            np.zeros(materials + 1, np.float32),
            result[g],
        )
    return result


@lean_kernel
def _poll(
    members: Ints,
    start: Ints,
    weight: Floats,
    votes: Votes,
    candidates: Ints,
    voted: Floats,
    shown: Floats,
    out: Floats,
) -> None:
    materials = len(voted) - 1
    material, chance, certain = votes
    for group in range(len(members)):
        first, end = start[group], start[group + 1]
        if first == end:
            break
        if end - first == 1:
            for k in range(3):
                for c in range(CANDIDATES):
                    out[members[first], k, c] = 0.0
            continue
        total, examples = 0.0, np.float32(0.0)
        for i in range(first, end):
            s = np.uint64(members[i])
            voted[material[s]] += weight[s] * chance[s]
            shown[material[s]] += certain[s]
            total, examples = total + weight[s], examples + certain[s]
        per_example = np.float32(1.0) / (examples + np.float32(0.5))
        for i in range(first, end):
            s = np.uint64(members[i])
            per_vote = 1.0 / (total - 0.7 * weight[s])
            for c in range(CANDIDATES):
                m = np.uint64(candidates[s, c] if candidates[s, c] >= 0 else materials)
                out[s, 0, c] = (
                    voted[m] - (candidates[s, c] == material[s]) * weight[s] * chance[s]
                ) * per_vote
                out[s, 1, c] = shown[m] * per_example
                out[s, 2, c] = (examples - shown[m]) * per_example
        for i in range(first, end):
            voted[material[members[i]]] = shown[material[members[i]]] = 0.0
