"""Each material's summed pair scores, kept up to date as examples come and go.

A click costs one column of pair scores. Sums are float64 over float32 terms, so the order in
which the examples came does not show.
"""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints
from ...compiling import parallel_kernel, prange
from ...progress import Steps, batches
from ..ranking import Examples, SourceExamples
from .description.parts import Parts
from .model import pair_head
from .networks import BLOCK, Head, quick_exp
from .pairs import ASPECTS, score_block, scratch_for, set_relations
from .scene import LearnedScene, relate_parts

MOST_EXAMPLES = 192  # that speak for one material from one scene; more add time, not quality
FEWEST_OF_AN_OBJECT = 6  # so that a click on a whole object costs about as much as any other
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

    def update(
        self, sources: Sequence[SourceExamples[LearnedScene]], materials: int
    ) -> Steps[None]:
        """May be abandoned at any step: the next call carries on from what was added."""
        wanted: list[set[tuple[LearnedScene, int]]] = [set() for _ in range(materials)]
        for source in sources:
            chosen = sampled_examples(source.examples, source.scene.parts)
            surfaces, labels = source.examples.surface[chosen], source.examples.material[chosen]
            for surface, material in zip(surfaces.tolist(), labels.tolist(), strict=True):
                wanted[material].add((source.scene, surface))
        self._reuse_rows(wanted)
        step = max(1, _PAIRS_PER_STEP // len(self._scene.area))
        for material, members in enumerate(wanted):
            missing = members - self._members[material]
            if not missing:
                continue
            for origin in (source.scene for source in sources):
                new = sorted(surface for scene, surface in missing if scene is origin)
                for progress, part in batches("Ranking", len(new), step):
                    if len(missing) > 1:
                        yield progress._replace(done=(material + progress.done) / materials)
                    sums, logs = self._sums[material], self.logs[material]
                    _add_examples(self._scene, origin, np.array(new[part]), sums, logs)
                    self._members[material].update((origin, s) for s in new[part])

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


def sampled_examples(examples: Examples, parts: Parts) -> Ints:
    """Which of the examples are scored against the targets: all, unless there are many.

    The draw is fixed, and favours large surfaces. An object's part of it follows its size.
    """
    chosen = np.arange(len(examples.surface))
    if len(chosen) <= FEWEST_OF_AN_OBJECT:
        return chosen
    luck = (examples.surface * 0.6180339887498949 + 0.5) % 1.0
    delay = -np.log(luck + 1e-12) / np.sqrt(examples.area)

    def rank_within(group: Ints) -> Ints:
        order = np.lexsort((delay[chosen], group))
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
        return rank

    owner = parts.owner[parts.part[examples.surface]]
    quota = np.maximum(2 * MOST_EXAMPLES * parts.object_share[owner], FEWEST_OF_AN_OBJECT)
    chosen = chosen[rank_within(examples.material * len(parts.object_share) + owner) < quota]
    if len(chosen) > MOST_EXAMPLES:
        chosen = chosen[rank_within(examples.material[chosen]) < MOST_EXAMPLES]
    return chosen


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
    parts, row = np.unique(source.parts.part[surfaces], return_inverse=True)
    targets = scene.key_blocks, scene.target_bias[name], scene.part_blocks
    examples = source.keys[surfaces], source.example_bias[name][surfaces], row
    relations = relate_parts(scene, source, parts)
    _add(pair_head(scene.weights, name), *targets, *examples, relations, sums, logs)


@parallel_kernel
def _add(
    head: Head,
    keys: Floats,
    bias: Floats,
    parts: Ints,
    example_keys: Floats,
    example_bias: Floats,
    relation_row: Ints,
    relations: Floats,
    sums: Floats,
    logs: Floats,
) -> None:
    for block in prange(len(keys)):
        scratch, scores = scratch_for(head)
        total = sums[block]
        for e in range(len(example_keys)):
            set_relations(relations[relation_row[e]], parts[block], scratch)
            score_block(
                head, keys[block], bias[block], example_keys[e], example_bias[e], scratch, scores
            )
            for k in range(ASPECTS):
                for i in range(BLOCK):
                    total[k, i] += quick_exp(scores[k, i])
        for k in range(ASPECTS):
            for i in range(BLOCK):
                logs[block, k, i] = np.log(np.float32(total[k, i]))
