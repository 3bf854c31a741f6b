"""The ways of sorting surfaces into groups that may each be of one material."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.groups import intersected, renumbered, sorted_by, starts
from ..cues import colour_of
from .columns import Columns, Measures, each
from .description.descriptors import FEATURES, Descriptors, log_of
from .description.parts import PART_FEATURES, Parts
from .description.regions import runs

GROUPINGS = Columns(
    *("plane", "smooth", "band", "equal_surfaces", "alike_contacts"),
    *("part", "object", "namesakes", "family", "equal_parts", "equal_faces", "equal_objects"),
    *("placeholder", "colour"),
)
# The groups that may be given one material as a whole. Each of the first three lies in the next.
# Twins are the same face of equal objects of one name.
WHOLES = Columns("region", "part", "object", "twins")

_OF_THE_SURFACE = ("flatness", "width", "border.flat", "border.concave", "behind", "hits")
_OF_THE_PART = ("part.surfaces", "part.largest", "part.solidity", "share_of_object", "siblings")
# What the second look is told of a surface whatever the examples are.
STANDING = Columns(
    *each(GROUPINGS.names, ["share_of_scene", "own_share"]), *_OF_THE_SURFACE, *_OF_THE_PART
)


class Groups(NamedTuple):
    """Only the A groupings that tell this scene's surfaces apart: a level has no objects."""

    grouping: Ints  # (A,) columns of GROUPINGS
    members: Ints  # (A, S) the surfaces, sorted by group
    start: Ints  # (A, S + 1) where each group begins among them, padded with S
    wholes: Ints  # (WHOLES, S)
    whole_members: Ints  # (WHOLES, S) the surfaces, sorted by whole


def find_groups(
    descriptors: Descriptors, parts: Parts, alike_contacts: Ints
) -> tuple[Groups, Floats]:
    """Also returns (S, STANDING)."""
    count, weight = len(descriptors.area), np.sqrt(descriptors.area)
    labels = _labels(descriptors, parts) | {"alike_contacts": alike_contacts}
    active = [name for name in GROUPINGS.names if _says_something(name, labels)]
    measures: Measures = dict.fromkeys(STANDING.names, np.zeros(count))
    for name in active:
        group_weight = np.bincount(labels[name], weight)[labels[name]]
        measures[f"{name}.share_of_scene"] = -log_of(group_weight / weight.sum(), 1e-3) / 3.0
        measures[f"{name}.own_share"] = -log_of(weight / group_weight, 1e-2) / 3.0
    measures |= {name: descriptors.features[:, FEATURES[name]] for name in _OF_THE_SURFACE}
    measures |= {name: parts.features[parts.part, PART_FEATURES[name]] for name in _OF_THE_PART}
    members = {name: sorted_by(labels[name]) for name in {*active, *WHOLES.names}}
    groups = Groups(
        np.array(GROUPINGS.at(*active), np.int32),
        np.array([members[name] for name in active], np.int32).reshape(-1, count),
        np.array([starts(labels[x], count) for x in active], np.int32).reshape(-1, count + 1),
        np.array([labels[name] for name in WHOLES.names], np.int32),
        np.array([members[name] for name in WHOLES.names], np.int32),
    )
    return groups, STANDING.stack(measures)


def _says_something(name: str, labels: Mapping[str, Ints]) -> bool:
    return bool(labels[name].any()) or name == "part"


def _labels(descriptors: Descriptors, parts: Parts) -> dict[str, Ints]:
    extent, regions, names = descriptors.extent, descriptors.regions, parts.names
    owner = parts.owner[parts.part]
    equal_parts = parts.equal_parts[parts.part]
    equal_faces = intersected(equal_parts, runs(np.log(extent.area), 1.1e-3))
    namesakes = intersected(names.stem.key, names.family.key)[owner]
    stems = renumbered(names.stem.key)[owner]
    equal_objects = parts.equal_objects[owner]
    tilt = runs(extent.normal[:, 2], 0.011)
    return {
        "plane": regions.plane,
        "smooth": regions.smooth,
        "band": regions.band,
        "equal_surfaces": descriptors.copies,
        "region": intersected(regions.smooth, parts.part),
        "part": parts.part,
        "object": owner,
        "namesakes": namesakes,
        "family": renumbered(names.family.key)[owner],
        "equal_parts": equal_parts,
        "equal_faces": equal_faces,
        "equal_objects": equal_objects,
        "twins": intersected(equal_faces, equal_objects, stems, tilt, parts.placeholder),
        "placeholder": _by_stamp(parts.placeholder),
        "colour": _by_stamp(colour_of(parts.placeholder)),
    }


def _by_stamp(stamps: Ints) -> Ints:
    """Surfaces without a stamp have nothing in common for that, so each is a group."""
    if not stamps.any():
        return stamps
    return renumbered(np.where(stamps == 0, -1 - np.arange(len(stamps)), stamps))
