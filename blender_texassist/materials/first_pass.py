"""The materials that a scene's targets may be given by their kind, with no example."""

from collections.abc import Collection, Sequence

import bpy
import numpy as np

from ..blender_io.library.traits import traits_of
from ..blender_io.material_content import is_placeholder
from ..engine.arrays import Ints
from ..engine.assign.analysis import Analysis
from ..engine.assign.kinds.first_pass import FirstPass, rank_by_kind
from ..engine.assign.kinds.matching import judge_materials
from ..engine.assign.kinds.parts import Judgement, judge_parts
from ..engine.assign.kinds.shapes import judge_shapes, shipped_weights
from ..engine.assign.kinds.words import Traits
from ..engine.progress import Steps
from .faces.palette import stamp_as_placeholder
from .faces.survey import Survey


def can_be_suggested(material: bpy.types.Material) -> bool:
    marks = material.texassist
    is_special = material.is_grease_pencil or marks.is_stand_in or marks.role != "NORMAL"
    return not (is_special or is_placeholder(material))


def suggested_materials() -> list[bpy.types.Material]:
    entries = bpy.context.scene.texassist.suggested
    found = (entry.material or bpy.data.materials.get(entry.name) for entry in entries)
    return list(dict.fromkeys(x for x in found if x is not None and can_be_suggested(x)))


def remember_suggested(
    materials: Sequence[bpy.types.Material], used: Collection[bpy.types.Material]
) -> None:
    """Only those that are `used` are pointed at, since a pointer keeps a material in the file."""
    entries = bpy.context.scene.texassist.suggested
    entries.clear()
    for material in materials:
        entry = entries.add()
        entry.name = material.name
        entry.material = material if material in used else None


class Kinds:
    """What is known of the kinds of one analysis's parts."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.judgement: Judgement | None = None
        self._scale = 0.0
        self._ranked: tuple[list[Traits], FirstPass] | None = None

    def judge(self, survey: Survey) -> Steps[Judgement]:
        scale = bpy.context.scene.unit_settings.scale_length
        if self.judgement is None or scale != self._scale:
            sample = yield from self.analysis.sample()
            by_shape = judge_shapes(sample, scale, shipped_weights())
            stamps = self._stamps(survey)
            self.judgement = judge_parts(
                self.analysis.layout, by_shape, stamps, _placeholders(stamps)
            )
            self._scale, self._ranked = scale, None
        return self.judgement

    def _stamps(self, survey: Survey) -> Ints:
        """By surface. The layout has none where all are the same, but that one's name may tell."""
        faces = self.analysis.faces
        stamps = np.zeros(self.analysis.layout.count, np.int32)
        stamps[faces.surface] = survey.placeholders()[faces.face]
        return stamps

    def rank(self, survey: Survey, materials: Sequence[bpy.types.Material]) -> Steps[FirstPass]:
        judgement = yield from self.judge(survey)
        traits = list(map(traits_of, materials))
        if self._ranked is None or self._ranked[0] != traits:
            self._ranked = traits, rank_by_kind(judgement, judge_materials(traits))
        return self._ranked[1]


def _placeholders(stamps: Ints) -> dict[int, Traits]:
    """Those that `--replace` took off were never marked, so every material is looked at."""
    wanted = set(np.unique(stamps).tolist()) - {0}
    known = {stamp_as_placeholder(x): x for x in bpy.data.materials} if wanted else {}
    return {stamp: traits_of(known[stamp]) for stamp in wanted & known.keys()}
