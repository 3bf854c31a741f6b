"""Generated scenes of primitives, whose materials follow their names, their shapes, or both.

In real scenes a telling name nearly always comes with a telling shape. A blockout has "Crate" and
"Fridge" as like cubes, and without these the networks would not have met that.
"""

from string import ascii_lowercase

import numpy as np

from benchmarks.object_scenes import ObjectScene
from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.geometry.groups import renumbered

BLOCKOUTS = "blockouts"
_BOTTOM, _TOP = 0, 1  # pieces of a prism


def prism(sides: int) -> tuple[Floats, Ints]:
    """Corners (T, 3, 3) of a unit prism that stands on Z = 0, and each triangle's piece."""
    angle = 2.0 * np.pi * (np.arange(sides) + 0.5) / sides
    low = np.column_stack([np.cos(angle), np.sin(angle), np.zeros(sides)]) * np.sqrt(0.5)
    high = low + (0.0, 0.0, 1.0)
    triangles, pieces = [], []
    for i in range(1, sides - 1):
        triangles += [(low[0], low[i + 1], low[i]), (high[0], high[i], high[i + 1])]
        pieces += [_BOTTOM, _TOP]
    for i in range(sides):
        triangles += [(low[i - 1], low[i], high[i]), (low[i - 1], high[i], high[i - 1])]
        pieces += [2 + i if sides < 10 else 2] * 2
    return np.array(triangles), np.array(pieces)


def _word(rng: np.random.Generator) -> str:
    return "".join(rng.choice(list(ascii_lowercase), rng.integers(3, 9)))


def _names(kind: Ints, rng: np.random.Generator) -> tuple[str, ...]:
    """The kind is in the object's own name, among other words or not, or in its family's."""
    words, common = [_word(rng) for _ in range(kind.max() + 1)], _word(rng)
    patterns = ("{kind}", "{kind}", "{common}_{kind}", "{kind}_{own}", "{kind}/{common}")
    pattern = patterns[rng.integers(len(patterns))]
    return tuple(pattern.format(kind=words[x], common=common, own=_word(rng)) for x in kind)


def generate_blockout(number: int, rng: np.random.Generator) -> ObjectScene:
    count = int(np.exp(rng.uniform(np.log(2), np.log(80))))
    kinds = int(rng.integers(1, min(count // 3, 9) + 2))
    kind = renumbered(rng.choice(kinds, count, p=rng.dirichlet(np.full(kinds, 4.0))))
    shapes_tell, names_tell = ((True, True), (True, False), (False, True))[rng.integers(3)]
    names_tell &= kinds > 1
    of_kind = kind if shapes_tell else np.zeros_like(kind)
    log_size = rng.normal(0.0, 0.6, (kinds, 3))[of_kind]
    size = np.exp(log_size + rng.normal(0.0, rng.choice([0.0, 0.0, 0.05, 0.25]), (count, 3)))
    sides = rng.choice([4, 4, 4, 6, 16], kinds)[of_kind]
    columns = int(rng.integers(1, np.sqrt(count) + 1))
    cell = np.column_stack([*np.divmod(np.arange(count), columns), np.zeros(count)])
    place = cell * size[:, :2].max() * np.exp(rng.uniform(0.05, 2.2))

    # Some kinds share a material, and some have a top or a bottom of another.
    material = np.where(rng.random(kinds) < 0.2, rng.integers(kinds, size=kinds), np.arange(kinds))
    has_top = rng.random(kinds) < (0.25 if count > 12 else 0.75)
    top = np.where(has_top, kinds + rng.integers(2, size=kinds), material)
    bottom = np.choose(rng.choice(3, kinds, p=(0.45, 0.45, 0.1)), [material, top, kinds + 2])
    corners, pieces = zip(*map(prism, sides), strict=True)
    owner = np.repeat(np.arange(count), list(map(len, pieces)))
    piece = np.concatenate(pieces)
    points = np.concatenate(corners) * size[owner, None] + place[owner, None]
    return ObjectScene(
        f"blockout {number}",
        points.reshape(-1, 3),
        np.arange(3 * len(points)).reshape(-1, 3),
        renumbered(100 * owner + piece),
        renumbered(np.array([bottom, top, material])[np.minimum(piece, 2), kind[owner]]),
        owner,
        _names(kind if names_tell else rng.integers(rng.choice([1, 3, 50]), size=count), rng),
        BLOCKOUTS,
    )
