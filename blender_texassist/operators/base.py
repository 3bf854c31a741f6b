"""What all operators share: one undo step, errors as reports, and long work that Esc can stop."""

from typing import Any, ClassVar

import bpy

from ..engine.progress import Steps
from ..runtime.jobs import Job
from ..runtime.kernels import COMPILING, Kernels
from ..runtime.state import suppress_updates
from ..runtime.windows import redraw

_STEP_SECONDS = 0.04
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class SteppedOperator(bpy.types.Operator):
    """An operator whose work shows its progress, and can be stopped.

    Subclasses import their tool inside work(), so that enabling the add-on stays quick.
    """

    bl_options: ClassVar[set[str]] = {"REGISTER", "UNDO"}
    kernels: ClassVar[Kernels | None] = None  # those that it needs
    modes: ClassVar[set[str]] = {
        "OBJECT",
        "EDIT_MESH",
        "SCULPT",
        "PAINT_VERTEX",
        "PAINT_TEXTURE",
        "POSE",
    }
    stopped: ClassVar[str] = "Stopped. Nothing was changed"

    def work(self) -> Steps[str]:
        """Do the work, and return the message to show. Write only after the last yield."""
        raise NotImplementedError

    def wrapped_work(self) -> Steps[str]:
        """Run work() out of Edit Mode, whose undo step would hold a mesh and no materials."""
        self.was_editing = bpy.context.mode == "EDIT_MESH"
        if self.was_editing:
            bpy.ops.object.mode_set(mode="OBJECT")
        return (yield from self.work())

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode, or to Edit Mode on a mesh")
        return context.mode in cls.modes

    def execute(self, context: bpy.types.Context) -> set[str]:
        self._job = Job(self.wrapped_work(), self.kernels)
        return self._advance(context, float("inf"))

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        self._job = Job(self._start_up_and_work(), self.kernels)
        result = self._advance(context, _STEP_SECONDS)
        if result == {"RUNNING_MODAL"}:
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window_manager.modal_handler_add(self)
        return result

    def _start_up_and_work(self) -> Steps[str]:
        if self.kernels is not None:
            yield from self.kernels.get_ready()
        return (yield from self.wrapped_work())

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"INFO"}, self.stopped)
            return {"CANCELLED"}
        if event.type != "TIMER":
            # Once the scene has been read, it must stay as it is.
            is_harmless = event.type in _NAVIGATION or self._job.progress == COMPILING
            return {"PASS_THROUGH"} if is_harmless else {"RUNNING_MODAL"}
        result = {"CANCELLED"}
        try:
            result = self._advance(context, _STEP_SECONDS)
        finally:
            if result != {"RUNNING_MODAL"}:
                self.cancel(context)
        return result

    def cancel(self, context: bpy.types.Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)
        with suppress_updates():
            self._job.stop()
        redraw()

    def _advance(self, context: bpy.types.Context, seconds: float) -> set[str]:
        job = self._job
        shown = job.progress
        job.advance(seconds)
        if job.problem:
            self.report({"ERROR"}, job.problem)
            return {"CANCELLED"}
        if job.progress is None:
            if job.result:
                self.report({"INFO"}, job.result)
            redraw()
            return {"FINISHED"}
        if job.progress != shown:
            context.workspace.status_text_set(f"TexAssist: {job.progress.stage}…  Esc stops it")
            redraw()
        return {"RUNNING_MODAL"}


class InstantOperator(SteppedOperator):
    """An operator whose work is one step."""

    def act(self) -> str:
        """Do the work, and return the message to show."""
        raise NotImplementedError

    def work(self) -> Steps[str]:
        yield from ()
        return self.act()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def hand_over(dialog: bpy.types.Operator, name: str, **properties: Any) -> set[str]:
    """Pass a dialog's work to another operator, which can show progress and be stopped."""
    try:
        getattr(bpy.ops.texassist, name)("INVOKE_DEFAULT", True, **properties)
    except RuntimeError as error:
        dialog.report({"ERROR"}, str(error).removeprefix("Error: "))
    return {"FINISHED"}
