"""Small scenes cut from the levels, some with their materials dealt out again by a simple rule.

Artists also work on a handful of objects, and may tell a box's top from its bottom although no
level does. Without these the network has met neither.
"""

from dataclasses import replace

import numpy as np

from benchmarks.levels import Level
from benchmarks.object_scenes import ObjectScene
from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.assign.learned.description.descriptors import TRAITS, Descriptors
from blender_texassist.engine.geometry.groups import renumbered


def cut_out(level: Level, unit_of: Ints, units: int, rng: np.random.Generator) -> Level:
    """The `units` surfaces or models nearest to a random one; at times with a copy beside them."""
    area = np.bincount(unit_of, level.area) + 1e-12
    centre = np.stack([np.bincount(unit_of, level.area * x) for x in level.corners[:, 0].T], axis=1)
    centre = centre / area[:, None]
    middle = centre[rng.choice(len(area), p=np.sqrt(area) / np.sqrt(area).sum())]
    kept = np.isin(unit_of, np.argsort(np.linalg.norm(centre - middle, axis=1))[:units])
    corners, surface, material = level.corners[kept], level.surface[kept], level.material[kept]
    if rng.random() < 0.5:
        size = np.ptp(corners.reshape(-1, 3), axis=0)
        stretch = np.exp(rng.normal(0.0, 0.2, 3)) if rng.random() < 0.5 else np.ones(3)
        low = corners.min(axis=(0, 1))
        copy = (corners - low) * stretch + low + (size.max() * rng.uniform(1.3, 5.0), 0.0, 0.0)
        corners, material = np.concatenate([corners, copy]), np.tile(material, 2)
        surface = np.concatenate([surface, surface + surface.max() + 1])
    triangles = np.arange(3 * len(corners)).reshape(-1, 3)
    return replace(
        level,
        vertices=corners.reshape(-1, 3),
        triangles=triangles,
        surface=surface,
        material=material,
    )


def some_objects(scene: ObjectScene, rng: np.random.Generator) -> ObjectScene:
    """A part of the scene: a few of its models, the objects around one, or any of its objects."""
    count = len(scene.object_names)
    model = renumbered(np.array([name.rpartition("/")[0] for name in scene.object_names]))
    if model.max() >= 3 and scene.field != "buildings" and rng.random() < 0.7:
        wanted = int(np.exp(rng.uniform(0.0, np.log(model.max()))))
        kept = np.isin(model, rng.permutation(model.max() + 1)[:wanted])
    elif rng.random() < 0.7:
        place = np.zeros((count, 3))
        place[scene.owner] = scene.corners[:, 0]
        distance = np.linalg.norm(place - place[rng.integers(count)], axis=1)
        kept = distance <= np.quantile(distance, rng.uniform(0.25, 0.9))
    else:
        kept = rng.permutation(count) <= count * rng.uniform(0.5, 0.9)
    # Slightly out of proportion, as another maker's would be.
    stretch = np.exp(rng.normal(0.0, 0.12, 2))[[0, 0, 1]]
    return replace(scene.only(kept), vertices=scene.vertices * stretch)


class Rule:
    """Sorts surfaces by which way they face, or by a threshold on one or two of their traits."""

    def __init__(self, descriptors: Descriptors, rng: np.random.Generator) -> None:
        self._keeps_materials = rng.random() < 0.5
        self._cuts: list[tuple[int, float]] = []
        if rng.random() < 0.6:
            self._cuts += [(TRAITS["rise"], 0.55), (TRAITS["rise"], -0.55)]
        for trait in rng.integers(1, descriptors.traits.shape[1], rng.integers(not self._cuts, 3)):
            # In the widest of a few gaps, as no artist would split a run of near-equal surfaces.
            values = np.sort(descriptors.traits[:, trait])
            places = rng.integers(len(values) - 1, size=max(len(values) // 2, 1))
            gap = places[np.argmax(np.diff(values)[places])]
            if values[gap + 1] - values[gap] > 0.05:
                self._cuts.append((int(trait), float(values[gap : gap + 2].mean())))

    def deal(self, traits: Floats, material: Ints) -> Ints:
        dealt: Ints = material if self._keeps_materials else np.zeros_like(material)
        for trait, threshold in self._cuts:
            dealt = 2 * dealt + np.where(traits[:, trait] > threshold, 1, 0)
        return dealt
