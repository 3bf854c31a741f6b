"""Loose parts and objects: their shapes, their names, and which of them are equal."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ....arrays import Floats, Ints
from ....geometry.groups import heaviest, intersected, maxima
from ...cues import Cues, tells_apart
from ..columns import Columns, Measures, each
from .descriptors import FEATURES, Descriptors, log_of
from .names import Names, read_names
from .regions import runs

_SHAPE = (
    *("area", "surfaces", "triangles", "thin", "middle", "long", "height", "breadth"),
    *("lying", "standing", "solidity", "openness", "largest", "copies"),
)
# The surfaces' features that are averaged over a part.
_AVERAGED = Columns(
    *("levelness", "flatness", "width", "shade_0", "shade_1", "shade_2", "shade_3", "hits"),
    *("depth", "sees_backs", "sees_itself", "up", "down", "ahead", "behind", "rank.height"),
    *("border.concave", "border.convex", "border.opposed", "assembly.level", "assembly.area"),
)
PART_FEATURES = Columns(
    *each(["part", "object"], _SHAPE),
    *_AVERAGED.names,
    *("share_of_object", "level_in_object", "siblings", "stem_rarity", "family_rarity"),
)
# What a pair of parts compares one by one.
PART_KEYS = Columns(
    *each(["part"], ["area", "surfaces", "triangles", "thin", "middle", "long", "height"]),
    *each(["object"], ["area", "thin", "long", "height"]),
    *("part.solidity", "flatness", "behind", "assembly.area", "assembly.level"),
)


@dataclass(frozen=True, eq=False)
class Parts:
    part: Ints  # (S,)
    placeholder: Ints  # (S,) stamps; all 0 where they would tell no surfaces apart
    owner: Ints  # (P,) objects are numbered from 0
    features: Floats  # (P, PART_FEATURES)
    keys: Floats  # (P, PART_KEYS)
    box: Floats  # (P, 6) low and high corner
    object_box: Floats  # (O, 6)
    object_share: Floats  # (O,) of the scene, where a surface counts by its side
    equal_parts: Ints  # (P,) parts of one shape share a number
    equal_objects: Ints  # (O,)
    names: Names


def describe_parts(descriptors: Descriptors, cues: Cues) -> Parts:
    area = descriptors.area
    owners, object_of_surface = np.unique(cues.owner, return_inverse=True)
    owner = object_of_surface[heaviest(cues.part, area)]
    names = read_names([cues.names[number] for number in owners])
    of_part, box, equal_parts = _shapes(descriptors, cues.part)
    of_object, object_box, equal_objects = _shapes(descriptors, object_of_surface)

    averaged = descriptors.features[:, FEATURES.at(*_AVERAGED.names)]
    measures = _AVERAGED.split(averager(cues.part, np.sqrt(area)) @ averaged)
    measures |= {f"part.{name}": values for name, values in of_part.items()}
    measures |= {f"object.{name}": values[owner] for name, values in of_object.items()}
    bottom, top = object_box[owner, 2], object_box[owner, 5]
    measures |= {
        "share_of_object": measures["part.area"] - measures["object.area"],
        "level_in_object": ((box[:, 2] + box[:, 5]) / 2 - bottom) / (top - bottom + 0.003),
        "siblings": log_of(np.minimum(np.bincount(owner), 100))[owner],
        "stem_rarity": names.stem.rarity[owner],
        "family_rarity": names.family.rarity[owner],
    }
    return Parts(
        cues.part,
        cues.placeholder if tells_apart(cues.placeholder) else np.zeros_like(cues.placeholder),
        owner,
        PART_FEATURES.stack(measures),
        PART_KEYS.stack(measures),
        box.astype(np.float32),
        object_box.astype(np.float32),
        np.bincount(object_of_surface, np.sqrt(area)) / np.sqrt(area).sum(),
        equal_parts,
        equal_objects,
        names,
    )


def averager(group: Ints, weight: Floats) -> csr_array:
    """The matrix that takes the surfaces' values to their groups' weighted means."""
    share = weight / np.bincount(group, weight)[group]
    return csr_array((share, (group, np.arange(len(group)))))


def _shapes(descriptors: Descriptors, group: Ints) -> tuple[Measures, Floats, Ints]:
    """For groups of surfaces: their _SHAPE, their boxes, and a number that equal ones share."""
    surface_area, _, centres, normals, spreads, boxes = descriptors.extent
    area, mean_of = np.bincount(group, surface_area), averager(group, surface_area)
    offset = centres - (mean_of @ centres)[group]
    moments = spreads + offset[:, :, None] * offset[:, None, :]
    spread = (mean_of @ moments.reshape(-1, 9)).reshape(-1, 3, 3)
    variance = np.maximum(np.linalg.eigvalsh(spread), 0.0)
    thin, middle, long = np.sqrt(variance).T
    outward = np.array([-1, -1, -1, 1, 1, 1])
    box = maxima(group, boxes * outward, len(area)) * outward
    vertical = np.sqrt(np.maximum(spread[:, 2, 2], 0.0))
    thickness = mean_of @ np.einsum("ij,ij->i", offset, normals)  # three volumes over the area
    equal = intersected(
        runs(np.log(area), 3.1e-4),
        runs(np.log(long), 1.1e-3),
        runs(np.log(middle + 1e-3 * long), 1.1e-3),
    )
    measures = {
        "area": log_of(area, 1e-5),
        "surfaces": log_of(np.minimum(np.bincount(group), 1000)),
        "triangles": log_of(np.minimum(np.bincount(group, descriptors.triangles), 20_000)),
        "thin": log_of(thin),
        "middle": log_of(middle),
        "long": log_of(long),
        "height": log_of(box[:, 5] - box[:, 2]),
        "breadth": log_of(np.sqrt(np.maximum(spread[:, 0, 0] + spread[:, 1, 1], 0.0))),
        "lying": (thin + 0.01 * long) / (vertical + 0.01 * long),
        "standing": vertical / long,
        "solidity": thickness / long,
        "openness": np.linalg.norm(mean_of @ normals, axis=1),
        "largest": maxima(group, surface_area[:, None], len(area))[:, 0] / area,
        "copies": log_of(np.minimum(np.bincount(equal), 100))[equal],
    }
    return measures, box, equal
