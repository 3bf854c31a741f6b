"""The fixed links over which surfaces hear of each other's materials."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.groups import components
from .description.descriptors import Descriptors
from .peers import Peers

# "alike" is any contact, weighted by the pair score of the two surfaces.
CONTACT_KINDS = ("smooth", "concave", "convex", "alike")
SIDES = 3  # below, beside, above


class Surroundings(NamedTuple):
    contact: Ints  # (S, CONTACTS)
    contact_count: Ints  # (S,)
    contact_weight: Floats  # (S, CONTACTS, CONTACT_KINDS)
    contact_share: Floats  # (S, CONTACTS) of its border
    contact_side: Ints  # (S, CONTACTS)
    peer: Ints  # (S, PEERS)
    peer_weight: Floats  # (S, PEERS)
    weight: Floats  # (S,) how much its vote counts in a group
    traits: Floats  # (S, TRAITS)


def gather_surroundings(descriptors: Descriptors, peers: Peers) -> Surroundings:
    contacts = descriptors.contacts
    share = contacts.length / (contacts.length.sum(axis=1, keepdims=True) + np.float32(1e-9))
    alike = _chance(peers.contact_score)
    kinds = (contacts.facing > 0.81, contacts.folding > 0.3, contacts.folding < -0.3, alike)
    peer_weight = _chance(peers.score)
    peer_weight /= peer_weight.sum(axis=1, keepdims=True) + np.float32(0.5)
    return Surroundings(
        contacts.other,
        (contacts.length > 0).sum(axis=1).astype(np.int32),
        np.stack([share * kind for kind in kinds], axis=2),
        share,
        (1 + (contacts.rise > 0.47) - (contacts.rise < -0.47)).astype(np.int32),
        peers.other,
        peer_weight,
        np.sqrt(descriptors.area).astype(np.float32),
        descriptors.traits,
    )


def alike_contacts(descriptors: Descriptors, peers: Peers) -> Ints:
    """The groups that form over contacts whose pair score is sure."""
    a, slot = np.nonzero(_chance(peers.contact_score) > 0.8)
    return components(len(descriptors.area), a, descriptors.contacts.other[a, slot])


def _chance(log_odds: Floats) -> Floats:
    return 1.0 / (1.0 + np.exp(-np.clip(log_odds, -30.0, 30.0)))
