"""Ranking all surfaces: pair scores shortlist the materials, and the surroundings decide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...progress import Steps
from ..ranking import Examples, Lesson, Ranking
from .beliefs import Beliefs, Votes, best_first, cast_votes, shortlist
from .context import Context, reconsider
from .evidence import Evidence, pair_scores
from .habits import find_habits
from .networks import BLOCK
from .polls import poll_groups
from .question import best_question
from .scene import LearnedScene

ROUNDS = ("round0", "round1")


class Deliberation(NamedTuple):
    taught: list[Lesson[LearnedScene]]  # the scene's own examples first
    known: Ints  # (S,) the material of each example surface, else -1
    first_look: Beliefs
    beliefs: Beliefs


class LearnedRanker:
    def __init__(self, scene: LearnedScene) -> None:
        self.scene, self.evidence = scene, Evidence(scene)

    def rank(
        self, examples: Examples, materials: int, lessons: Sequence[Lesson[LearnedScene]] = ()
    ) -> Steps[Ranking]:
        state = yield from self.deliberate(examples, materials, lessons)
        return Ranking(*best_first(state.beliefs))

    def scores(self, surface: int) -> Floats:
        """Every material's odds for one surface in the last ranking, by pair scores alone."""
        logs = self.evidence.logs[:, surface // BLOCK, :, surface % BLOCK].astype(np.float64)
        odds: Floats = np.exp(logs @ self.scene.weights["mix"] + self._prior())
        return odds

    def likeness(self, surface: int) -> Floats:
        return 1.0 / (1.0 + np.exp(-pair_scores(self.scene, surface)))

    def question(self, open_area: Floats, doubt: Floats) -> int:
        return best_question(self.scene, self.evidence, open_area, doubt)

    def deliberate(
        self, examples: Examples, materials: int, lessons: Sequence[Lesson[LearnedScene]]
    ) -> Steps[Deliberation]:
        taught = [Lesson(self.scene, examples), *lessons]
        yield from self.evidence.update(taught, materials)
        weights, first_look = self.scene.weights, self._first_look()
        known = examples.main_material(len(self.scene.area))
        state = Deliberation(taught, known, first_look, first_look)
        for name in ROUNDS:
            if f"{name}.layer" in weights:  # training adds one round at a time
                layer, bias, readout = (
                    weights[f"{name}.{x}"] for x in ("layer", "bias", "readout")
                )
                chance = reconsider(layer, bias, readout, self.context(state))
                state = state._replace(beliefs=Beliefs(first_look.material, chance))
        return state

    def context(self, state: Deliberation) -> Context:
        around, materials = self.scene.surroundings, len(self.evidence.logs)
        votes = Votes(*cast_votes(state.beliefs, state.known))
        habits = find_habits(state.taught, votes, materials)
        polls = poll_groups(around, votes, state.beliefs.material, materials)
        return Context(around, habits, *state[2:], votes, polls)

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
