"""Counting the votes within each group of surfaces, and how pure each grouping has been."""

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import lean_kernel, parallel_kernel, prange
from .beliefs import CANDIDATES, Votes
from .columns import Columns, each
from .groupings import GROUPINGS, WHOLES, Groups

# For one candidate: its share of the group's votes and of its examples, and the others' examples.
TALLIES = Columns("votes", "examples_for", "examples_against")
_VOTES, _FOR, _AGAINST = TALLIES.at("votes", "examples_for", "examples_against")
TALLY_COUNT = len(TALLIES)

# Of a grouping's groups with examples: how many there are, the share whose examples differ,
# and the share whose examples agree although they are in several smooth regions.
_PURITY = Columns("shown", "mixed", "pure")
_SHOWN, _MIXED, _PURE = _PURITY.at("shown", "mixed", "pure")
TRUST = Columns(*each(GROUPINGS.names, _PURITY.names))


def count_votes(
    groups: Groups, weight: Floats, votes: Votes, candidates: Ints, materials: int
) -> tuple[Floats, Floats]:
    """The tallies (A, S, TALLIES, CANDIDATES) of the active groupings, and (TRUST,)."""
    active = len(groups.grouping)
    tallies = np.empty((active, len(candidates), TALLY_COUNT, CANDIDATES), np.float32)
    counts = np.zeros((active, len(_PURITY)))
    region = groups.wholes[WHOLES["region"]]
    _count(groups, region, weight, votes, candidates, materials, tallies, counts)
    trust = np.zeros((len(GROUPINGS), len(_PURITY)), np.float32)
    trust[groups.grouping] = counts / (counts[:, _SHOWN, None] + 2.0)
    trust[groups.grouping, _SHOWN] = np.log1p(np.minimum(counts[:, _SHOWN], 100.0)) / 4.0
    return tallies, trust.ravel()


@parallel_kernel
def _count(
    groups: Groups,
    region: Ints,
    weight: Floats,
    votes: Votes,
    candidates: Ints,
    materials: int,
    tallies: Floats,
    counts: Floats,
) -> None:
    for g in prange(len(tallies)):
        sums = np.zeros((2, materials + 1), np.float32)
        members, start = groups.members[g], groups.start[g]
        _count_one(members, start, region, weight, votes, candidates, sums, tallies[g], counts[g])


@lean_kernel
def _count_one(
    members: Ints,
    start: Ints,
    region: Ints,
    weight: Floats,
    votes: Votes,
    candidates: Ints,
    sums: Floats,
    out: Floats,
    counts: Floats,
) -> None:
    # One place past the materials stays 0, for the candidate -1.
    voted, shown, nobody = sums[0], sums[1], sums.shape[1] - 1
    material, chance, certain = votes
    for group in range(len(members)):
        first, end = start[group], start[group + 1]
        if first == end:
            break
        if end - first == 1:
            alone = np.uint64(members[first])
            for k in range(TALLY_COUNT):
                for c in range(CANDIDATES):
                    out[alone, k, c] = 0.0
            continue
        total, examples = np.float32(0.0), np.float32(0.0)
        last_example, several_regions = -1, False
        for i in range(first, end):
            s = np.uint64(members[i])
            voted[np.uint64(material[s])] += weight[s] * chance[s]
            total += weight[s]
            if certain[s]:
                shown[material[s]] += 1.0
                examples += np.float32(1.0)
                several_regions |= last_example >= 0 and region[last_example] != region[s]
                last_example = members[i]
        if last_example >= 0:
            mixed = shown[material[last_example]] < examples
            counts[_SHOWN] += 1.0
            counts[_MIXED] += mixed
            counts[_PURE] += several_regions and not mixed
        per_example = np.float32(1.0) / (examples + np.float32(0.5))
        for i in range(first, end):
            s = np.uint64(members[i])
            per_vote = np.float32(1.0) / (total - np.float32(0.7) * weight[s])
            own = weight[s] * chance[s]
            for c in range(CANDIDATES):
                m = np.uint64(candidates[s, c] if candidates[s, c] >= 0 else nobody)
                is_own = np.float32(candidates[s, c] == material[s])
                out[s, _VOTES, c] = (voted[m] - is_own * own) * per_vote
                out[s, _FOR, c] = shown[m] * per_example
                out[s, _AGAINST, c] = (examples - shown[m]) * per_example
        for i in range(first, end):
            m = np.uint64(material[np.uint64(members[i])])
            voted[m] = shown[m] = 0.0
