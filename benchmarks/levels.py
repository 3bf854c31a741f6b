"""Levels with their artists' materials, and the two ways of scoring a ranker on them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from blender_texassist.engine.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Level:
    name: str
    vertices: Floats  # (V, 3)
    triangles: Ints  # (T, 3)
    surface: Ints  # (T,) what one click covers
    material: Ints  # (T,) the truth

    @cached_property
    def corners(self) -> Floats:
        return self.vertices.astype(np.float64)[self.triangles]

    @cached_property
    def area(self) -> Floats:
        a, b, c = self.corners.transpose(1, 0, 2)
        return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2

    @cached_property
    def surface_area(self) -> Floats:
        return np.bincount(self.surface, self.area).astype(np.float64)

    def share(self, faces: Bools, among: Bools | None = None) -> float:
        area = self.area if among is None else self.area * among
        return float(area @ faces / area.sum())

    def draw(self, faces: Bools, rng: np.random.Generator) -> Bools:
        """The faces of one surface that has some of `faces`, drawn by the surfaces' areas."""
        weight = self.surface_area * (np.bincount(self.surface, faces * self.area) > 0)
        chosen: Bools = self.surface == rng.choice(len(weight), p=weight / weight.sum())
        return chosen

    def lower_half(self, direction: Floats | None = None) -> Bools:
        """Faces of the surfaces below the median along `direction`: by default the longer axis."""
        if direction is None:
            direction = np.eye(3)[np.argmax(np.ptp(self.vertices[:, :2], axis=0))]
        along = np.bincount(self.surface, self.corners.mean(axis=1) @ direction * self.area)
        along = along / np.maximum(self.surface_area, 1e-30)
        lower: Bools = (along < np.median(along))[self.surface]
        return lower


def load_level(path: Path) -> Level:
    with np.load(path) as file:
        numbers = (file[name].astype(np.int32) for name in ("triangles", "surface", "material"))
        return Level(path.stem, file["vertices"], *numbers)


def load_levels(folder: Path) -> list[Level]:
    if not (paths := sorted(folder.glob("*.npz"))):
        raise SystemExit(f"There are no .npz levels in {folder}.")
    return [load_level(path) for path in paths]
