"""What every ranking method takes and gives. Materials are numbered from 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from ..arrays import Floats, Ints
from ..progress import Steps

Description = TypeVar("Description", covariant=True)


class Examples(NamedTuple):
    """Each pair once, sorted. A surface that shows two materials is an example of both."""

    surface: Ints
    material: Ints
    area: Floats  # how much of the surface shows that material

    def main_material(self, surfaces: int) -> Ints:
        """For every surface, the material that covers most of it; -1 for targets."""
        material = np.full(surfaces, -1, np.int32)
        order = np.argsort(self.area, kind="stable")
        material[self.surface[order]] = self.material[order]
        return material


@dataclass(frozen=True, eq=False)
class SourceExamples(Generic[Description]):
    """The examples of another scene, with that scene as the method describes it."""

    scene: Description
    examples: Examples
    # By example: the stamp that its material would have as a placeholder. See cues.py.
    material_stamps: Ints | None = None


class Ranking(NamedTuple):
    """For each surface, its best materials first. -1 fills the places that have no candidate."""

    material: Ints  # (S, C)
    confidence: Floats  # (S, C) from 0 to 1


class Ranker(Protocol):
    """Its answer depends on the examples it is given, never on earlier calls."""

    def rank(
        self, examples: Examples, materials: int, sources: Sequence[SourceExamples[Any]]
    ) -> Steps[Ranking]:
        """There must be an example, here or in the sources."""

    def scores(self, surface: int) -> Floats:
        """(M,) for the last ranking; orders the materials that it did not list. 0 is no match."""

    def likeness(self, surface: int) -> Floats:
        """(S,) from 0 to 1: how alike each surface is to this one, whatever the examples."""

    def question(self, open_area: Floats, doubt: Floats) -> int:
        """The surface that is most worth an answer, after the last ranking."""
