"""What is known about one scene, kept between calls. All of it can be thrown away."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import bpy
import numpy as np

from ..engine.arrays import Bools, Ints
from ..engine.assign.analysis import Analysis, analyse
from ..engine.assign.faces import Choice, choose, find_examples
from ..engine.assign.ranking import Lesson, Ranker, Ranking
from ..engine.progress import Progress, Steps
from ..scene.palette import Palette, make_palette
from ..scene.survey import Survey
from .display import display
from .options import Options
from .sources import Source, forget_adoptions, load_sources
from .swaps import Standing, interpret_swaps
from .texturing import Texturing


@dataclass(frozen=True, eq=False)
class Solution:
    """The guesses that the examples call for. Arrays are by face, as the survey numbers them."""

    palette: Palette
    standing: Standing
    label: Ints  # of the examples, else -1
    target: Bools  # a guess or without material, and free to be changed
    choice: Choice
    ranking: Ranking | None  # None where there are no examples
    ranker: Ranker
    unwanted: dict[frozenset[int], Bools]  # the faces that these labels were rejected for
    borrowed_densities: dict[int, float]  # by label: UV units a metre in the sources


class Session:
    def __init__(self) -> None:
        self.survey = Survey()
        self.solution: Solution | None = None
        self.last_changed: Bools = np.zeros(0, np.bool_)  # the faces that the last write changed
        self.revision = 0  # counts the changes that panels and overlays should show
        self._analysis: tuple[int, Analysis] | None = None
        self._ranked: tuple[Any, Ranking] | None = None
        self._texturing: Texturing | None = None
        self._sources: list[Source] = []
        self._teachers: list[tuple[Source, Any]] = []

    @property
    def analysis(self) -> Analysis | None:
        """None until the geometry that was last surveyed has been analysed."""
        if self._analysis is None or self._analysis[0] != self.survey.geometry_version:
            return None
        return self._analysis[1]

    def texturing(self) -> Texturing:
        if (
            self._texturing is None
            or self._texturing.geometry_version != self.survey.geometry_version
        ):
            self._texturing = Texturing(self.survey)
        self._texturing.refresh()
        return self._texturing

    def read(self, options: Options, changed: set[int] | None = None) -> Steps[None]:
        """Catch up with Blender's data; `changed` promises that only these objects differ."""
        self._sources = load_sources(options.sources)
        yield from self.survey.refreshing(changed)
        if self.analysis is None:
            self.solution = None

    def analyse(self, options: Options) -> Steps[Analysis]:
        """For the scene as read() found it."""
        if (analysis := self.analysis) is None:
            version = self.survey.geometry_version
            yield Progress("Finding surfaces")
            analysis = yield from analyse(*self.survey.soup(), options.method.caster)
            self._analysis = version, analysis
        teachers, reference = [], None
        for source in self._sources:
            teachers.append((source, (yield from source.study(options.method, reference))))
            reference = reference or source.layout
        self._teachers = teachers
        yield from analysis.describe(options.method, reference)
        return analysis

    def solve(self, options: Options) -> Steps[Solution]:
        """For the scene as analyse() found it."""
        survey, analysis = self.survey, self.analysis
        assert analysis is not None
        borrowed = [
            [survey.codes.of(m) for m in source.materials()] for source, _ in self._teachers
        ]
        palette = make_palette(survey.codes, {*survey.own_codes(), *chain(*borrowed)})
        standing = interpret_swaps(survey, analysis.faces)
        label = survey.labels(palette, standing.guess)
        examples = find_examples(analysis.faces, label, len(palette.code))
        lessons: list[Lesson[Any]] = [
            source.lesson(description, palette.label[codes])
            for (source, description), codes in zip(self._teachers, borrowed, strict=True)
        ]
        ranker, ranking = analysis.ranker(options.matching), None
        taught = [examples, *(lesson.examples for lesson in lessons)]
        unwanted = self._unwanted(palette)
        count = len(label)
        choice = Choice(np.full(count, -1, np.int32), np.zeros(count), np.full(count, -1, np.int32))
        if any(len(x.surface) for x in taught):
            key = (
                ranker,
                len(palette.code),
                self._teachers,
                [x.tobytes() for e in taught for x in e],
            )
            if self._ranked is None or self._ranked[0] != key:
                self._ranked = None
                self._ranked = key, (yield from ranker.rank(examples, len(palette.code), lessons))
            ranking = self._ranked[1]
            leader = np.arange(count, dtype=np.int32) if options.vary_copies else survey.leader
            choice = choose(analysis.faces, label, examples, ranking, leader, unwanted)
            for (source, _), codes in zip(self._teachers, borrowed, strict=True):
                same_place = source.same_model_labels(analysis, options.method, count)
                known = (same_place >= 0) & ~np.any(list(unwanted.values()), axis=0)
                choice.material[known], choice.confidence[known] = (
                    palette.label[codes][same_place[known]],
                    1.0,
                )
            choice.material[choice.confidence < options.threshold] = -1
        target = (standing.guess | palette.blank.take(survey.code)) & ~(
            survey.locked | standing.held
        )
        densities = {
            number: density
            for (source, _), codes in zip(self._teachers, borrowed, strict=True)
            for number, density in zip(
                palette.label[codes].tolist(), source.densities(analysis.layout), strict=True
            )
            if density
        }
        self.solution = Solution(
            palette, standing, label, target, choice, ranking, ranker, unwanted, densities
        )
        self.revision += 1
        return self.solution

    def _unwanted(self, palette: Palette) -> dict[frozenset[int], Bools]:
        survey = self.survey
        unwanted: dict[frozenset[int], Bools] = {}
        for uid in survey.owners_of(np.flatnonzero(survey.rejected)):
            mesh, faces = survey.owners[uid]
            for stamp, codes in survey.states[mesh].record.meaning.items():
                if (marked := survey.rejected[faces] == stamp).any():
                    labels = frozenset(palette.label[list(codes)].tolist())
                    unwanted.setdefault(labels, np.zeros(len(survey.code), np.bool_))[faces] |= (
                        marked
                    )
        return unwanted


_current: dict[tuple[int, str], Session] = {}


def _key() -> tuple[int, str]:
    return bpy.context.scene.session_uid, bpy.context.view_layer.name


def current_session() -> Session:
    """The session of the context's view layer. Only one is kept, since each can be large."""
    if _key() not in _current:
        _current.clear()
        _current[_key()] = Session()
    display.session, display.scene = _current[_key()], _key()[0]
    return _current[_key()]


def forget_sessions() -> None:
    forget_adoptions()
    _current.clear()
