"""What panels and overlays show. Cheap to import: drawing never loads or runs the engine."""

from dataclasses import dataclass

import bpy

from ..blender_io.meshes.attributes import active_face, material_of_face
from ..engine.arrays import Floats
from ..runtime.state import state

ASSIGN_TOOL = "texassist.assign"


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
    """A part of the state: `state.of(Display)`."""

    summary: Summary | None = None
    problem: str = ""  # why live mode could not update
    picked: tuple[int, int] | None = None  # session_uid and face, chosen in Object Mode
    picked_amid: frozenset[int] = frozenset()  # the selection then; another one ends the pick
    hovered: tuple[int, int] | None = None
    held_extent: str = ""  # what modifier keys make a click take, in place of the setting
    chosen_entry: str = ""  # the key of the library's entry that the Assign tool was given
    tool_in_use: bool = False  # the pointer has moved with the Assign tool
    probes: tuple[Floats, Floats] | None = None  # world positions and attributes

    def pick(self, spot: tuple[int, int] | None) -> None:
        self.picked = spot
        self.picked_amid = _selection()

    def focus(self, context: bpy.types.Context) -> tuple[bpy.types.Object, int] | None:
        """Return the face that the panel is about: the active one, or else the picked one."""
        if context.mode == "EDIT_MESH":
            active = active_face(context.edit_object)
            return None if active is None else (context.edit_object, active)
        if self.picked is None or self.picked_amid != _selection():
            return None
        uid, face = self.picked
        for obj in context.view_layer.objects:
            if obj.session_uid == uid:
                return obj, face
        return None


def material_in_focus(context: bpy.types.Context) -> bpy.types.Material | None:
    """That of the face which the panel is about, or else the active object's."""
    if (focus := state.of(Display).focus(context)) is None:
        material = context.active_object and context.active_object.active_material
    else:
        material = material_of_face(*focus)
    return material and (material.texassist.stands_for or material)


def _selection() -> frozenset[int]:
    return frozenset(obj.session_uid for obj in bpy.context.view_layer.objects.selected)


def is_assign_tool_active(workspace: bpy.types.WorkSpace) -> bool:
    tool = workspace.tools.from_space_view3d_mode("OBJECT")
    return bpy.context.mode == "OBJECT" and tool is not None and tool.idname == ASSIGN_TOOL
