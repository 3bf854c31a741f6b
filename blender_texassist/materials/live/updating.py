"""One update of live mode: catch up with the artist, re-rank, and write what differs."""

from collections.abc import Callable
from contextlib import suppress

import bpy

from ...engine.errors import TexAssistError
from ...engine.progress import Steps, drain
from ...runtime.state import state
from ..current import current_session, existing_session
from ..faces.mesh_state import MeshState
from ..library.offers import prepare_offers
from ..options import objects_in_scope, options_of
from ..propagation import write_guesses
from ..session import Session
from ..summary import publish_summary
from .changes import Changes
from .drops import find_drop, redirect_drop
from .intent import Interpreter
from .pointer import Pointer
from .pointing import Spot, face_under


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
    _interpret(session, before, by_undo=by_undo)

    def aim() -> Spot | None:
        pointer = find_pointer and find_pointer()
        return face_under(session.survey, *pointer) if pointer else None

    drop = find_drop(session.survey, None if by_undo else aim) if is_live else None
    yield from session.analyse(options)
    if drop is not None:
        redirect_drop(session, *drop)
    if not bpy.app.background:
        yield from prepare_offers(session)
    solution = yield from session.solve(options)
    if is_live:
        write_guesses(session, solution, session.survey.faces_in(objects_in_scope(bpy.context)))
    publish_summary(session)


def follow_assign(changed: set[int] | None, *, by_undo: bool) -> Steps[None]:
    """Confirm the faces that Blender's Assign was used on, and rank nothing."""
    session = current_session()
    before = dict(session.survey.states)
    yield from session.survey.refreshing(changed)
    _interpret(session, before, by_undo=by_undo)


def _interpret(session: Session, before: dict[int, MeshState], *, by_undo: bool) -> None:
    changes = state.of(Changes)
    is_unaccounted = state.of(Interpreter).interpret(
        session, before, pressed=changes.assign_was_pressed, by_undo=by_undo
    )
    changes.finish_reading()
    if is_unaccounted and not bpy.app.background:
        bpy.ops.ed.undo_push(message="Confirm Materials")


def follow_up(changed: set[int] | None) -> None:
    """Update at the end of an operator. That is within its undo step, so redo has the guesses."""
    session = existing_session(bpy.context.scene)
    on_display = not bpy.app.background and session and session.analysis
    if bpy.context.scene.texassist.live or on_display:
        with suppress(TexAssistError):  # the call itself worked; live mode reports its own problems
            drain(update(changed))
