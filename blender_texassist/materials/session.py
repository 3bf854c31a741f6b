"""What is known about one scene, kept between calls. All of it can be thrown away."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import Bools, Ints
from ..engine.assign.analysis import Analysis, analyse
from ..engine.assign.face_tables import look_up
from ..engine.assign.faces import Choice, choose, find_examples
from ..engine.assign.kinds.first_pass import blend
from ..engine.assign.ranking import Examples, Ranker, Ranking, SourceExamples
from ..engine.progress import Progress, Steps
from .faces.palette import Palette, make_palette
from .faces.survey import Survey
from .faces.swaps import Standing, interpret_swaps
from .first_pass import Kinds, suggested_materials
from .options import Options
from .transfer.source_scenes import SourceScene, load_sources
from .uvs.scene_uvs import SceneUvs


@dataclass(frozen=True, eq=False)
class Solution:
    """The guesses that the examples call for. Arrays are by face, as the survey numbers them."""

    palette: Palette
    standing: Standing
    label: Ints  # of the examples, else -1
    target: Bools  # a guess or without material, and free to be changed
    choice: Choice
    ranking: Ranking | None  # None where there is nothing to guess
    is_taught: bool  # the ranker has had examples, and so can be asked about this ranking
    ranker: Ranker
    unwanted: dict[frozenset[int], Bools]  # the faces that these labels were rejected for
    borrowed_densities: dict[int, float]  # by label: UV units a metre in the sources


class _StudiedSource(NamedTuple):
    scene: SourceScene
    description: Any  # what the method knows of it


class Session:
    def __init__(self) -> None:
        self.survey = Survey()
        self.solution: Solution | None = None
        self.last_changed: Bools = np.zeros(0, np.bool_)  # the faces that the last write changed
        self.revision = 0  # counts the changes that panels and overlays should show
        self.asked_surfaces: set[int] = set()  # by Next Question, since the last analysis
        self._analysis: tuple[tuple[int, int], Analysis] | None = None
        self._ranked: tuple[Any, Ranking] | None = None
        self._kinds: Kinds | None = None
        self._scene_uvs: SceneUvs | None = None
        self._sources: list[SourceScene] = []
        self._studied_sources: list[_StudiedSource] = []

    @property
    def analysis(self) -> Analysis | None:
        """The analysis of the geometry that was last surveyed, or None if there is none yet."""
        if self._analysis is None or self._analysis[0] != self.survey.version:
            return None
        return self._analysis[1]

    def kinds(self) -> Kinds:
        assert self.analysis is not None
        if self._kinds is None or self._kinds.analysis is not self.analysis:
            self._kinds = Kinds(self.analysis)
        return self._kinds

    def scene_uvs(self) -> SceneUvs:
        if (
            self._scene_uvs is None
            or self._scene_uvs.geometry_version != self.survey.geometry_version
        ):
            self._scene_uvs = SceneUvs(self.survey)
        self._scene_uvs.refresh()
        return self._scene_uvs

    def read(self, options: Options, changed: set[int] | None = None) -> Steps[None]:
        """Catch up with Blender's data; `changed` promises that only these objects differ."""
        self._sources = load_sources(options.sources)
        yield from self.survey.refreshing(changed)
        if self.analysis is None:
            self.solution = None

    def analyse(self, options: Options) -> Steps[Analysis]:
        """Find and describe the surfaces of the scene as read() found it, and of its sources."""
        if (analysis := self.analysis) is None:
            version = self.survey.version
            yield Progress("Finding surfaces")
            analysis = yield from analyse(*self.survey.soup())
            self._analysis = version, analysis
            self.asked_surfaces = set()
        studied = []
        reference = None
        for source in self._sources:
            description = yield from source.study(options.method, reference)
            studied.append(_StudiedSource(source, description))
            reference = reference or source.layout
        self._studied_sources = studied
        yield from analysis.describe(options.method, reference)
        return analysis

    def solve(self, options: Options) -> Steps[Solution]:
        """Rank the materials and choose each face's guess, for the scene as analyse() found it."""
        survey = self.survey
        analysis = self.analysis
        assert analysis is not None
        borrowed = [list(map(survey.codes.of, x.materials())) for x, _ in self._studied_sources]
        suggested = suggested_materials()
        by_kind = list(map(survey.codes.of, suggested))
        first_pass = (yield from self.kinds().rank(survey, suggested)) if suggested else None
        palette = make_palette(survey.codes, {*survey.own_codes(), *chain(*borrowed), *by_kind})
        standing = interpret_swaps(survey, analysis.faces)
        unwanted = self._unwanted(palette)
        label = survey.labels(palette, standing.guess)
        examples = find_examples(analysis.faces, label, len(palette.code))
        # Each source, as the method describes it, and this scene's labels for its materials.
        labelled = [
            (*x, palette.label[codes])
            for x, codes in zip(self._studied_sources, borrowed, strict=True)
        ]
        sources = [source.examples(description, labels) for source, description, labels in labelled]
        ranker = analysis.ranker(options.matching)
        ranking = yield from self._rank(ranker, examples, len(palette.code), sources)
        is_taught = ranking is not None
        if first_pass is not None:
            ranking = blend(first_pass, palette.label[by_kind], ranking, examples)

        count = len(label)
        densities = dict[int, float]()
        if ranking is None:
            nothing = np.full(count, -1, np.int32)
            choice = Choice(nothing, np.zeros(count), nothing.copy())
        else:
            leader = survey.leaders(vary_copies=options.vary_copies)
            choice = choose(analysis.faces, label, examples, ranking, leader, unwanted)
        for source, _, labels in labelled:
            beneath = source.same_model_labels(analysis, count)
            known = (beneath >= 0) & (survey.rejected == 0)
            choice.material[known] = labels[beneath[known]]
            choice.confidence[known] = 1.0
            theirs = zip(labels.tolist(), source.densities(analysis.layout), strict=True)
            densities |= {number: density for number, density in theirs if density}
        analysis.slivers.follow(choice)
        if options.threshold:
            choice.material[choice.confidence < options.threshold] = -1
        target = standing.guess | look_up(palette.blank, survey.code)
        target &= ~survey.locked & ~standing.held
        self.solution = Solution(
            palette,
            standing,
            label,
            target,
            choice,
            ranking,
            is_taught,
            ranker,
            unwanted,
            densities,
        )
        self.revision += 1
        return self.solution

    def _rank(
        self, ranker: Ranker, examples: Examples, materials: int, sources: list[SourceExamples[Any]]
    ) -> Steps[Ranking | None]:
        taught = [examples, *(source.examples for source in sources)]
        if not any(len(x.surface) for x in taught):
            return None
        key = (
            ranker,
            materials,
            self._studied_sources,
            [x.tobytes() for each in taught for x in each],
        )
        if self._ranked is None or self._ranked[0] != key:
            self._ranked = None  # an abandoned ranking leaves the ranker between two states
            self._ranked = key, (yield from ranker.rank(examples, materials, sources))
        return self._ranked[1]

    def _unwanted(self, palette: Palette) -> dict[frozenset[int], Bools]:
        survey = self.survey
        unwanted: dict[frozenset[int], Bools] = {}
        for uid in survey.owners_of_any(survey.rejected != 0):
            mesh, faces = survey.owners[uid]
            for stamp in survey.states[mesh].rejected_stamps():
                codes = survey.states[mesh].record.meaning(stamp)
                labels = frozenset(palette.label[list(codes)].tolist())
                mask = unwanted.setdefault(labels, np.zeros(len(survey.code), np.bool_))
                mask[faces] |= survey.rejected[faces] == stamp
        return unwanted
