"""Keeping distance fields up to date as sources and surfaces change, and stacks as layers do."""

import time
from dataclasses import dataclass, field

import bpy

from ..engine.progress import Steps
from ..runtime import scheduler
from ..runtime.jobs import Status
from ..runtime.state import state, suppress_updates
from ..runtime.windows import is_dragging
from .fields.staleness import is_in_scene, stale_fields
from .kernels import SPREAD
from .model import fields_of

_SETTLE_SECONDS = 0.15  # of stillness, before the precise solver takes over from the quick one
_SOLVING_MODES = {"OBJECT", "POSE"}


@dataclass
class _Pending:
    """What has yet to be solved. It holds session_uids, since undo leaves references dead."""

    stacks: set[int] = field(default_factory=set)  # whose fields may be stale
    dragged: set[int] = field(default_factory=set)  # objects that have moved since the last step
    last_change: float = 0.0


class FieldWatcher(scheduler.Watcher):
    kernels = SPREAD

    def has_work(self) -> bool:
        pending = state.of(_Pending)
        return bool(pending.stacks and (pending.dragged or bpy.context.mode in _SOLVING_MODES))

    def must_wait(self) -> bool:
        return not (state.of(_Pending).dragged or _can_solve())

    def work(self) -> Steps[None]:
        _follow_drags()
        if _can_solve():
            yield from _solve_stale_fields()

    def give_up(self, problem: str) -> None:
        state.of(Status).problems |= dict.fromkeys(state.of(_Pending).stacks, problem)
        state.forget(_Pending)

    def on_update(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        stacks = _spreading_stacks()
        if not stacks:
            return
        changed = scheduler.changed_objects(depsgraph)
        is_relinked = any(isinstance(x.id, bpy.types.Collection) for x in depsgraph.updates)
        pending = state.of(_Pending)
        for stack in stacks:
            if _is_affected(stack, changed, is_relinked=is_relinked):
                pending.stacks.add(stack.session_uid)
                pending.dragged |= {obj.session_uid for obj in changed}
                pending.last_change = time.perf_counter()

    def on_load(self) -> None:
        """Check every field: neither a saved file nor an undo step holds a timer's last work."""
        if not bpy.app.background:
            state.of(_Pending).stacks |= {stack.session_uid for stack in _spreading_stacks()}
            scheduler.wake(self)

    def on_undo(self) -> None:
        self.on_load()

    def before_save(self, path: str) -> None:
        """Solve now, so that what is saved is precise however soon after a drag."""
        if state.of(_Pending).stacks and SPREAD.is_ready() and bpy.context.mode == "OBJECT":
            scheduler.run_now(self, _solve_stale_fields())


watcher = FieldWatcher()


def on_layers_changed(settings: bpy.types.PropertyGroup, _context: object) -> None:
    if state.updates_suppressed:
        return
    from .editing import rebuild

    with suppress_updates(), scheduler.reporting(settings.id_data):
        rebuild(settings.id_data)


def on_sources_changed(settings: bpy.types.PropertyGroup, _context: object) -> None:
    if state.updates_suppressed:
        return
    state.of(_Pending).stacks.add(settings.id_data.session_uid)
    scheduler.drop_job(watcher)
    scheduler.wake(watcher)


def _spreading_stacks() -> list[bpy.types.NodeTree]:
    return [
        tree
        for tree in bpy.data.node_groups
        if tree.type == "SHADER" and fields_of(tree) and tree.is_editable
    ]


def _pending_stacks() -> list[bpy.types.NodeTree]:
    uids = state.of(_Pending).stacks
    return [stack for stack in _spreading_stacks() if stack.session_uid in uids]


def _is_affected(
    stack: bpy.types.NodeTree, changed: set[bpy.types.Object], *, is_relinked: bool
) -> bool:
    fields = fields_of(stack)
    sources = [source.object for own in fields for source in own.sources if source.object]
    if changed.intersection(sources) or any(obj.texassist.stack == stack for obj in changed):
        return True
    # Deleting a source, or bringing it back, shows only as a change to some collection.
    if not is_relinked:
        return False
    return not all(map(is_in_scene, sources)) or any(own.problem for own in fields)


def _can_solve() -> bool:
    still_for = time.perf_counter() - state.of(_Pending).last_change
    is_still = bpy.app.background or still_for > _SETTLE_SECONDS
    return bool(is_still and bpy.context.mode in _SOLVING_MODES and not is_dragging())


def _follow_drags() -> None:
    pending = state.of(_Pending)
    moved = pending.dragged
    pending.dragged = set()
    if bpy.app.background or not moved or not SPREAD.is_ready():
        return
    from .fields.solving import follow_drag

    for stack in _pending_stacks():
        with scheduler.reporting(stack):
            follow_drag(stack, moved)


def _solve_stale_fields() -> Steps[None]:
    pending = state.of(_Pending)
    for stack in _pending_stacks():
        with scheduler.reporting(stack):
            for stale in stale_fields(stack):
                yield from SPREAD.get_ready()
                from .fields.solving import solve_field

                yield from solve_field(stale)
        pending.stacks.discard(stack.session_uid)
    pending.stacks.clear()  # those that no longer exist
