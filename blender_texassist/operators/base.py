"""What all operators share: one undo step, errors as reports, and long work that Esc can stop."""

from typing import Any, ClassVar

import bpy

from ..engine.errors import TexAssistError
from ..engine.progress import Steps
from ..materials.display import display, redraw
from ..materials.live.changes import changes
from ..runtime import kernels as startup

_STEP_SECONDS = 0.04
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class SteppedOperator(bpy.types.Operator):
    """Subclasses import their workflow inside work(), so that enabling the add-on stays quick."""

    bl_options: ClassVar[set[str]] = {"REGISTER", "UNDO"}
    changes_settings: ClassVar[bool] = False  # and so leaves the scene unread
    tool: ClassVar[str | None] = startup.ASSIGN  # whose kernels it needs
    stopped: ClassVar[str] = "Stopped. Nothing was changed"

    def work(self) -> Steps[str]:
        """Writes to the scene only after its last yield. Returns the message to show."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode, or to Edit Mode on a mesh")
        others = (
            ()
            if cls.tool == startup.ASSIGN
            else ("SCULPT", "PAINT_VERTEX", "PAINT_TEXTURE", "POSE")
        )
        return context.mode in {"OBJECT", "EDIT_MESH", *others}

    def _all_steps(self) -> Steps[str]:
        if self.tool != startup.ASSIGN:
            # An undo step in Edit Mode would hold the mesh, and none of its materials.
            self.was_editing = bpy.context.mode == "EDIT_MESH"
            if self.was_editing:
                bpy.ops.object.mode_set(mode="OBJECT")
            return (yield from self.work())
        from ..materials.live import edit_history
        from ..materials.live import updating as live

        with edit_history.recorded():
            message = yield from self.work()
        live.follow_up(None if self.changes_settings else set())
        return message

    def execute(self, context: bpy.types.Context) -> set[str]:
        self._steps = self._all_steps()
        return self._advance(context, float("inf"))

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        self._steps = self._prepared_steps()
        result = self._advance(context, _STEP_SECONDS)
        if result == {"RUNNING_MODAL"}:
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window_manager.modal_handler_add(self)
        return result

    def _prepared_steps(self) -> Steps[str]:
        if self.tool is not None:
            yield from startup.get_ready(self.tool)
        return (yield from self._all_steps())

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"INFO"}, self.stopped)
            return {"CANCELLED"}
        if event.type != "TIMER":
            # Once the scene has been read, it must stay as it is.
            free = event.type in _NAVIGATION or display.busy.get(self.tool) == startup.COMPILING
            return {"PASS_THROUGH"} if free else {"RUNNING_MODAL"}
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
        with changes.unheard():
            self._steps.close()
        display.show_busy(self.tool, None)
        redraw()

    def _advance(self, context: bpy.types.Context, seconds: float) -> set[str]:
        try:
            with changes.unheard():
                progress, message = startup.advance(self._steps, seconds)
        except TexAssistError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if progress is None:
            if message:
                self.report({"INFO"}, message)
            redraw()
            return {"FINISHED"}
        if progress != display.busy.get(self.tool):
            display.show_busy(self.tool, progress)
            context.workspace.status_text_set(f"TexAssist: {progress.stage}…  Esc stops it")
            redraw()
        return {"RUNNING_MODAL"}


class InstantOperator(SteppedOperator):
    def act(self) -> str:
        raise NotImplementedError

    def work(self) -> Steps[str]:
        yield from ()
        return self.act()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def hand_over(dialog: bpy.types.Operator, name: str, **properties: Any) -> set[str]:
    """A dialog ends in execute(), which could show no progress and hear no Esc."""
    try:
        getattr(bpy.ops.texassist, name)("INVOKE_DEFAULT", True, **properties)
    except RuntimeError as error:
        dialog.report({"ERROR"}, str(error).removeprefix("Error: "))
    return {"FINISHED"}
