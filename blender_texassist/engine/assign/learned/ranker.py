"""Ranking all surfaces: pair scores shortlist, the surroundings decide, and wholes agree."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ...progress import Steps
from ..ranking import Examples, Ranking, SourceExamples
from .agreement import agree
from .beliefs import Beliefs, cast_votes, shortlist
from .evidence import Evidence, pair_scores
from .foreign_stamps import ForeignStamps
from .group_votes import count_votes
from .material_stats import find_material_stats
from .model import second_look_layers
from .networks import BLOCK
from .question import best_question
from .scene import LearnedScene
from .second_look import Context, reconsider


class LearnedRanker:
    def __init__(self, scene: LearnedScene) -> None:
        self.scene = scene
        self.evidence = Evidence(scene)
        self._foreign_stamps = ForeignStamps(scene)

    def rank(
        self,
        examples: Examples,
        materials: int,
        sources: Sequence[SourceExamples[LearnedScene]] = (),
    ) -> Steps[Ranking]:
        scene = self.scene
        context, trust = yield from self.context(examples, materials, sources)
        layers = second_look_layers(scene.weights, scene.groups.grouping, trust)
        chance, follows = reconsider(layers, scene.standing_bias, context)
        beliefs = context.beliefs._replace(chance=chance)
        weight, votes = scene.surroundings.weight, context.votes
        known = np.where(votes.certain, votes.material, np.int32(-1))
        return Ranking(*agree(beliefs, follows, scene.groups, weight, known, materials))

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
        self, examples: Examples, materials: int, sources: Sequence[SourceExamples[LearnedScene]]
    ) -> Steps[tuple[Context, Floats]]:
        """All that the second look is told, and the (TRUST,) of the groupings."""
        scene, around = self.scene, self.scene.surroundings
        everywhere = [
            SourceExamples(scene, examples),
            *map(self._foreign_stamps.as_seen_here, sources),
        ]
        yield from self.evidence.update(everywhere, materials)
        beliefs = self._first_look()
        votes = cast_votes(beliefs, examples.main_material(len(scene.area)))
        tallies, trust = count_votes(
            scene.groups, around.weight, votes, beliefs.material, materials
        )
        stats = find_material_stats(everywhere, votes, materials)
        return Context(around, stats, beliefs, votes, tallies), trust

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
