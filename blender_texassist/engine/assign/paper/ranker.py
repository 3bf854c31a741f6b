"""Ranking all surfaces by probes, then by rounds of neighbours (section 3.3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...progress import Progress, Steps
from ..ranking import Examples, Ranking, SourceExamples
from .probes import Probes
from .similarity import ProbeSets, material_score, probe_sets, thresholds
from .texture_graph import build_graph, reweigh


@dataclass(frozen=True)
class MatchSettings:
    gamma: float = 0.1
    tau: float = 1.0
    rounds: int = 3


class PaperRanker:
    """Keeps each material's scores until that material's examples change."""

    def __init__(self, probes: Probes, settings: MatchSettings) -> None:
        self._probes, self._settings = probes, settings
        self._targets = probe_sets(probes.start, probes.attributes)
        self._deviation = probes.attributes.std(axis=0, dtype=np.float64)
        self._scores: dict[tuple[bytes, bytes], Floats] = {}
        self.probe_score = self._final_score = np.zeros((len(probes.start) - 1, 0))

    def rank(
        self, examples: Examples, materials: int, sources: Sequence[SourceExamples[Probes]] = ()
    ) -> Steps[Ranking]:
        count, settings = len(self.probe_score), self._settings
        everywhere = [SourceExamples(self._probes, examples), *sources]
        scores, self.probe_score = {}, np.zeros((count, materials))
        for material in range(materials):
            shown = _probes_of(everywhere, material)
            if shown is None:
                continue
            key = shown.start.tobytes(), shown.attributes.tobytes()
            if key not in self._scores:
                yield Progress("Ranking", material / materials)
                limit = thresholds(self._deviation, shown, settings.gamma, settings.tau)
                self._scores[key] = material_score(self._targets, shown, limit)
            self.probe_score[:, material] = scores[key] = self._scores[key]
        self._scores = scores

        known = [x.examples.main_material(len(x.scene.start) - 1) for x in everywhere]
        scenes = [(x.scene.borders, main) for x, main in zip(everywhere, known, strict=True)]
        graph = build_graph(scenes, materials, 2.0 * self._probes.voxel_size)
        score = self.probe_score
        for _ in range(settings.rounds):
            best = np.where(score.any(axis=1), score.argmax(axis=1), -1)
            assigned = np.where(known[0] >= 0, known[0], best)
            score = reweigh(self.probe_score, self._probes.borders, assigned, graph)
        self._final_score = score
        order = np.argsort(-score, axis=1, kind="stable")
        score = np.take_along_axis(score, order, axis=1)
        share = score / np.maximum(score.sum(axis=1, keepdims=True), 1e-300)
        return Ranking(np.where(score > 0.0, order, -1), share)

    def scores(self, surface: int) -> Floats:
        score: Floats = self._final_score[surface]
        return score

    def likeness(self, surface: int) -> Floats:
        first, end = self._probes.start[surface : surface + 2]
        one = probe_sets(np.array([0, end - first]), self._probes.attributes[first:end])
        limit = thresholds(self._deviation, one, self._settings.gamma, 0.0)
        return material_score(self._targets, one, limit) ** 0.25

    def question(self, open_area: Floats, doubt: Floats) -> int:
        return int(np.argmax(open_area * doubt))


def _probes_of(sources: Sequence[SourceExamples[Probes]], material: int) -> ProbeSets | None:
    pieces: list[Floats] = []
    for source in sources:
        start: Ints = source.scene.start
        surfaces = source.examples.surface[source.examples.material == material]
        pieces += [source.scene.attributes[start[s] : start[s + 1]] for s in surfaces]
    if not pieces:
        return None
    return probe_sets(np.cumsum([0, *map(len, pieces)]), np.concatenate(pieces))
