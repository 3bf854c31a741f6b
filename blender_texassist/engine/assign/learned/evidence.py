"""Each material's summed pair scores, kept up to date as examples come and go.

A click costs one column of pair scores. Sums are float64 over float32 terms, so the order in
which the examples came does not show.
"""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import parallel_kernel, prange
from ...progress import Steps, batches
from ..ranking import Lesson
from .model import pair_head
from .networks import BLOCK, quick_exp
from .pairs import ASPECTS, PairHead, score_block, scratch_for
from .scene import LearnedScene

MOST_EXAMPLES = 192  # that speak for one material from one scene; more add time, not quality
_PAIRS_PER_STEP = 2_000_000


class Evidence:
    def __init__(self, scene: LearnedScene) -> None:
        self._scene = scene
        shape = (0, len(scene.key_blocks), ASPECTS, BLOCK)
        self._sums = np.zeros(shape)
        self.logs = np.zeros(shape, np.float32)  # by material
        self._members: list[set[tuple[LearnedScene, int]]] = []

    @property
    def counts(self) -> Ints:
        return np.array([len(members) for members in self._members])

    def update(self, lessons: Sequence[Lesson[LearnedScene]], materials: int) -> Steps[None]:
        """May be abandoned at any step: the next call carries on from what was added."""
        wanted: list[set[tuple[LearnedScene, int]]] = [set() for _ in range(materials)]
        for lesson in lessons:
            for surface, material in zip(*_spokesmen(lesson), strict=True):
                wanted[material].add((lesson.scene, surface))
        self._reuse_rows(wanted)
        step = max(1, _PAIRS_PER_STEP // len(self._scene.area))
        for material, members in enumerate(wanted):
            missing = members - self._members[material]
            for source in (lesson.scene for lesson in lessons) if missing else ():
                surfaces = sorted(surface for scene, surface in missing if scene is source)
                for progress, part in batches("Ranking", len(surfaces), step):
                    if len(missing) > 1:
                        yield progress._replace(done=(material + progress.done) / materials)
                    sums, logs = self._sums[material], self.logs[material]
                    _add_examples(self._scene, source, np.array(surfaces[part]), sums, logs)
                    self._members[material].update((source, s) for s in surfaces[part])

    def _reuse_rows(self, wanted: list[set[tuple[LearnedScene, int]]]) -> None:
        """Rows are matched by their examples, since a new material renumbers the others."""
        if len(wanted) != len(self._members):
            row_of = {next(iter(old)): row for row, old in enumerate(self._members) if old}
            shape = (len(wanted), *self._sums.shape[1:])
            sums, logs = np.zeros(shape), np.zeros(shape, np.float32)
            members: list[set[tuple[LearnedScene, int]]] = [set() for _ in wanted]
            for material, new in enumerate(wanted):
                for row in [row_of[example] for example in new & row_of.keys()][:1]:
                    sums[material], logs[material] = self._sums[row], self.logs[row]
                    members[material] = set(self._members[row])
            self._sums, self.logs, self._members = sums, logs, members
        for material, new in enumerate(wanted):
            if not self._members[material] <= new:
                self._sums[material], self._members[material] = 0.0, set()


def _spokesmen(lesson: Lesson[LearnedScene]) -> tuple[list[int], list[int]]:
    """At most MOST_EXAMPLES a material: a fixed random draw that favours large surfaces."""
    surface, material, area = lesson.examples
    if len(surface) > MOST_EXAMPLES:
        luck = (surface * 0.6180339887498949 + 0.5) % 1.0
        order = np.lexsort((-np.log(luck + 1e-12) / np.sqrt(area), material))
        rank = np.arange(len(order)) - np.searchsorted(material[order], material[order])
        surface, material = (x[order[rank < MOST_EXAMPLES]] for x in (surface, material))
    return surface.tolist(), material.tolist()


def overall(scene: LearnedScene, logs: Floats) -> Floats:
    """One material's logs, by aspect and in blocks, as one score for each surface."""
    score: Floats = (scene.weights["mix"] @ logs).ravel()[: len(scene.area)]
    return score


def pair_scores(scene: LearnedScene, surface: int) -> Floats:
    """Every surface against this one."""
    logs = np.empty((len(scene.key_blocks), ASPECTS, BLOCK), np.float32)
    _add_examples(scene, scene, np.array([surface]), np.zeros(logs.shape), logs)
    return overall(scene, logs)


def _add_examples(
    scene: LearnedScene, source: LearnedScene, surfaces: Ints, sums: Floats, logs: Floats
) -> None:
    name = "near" if source is scene else "far"
    examples = source.keys[surfaces], source.example_bias[name][surfaces]
    head = pair_head(scene.weights, name)
    _add(head, scene.key_blocks, scene.target_bias[name], *examples, sums, logs)


@parallel_kernel
def _add(
    head: PairHead,
    keys: Floats,
    bias: Floats,
    example_keys: Floats,
    example_bias: Floats,
    sums: Floats,
    logs: Floats,
) -> None:
    for block in prange(len(keys)):
        scratch, scores = scratch_for(head)
        total = sums[block]
        for e in range(len(example_keys)):
            score_block(
                head, keys[block], bias[block], example_keys[e], example_bias[e], scratch, scores
            )
            for k in range(ASPECTS):
                for i in range(BLOCK):
                    total[k, i] += quick_exp(scores[k, i])
        for k in range(ASPECTS):
            for i in range(BLOCK):
                logs[block, k, i] = np.log(np.float32(total[k, i]))
