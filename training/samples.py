"""A training scene as the product's own analysis sees it, with its truth and its clicks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from blender_texassist.engine.arrays import Bools, Floats, Ints
from blender_texassist.engine.assign.learned.description.descriptors import Descriptors
from blender_texassist.engine.assign.learned.description.parts import Parts
from blender_texassist.engine.assign.learned.model import Weights
from blender_texassist.engine.assign.learned.scene import LearnedScene, prepare
from blender_texassist.engine.assign.ranking import Examples
from blender_texassist.engine.geometry.groups import totals
from blender_texassist.engine.progress import drain

LEVELS, KITS = "levels", "level kits"


@dataclass(frozen=True, eq=False)
class Pieces:
    """What one click covers."""

    cover: csr_array  # (pieces, S) the area that each has in each surface
    truth: Ints
    weight: Floats  # how much each counts in the score
    selections: list[Ints]  # what else a gesture on it can take; see ObjectScene.selections

    @cached_property
    def area(self) -> Floats:
        return self.cover.sum(axis=1)


@dataclass(frozen=True, eq=False)
class Sample:
    family: str  # versions of one scene share it
    field: str  # LEVELS, KITS, or that of an ObjectScene
    form: str
    descriptors: Descriptors
    parts: Parts
    pieces: Pieces
    is_whole: bool = True  # or cut from a larger scene
    first_click: int | None = None  # the piece that the artist starts with
    partner: "Sample | None" = None  # another scene with the same materials, analysed apart

    @property
    def area(self) -> Floats:
        return self.descriptors.area

    @property
    def plan(self) -> Floats:
        """(S, 2) each surface's place, seen from above."""
        return self.descriptors.extent.centre[:, :2]

    @property
    def has_objects(self) -> bool:
        return self.field not in (LEVELS, KITS)

    @cached_property
    def materials(self) -> int:
        theirs = self.partner.materials if self.partner else 0
        return max(int(self.pieces.truth.max()) + 1, theirs)

    @cached_property
    def truth(self) -> Ints:
        """(S,) the material of the piece that covers most of each surface."""
        cover, truth = self.pieces.cover.tocoo(), np.zeros(len(self.area), np.int64)
        order = np.argsort(cover.data)
        truth[cover.col[order]] = self.pieces.truth[cover.row[order]]
        return truth

    @cached_property
    def importance(self) -> Floats:
        """(S,) the share of training that each surface gets."""
        pieces = self.pieces
        weight = (
            (pieces.weight / pieces.area) @ pieces.cover if self.has_objects else self.area**0.8
        )
        return weight / weight.sum()

    @cached_property
    def _running_importance(self) -> Floats:
        return np.cumsum(self.importance)

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """Surfaces, by their importance."""
        total = self._running_importance
        return np.searchsorted(total, rng.random(count) * total[-1])

    def examples(self, clicked: Ints) -> Examples:
        covered = self.pieces.cover[clicked].tocoo()
        pair = covered.col.astype(np.int64) * self.materials
        pair += self.pieces.truth[clicked][covered.row]
        pairs, which = np.unique(pair, return_inverse=True)
        return Examples(*np.divmod(pairs, self.materials), totals(which, covered.data))

    def truthfully(self, surfaces: Ints) -> Examples:
        surfaces = np.unique(surfaces)
        return Examples(surfaces, self.truth[surfaces], self.area[surfaces])

    def halves(self, rng: np.random.Generator) -> tuple[Bools, Bools]:
        """Surfaces to transfer from and to: two sides of the scene, or two sets of its objects."""
        owner, used = self.parts.owner[self.parts.part], np.ones(len(self.area), np.bool_)
        if self.has_objects and owner.max() > 3 and rng.random() < 0.75:
            along = rng.random(owner.max() + 1)[owner]
        else:
            along = self.plan @ rng.normal(size=2)
        if self.field == LEVELS and self.is_whole and rng.random() < 0.6:
            # Most levels are two mirrored bases. Within one of them no twin gives the answer away.
            lengthwise = self.plan[:, np.argmax(np.ptp(self.plan, axis=0))] * rng.choice([-1, 1])
            used = lengthwise <= np.median(lengthwise)
        shown = along <= np.quantile(along[used], rng.uniform(0.3, 0.6))
        return used & shown, used & ~shown

    def prepared(self, weights: Weights) -> LearnedScene:
        return drain(prepare(self.descriptors, self.parts, weights))
