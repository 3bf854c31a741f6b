"""A scene's geometry, analysed as far as the chosen method needs, once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..geometry.rays import CasterFactory
from ..progress import Progress, Steps
from .faces import map_faces
from .kinds.shapes import Sample, sample_surfaces
from .layout import Layout, Soup, lay_out
from .learned.description.descriptors import describe
from .learned.description.parts import describe_parts
from .learned.model import shipped_weights
from .learned.ranker import LearnedRanker
from .learned.scene import prepare
from .paper.probes import ProbeSettings, sample_probes
from .paper.ranker import MatchSettings, PaperRanker
from .ranking import Ranker
from .scale import shared_unit
from .slivers import Slivers, find_slivers
from .visibility import Visibility


@dataclass(frozen=True)
class Method:
    caster: CasterFactory  # for the paper's method
    probes: ProbeSettings | None = None  # the paper's method; None for the learned one


class Analysis:
    """Its steps may be abandoned: it keeps only what was finished."""

    def __init__(self, layout: Layout, source_face: Ints, slivers: Slivers) -> None:
        """`source_face` is the editable face of each Soup.face, or -1."""
        self.layout, self.source_face = layout, source_face
        self.faces = map_faces(layout, source_face)
        self.slivers = slivers
        self._face_areas: Floats = np.zeros(0)
        self._described: tuple[tuple[Method, Layout | None], Any] | None = None
        self._sample: Sample | None = None
        self._ranker: tuple[MatchSettings, Ranker] | None = None

    @cached_property
    def visibility(self) -> Visibility:
        return Visibility(self.layout)

    def face_areas(self, count: int) -> Floats:
        """How much of each of the `count` editable faces is in the scene."""
        if len(self._face_areas) != count:
            self._face_areas = np.bincount(self.faces.face, self.faces.area, count).astype(float)
        return self._face_areas

    def describe(self, method: Method, reference: Layout | None = None) -> Steps[Any]:
        """What `method` knows of the scene, measured by the unit of `reference` if there is one."""
        if self._described is None or self._described[0] != (method, reference):
            layout = self.layout
            if reference is not None and reference is not layout:
                layout = layout.with_unit(shared_unit(layout, reference))
            description: Any
            if method.probes is None:
                descriptors = yield from describe(layout)
                parts = describe_parts(descriptors, layout.cues)
                self._sample = sample_surfaces(descriptors, parts, layout.unit)
                description = yield from prepare(descriptors, parts, shipped_weights())
            else:
                description = yield from sample_probes(layout, method.probes, method.caster)
            self._described, self._ranker = ((method, reference), description), None
        return self._described[1]

    def sample(self) -> Steps[Sample]:
        """The surfaces that the parts' kinds are judged by, under either method."""
        if self._sample is None:
            descriptors = yield from describe(self.layout)
            parts = describe_parts(descriptors, self.layout.cues)
            self._sample = sample_surfaces(descriptors, parts, self.layout.unit)
        return self._sample

    def ranker(self, matching: MatchSettings) -> Ranker:
        """For the last description."""
        assert self._described is not None
        (method, _), description = self._described
        if self._ranker is None or self._ranker[0] != matching:
            learned = method.probes is None
            ranker = LearnedRanker(description) if learned else PaperRanker(description, matching)
            self._ranker = matching, ranker
        return self._ranker[1]


def analyse(soup: Soup, source: Ints) -> Steps[Analysis]:
    layout = yield from lay_out(soup)
    yield Progress("Finding surfaces", 0.9)
    return Analysis(layout, source, find_slivers(soup, layout, source))
