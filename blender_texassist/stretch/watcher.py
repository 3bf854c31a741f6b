"""Keeping the stretch preview in step with the pose, the mask and the mesh."""

from dataclasses import dataclass, field

import bpy

from ..engine.progress import Steps
from ..runtime import scheduler
from ..runtime.jobs import Status
from ..runtime.state import state
from ..runtime.windows import show_materials
from .kernels import STRETCH
from .offset_wiring import end_preview


@dataclass
class Previews:
    """Objects by session_uid, since undo leaves Python's references dead."""

    shown: set[int] = field(default_factory=set)
    posed: set[int] = field(default_factory=set)  # whose preview is behind the pose
    unprepared: set[int] = field(default_factory=set)  # whose preview has to start again
    strains: dict[int, tuple[float, float]] = field(default_factory=dict)  # before and after

    @property
    def pending(self) -> set[int]:
        return self.posed | self.unprepared

    def clear_pending(self) -> None:
        self.posed.clear()
        self.unprepared.clear()


class PreviewWatcher(scheduler.Watcher):
    kernels = STRETCH

    def has_work(self) -> bool:
        return bool(state.of(Previews).pending) and bpy.context.mode != "EDIT_MESH"

    def work(self) -> Steps[None]:
        previews = state.of(Previews)
        for obj in _objects_among(previews.pending):
            uid = obj.session_uid
            if obj.texassist.stretch.preview != "OFF":
                yield from STRETCH.get_ready()
                from .preview import follow_pose, start_preview

                previews.shown.add(uid)
                catch_up = start_preview if uid in previews.unprepared else follow_pose
                with scheduler.reporting(obj):
                    previews.strains[uid] = yield from catch_up(obj)
            if obj.texassist.stretch.preview == "OFF" or uid in state.of(Status).problems:
                previews.shown.discard(uid)
                end_preview(obj)
        previews.clear_pending()

    def give_up(self, problem: str) -> None:
        previews = state.of(Previews)
        state.of(Status).problems |= dict.fromkeys(previews.pending, problem)
        previews.clear_pending()

    def on_update(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        previews = state.of(Previews)
        if not previews.shown:
            return
        changed = {obj.session_uid for obj in scheduler.changed_objects(depsgraph)}
        previews.posed |= changed & previews.shown
        edited = {update.id.original for update in depsgraph.updates if _is_edit(update)}
        if edited:
            for obj in _objects_among(previews.shown):
                if obj.texassist.stretch.mask in edited or obj.data in edited:
                    previews.unprepared.add(obj.session_uid)

    def on_frame(self) -> None:
        previews = state.of(Previews)
        is_artists = not (state.updates_suppressed or scheduler.is_rendering())
        if previews.shown and is_artists and not bpy.app.background:
            previews.posed |= previews.shown
            scheduler.drop_job(self)
            scheduler.wake(self)

    def on_load(self) -> None:
        """Start every preview again: neither a saved file nor an undo step holds its pixels."""
        if bpy.app.background or not bpy.data.node_groups:
            return
        for obj in bpy.context.scene.objects:
            settings = obj.texassist.stretch
            if obj.type == "MESH" and (settings.preview != "OFF" or settings.preview_image):
                state.of(Previews).unprepared.add(obj.session_uid)
        scheduler.wake(self)

    def on_undo(self) -> None:
        self.on_load()


watcher = PreviewWatcher()


def on_preview_changed(settings: bpy.types.PropertyGroup, _context: object) -> None:
    if state.updates_suppressed:
        return
    uid = settings.id_data.session_uid
    state.of(Status).problems.pop(uid, None)
    state.of(Previews).unprepared.add(uid)
    if settings.preview != "OFF":
        show_materials()
    scheduler.drop_job(watcher)
    scheduler.wake(watcher)


def _objects_among(uids: set[int]) -> list[bpy.types.Object]:
    return [obj for obj in bpy.context.scene.objects if obj.session_uid in uids]


def _is_edit(update: bpy.types.DepsgraphUpdate) -> bool:
    """Say whether an image was painted or a mesh was edited."""
    block = update.id.original
    if isinstance(block, bpy.types.Mesh):
        # A shape key's slider updates the mesh too, and is only a pose.
        return bool(update.is_updated_geometry and block.is_editmode)
    return isinstance(block, bpy.types.Image)
