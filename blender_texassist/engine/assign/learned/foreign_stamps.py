"""What the placeholders of another file mean for this scene."""

from dataclasses import replace

import numpy as np

from ...arrays import Ints
from ..cues import colour_of
from ..ranking import SourceExamples
from .pairs import with_stamps
from .scene import LearnedScene


class ForeignStamps:
    def __init__(self, scene: LearnedScene) -> None:
        self._ours = np.setdiff1d(scene.parts.placeholder, [0])
        # Kept, since the evidence knows its examples by their scene.
        self._restamped: dict[LearnedScene, LearnedScene] = {}

    def as_seen_here(self, source: SourceExamples[LearnedScene]) -> SourceExamples[LearnedScene]:
        theirs, stamps = source.scene, self._comparable_stamps(source)
        seen = self._restamped.get(theirs, theirs)
        if not np.array_equal(stamps, seen.parts.placeholder):
            parts = replace(theirs.parts, placeholder=stamps)
            seen = replace(theirs, parts=parts, keys=with_stamps(theirs.keys, stamps))
            self._restamped[theirs] = seen
        return replace(source, scene=seen)

    def _comparable_stamps(self, source: SourceExamples[LearnedScene]) -> Ints:
        stamps = source.scene.parts.placeholder.copy()
        if not np.isin(colour_of(stamps), colour_of(self._ours)).any():
            stamps[:] = 0  # those of an unrelated import say nothing about ours
        if source.material_stamps is not None:
            # An import's material may have been worked on in place, under its name and colour.
            is_ours = np.isin(source.material_stamps, self._ours)
            stamps[source.examples.surface[is_ours]] = source.material_stamps[is_ours]
        return stamps
