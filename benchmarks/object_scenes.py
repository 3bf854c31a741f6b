"""Scenes of named objects with their makers' materials, and the measures that are taken on them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from blender_texassist.engine.arrays import Bools, Floats, Ints
from blender_texassist.engine.geometry.groups import components, renumbered

from .levels import Level

_NUMBERING = re.compile(r"[\W_]*\d+")


@dataclass(frozen=True)
class ObjectScene(Level):
    """Its `surface` is a piece: a smooth region of one object and one material."""

    owner: Ints  # (T,) the object
    object_names: tuple[str, ...]
    field: str  # such as "rooms"

    @cached_property
    def weight(self) -> Floats:
        """By triangle. A piece counts by the square root of its area, so that trims matter.

        One whose material is -1, for unknown, does not count.
        """
        side = np.sqrt(np.maximum(self.surface_area, 1e-30))
        return self.area / side[self.surface] * (self.material >= 0)

    @cached_property
    def selections(self) -> list[Ints]:
        """What a gesture can take: a piece, a loose part, an object, its copies, its namesakes."""
        a, b, c = self.triangles.T
        joined = components(len(self.vertices), np.append(a, a), np.append(b, c))
        size = np.log(np.bincount(self.owner, self.area) + 1e-30).round(3)
        copies = renumbered(np.bincount(self.owner) + 1j * size)
        stems = renumbered(np.array([_NUMBERING.sub("", x).lower() for x in self.object_names]))
        part = renumbered(joined[a] + 1j * self.owner)
        return [self.surface, part, self.owner, copies[self.owner], stems[self.owner]]

    def right(self, shown: Ints) -> float:
        return float(np.average(shown == self.material, weights=self.weight))

    def only(self, objects: Bools) -> "ObjectScene":
        faces = objects[self.owner]
        kept = np.unique(self.owner[faces])
        return replace(
            self,
            triangles=self.triangles[faces],
            surface=self.surface[faces],
            material=self.material[faces],
            owner=renumbered(self.owner[faces]),
            object_names=tuple(self.object_names[number] for number in kept),
        )


def largest_right_selection(
    selections: list[Ints], item: int, truth: Ints, weight: Floats
) -> Bools:
    """Of the selections that hold `item`, the heaviest in which all has its true material."""
    offered = (labels == labels[item] for labels in selections)
    right = [chosen for chosen in offered if (truth[chosen] == truth[item]).all()]
    return max(right, key=lambda chosen: float(weight @ chosen))


def patchy_share(owner: Ints, truth: Ints, shown: Ints) -> float:
    """Of the objects that should have one material, the share that show several; NaN for none."""

    def is_mixed(material: Ints) -> Bools:
        one_of_each = np.zeros(int(owner.max()) + 1, material.dtype)
        one_of_each[owner] = material
        return np.bincount(owner, material != one_of_each[owner]) > 0

    plain = ~is_mixed(truth) & (np.bincount(owner) > 0)
    return float(is_mixed(shown)[plain].mean()) if plain.any() else np.nan


def load_object_scene(path: Path) -> ObjectScene:
    with np.load(path) as file:
        keys = "triangles", "piece", "material", "object"
        triangles, piece, material, owner = (file[key].astype(np.int32) for key in keys)
        names, field = tuple(file["object_names"].tolist()), path.parent.name
        vertices = file["vertices"]
    return ObjectScene(path.stem, vertices, triangles, piece, material, owner, names, field)


def material_names(path: Path) -> list[str]:
    """What the makers of a scene called its materials."""
    with np.load(path) as file:
        names: list[str] = file["material_names"].tolist()
    return names


def scene_paths(folder: Path) -> list[Path]:
    """`folder` has a subfolder for each field."""
    if not (paths := sorted(folder.glob("*/*.npz"))):
        raise SystemExit(f"There are no .npz scenes in the subfolders of {folder}.")
    return paths
