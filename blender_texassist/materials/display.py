"""What panels and overlays show. Cheap to import: drawing never loads or runs the engine."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import bpy

from ..blender_io.meshes.attributes import active_face
from ..engine.arrays import Floats
from ..engine.progress import Progress

if TYPE_CHECKING:
    from .session import Session


@dataclass(frozen=True)
class Summary:
    """Shares of the scene's area."""

    confirmed: float
    guessed: float
    unassigned: float
    lone_material: str  # the name of the only material, if it covers nearly everything
    skipped: list[tuple[str, str]]


@dataclass
class Display:
    session: "Session | None" = None
    scene: int = 0  # session_uid of the scene that all this is about
    summary: Summary | None = None
    busy: dict[str | None, Progress] = field(default_factory=dict)  # by tool
    problem: str = ""  # why live mode could not update
    picked: tuple[int, int] | None = None  # session_uid and face, chosen in Object Mode
    picked_amid: frozenset[int] = frozenset()  # the selection then; another one ends the pick
    hovered: tuple[int, int] | None = None
    tool_in_use: bool = False
    probes: tuple[Floats, Floats] | None = None  # world positions and attributes
    strains: dict[int, tuple[float, float]] = field(default_factory=dict)  # before and after
    problems: dict[int, str] = field(default_factory=dict)  # of stacks and previews, by session_uid

    def show_busy(self, tool: str | None, progress: Progress | None) -> None:
        self.busy.pop(tool, None)
        self.busy |= {tool: progress} if progress else {}

    def reset(self) -> None:
        vars(self).update(vars(Display()))

    def pick(self, spot: tuple[int, int] | None) -> None:
        self.picked, self.picked_amid = spot, _selection()

    def focus(self, context: bpy.types.Context) -> tuple[bpy.types.Object, int] | None:
        """The face that the panel is about: the active one in Edit Mode, else the picked one."""
        if context.mode == "EDIT_MESH":
            face = active_face(context.edit_object)
            return None if face is None else (context.edit_object, face)
        uid, face = self.picked if self.picked and self.picked_amid == _selection() else (0, 0)
        obj = (
            next((x for x in context.view_layer.objects if x.session_uid == uid), None)
            if uid
            else None
        )
        return None if obj is None else (obj, face)

    def solved(self, scene: bpy.types.Scene) -> "Session | None":
        """The session, if it has a ranking of this scene to show."""
        session = self.session if self.scene == scene.session_uid else None
        return session if session and session.solution and session.analysis else None


def _selection() -> frozenset[int]:
    return frozenset(obj.session_uid for obj in bpy.context.view_layer.objects.selected)


display = Display()


def show_materials() -> None:
    """Solid shading would show nothing of what the artist just asked for."""
    space = bpy.context.space_data
    is_solid = space and space.type == "VIEW_3D" and space.shading.type in {"SOLID", "WIREFRAME"}
    if is_solid and bpy.context.scene.render.engine != "BLENDER_WORKBENCH":
        space.shading.type = "MATERIAL"


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
