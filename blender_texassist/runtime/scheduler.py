"""Keeping up with the artist: Blender's handlers note what changed, and one timer does the work.

Each tool that follows the scene registers a Watcher. In background mode timers never fire, so
there the work is done at once, inside the handler.
"""

import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy
from bpy.app.handlers import persistent

from ..engine.errors import TexAssistError
from ..engine.progress import Steps
from .jobs import Job, Status
from .kernels import START_UP_STAGES, Kernels
from .state import flush_updates, state
from .windows import is_own_operator_running, redraw

_SLICE_SECONDS = 0.03
_NAP_SECONDS = 0.05


class Watcher:
    """A tool's answer to changes in the scene. The on_...() methods only take notes."""

    kernels: Kernels | None = None  # under which its progress shows
    # Whether its job keeps references to Blender's data between steps. Any update may free those.
    holds_blender_data = True

    def has_work(self) -> bool:
        """Say whether work() is called for. A job under way is dropped when this turns false."""
        raise NotImplementedError

    def must_wait(self) -> bool:
        """Say whether the work has to pause for now, as during a drag."""
        return False

    def work(self) -> Steps[None]:
        """Catch up with the notes. It may be dropped at any step, and started again."""
        raise NotImplementedError

    def give_up(self, problem: str) -> None:
        """Drop the notes on which work() failed, and keep `problem` for the panel."""
        raise NotImplementedError

    def on_update(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        """The artist changed something in the context's scene. The scheduler then wakes this."""

    def on_materials_replaced(self) -> None:
        """A tool changed the objects' materials while updates were suppressed."""

    def on_frame(self) -> None:
        """The frame changed."""

    def on_undo(self) -> None:
        """Undo or redo replaced Blender's data."""

    def on_load(self) -> None:
        """A file was opened."""

    def before_save(self, path: str) -> None:
        """The file is about to be saved, at this path."""


@dataclass
class _Schedule:
    jobs: dict[Watcher, Job[None]] = field(default_factory=dict)  # those under way
    is_rendering: bool = False
    is_ticking: bool = False


_watchers: list[Watcher] = []


def wake(watcher: Watcher) -> None:
    """See that a watcher's work is done, if it has any."""
    if state.updates_suppressed or not watcher.has_work():
        return
    if bpy.app.background:
        if _is_due(watcher):
            _advance(watcher, float("inf"))
    elif not state.of(_Schedule).is_ticking:
        _stop_timer()  # a drag cannot wait for the timer's nap to end
        bpy.app.timers.register(tick)


def drop_job(watcher: Watcher) -> None:
    """Abandon a watcher's job, so that its next turn starts work() again."""
    job = state.of(_Schedule).jobs.pop(watcher, None)
    if job is not None:
        job.stop()


def run_now(watcher: Watcher, steps: Steps[None]) -> None:
    """Do these steps to their end, in place of the watcher's job."""
    drop_job(watcher)
    state.of(_Schedule).jobs[watcher] = Job(steps, watcher.kernels)
    _advance(watcher, float("inf"))


def announce_materials_replaced() -> None:
    for watcher in _watchers:
        watcher.on_materials_replaced()


def changed_objects(depsgraph: bpy.types.Depsgraph) -> set[bpy.types.Object]:
    """Return the objects that the depsgraph's updates moved or gave another shape."""
    return {
        update.id.original
        for update in depsgraph.updates
        if isinstance(update.id, bpy.types.Object)
        and (update.is_updated_geometry or update.is_updated_transform)
    }


def is_rendering() -> bool:
    return bool(state.of(_Schedule).is_rendering or bpy.app.is_job_running("RENDER"))


def is_after_undo_step() -> bool:
    """Say whether this is the timer's work, which no undo step holds."""
    return state.of(_Schedule).is_ticking


@contextmanager
def reporting(owner: bpy.types.ID) -> Iterator[None]:
    """Show a TexAssistError from this block in the panel of `owner`, and carry on."""
    uid = owner.session_uid
    try:
        yield
    except TexAssistError as error:
        state.of(Status).problems[uid] = str(error)
        _print_problem(str(error))
    else:
        state.of(Status).problems.pop(uid, None)


def _print_problem(problem: str) -> None:
    if bpy.app.background:  # where there is no panel to show it
        print(f"TexAssist: {problem}", file=sys.stderr)


def tick() -> float | None:
    """Give each watcher a slice of time. Return the seconds until the next tick, or None."""
    schedule = state.of(_Schedule)
    schedule.is_ticking = True
    try:
        is_busy = _take_turns()
    finally:
        schedule.is_ticking = False
    if not any(watcher.has_work() for watcher in _watchers):
        return None
    return 0.0 if is_busy else _NAP_SECONDS


def _take_turns() -> bool:
    """Advance the watchers that are due, and say whether one could go on at once."""
    if any(map(_is_due, _watchers)):
        flush_updates()  # note the artist's last change before updates are suppressed
    is_busy = False
    is_data_held = False
    for watcher in _watchers:
        if not watcher.has_work():
            drop_job(watcher)
            continue
        # Two jobs that hold Blender's data would go on dropping each other with their updates.
        if not _is_due(watcher) or (is_data_held and watcher.holds_blender_data):
            continue
        job = _advance(watcher, _SLICE_SECONDS)
        redraw()
        if job.progress is not None and job.progress not in START_UP_STAGES:
            is_busy = True
            is_data_held |= watcher.holds_blender_data
    return is_busy


def _is_due(watcher: Watcher) -> bool:
    if is_rendering() or is_own_operator_running():
        return False
    return watcher.has_work() and not watcher.must_wait()


def _advance(watcher: Watcher, seconds: float) -> Job[None]:
    jobs = state.of(_Schedule).jobs
    # The job is off the list while it runs, so that its own updates do not drop it.
    job = jobs.pop(watcher, None) or Job(watcher.work(), watcher.kernels)
    try:
        job.advance(seconds)
    except Exception as error:  # a fault in one job must not stop the others, or later ones
        traceback.print_exc()
        job.problem = f"Unexpected {error!r}. The system console has the details."
    if job.problem:
        watcher.give_up(job.problem)
        _print_problem(job.problem)
    elif job.progress is not None:
        jobs[watcher] = job
    return job


@persistent
def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    for watcher in _watchers:
        if watcher.holds_blender_data:
            drop_job(watcher)
    if state.updates_suppressed or scene != bpy.context.scene or depsgraph.mode != "VIEWPORT":
        return
    # All take their notes first, since the work replaces the depsgraph's list of updates.
    for watcher in _watchers:
        watcher.on_update(scene, depsgraph)
    for watcher in _watchers:
        wake(watcher)


@persistent
def _on_frame(*_: object) -> None:
    for watcher in _watchers:
        watcher.on_frame()


@persistent
def _on_undo(*_: object) -> None:
    for watcher in _watchers:
        drop_job(watcher)
    for watcher in _watchers:
        watcher.on_undo()


@persistent
def _on_close(*_: object) -> None:
    _stop_timer()
    state.clear()


@persistent
def _on_load(*_: object) -> None:
    for watcher in _watchers:
        watcher.on_load()


@persistent
def _before_save(path: str, *_: object) -> None:
    for watcher in _watchers:
        watcher.before_save(path)


@persistent
def _on_render_start(*_: object) -> None:
    state.of(_Schedule).is_rendering = True


@persistent
def _on_render_end(*_: object) -> None:
    state.of(_Schedule).is_rendering = False


_HANDLERS = (
    ("depsgraph_update_post", _on_update),
    ("frame_change_post", _on_frame),
    ("undo_post", _on_undo),
    ("redo_post", _on_undo),
    ("load_pre", _on_close),
    ("load_post", _on_load),
    ("save_pre", _before_save),
    ("render_init", _on_render_start),
    ("render_complete", _on_render_end),
    ("render_cancel", _on_render_end),
)


def _stop_timer() -> None:
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)


def register(watchers: Sequence[Watcher]) -> None:
    """Start watching. The watchers take their turns in this order."""
    _watchers[:] = watchers
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    for name, handler in _HANDLERS:
        handlers = getattr(bpy.app.handlers, name)
        if handler in handlers:
            handlers.remove(handler)
    _watchers.clear()
    _on_close()
