"""Ranking all surfaces: pair scores shortlist the materials, and the surroundings decide."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ...progress import Steps
from ..ranking import Examples, Lesson, Ranking
from .beliefs import Beliefs, best_first, cast_votes, shortlist
from .context import Context, reconsider
from .evidence import Evidence, pair_scores
from .habits import find_habits
from .networks import BLOCK
from .polls import poll_groups
from .question import best_question
from .scene import LearnedScene


class LearnedRanker:
    def __init__(self, scene: LearnedScene) -> None:
        self.scene, self.evidence = scene, Evidence(scene)

    def rank(
        self, examples: Examples, materials: int, lessons: Sequence[Lesson[LearnedScene]] = ()
    ) -> Steps[Ranking]:
        context = yield from self.context(examples, materials, lessons)
        weights = self.scene.weights
        beliefs = context.beliefs
        if "context.layer" in weights:  # training starts without it
            layer, bias, readout = (weights[f"context.{x}"] for x in ("layer", "bias", "readout"))
            beliefs = beliefs._replace(chance=reconsider(layer, bias, readout, context))
        return Ranking(*best_first(beliefs))

    def scores(self, surface: int) -> Floats:
        """Every material's odds for one surface in the last ranking, by pair scores alone."""
        logs = self.evidence.logs[:, surface // BLOCK, :, surface % BLOCK].astype(np.float64)
        odds: Floats = np.exp(logs @ self.scene.weights["mix"] + self._prior())
        return odds

    def likeness(self, surface: int) -> Floats:
        return 1.0 / (1.0 + np.exp(-pair_scores(self.scene, surface)))

    def question(self, open_area: Floats, doubt: Floats) -> int:
        return best_question(self.scene, self.evidence, open_area, doubt)

    def context(
        self, examples: Examples, materials: int, lessons: Sequence[Lesson[LearnedScene]]
    ) -> Steps[Context]:
        """All that the second look is told."""
        taught, around = [Lesson(self.scene, examples), *lessons], self.scene.surroundings
        yield from self.evidence.update(taught, materials)
        beliefs = self._first_look()
        votes = cast_votes(beliefs, examples.main_material(len(self.scene.area)))
        polls = poll_groups(around, votes, beliefs.material, materials)
        return Context(around, find_habits(taught, votes, materials), beliefs, votes, polls)

    def _prior(self) -> Floats:
        """Many examples of a material are more evidence, but less than in proportion."""
        counts, power = self.evidence.counts, self.scene.weights["counts"][0]
        return np.where(counts > 0, -power * np.log(np.maximum(counts, 1)), -np.inf).astype(
            np.float32
        )

    def _first_look(self) -> Beliefs:
        weights, evidence = self.scene.weights, self.evidence
        unseen = float(weights["counts"][1] + weights["counts"][2] * np.log(evidence.counts.sum()))
        count = len(self.scene.area)
        return Beliefs(*shortlist(evidence.logs, weights["mix"], self._prior(), unseen, count))
