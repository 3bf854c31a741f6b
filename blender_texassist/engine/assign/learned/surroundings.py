"""The fixed links and groups over which surfaces hear of each other's materials."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.groups import components, starts
from .descriptors import Descriptors
from .peers import Peers

CONTACT_KINDS = 4  # flat, concave, convex, and any but weighted by how alike the two are
SIDES = 3  # below, beside, above
GROUPINGS = 8
TRAITS = 8


class Surroundings(NamedTuple):
    contact: Ints  # (S, CONTACTS)
    contact_count: Ints  # (S,)
    contact_weight: Floats  # (S, CONTACTS, CONTACT_KINDS)
    contact_share: Floats  # (S, CONTACTS) of its border
    contact_side: Ints  # (S, CONTACTS)
    peer: Ints  # (S, PEERS)
    peer_weight: Floats  # (S, PEERS)
    members: Ints  # (GROUPINGS, S) the surfaces, sorted by group
    group_start: Ints  # (GROUPINGS, S + 1), padded with S
    weight: Floats  # (S,) how much its vote counts in a group
    traits: Floats  # (S, TRAITS)


def gather_surroundings(descriptors: Descriptors, peers: Peers) -> Surroundings:
    contacts, count = descriptors.contacts, len(descriptors.area)
    share = contacts.length / (contacts.length.sum(axis=1, keepdims=True) + np.float32(1e-9))
    alike = _chance(peers.contact_score)
    kinds = (contacts.facing > 0.81, contacts.folding > 0.3, contacts.folding < -0.3, alike)
    peer_weight = _chance(peers.score)
    peer_weight /= peer_weight.sum(axis=1, keepdims=True) + np.float32(0.5)

    a, slot = np.nonzero(alike > 0.8)
    b, rank = np.nonzero(peers.score[:, :3] > 2.0)
    groupings = [
        *descriptors.regions[:5],
        descriptors.copies,
        components(count, a, contacts.other[a, slot]),
        components(count, b, peers.other[b, rank]),
    ]
    return Surroundings(
        contacts.other,
        (contacts.length > 0).sum(axis=1).astype(np.int32),
        np.stack([share * kind for kind in kinds], axis=2),
        share,
        (1 + (contacts.rise > 0.47) - (contacts.rise < -0.47)).astype(np.int32),
        peers.other,
        peer_weight,
        np.array([np.argsort(group, kind="stable") for group in groupings], np.int32),
        np.array([starts(group, count) for group in groupings], np.int32),
        np.sqrt(descriptors.area).astype(np.float32),
        descriptors.traits,
    )


def _chance(log_odds: Floats) -> Floats:
    return 1.0 / (1.0 + np.exp(-np.clip(log_odds, -30.0, 30.0)))
