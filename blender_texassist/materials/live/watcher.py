"""Live mode: ranking again whenever a face's material changes."""

import sys

import bpy
from bpy.app.handlers import persistent

from ...engine.errors import TexAssistError
from ...engine.progress import Steps
from ...operators.materials.assign_tool import is_active
from ...operators.materials.pointer import find_pointer
from ...properties.changes import RANKING
from ...runtime import kernels as startup
from ..display import display, redraw
from .changes import changes

_STEP_SECONDS = 0.03
_NAP_SECONDS = 0.1
_DRAGS = ("TRANSFORM_OT", "MESH_OT", "OBJECT_OT", "SCULPT_OT", "PAINT_OT", "GIZMOGROUP_OT", "UV_OT")
_OWN_MODAL = "TEXASSIST_OT"

_job: Steps[None] | None = None
_rendering = False


def _is_watched(scene: bpy.types.Scene | None) -> bool:
    if scene is None:
        return False
    return bool(
        scene.texassist.live
        or (not bpy.app.background and (scene.texassist.overlay or display.tool_in_use))
    )


def is_rendering() -> bool:
    return bool(_rendering or bpy.app.is_job_running("RENDER"))


def is_dragging(kinds: str | tuple[str, ...] = (*_DRAGS, _OWN_MODAL)) -> bool:
    windows = bpy.context.window_manager.windows
    return any(x.bl_idname.startswith(kinds) for window in windows for x in window.modal_operators)


def _must_sleep() -> bool:
    if is_rendering() or is_dragging() or bpy.context.mode not in {"OBJECT", "EDIT_MESH"}:
        return True
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)


def _update() -> Steps[None]:
    yield from startup.get_ready(startup.ASSIGN)
    from . import updating as live

    pointer = None if bpy.app.background else find_pointer
    yield from live.update(changes.take(), by_undo=changes.by_undo, find_pointer=pointer)


def _work(seconds: float) -> None:
    global _job
    if _job is None or (changes.pending and startup.is_ready(startup.ASSIGN)):
        _job = _update()
    job, _job, progress = _job, None, None
    try:
        with changes.unheard():
            progress, _ = startup.advance(job, seconds)
        _job, display.problem = job if progress else None, ""
    except TexAssistError as error:
        changes.pending, display.problem = False, str(error)
    display.show_busy(startup.ASSIGN, progress)


def tick() -> float | None:
    global _job
    display.tool_in_use &= any(is_active(x.workspace) for x in bpy.context.window_manager.windows)
    if not _is_watched(bpy.context.scene):
        _job = None
        display.show_busy(startup.ASSIGN, None)
        return None
    if _must_sleep():
        return _NAP_SECONDS
    bpy.context.view_layer.update()  # hear the artist's last change before going deaf to our own
    if _job is not None or changes.pending:
        _work(_STEP_SECONDS)
        redraw()
    if _job is None:
        return None
    return _NAP_SECONDS if display.busy.get(startup.ASSIGN) in startup.STAGES else 0.0


def wake() -> None:
    if changes.muted or not changes.pending or not _is_watched(bpy.context.scene):
        return
    if not bpy.app.background:
        if not bpy.app.timers.is_registered(tick):
            bpy.app.timers.register(tick)
    elif not _must_sleep():  # timers never fire here
        _work(float("inf"))
        if display.problem:
            print(f"TexAssist: {display.problem}", file=sys.stderr)


@persistent
def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if changes.muted or scene != bpy.context.scene or depsgraph.mode != "VIEWPORT":
        return
    if not _is_watched(scene):
        changes.everything = True
        return
    if display.scene != scene.session_uid:
        changes.note_everything()
    changes.note(depsgraph)
    wake()


def _on_setting(_owner: bpy.types.ID) -> None:
    if not changes.muted:
        changes.note_everything()
        if not bpy.app.background:  # there, the update that follows does it
            wake()


@persistent
def _on_undo(*_: object) -> None:
    global _job
    _job, changes.by_undo = None, True
    changes.note_everything()
    if not _is_watched(bpy.context.scene):
        display.summary = None
    if display.session is not None:
        from .edit_history import follow_undo

        with changes.unheard():
            follow_undo()
    wake()


@persistent
def forget(*_: object) -> None:
    global _job
    _job = None
    if display.session is not None:
        from .. import session
        from . import edit_history
        from . import updating as live

        session.forget_sessions()
        live.forget_history()
        edit_history.journal.steps.clear()
    display.reset()
    changes.note_everything()


@persistent
def _on_frame(*_: object) -> None:
    changes.everything = True  # animation moves things without a depsgraph update


@persistent
def _on_render_start(*_: object) -> None:
    global _rendering
    _rendering = True


@persistent
def _on_render_end(*_: object) -> None:
    global _rendering
    _rendering = False


HANDLERS = (
    ("depsgraph_update_post", _on_update),
    ("undo_post", _on_undo),
    ("redo_post", _on_undo),
    ("load_pre", forget),
    ("frame_change_post", _on_frame),
    ("render_init", _on_render_start),
    ("render_complete", _on_render_end),
    ("render_cancel", _on_render_end),
)
LISTENERS = ((RANKING, _on_setting),)
