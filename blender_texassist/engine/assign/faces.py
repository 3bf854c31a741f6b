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
from .face_tables import look_up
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
    surface, material, area = _gather_examples(faces, label)
    order = np.argsort(surface * materials + material)
    return Examples(surface[order], material[order], area[order])


@kernel
def _gather_examples(faces: FaceMap, label: Ints) -> tuple[Ints, Ints, Floats]:
    """Each pair of a surface and a material once, with its area."""
    size = len(faces.face)
    surface, material = np.empty(size, np.int64), np.empty(size, np.int64)
    area = np.empty(size)
    # The pairs of one surface are chained, from its latest to its first.
    latest = np.full(size and faces.surface.max() + 1, -1, np.int32)
    earlier = np.empty(size, np.int32)
    count = 0
    for entry in range(size):
        shown = label[faces.face[entry]]
        if shown < 0:
            continue
        pair = latest[faces.surface[entry]]
        while pair >= 0 and material[pair] != shown:
            pair = earlier[pair]
        if pair < 0:
            pair = count
            count += 1
            surface[pair], material[pair], area[pair] = faces.surface[entry], shown, 0.0
            earlier[pair] = latest[surface[pair]]
            latest[surface[pair]] = pair
        area[pair] += faces.area[entry]
    return surface[:count], material[:count], area[:count]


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
    best = np.where(known >= 0, known, ranking.material[:, 0])
    material = look_up(best.astype(np.int32), faces.surface)
    confidence = np.where(known >= 0, SAME_SURFACE_CONFIDENCE, ranking.confidence[:, 0])
    confidence = look_up(confidence.astype(np.float32), faces.surface)
    _split_mixed_surfaces(faces, label, examples, material)
    for unwanted, marked in rejected.items():
        entries = np.flatnonzero(marked[faces.face] & np.isin(material, list(unwanted)))
        listed, chance = (values[faces.surface[entries]] for values in ranking)
        allowed = ~np.isin(listed, [-1, *unwanted])
        pick = np.arange(len(entries)), allowed.argmax(axis=1)
        material[entries] = np.where(allowed[pick], listed[pick], -1)
        confidence[entries] = chance[pick] * allowed[pick]
    return Choice(*_surest(faces, material, confidence, leader))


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
    best = np.full(count, -1, np.int32)
    for entry in range(len(material)):
        face = leader[faces.face[entry]]
        rival = best[face]
        vote = confidence[entry] * faces.area[entry]
        if rival < 0 or vote > confidence[rival] * faces.area[rival] * 1.0001:
            best[face] = entry
    chosen, surface = np.empty(count, np.int32), np.empty(count, np.int32)
    sureness = np.empty(count, np.float32)
    for face in range(count):
        entry = best[leader[face]]
        chosen[face] = material[entry] if entry >= 0 else -1
        sureness[face] = confidence[entry] if entry >= 0 else 0.0
        surface[face] = faces.surface[entry] if entry >= 0 else -1
    return chosen, sureness, surface
