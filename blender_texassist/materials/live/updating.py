"""One update of live mode: catch up with the artist, re-rank, and write what differs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...engine.errors import TexAssistError
from ...engine.progress import Steps, drain
from ...runtime.state import state
from ..current import current_session, existing_session
from ..decisions import assign
from ..faces.swaps import guesses_in_example_slots
from ..options import objects_in_scope, options_of
from ..propagation import write_guesses
from ..selection import surface_around
from ..session import Session
from ..summary import publish_summary
from .changes import Changes
from .intent import Interpreter
from .pointer import Pointer
from .pointing import face_under


@dataclass
class _Drops:
    """The face that each drop of a material was aimed at, for redo."""

    faces: dict[int, int | None] = field(default_factory=dict)


def update(
    changed: set[int] | None,
    *,
    by_undo: bool = False,
    find_pointer: Callable[[], Pointer | None] | None = None,
) -> Steps[None]:
    """Rank again and write the guesses. With live mode off, only rank, for panel and overlay."""
    session = current_session()
    scene = bpy.context.scene
    options = options_of(scene)
    is_live = scene.texassist.live
    before = dict(session.survey.states)
    yield from session.read(options, changed)
    if (
        is_live
        and state.of(Interpreter).interpret(session, before, changed or set(), by_undo=by_undo)
        and not bpy.app.background
    ):
        bpy.ops.ed.undo_push(message="Confirm Materials")
    state.of(Changes).by_undo = False
    aimed_at = _aim_of_drop(session, None if by_undo else find_pointer)
    yield from session.analyse(options)
    if is_live and aimed_at is not None:
        _redirect_drop(session, aimed_at)
    solution = yield from session.solve(options)
    if is_live:
        write_guesses(session, solution, session.survey.faces_in(objects_in_scope(bpy.context)))
    publish_summary(session)


def follow_up(changed: set[int] | None) -> None:
    """Update at the end of an operator. That is within its undo step, so redo has the guesses."""
    session = existing_session(bpy.context.scene)
    on_display = not bpy.app.background and session and session.analysis
    if bpy.context.scene.texassist.live or on_display:
        with suppress(TexAssistError):  # the call itself worked; live mode reports its own problems
            drain(update(changed))


def _redirect_drop(session: Session, face: int) -> None:
    """Give a dropped material to one surface, where Blender gave it to a whole slot of guesses."""
    survey = session.survey
    span = survey.owners[survey.owners_of(np.array([face]))[0]].faces
    dropped = survey.code[span][(survey.swapped & ~guesses_in_example_slots(survey))[span]]
    if len(dropped) and survey.guess[face]:
        assign(
            session,
            surface_around(session, face) & survey.guess,
            survey.codes.material(int(dropped[0])),
        )


def _aim_of_drop(session: Session, find_pointer: Callable[[], Pointer | None] | None) -> int | None:
    survey = session.survey
    if not survey.swapped.any():
        return None
    faces = np.flatnonzero(survey.swapped)
    drop = hash((faces.tobytes(), survey.code[faces].tobytes()))
    if find_pointer is not None and (pointer := find_pointer()) is not None:
        found = face_under(survey, *pointer)
        state.of(_Drops).faces[drop] = found and survey.owners[found[0]].faces.start + found[1]
    return state.of(_Drops).faces.get(drop)
