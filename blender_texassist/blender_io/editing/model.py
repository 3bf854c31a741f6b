"""What every editor reads from its file, and is given to write."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from ...engine.arrays import Bools, Floats, Ints
from ..meshes.copies import MOST_COPIES
from .companions import Companions

Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


class Place(NamedTuple):
    name: str
    family: str  # its parent's name, or ""
    matrix: Floats  # (4, 4) to the world, in metres with Z up


@dataclass(eq=False)
class Mesh:
    """F faces with C corners in all, in the file's own order."""

    points: Floats  # (V, 3)
    sizes: Ints  # (F,)
    corners: Ints  # (C,) of `points`
    material: Ints  # (F,) among the file's materials, or -1
    uv: Floats  # (C, 2) with V upward
    has_uv: Bools  # (F,)
    places: list[Place] = field(default_factory=list)

    def __post_init__(self) -> None:
        if (self.sizes < 0).any() or not self.sizes.sum() == len(self.corners) == len(self.uv):
            raise ValueError("a mesh's faces do not fit its corners")
        if ((self.corners < 0) | (self.corners >= len(self.points))).any():
            raise ValueError("a face refers to a vertex that does not exist")

    @property
    def starts(self) -> Ints:
        """(F,) each face's first corner."""
        return np.cumsum(self.sizes) - self.sizes

    def add_place(self, place: Place) -> None:
        if len(self.places) < MOST_COPIES:
            self.places.append(place)


class Change(NamedTuple):
    """What one mesh is to get. Materials are numbered as the file's own, then the new ones."""

    material: Ints  # (F,) also of the faces that stay
    is_changed: Bools  # (F,)
    uv: Floats  # (C, 2) new for the changed faces that had none, and else as it was
    needs_uv: Bools  # (F,) changed to a material with a texture, and without UVs until now


class Editor(ABC):
    """One file. Making the editor reads it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.meshes: list[Mesh] = []  # those that are seen
        self.skipped: list[tuple[str, str]] = []  # names, each with the reason
        self.files: list[Path] = []  # the others that it reads

    @abstractmethod
    def import_materials(self, folder: Path) -> list[bpy.types.Material]:
        """Bring the file's materials into the open file. `folder` is for scratch."""

    @abstractmethod
    def write(
        self,
        changes: Mapping[Mesh, Change],
        new: Sequence[bpy.types.Material],
        companions: Companions,
    ) -> None:
        """Write `companions.draft`. It can be called once, and empties the open scene."""


def commonest(values: Ints) -> int:
    found, counts = np.unique(values, return_counts=True)
    return int(found[counts.argmax()])
