"""Following dragged sources, posed meshes and changed layers."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy
from bpy.app.handlers import persistent

from ..engine.errors import TexAssistError
from ..engine.progress import Progress, Steps
from ..materials.display import display, redraw, show_materials
from ..materials.live.changes import caches, changes
from ..materials.live.watcher import is_dragging, is_rendering
from ..properties.changes import LAYERS, PREVIEW, SOURCES
from ..runtime import kernels as startup
from .fields.staleness import is_in_scene, stale_fields

_STEP_SECONDS = 0.03
_SETTLE_SECONDS = 0.15  # of stillness, before the precise solver takes over from the live one


@dataclass
class _Pending:
    """By session_uid, since undo leaves Python's references dead."""

    stacks: set[int] = field(default_factory=set)  # whose fields may be stale
    dragged: set[int] = field(default_factory=set)  # objects that have moved since the last step
    posed: set[int] = field(default_factory=set)  # objects whose preview is behind
    unprepared: set[int] = field(default_factory=set)  # or has to start again
    previewed: set[int] = field(default_factory=set)
    since: float = 0.0
    job: Steps[None] | None = None
    progress: Progress | None = None


_pending = _Pending()


def _spreading_stacks() -> list[bpy.types.NodeTree]:
    return [
        x
        for x in bpy.data.node_groups
        if x.type == "SHADER" and x.texassist.fields and x.is_editable
    ]


@contextmanager
def _reporting(owner: bpy.types.ID) -> Iterator[None]:
    """What goes wrong is shown in the owner's panel."""
    uid = owner.session_uid
    try:
        yield
        display.problems.pop(uid, None)
    except TexAssistError as error:
        display.problems[uid] = str(error)
        if bpy.app.background:
            print(f"TexAssist: {error}", file=sys.stderr)


def _follow_drags() -> None:
    moved, _pending.dragged = _pending.dragged, set()
    if moved and _pending.stacks and startup.is_ready(startup.SPREAD):
        from .fields.solving import follow_drag

        for stack in (x for x in _spreading_stacks() if x.session_uid in _pending.stacks):
            with _reporting(stack):
                follow_drag(stack, moved)


def _solve_stale_fields() -> Steps[None]:
    for stack in (x for x in _spreading_stacks() if x.session_uid in _pending.stacks):
        with _reporting(stack):
            for stale in stale_fields(stack):
                yield from startup.get_ready(startup.SPREAD)
                from .fields.solving import solve_field

                yield from solve_field(stale)
        _pending.stacks.discard(stack.session_uid)
    _pending.stacks.clear()


def _follow_poses() -> Steps[None]:
    wanted = _pending.posed | _pending.unprepared
    for obj in [x for x in bpy.context.scene.objects if x.session_uid in wanted] if wanted else ():
        uid, settings = obj.session_uid, obj.texassist.stretch
        if settings.preview != "OFF":
            yield from startup.get_ready(startup.STRETCH)
            from ..stretch.preview import follow_pose, start_preview

            _pending.previewed.add(uid)
            with _reporting(obj):
                yield from (start_preview if uid in _pending.unprepared else follow_pose)(obj)
        if settings.preview == "OFF" or uid in display.problems:
            from ..stretch.offset_wiring import end_preview

            _pending.previewed.discard(uid)
            end_preview(obj)
    _pending.posed.clear()
    _pending.unprepared.clear()


def _can_solve() -> bool:
    is_still = bpy.app.background or time.perf_counter() - _pending.since > _SETTLE_SECONDS
    return bool(is_still and bpy.context.mode in {"OBJECT", "POSE"} and not is_dragging())


def _catch_up() -> Steps[None]:
    if bpy.context.mode != "EDIT_MESH":
        yield from _follow_poses()
    if _pending.stacks and _can_solve():
        yield from _solve_stale_fields()


def _work(seconds: float) -> None:
    job, _pending.job = _pending.job or _catch_up(), None
    with changes.unheard():
        if not bpy.app.background:
            _follow_drags()
        _pending.progress, _ = startup.advance(job, seconds)
    _pending.job = job if _pending.progress else None
    is_posing = bool(_pending.posed or _pending.unprepared)
    display.show_busy(startup.STRETCH, _pending.progress if is_posing else None)
    display.show_busy(startup.SPREAD, None if is_posing else _pending.progress)


def tick() -> float | None:
    if is_rendering() or is_dragging("TEXASSIST_OT"):
        return _SETTLE_SECONDS
    bpy.context.view_layer.update()  # hear the artist's last change before going deaf to our own
    _work(_STEP_SECONDS)
    redraw()
    if _pending.job is not None and _pending.progress not in startup.STAGES:
        return 0.0
    is_waiting = _pending.job or (_pending.stacks and bpy.context.mode in {"OBJECT", "POSE"})
    return _SETTLE_SECONDS / 3 if is_waiting else None


