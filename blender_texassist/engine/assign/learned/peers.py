"""For each surface, the few others that most likely share its material, whatever that is."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Floats, Ints
from ...compiling import lean_kernel, parallel_kernel, prange, thread_count
from ...progress import Steps, batches
from .description.contacts import CONTACTS
from .description.descriptors import TRAITS, Descriptors
from .networks import BLOCK, Head
from .pairs import ASPECTS, score_block, scratch_for

PEERS = 8


class Peers(NamedTuple):
    other: Ints  # (S, PEERS)
    score: Floats  # (S, PEERS) log-odds
    contact_score: Floats  # (S, CONTACTS) the same for the surfaces that it touches


def find_peers(
    descriptors: Descriptors,
    head: Head,
    mix: Floats,
    keys: Floats,
    target_bias: Floats,
    example_bias: Floats,
) -> Steps[Peers]:
    """Scores one block of candidates a surface: contacts, theirs, copies and nearby lookalikes."""
    count, touching, traits = len(keys), descriptors.contacts.other, descriptors.traits
    centre = descriptors.extent.centre
    shape = traits[:, TRAITS.at("rise", "width", "length")]
    space = np.column_stack([centre * (1, 1, 2), shape * (4, 2, 2)])
    tree = KDTree(space, balanced_tree=False)
    order = np.lexsort((np.round(centre[:, 2], 2), descriptors.copies))
    place = np.argsort(order)
    peers = Peers(
        np.empty((count, PEERS), np.int32),
        np.empty((count, PEERS), np.float32),
        np.empty((count, CONTACTS), np.float32),
    )
    for progress, part in batches("Comparing surfaces", count, 8192):
        yield progress
        alike = np.minimum(tree.query(space[part], k=20, workers=thread_count())[1], count - 1)
        copies = order[(place[part, None] + np.r_[-6:0, 1:7]) % count]
        beyond = touching[touching[part, :5], :4].reshape(-1, 20)
        candidates = np.hstack([touching[part], alike, copies, beyond]).astype(np.int32)
        _choose(head, mix, keys, target_bias, example_bias, candidates, part.start, peers)
    return peers


@parallel_kernel
def _choose(
    head: Head,
    mix: Floats,
    keys: Floats,
    target_bias: Floats,
    example_bias: Floats,
    candidates: Ints,
    first: int,
    peers: Peers,
) -> None:
    for task in prange((len(candidates) + 63) // 64):
        scratch, scores = scratch_for(head)
        key_block = np.empty((keys.shape[1], BLOCK), np.float32)
        bias_block = np.empty((target_bias.shape[1], BLOCK), np.float32)
        for row in range(64 * task, min(64 * task + 64, len(candidates))):
            s = first + row
            _gather(keys, candidates[row], key_block)
            _gather(target_bias, candidates[row], bias_block)
            score_block(head, key_block, bias_block, keys[s], example_bias[s], scratch, scores)
            _keep_best(scores, mix, candidates[row], s, peers)


@lean_kernel
def _gather(values: Floats, rows: Ints, block: Floats) -> None:
    for i in range(BLOCK):
        source = values[rows[i]]
        for d in range(len(source)):
            block[d, i] = source[d]


@lean_kernel
def _keep_best(scores: Floats, mix: Floats, candidates: Ints, s: int, peers: Peers) -> None:
    score = scores[0]
    for i in range(BLOCK):
        total = np.float32(0.0)
        for k in range(ASPECTS):
            total += mix[k] * scores[k, i]
        score[i] = total if candidates[i] != s else -30.0
    for i in range(CONTACTS):
        peers.contact_score[s, i] = score[i]
    for rank in range(PEERS):
        best = np.argmax(score)
        peers.other[s, rank], peers.score[s, rank] = candidates[best], score[best]
        for i in range(BLOCK):
            score[i] = np.float32(-30.0) if candidates[i] == candidates[best] else score[i]
