"""Ranking again whenever the scene changes, for live mode, the overlay and the Assign tool."""

import bpy
import bmesh

from ...blender_io import stored
from ...engine.progress import Steps
from ...runtime import scheduler
from ...runtime.state import state, suppress_updates
from ...runtime.windows import is_dragging, is_playing
from ..current import existing_session
from ..display import Display, is_assign_tool_active
from ..faces.slots_after_undo import mend_slots
from ..kernels import ASSIGN
from ..source_paths import anchor_sources
from .changes import Changes
from .pointer import find_pointer


def _is_watched(scene: bpy.types.Scene | None) -> bool:
    if scene is None:
        return False
    if scene.texassist.live:
        return True
    if bpy.app.background:
        return False
    display = state.of(Display)
    if display.tool_in_use:
        windows = bpy.context.window_manager.windows
        display.tool_in_use = any(is_assign_tool_active(window.workspace) for window in windows)
    return bool(scene.texassist.overlay or display.tool_in_use)


def _is_editing_guesses() -> bool:
    if bpy.context.mode != "EDIT_MESH":
        return False
    meshes = (obj.data for obj in bpy.context.view_layer.objects if obj.mode == "EDIT")
    return any(stored.GUESS in bmesh.from_edit_mesh(mesh).faces.layers.int for mesh in meshes)


class RankingWatcher(scheduler.Watcher):
    kernels = ASSIGN
    holds_blender_data = False  # it starts again by itself, when a change concerns it

    def has_work(self) -> bool:
        changes = state.of(Changes)
        is_behind = changes.pending or changes.is_updating
        return is_behind and (changes.may_confirm or _is_watched(bpy.context.scene))

    def must_wait(self) -> bool:
        return is_dragging() or is_playing() or bpy.context.mode not in {"OBJECT", "EDIT_MESH"}

    def work(self) -> Steps[None]:
        if is_watched := _is_watched(bpy.context.scene):
            yield from ASSIGN.get_ready()
        from . import updating

        changes = state.of(Changes)
        changes.is_updating = True
        state.of(Display).problem = ""
        try:
            changed = changes.take()
            if is_watched:
                yield from updating.update(
                    changed, by_undo=changes.by_undo, find_pointer=find_pointer
                )
            else:
                yield from updating.follow_assign(changed, by_undo=changes.by_undo)
        finally:
            changes.is_updating = False

    def give_up(self, problem: str) -> None:
        changes = state.of(Changes)
        changes.finish_reading()
        changes.pending = False
        changes.everything = True
        state.of(Display).problem = problem

    def on_update(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        changes = state.of(Changes)
        changes.note_operator()
        if not _is_watched(scene):
            # Blender keeps no history of a script's operators, so there each edit is looked at.
            may_be_assign = changes.assign_was_pressed or bpy.app.background
            changes.may_confirm |= may_be_assign and _is_editing_guesses()
            if not changes.may_confirm:
                changes.finish_reading()
                changes.everything = True
                return
        if existing_session(scene) is None:
            changes.note_everything()
        changes.note(depsgraph)
        if changes.pending:
            scheduler.drop_job(self)

    def on_materials_replaced(self) -> None:
        state.of(Changes).everything = True

    def on_frame(self) -> None:
        state.of(Changes).everything = True  # animation moves things without a depsgraph update

    def before_save(self, path: str) -> None:
        anchor_sources(path)

    def on_undo(self) -> None:
        mend_slots()
        changes = state.of(Changes)
        changes.by_undo = True
        changes.assign_was_pressed = False
        changes.note_everything()
        if not _is_watched(bpy.context.scene):
            changes.may_confirm = changes.has_confirmed and _is_editing_guesses()
            state.of(Display).summary = None
        if existing_session(bpy.context.scene) is not None:
            from .edit_history import follow_undo

            with suppress_updates():
                follow_undo()
        scheduler.wake(self)


watcher = RankingWatcher()


def on_setting_changed(_settings: object, _context: object) -> None:
    """Rank again. The depsgraph does not report a change to an add-on's settings."""
    if state.updates_suppressed:
        return
    state.of(Changes).note_everything()
    scheduler.drop_job(watcher)
    if not bpy.app.background:  # there, the depsgraph update that follows wakes it
        scheduler.wake(watcher)
