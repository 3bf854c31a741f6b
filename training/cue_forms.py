"""The same geometry with other cues: named, nameless, joined, or with an import's placeholders.

Each cue is missing from a part of the training, so that the ranker also works without it.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from blender_texassist.engine.arrays import Ints
from blender_texassist.engine.assign.cues import Cues, placeholder_stamp
from blender_texassist.engine.geometry.groups import heaviest, intersected, renumbered


def as_blender_names(names: Sequence[str]) -> tuple[str, ...]:
    """Cut short, and numbered where they repeat."""
    seen, result = Counter[str](), []
    for name in (name[:60] for name in names):
        result.append(f"{name}.{seen[name]:03}" if seen[name] else name)
        seen[name] += 1
    return tuple(result)


def nameless(cues: Cues, rng: np.random.Generator) -> Cues:
    """Numbered in the file's order, or in none."""
    names = np.array(as_blender_names(["Object"] * len(cues.names)))
    return cues._replace(names=tuple(rng.permutation(names) if rng.random() < 0.4 else names))


def joined(cues: Cues) -> Cues:
    return cues._replace(owner=np.zeros_like(cues.owner), names=("Object",))


def separated(cues: Cues, group: Ints) -> Cues:
    """With each group of surfaces as a nameless object."""
    owner = renumbered(group)
    names = as_blender_names(["Cube"] * (owner.max() + 1))
    return Cues(intersected(cues.part, owner), owner, cues.placeholder, names)


def imported(cues: Cues, truth: Ints, rng: np.random.Generator) -> Cues:
    """With placeholders that follow the truth as loosely as an import's colours may."""
    count = int(truth.max()) + 1
    colour: Ints = truth
    name: Ints = np.zeros_like(truth)
    if rng.random() < 0.55:  # one colour stands for several materials
        shared = rng.random(count) < rng.uniform(0.1, 0.8)
        colour = np.where(shared, rng.integers(count // 3 + 1, size=count), np.arange(count))[truth]
        name = truth if rng.random() < 0.3 else name
    if rng.random() < 0.35:  # one material came in several placeholders
        is_split = (rng.random(count) < rng.uniform(0.2, 1.0))[truth]
        variant = np.where(is_split, rng.integers(4, size=len(cues.names))[cues.owner], 0)
        name = 4 * name + variant
        colour = colour if rng.random() < 0.4 else 4 * colour + variant
    if rng.random() < 0.15:  # the exporter coloured whole parts
        colour, name = (
            x[heaviest(cues.part, rng.random(len(x)))][cues.part] for x in (colour, name)
        )
    if rng.random() < 0.06:  # or gave the objects colours that mean nothing
        colour, name = rng.integers(count, size=len(cues.names))[cues.owner], np.zeros_like(name)
    kind = intersected(colour, name)
    stamps = [
        placeholder_stamp(str(name[s]), [int(colour[s])])
        for s in np.unique(kind, return_index=True)[1]
    ]
    placeholder = np.array(stamps, np.int32)[kind]
    if rng.random() < 0.15:  # only some of the objects were imported
        placeholder *= (rng.random(len(cues.names)) < 0.6)[cues.owner]
    return cues._replace(placeholder=placeholder)
