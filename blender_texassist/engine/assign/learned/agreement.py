"""Giving one answer to the surfaces that belong together.

The second look says for each surface how likely it is to have the main material of its smooth
region, loose part, object and twins. Those that likely do are pooled, from the smallest whole
up, and all of a pool get its mean chances. A mean of calibrated chances is calibrated too.
"""

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import kernel
from .beliefs import CANDIDATES, Beliefs
from .groupings import WHOLES, Groups

# A surface follows a whole if the chance of that is high enough, once it has paid a share of the
# chance that it would give up. Without that price, pooling overrules sure guesses.
_FOLLOWS_AT = 0.5
_FOLLOWS_OBJECT_AT = 0.3  # a patchy object looks worse than a plain one in the wrong material
_PRICE = 0.8
_OBJECT, _TWINS = WHOLES.at("object", "twins")


def agree(
    beliefs: Beliefs, follows: Floats, groups: Groups, weight: Floats, known: Ints, materials: int
) -> tuple[Ints, Floats]:
    """Each surface's best materials and their chances.

    `follows` is (S, WHOLES), and `known` the material of each example, else -1.
    """
    keenness = _keenness(beliefs, follows, groups, weight, known, materials)
    pool = _find_pools(keenness, groups.wholes, known)
    return _pooled_chances(beliefs, pool, weight, materials)


@kernel
def _keenness(
    beliefs: Beliefs, follows: Floats, groups: Groups, weight: Floats, known: Ints, materials: int
) -> Floats:
    """(WHOLES, S): positive where a surface would rather have the whole's main material."""
    listed, chance = beliefs
    count = len(weight)
    best, best_chance = np.empty(count, np.int32), np.empty(count, np.float32)
    for s in range(count):
        place = 0
        for c in range(1, CANDIDATES):
            place = c if chance[s, c] > chance[s, place] else place
        best[s] = known[s] if known[s] >= 0 else listed[s, place]
        best_chance[s] = 1.0 if known[s] >= 0 else chance[s, place]
    keenness, votes = np.empty(groups.wholes.shape, np.float32), np.zeros(materials)
    for level in range(len(keenness)):
        whole, members = groups.wholes[level], groups.whole_members[level]
        is_one_of_several_objects = level == _OBJECT and whole.any()
        least = _FOLLOWS_OBJECT_AT if is_one_of_several_objects else _FOLLOWS_AT
        first = 0
        while first < count:
            end, main = first, best[members[first]]
            while end < count and whole[members[end]] == whole[members[first]]:
                s = members[end]
                votes[best[s]] += weight[s] * follows[s, level] * best_chance[s]
                main = best[s] if votes[best[s]] > votes[main] else main
                end += 1
            for i in range(first, end):
                s = members[i]
                given_up, total = best_chance[s], np.float32(1e-9)
                for c in range(CANDIDATES):
                    given_up -= chance[s, c] * np.float32(listed[s, c] == main)
                    total += chance[s, c]
                price = _PRICE * given_up / total  # among the materials that have examples
                keenness[level, s] = weight[s] * (follows[s, level] - least - price)
                votes[best[s]] = 0.0
            first = end
    return keenness


@kernel
def _find_pools(keenness: Floats, wholes: Ints, known: Ints) -> Ints:
    """For each surface, the surface that names its pool. Examples stay alone."""
    count = len(known)
    pool = np.arange(count)
    for level in range(len(wholes)):
        of_pool, whole = np.zeros(count), wholes[level].copy()
        for s in range(count):
            of_pool[pool[s]] += keenness[level, s]
        size = np.zeros(count, np.int64)
        if level == _TWINS:
            # A pool may hold several kinds of twin. It joins only pools of the very same kinds.
            for s in range(count):
                whole[pool[s]] = min(whole[pool[s]], wholes[level, s])
                size[pool[s]] += wholes[level, s] + 1
        first_pool, joined = np.full(count, -1), np.arange(count)
        for p in range(count):
            if pool[p] == p and of_pool[p] > 0.0 and known[p] < 0:
                if first_pool[whole[p]] < 0:
                    first_pool[whole[p]] = p
                elif size[first_pool[whole[p]]] == size[p]:
                    joined[p] = first_pool[whole[p]]
        for s in range(count):
            pool[s] = joined[pool[s]]
    return pool


@kernel
def _pooled_chances(
    beliefs: Beliefs, pool: Ints, weight: Floats, materials: int
) -> tuple[Ints, Floats]:
    count = len(pool)
    # Each pool as a linked list that starts at the surface which names it.
    following = np.full(count, -1)
    for s in range(count):
        if pool[s] != s:
            following[s], following[pool[s]] = following[pool[s]], s
    material = np.full((count, CANDIDATES), -1, np.int32)
    chance = np.zeros((count, CANDIDATES), np.float32)
    sums, listed = np.zeros(materials), np.empty(materials, np.int32)
    for first in range(count):
        if pool[first] != first:
            continue
        total, found, s = 0.0, 0, first
        while s >= 0:
            total += weight[s]
            for c in range(CANDIDATES):
                m = beliefs.material[s, c]
                if m >= 0:
                    if sums[m] == 0.0:
                        listed[found] = m
                        found += 1
                    sums[m] += weight[s] * (beliefs.chance[s, c] + 1e-20)
            s = following[s]
        for i in range(found):
            m = listed[i]
            mean, sums[m] = np.float32(sums[m] / total), 0.0
            for c in range(CANDIDATES):  # an insertion sort
                if mean > chance[first, c] or material[first, c] < 0:
                    chance[first, c], mean = mean, chance[first, c]
                    material[first, c], m = m, material[first, c]
                    if m < 0:
                        break
    for s in range(count):
        for c in range(CANDIDATES):
            material[s, c], chance[s, c] = material[pool[s], c], chance[pool[s], c]
    return material, chance
