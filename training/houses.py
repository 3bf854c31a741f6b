"""Generated storeys at real size, for learning kinds. Real buildings with named materials are few.

Each material is named as the thing that it is on, so its kinds are those of the vocabulary.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from benchmarks.object_scenes import ObjectScene
from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.geometry.groups import renumbered

from .blockouts import prism

Triple = Sequence[float]


@dataclass
class _Storey:
    rng: np.random.Generator
    corners: list[Floats] = field(default_factory=list)
    pieces: list[Ints] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    things: list[str] = field(default_factory=list)
    objects: int = 0

    def add(self, thing: str, low: Triple, size: Triple, *, sides: int = 4) -> None:
        """A box or a rod, as a further part of the last object."""
        corners, pieces = prism(sides)
        self.corners.append((corners + (0.5, 0.5, 0.0)) * size + low)
        self.pieces.append(pieces)
        self.owners.append(self.objects)
        self.things.append(thing)

    def start(self, thing: str, low: Triple, size: Triple) -> None:
        """A box that begins a new object."""
        self.objects += 1
        self.add(thing, low, size)

    def some(self, least: float, most: float) -> float:
        return float(np.exp(self.rng.uniform(np.log(least), np.log(most))))


def _opening(s: _Storey, x: float, y: float, height: float, thickness: float) -> float:
    """A window or a door in a wall along X. Returns its width."""
    is_door = s.rng.random() < 0.4
    width = s.some(0.7, 1.1) if is_door else s.some(0.5, 2.6)
    sill = 0.0 if is_door else s.rng.uniform(0.05, 1.1)
    top = s.rng.uniform(2.0, 2.3)
    bar, depth = s.some(0.03, 0.09), s.some(0.04, 0.14)
    s.start("wall", (x, y, top), (width, thickness, height - top))
    if not is_door:
        s.start("wall", (x, y, 0.0), (width, thickness, sill))
    leaf = s.some(0.035, 0.055) if is_door else s.some(0.003, 0.025)
    size = width - 2 * bar, leaf, top - sill - 2 * bar
    s.start("wooden door" if is_door else "pane", (x + bar, y + 0.02, sill + bar), size)
    frame = "wooden door" if is_door else "frame"
    for side in (x, x + width - bar):
        s.add(frame, (side, y, sill), (bar, depth, top - sill))
    for level in (top - bar, sill)[: 2 - is_door]:
        s.add(frame, (x + bar * 1.01, y, level), (width - 2.02 * bar, depth, bar))
    if is_door:
        s.add("handle", (x + 0.1, y - 0.04, 1.0), (0.12, 0.02, 0.02), sides=8)
    return width


def _stairs(s: _Storey, x: float, y: float, height: float) -> None:
    width, board, rod = s.some(0.8, 1.3), s.some(0.025, 0.07), s.some(0.012, 0.04)
    rises = np.arange(0.18, height, 0.18)
    s.objects += 1
    for step, rise in enumerate(rises):
        s.add("tread", (x + 0.26 * step, y, rise - board), (0.28, width, board))
    s.objects += 1
    sides = int(s.rng.choice([4, 12]))
    for step, rise in enumerate(rises):
        s.add("baluster", (x + 0.26 * step + 0.1, y + 0.03, rise), (rod, rod, 0.9), sides=sides)


def _fittings(s: _Storey, x: float, y: float) -> None:
    """A row of cupboards, and a table."""
    width, depth, tall = s.some(0.4, 1.0), s.some(0.33, 0.62), float(s.rng.choice([0.87, 0.87, 2]))
    for left in x + (width + 0.002) * np.arange(s.rng.integers(1, 6)):
        s.start("cabinet", (left, y, 0.0), (width, depth, tall))
        s.add("cabinet", (left + 0.01, y + depth, 0.1), (width - 0.02, 0.019, tall - 0.12))
        s.add("handle", (left + 0.05, y + depth + 0.03, 0.7), (0.01, 0.01, 0.13), sides=8)
    length, breadth, leg = s.some(0.6, 2.2), s.some(0.5, 1.0), s.some(0.025, 0.08)
    level = float(s.rng.choice([0.4, 0.72]))
    s.start("table", (x, y + 1.3, level), (length, breadth, s.some(0.015, 0.06)))
    for i, j in np.ndindex(2, 2):
        low = x + 0.02 + i * (length - leg - 0.04), y + 1.32 + j * (breadth - leg - 0.04), 0.0
        s.add("leg", low, (leg, leg, level))


def generate_house(number: int, rng: np.random.Generator) -> tuple[ObjectScene, list[str]]:
    """A scene, and the names of its materials."""
    s = _Storey(rng)
    length, height = s.some(5.0, 16.0), s.some(2.4, 3.6)
    rows = np.cumsum([0.0, *rng.uniform(2.8, 6.0, rng.integers(1, 4))])
    outer, slab = s.some(0.1, 0.45), s.some(0.12, 0.35)
    for level in (-slab - 0.03, height):
        s.start("concrete", (0.0, 0.0, level), (length, rows[-1], slab))
    for x in (-outer, length):
        s.start("wall", (x, 0.0, 0.0), (outer, rows[-1], height))
    for y in rows:
        thickness = outer if y in (rows[0], rows[-1]) else s.some(0.07, 0.2)
        x = 0.0
        while x < length - 3.0:
            s.start("wall", (x, y, 0.0), (run := s.some(0.4, 3.5), thickness, height))
            x += run + _opening(s, x + run, y, height, thickness)
        s.start("wall", (x, y, 0.0), (max(length - x, 0.2), thickness, height))
    for y, depth in zip(rows[:-1], np.diff(rows), strict=True):
        finish = s.some(0.005, 0.03)
        s.start("flooring", (0.0, y, -finish), (length, depth, finish))
        s.start("ceiling", (0.0, y, height - 0.1), (length, depth, s.some(0.01, 0.06)))
        s.start("skirting", (0.0, y + 0.45, 0.0), (0.015, depth - 0.5, s.some(0.06, 0.15)))
        _fittings(s, 0.3, y + 0.46)
    if rng.random() < 0.5:
        _stairs(s, length - 4.0, rows[-1] - 1.4, height)

    part = np.repeat(np.arange(len(s.pieces)), list(map(len, s.pieces)))
    names, material = np.unique(s.things, return_inverse=True)
    # Some files keep each part as an object.
    owner = renumbered(np.array(s.owners)[part]) if rng.random() < 0.7 else part
    points = np.concatenate(s.corners).reshape(-1, 3)
    scene = ObjectScene(
        f"house {number}",
        points,
        np.arange(len(points)).reshape(-1, 3),
        renumbered(100 * part + np.concatenate(s.pieces)),
        material[part],
        owner,
        ("Object",) * (int(owner.max()) + 1),
        "houses",
    )
    return scene, names.tolist()


def in_a_room(
    scene: ObjectScene, names: list[str], rng: np.random.Generator
) -> tuple[ObjectScene, list[str]]:
    """Furniture with a floor, walls and a ceiling round it, which change what its rays meet."""
    low, high = scene.vertices.min(axis=0) - (0.1, 0.1, 0), scene.vertices.max(axis=0) + 0.1
    high[2] = max(high[2], low[2] + rng.uniform(2.4, 3.2))
    corners, piece = prism(4)
    inward = ((corners + (0.5, 0.5, 0.0)) * (high - low) + low)[:, ::-1].reshape(-1, 3)
    shell, which = ["flooring", "ceiling", "wall"], np.minimum(piece, 2)
    triangles = len(scene.vertices) + np.arange(len(inward)).reshape(-1, 3)
    room = replace(
        scene,
        vertices=np.concatenate([scene.vertices, inward]),
        triangles=np.concatenate([scene.triangles, triangles]),
        surface=np.append(scene.surface, scene.surface.max() + 1 + piece),
        material=np.append(scene.material, len(names) + which),
        owner=np.append(scene.owner, len(scene.object_names) + which),
        object_names=(*scene.object_names, *shell),
    )
    return room, names + shell
