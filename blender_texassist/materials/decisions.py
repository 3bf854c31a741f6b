"""The artist's verdicts on faces. None of them ranks anything."""

import bpy
import numpy as np

from ..blender_io import stored
from ..engine.arrays import Bools
from ..engine.progress import Steps, drain
from .current import current_session
from .faces.mesh_writer import BLANK
from .faces.swaps import guesses_in_example_slots
from .faces.writing import meshes_of, prune_ledger, set_flag, unshared, write_faces
from .options import options_of
from .propagation import Objects
from .selection import editable_faces, surface_around, with_copies
from .session import Session
from .uv_making import update_uvs


def fresh_session() -> Session:
    session = current_session()
    session.survey.refresh()
    session.revision += 1
    return session


def confirm(session: Session, faces: Bools) -> int:
    """Turn the guesses among these faces into examples, and count them."""
    survey = session.survey
    confirmed = faces & survey.guess
    write_faces(
        survey,
        survey.code,
        survey.guess & ~faces,
        meshes_of(survey, confirmed),
    )
    set_flag(survey, confirmed, stored.GIVEN, True)
    return int(np.count_nonzero(confirmed))


def assign(
    session: Session, faces: Bools, material: bpy.types.Material, *, as_guess: bool = False
) -> int:
    survey = session.survey
    code = np.where(faces, survey.codes.of(material), survey.code)
    guess = np.where(faces, as_guess, survey.guess)
    write_faces(survey, code, guess, meshes_of(survey, faces))
    if not as_guess:
        set_flag(survey, faces, stored.GIVEN, True)
    return int(np.count_nonzero(faces))


def give(session: Session, faces: Bools, material: bpy.types.Material) -> int:
    """Assign a material in an analysed scene, with UVs for it."""
    count = assign(session, faces, material)
    if not bpy.context.scene.texassist.live:  # which is about to make them
        update_uvs(session, drain(session.solve(options_of(bpy.context.scene))), faces)
    return count


def assign_to_surface(obj: bpy.types.Object, face: int, material: bpy.types.Material) -> Steps[int]:
    session = current_session()
    options = options_of(bpy.context.scene)
    yield from session.read(options)
    yield from session.analyse(options)
    surface = surface_around(session, session.survey.face_number(obj, face))
    return give(session, with_copies(session.survey, surface), material)


def release(session: Session, faces: Bools) -> int:
    """Turn these faces back into targets. Examples go on showing their material, as a guess."""
    survey = session.survey
    real = [code for code in survey.own_codes() if not survey.codes.is_blank(code)]
    released = faces & ~survey.guess & ~survey.uncut & np.isin(survey.code, real)
    write_faces(
        survey,
        survey.code,
        survey.guess | released,
        meshes_of(survey, released),
    )
    lifted = faces & (survey.frozen | survey.ignored)
    set_flag(
        survey, lifted | faces & survey.given, stored.FROZEN | stored.IGNORED | stored.GIVEN, False
    )
    return int(np.count_nonzero(released | lifted))


def freeze(session: Session, faces: Bools) -> int:
    frozen = faces & session.survey.guess
    set_flag(session.survey, frozen, stored.FROZEN, True)
    return int(np.count_nonzero(frozen))


def ignore(session: Session, faces: Bools) -> int:
    set_flag(session.survey, faces, stored.IGNORED, True)
    return int(np.count_nonzero(faces))


def reject(session: Session, faces: Bools) -> int:
    """Remember that the guesses among these faces are not to get their material again."""
    survey = session.survey
    rejected = faces & survey.guess
    for uid in survey.owners_of_any(rejected):
        mesh, span = survey.owners[uid]
        writer = survey.writer(mesh)
        record = survey.states[mesh].record
        stamps = writer.state.values[stored.REJECTED].copy()
        code = survey.code[span]
        for before, shown in set(
            zip(stamps[rejected[span]].tolist(), code[rejected[span]].tolist(), strict=True)
        ):
            alike = rejected[span] & (survey.rejected[span] == before) & (code == shown)
            stamps[alike] = record.stamp({shown, *record.meaning(before)})
        writer.set_values(stored.REJECTED, stamps)
        record.save(writer.mesh)
        survey.sync(mesh)
    survey.ledger.save()
    set_flag(survey, rejected & survey.frozen, stored.FROZEN, False)
    return int(np.count_nonzero(rejected))


def clear_guesses(objects: Objects) -> int:
    """Give guessed faces back what they had, take away what guessing added, and count the faces."""
    session = fresh_session()
    settings = bpy.context.scene.texassist
    survey = session.survey
    settings.live = False  # it would guess them again at once
    scope = editable_faces(survey, objects) & ~survey.locked
    # A slot of guesses that the artist gave another material is the artist's work.
    cleared = scope & survey.guess & (~survey.swapped | guesses_in_example_slots(survey))
    session.scene_uvs().restore(unshared(survey, scope) & ~survey.given)
    states = ((mesh, survey.states[mesh]) for mesh in meshes_of(survey, scope))
    meshes = [mesh for mesh, state in states if state.has_stamps or state.record.is_saved]
    writers = write_faces(
        survey, np.where(cleared, BLANK, survey.code), survey.guess & ~scope, meshes
    )
    for writer in writers:
        writer.tidy()
        survey.reread(writer.mesh.session_uid)
    prune_ledger(survey)
    if objects is None:
        settings.sources.clear()
        settings.suggested.clear()
    session.last_changed = np.zeros_like(cleared)
    return int(np.count_nonzero(cleared))
