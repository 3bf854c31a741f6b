"""Between the faces that artists edit and the surfaces that are ranked.

A face may show in several surfaces: mirrored, solidified or instanced.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Bools, Floats, Ints
from ..compiling import kernel
from ..geometry.groups import sorted_by, totals
from .layout import Layout
from .ranking import Examples, Ranking

# For a target on the same surface as an example: about the share of area that automatic
# surfaces get right.
SAME_SURFACE_CONFIDENCE = 0.97


class FaceMap(NamedTuple):
    """One entry for each face in each surface, sorted by face."""

    face: Ints
    surface: Ints
    area: Floats
    centre: Floats


class Choice(NamedTuple):
    """All by face."""

    material: Ints  # -1 for none
    confidence: Floats
    surface: Ints  # where the choice was made; -1 for a face that is nowhere to be seen


def map_faces(layout: Layout, source: Ints) -> FaceMap:
    """`source` is the editable face of each Soup.face, or -1."""
    shell, face = layout.shell, source[layout.face].astype(np.int64)
    # Triangles are sorted by surface, so after this they are by face and then by surface.
    order = sorted_by(face + 1)
    keys = (face * layout.count + shell.surface)[order]
    is_new = np.append(True, keys[1:] != keys[:-1])
    pairs, entry = keys[is_new], np.empty(len(order), np.int64)
    entry[order] = np.cumsum(is_new) - 1
    area = totals(entry, shell.area)
    middle = (shell.corners[:, 0] + shell.corners[:, 1] + shell.corners[:, 2]) / 3.0
    centre = np.stack([np.bincount(entry, shell.area * x) / area for x in middle.T], axis=1)
    face, surface = (x.astype(np.int32) for x in np.divmod(pairs, layout.count))
    first = np.searchsorted(face, 0)
    return FaceMap(face[first:], surface[first:], area[first:], centre[first:])


def find_examples(faces: FaceMap, label: Ints, materials: int) -> Examples:
    """`label` is each face's material if it is an example, else -1."""
    shown = label.take(faces.face)
    entries = np.flatnonzero(shown >= 0)
    keys = faces.surface[entries].astype(np.int64) * materials + shown[entries]
    pairs, which = np.unique(keys, return_inverse=True)
    return Examples(*np.divmod(pairs, max(materials, 1)), totals(which, faces.area[entries]))


def choose(
    faces: FaceMap,
    label: Ints,
    examples: Examples,
    ranking: Ranking,
    leader: Ints,
    rejected: Mapping[frozenset[int], Bools],
) -> Choice:
    """Each face's best material. Faces with one `leader` get the same: that of the surest.

    `rejected` gives, for sets of materials, the faces that must not get them.
    """
    known = examples.main_material(len(ranking.material))
    material = np.where(known >= 0, known, ranking.material[:, 0]).take(faces.surface)
    confidence = np.where(known >= 0, SAME_SURFACE_CONFIDENCE, ranking.confidence[:, 0])
    confidence = confidence.take(faces.surface).astype(np.float32)
    _split_mixed_surfaces(faces, label, examples, material)
    for unwanted, marked in rejected.items():
        entries = np.flatnonzero(marked[faces.face] & np.isin(material, list(unwanted)))
        listed, chance = (values[faces.surface[entries]] for values in ranking)
        allowed = ~np.isin(listed, [-1, *unwanted])
        pick = np.arange(len(entries)), allowed.argmax(axis=1)
        material[entries] = np.where(allowed[pick], listed[pick], -1)
        confidence[entries] = chance[pick] * allowed[pick]
    return Choice(*_surest(faces, material.astype(np.int32), confidence, leader))


def _split_mixed_surfaces(faces: FaceMap, label: Ints, examples: Examples, material: Ints) -> None:
    """Where one surface shows several materials, each face follows its nearest example."""
    mixed = examples.surface[1:][np.diff(examples.surface) == 0]
    if not len(mixed):
        return
    entries = np.flatnonzero(np.isin(faces.surface, mixed, kind="table"))
    shown = label[faces.face[entries]]
    # A fourth coordinate keeps the surfaces apart, so that one tree serves them all.
    apart = 4.0 * np.abs(faces.centre[entries]).max() + 1.0
    points = np.column_stack([faces.centre[entries], faces.surface[entries] * apart])
    nearest = KDTree(points[shown >= 0]).query(points[shown < 0])[1]
    material[entries[shown < 0]] = shown[shown >= 0][nearest]


@kernel
def _surest(
    faces: FaceMap, material: Ints, confidence: Floats, leader: Ints
) -> tuple[Ints, Floats, Ints]:
    count = len(leader)
    best, weight = np.full(count, -1, np.int32), np.full(count, -1.0, np.float32)
    for entry in range(len(material)):
        face, vote = leader[faces.face[entry]], confidence[entry] * faces.area[entry]
        if vote > weight[face] * 1.0001:
            best[face], weight[face] = entry, vote
    chosen, surface = np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    sureness = np.zeros(count, np.float32)
    for face in range(count):
        entry = best[leader[face]]
        if entry >= 0:
            chosen[face], sureness[face] = material[entry], confidence[entry]
            surface[face] = faces.surface[entry]
    return chosen, sureness, surface