def _wake() -> None:
    _pending.job = None
    if not (_pending.stacks or _pending.posed or _pending.unprepared) or is_rendering():
        return
    if bpy.app.background:  # timers never fire here
        _work(float("inf"))
    elif not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)
    elif _pending.dragged and not bpy.app.timers.is_registered(_hurry):
        bpy.app.timers.register(_hurry)


def _hurry() -> None:
    """A drag cannot wait for the timer's nap to end."""
    if _pending.dragged:
        tick()


@persistent
def _on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    _pending.job = None  # it may hold on to what has just changed
    if changes.muted or scene != bpy.context.scene or depsgraph.mode != "VIEWPORT":
        return
    stacks = _spreading_stacks()
    if not (stacks or _pending.previewed):
        return
    changed, edited, is_relinked = set(), set(), False
    for update in depsgraph.updates:
        block = update.id.original
        if isinstance(block, bpy.types.Object) and (
            update.is_updated_geometry or update.is_updated_transform
        ):
            changed.add(block)
        elif isinstance(block, bpy.types.Image) or (
            isinstance(block, bpy.types.Mesh) and update.is_updated_geometry
        ):
            edited.add(block)
        is_relinked |= isinstance(block, bpy.types.Collection)
    for stack in stacks:
        sources = [x.object for own in stack.texassist.fields for x in own.sources]
        # Deleting a source, or bringing it back, shows only as a change to some collection.
        absent = is_relinked and not all(is_in_scene(x) for x in sources if x)
        recovers = is_relinked and any(x.problem for x in stack.texassist.fields)
        if (
            absent
            or recovers
            or changed.intersection(sources)
            or any(x.texassist.stack == stack for x in changed)
        ):
            _pending.stacks.add(stack.session_uid)
            _pending.dragged |= {x.session_uid for x in changed}
            _pending.since = time.perf_counter()
    _pending.posed |= {x.session_uid for x in changed} & _pending.previewed
    for obj in (x for x in scene.objects if x.session_uid in _pending.previewed) if edited else ():
        # A shape key's slider counts as an edit of the mesh too, and is only a pose.
        if obj.texassist.stretch.mask in edited or (obj.data in edited and obj.data.is_editmode):
            _pending.unprepared.add(obj.session_uid)
    _wake()


@persistent
def _on_frame(*_: object) -> None:
    if _pending.previewed and not (changes.muted or bpy.app.background or is_rendering()):
        _pending.posed |= _pending.previewed
        _wake()


def _on_layers(stack: bpy.types.NodeTree) -> None:
    if not changes.muted:
        from .editing import rebuild

        with changes.unheard(), _reporting(stack):
            rebuild(stack)


def _on_sources(stack: bpy.types.NodeTree) -> None:
    if not changes.muted:
        _pending.stacks.add(stack.session_uid)
        _wake()


def _on_preview(obj: bpy.types.Object) -> None:
    if not changes.muted:
        display.problems.pop(obj.session_uid, None)
        _pending.unprepared.add(obj.session_uid)
        if obj.texassist.stretch.preview != "OFF":
            show_materials()
        _wake()


@persistent
def _check_everything(*_: object) -> None:
    """Neither undo nor a saved file holds what a timer did last."""
    _pending.job = None
    if bpy.app.background or not bpy.data.node_groups:
        return
    _pending.stacks |= {x.session_uid for x in _spreading_stacks()}
    for obj in bpy.context.scene.objects:
        if obj.type == "MESH" and (
            obj.texassist.stretch.preview != "OFF" or obj.texassist.stretch.preview_image
        ):
            _pending.unprepared.add(obj.session_uid)
    _wake()


@persistent
def _before_save(*_: object) -> None:
    """What is saved is precise, however soon after a drag."""
    if _pending.stacks and startup.is_ready(startup.SPREAD) and bpy.context.mode == "OBJECT":
        _pending.job = _solve_stale_fields()
        _work(float("inf"))


@persistent
def forget(*_: object) -> None:
    vars(_pending).update(vars(_Pending()))
    if bpy.app.timers.is_registered(_hurry):
        bpy.app.timers.unregister(_hurry)
    for cache in caches:
        cache.clear()


HANDLERS = (
    ("depsgraph_update_post", _on_update),
    ("frame_change_post", _on_frame),
    ("undo_post", _check_everything),
    ("redo_post", _check_everything),
    ("load_pre", forget),
    ("load_post", _check_everything),
    ("save_pre", _before_save),
)
LISTENERS = ((LAYERS, _on_layers), (SOURCES, _on_sources), (PREVIEW, _on_preview))
