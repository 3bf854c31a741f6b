"""The session of the scene that the artist works in. Cheap to import, unlike a session."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import bpy

from ..runtime.state import state

if TYPE_CHECKING:
    from .session import Session


@dataclass
class _Current:
    """The one session that is kept, since each can be large."""

    session: "Session | None" = None
    scene: int = 0  # session_uid
    view_layer: str = ""


def current_session() -> "Session":
    """Return the session of the context's view layer, which is started if need be."""
    from .session import Session

    current = state.of(_Current)
    scene = bpy.context.scene.session_uid
    view_layer = bpy.context.view_layer.name
    if current.session is None or (current.scene, current.view_layer) != (scene, view_layer):
        current.session = Session()
        current.scene = scene
        current.view_layer = view_layer
    return current.session


def existing_session(scene: bpy.types.Scene) -> "Session | None":
    """Return the session, if there is one of this scene."""
    current = state.of(_Current)
    return current.session if current.scene == scene.session_uid else None


def solved_session(scene: bpy.types.Scene) -> "Session | None":
    """Return the session, if it has a ranking of this scene to show."""
    session = existing_session(scene)
    return session if session and session.solution and session.analysis else None


def forget_sessions() -> None:
    """Make the next call read and analyse the scene from the start."""
    state.forget(_Current)
