"""Suggest: giving every target a material of its kind."""

from collections.abc import Sequence

import bpy
import numpy as np

from ..blender_io.library.appending import append_all, show_in_solid_shading
from ..blender_io.library.entries import Entry
from ..blender_io.library.traits import traits_of
from ..engine.arrays import Ints
from ..engine.assign.kinds.first_pass import rank_by_kind
from ..engine.assign.kinds.matching import judge_materials
from ..engine.assign.kinds.words import Traits
from ..engine.errors import TexAssistError
from ..engine.progress import Steps, drain
from .current import current_session
from .first_pass import can_be_suggested, remember_suggested
from .options import options_of
from .propagation import Objects, faces_in_scope, propagate
from .report import Report


def suggest(
    materials: Sequence[bpy.types.Material],
    objects: Objects,
    entries: Sequence[Entry] = (),
    problems: list[str] | None = None,
) -> Steps[Report]:
    """Of a library's `entries`, only those that are guessed somewhere are appended."""
    materials = list(dict.fromkeys(filter(can_be_suggested, materials)))
    if not materials and not entries:
        raise TexAssistError(
            "There is nothing to suggest. Choose a library, or add materials that are not "
            "placeholders."
        )
    session = current_session()
    options = options_of(bpy.context.scene)
    yield from session.read(options)
    scope = faces_in_scope(session, objects)
    analysis = yield from session.analyse(options)
    judgement = yield from session.kinds().judge(session.survey)
    pieces = np.unique(judgement.piece[analysis.faces.surface[scope[analysis.faces.face]]])

    def best(traits: Sequence[Traits]) -> Ints:
        return rank_by_kind(judgement, judge_materials(traits)).material[pieces]

    traits = list(map(traits_of, materials))
    entries = list(entries)
    while True:
        places = best(traits + [entry.traits for entry in entries]) - len(materials)
        chosen = [entries[x] for x in np.unique(places[:, 0]).tolist() if x >= 0]
        added = append_all(chosen, [] if problems is None else problems)
        if not (unreadable := {entry.key for entry in chosen} - added.keys()):
            break
        entries = [entry for entry in entries if entry.key not in unreadable]
        if not materials and not entries:
            raise TexAssistError(f"No material of the library can be read. {(problems or [''])[0]}")
    listed = np.unique(places + len(materials)).tolist()
    offered = [materials[x] for x in listed if 0 <= x < len(materials)] + list(added.values())

    remember_suggested(offered, ())
    report = drain(propagate(objects))
    used = [material for material in offered if material.name in report.materials]
    remember_suggested(offered, used)
    for material in used:
        show_in_solid_shading(material)
    return report
