"""Analysing, propagating and transferring."""

from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np

from ..blender_io import stored
from ..engine.arrays import Bools
from ..engine.assign.face_tables import look_up
from ..engine.errors import TexAssistError
from ..engine.progress import Steps
from .current import current_session
from .faces.mesh_writer import BLANK
from .faces.palette import make_palette
from .faces.writing import meshes_of, prune_ledger, set_flag, write_faces
from .first_pass import suggested_materials
from .options import Options, options_of
from .report import Report
from .session import Session, Solution
from .transfer.source_scenes import load_sources, remember_sources
from .uv_making import update_uvs

Objects = Sequence[bpy.types.Object] | None

_NO_EXAMPLES = "There are no examples. Give a material to a few faces first, or use Suggest."


def analyze(objects: Objects) -> Steps[int]:
    """Study the scene's geometry, and return the number of surfaces."""
    session = current_session()
    options = options_of(bpy.context.scene)
    yield from session.read(options)
    faces_in_scope(session, objects)
    analysis = yield from session.analyse(options)
    return analysis.layout.count


def propagate(objects: Objects) -> Steps[Report]:
    return (yield from _propagate(objects, options_of(bpy.context.scene)))


def transfer(sources: Sequence[Path], objects: Objects) -> Steps[Report]:
    paths = tuple(Path(bpy.path.abspath(str(source))).absolute() for source in sources)
    report = yield from _propagate(objects, options_of(bpy.context.scene, paths))
    remember_sources(load_sources(paths))
    return report


def report_if_finished() -> Report | None:
    """Say what a run would, if every face has a material of the artist's. It needs no analysis."""
    survey = current_session().survey
    survey.refresh()
    palette = make_palette(survey.codes, np.unique(survey.code).tolist())
    is_blank = look_up(palette.blank, survey.code)
    if (is_blank & ~survey.locked).any() or survey.guess.any() or is_blank.all():
        return None
    examples = int(np.count_nonzero(survey.labels(palette, survey.guess) >= 0))
    return Report(examples, 0, 0, 0, 0.0, skipped=survey.skipped(None))


def faces_in_scope(session: Session, objects: Objects) -> Bools:
    scope = session.survey.faces_in(objects)
    if not scope.any():
        raise TexAssistError("There are no meshes with faces among the visible objects in scope.")
    return scope


def _propagate(objects: Objects, options: Options) -> Steps[Report]:
    session = current_session()
    yield from session.read(options)
    scope = faces_in_scope(session, objects)
    is_bare = all(map(session.survey.codes.is_blank, session.survey.own_codes()))
    if is_bare and not options.sources and not suggested_materials():
        raise TexAssistError(_NO_EXAMPLES)  # said before the analysis, which may be long
    yield from session.analyse(options)
    solution = yield from session.solve(options)
    if solution.ranking is None:
        raise TexAssistError(_NO_EXAMPLES)
    changed = write_guesses(session, solution, scope)
    prune_ledger(session.survey)
    return _report(session, solution, scope, objects, changed)


def write_guesses(session: Session, solution: Solution, scope: Bools) -> int:
    """Write only what differs from the scene, and count the faces whose material changed."""
    survey = session.survey
    settings = bpy.context.scene.texassist
    writable = solution.target & scope
    found = solution.choice.material >= 0
    code = look_up(np.append(solution.palette.code, np.int32(BLANK)), solution.choice.material)
    np.copyto(code, survey.code, where=~(writable & (found | survey.guess)))
    guess = writable & found | ~writable & solution.standing.guess
    if (changed := code != survey.code).any() or len(changed) != len(session.last_changed):
        session.last_changed = changed
    meshes = dict.fromkeys(meshes_of(survey, changed | (guess != survey.guess)))
    if survey.unsettled:
        open_meshes = meshes_of(survey, scope & ~survey.locked)
        meshes |= dict.fromkeys(survey.unsettled.intersection(open_meshes))
    write_faces(survey, code, guess, meshes)
    set_flag(survey, solution.standing.held, stored.FROZEN, True)
    update_uvs(session, solution, scope)
    if meshes and not settings.is_property_set("version"):
        settings.version = stored.VERSION
    return int(np.count_nonzero(changed))


def _report(
    session: Session, solution: Solution, scope: Bools, objects: Objects, changed: int
) -> Report:
    survey = session.survey
    choice = solution.choice
    assert session.analysis is not None
    faces = session.analysis.faces
    targets = solution.target & scope & ~survey.uncut
    guessed = targets & (choice.material >= 0)
    area = faces.area * guessed.take(faces.face)
    counts = np.bincount(choice.material[guessed], minlength=len(solution.palette.code))
    materials = map(survey.codes.material, solution.palette.code.tolist())
    return Report(
        examples=int(np.count_nonzero(solution.label >= 0)),
        guessed=int(counts.sum()),
        changed=changed,
        unassigned=int(np.count_nonzero(targets) - counts.sum()),
        confidence=float(
            (area * choice.confidence.take(faces.face)).sum() / max(area.sum(), 1e-300)
        ),
        materials={m.name: n for m, n in zip(materials, counts.tolist(), strict=True) if m and n},
        skipped=survey.skipped(objects),
    )
