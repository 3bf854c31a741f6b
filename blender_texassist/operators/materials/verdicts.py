"""Operators on the selected faces, the selected objects or the picked surface."""

from typing import TYPE_CHECKING, ClassVar

import bpy
from bpy.props import EnumProperty, StringProperty

from ...engine.arrays import Bools
from ...engine.errors import TexAssistError
from ...engine.progress import Steps
from ..base import counted
from .base import InstantMaterialsOperator, MaterialsOperator, scope

if TYPE_CHECKING:
    from ...materials.session import Session


def _chosen(session: "Session") -> Bools:
    from ...materials.selection import chosen_faces

    if not (faces := chosen_faces(session)).any():
        raise TexAssistError("Select some faces or objects first.")
    return faces


class Verdict(InstantMaterialsOperator):
    decision: ClassVar[str]  # a function of materials.decisions
    done: ClassVar[str]

    def faces(self, session: "Session") -> Bools:
        return _chosen(session)

    def act(self) -> str:
        from ...materials import decisions

        session = decisions.fresh_session()
        count = getattr(decisions, self.decision)(session, self.faces(session))
        return f"{self.done} {counted(count, 'face')}"


class TEXASSIST_OT_confirm(Verdict):
    """Make the selected guesses examples. In Object Mode with nothing selected, all in scope"""

    bl_idname = "texassist.confirm"
    bl_label = "Confirm"
    decision, done = "confirm", "Confirmed"

    def faces(self, session: "Session") -> Bools:
        from ...materials.selection import chosen_faces, editable_faces

        if (
            bpy.context.mode == "OBJECT"
            and not bpy.context.view_layer.objects.selected
            and not chosen_faces(session).any()
        ):
            return editable_faces(session.survey, scope())
        return _chosen(session)


class TEXASSIST_OT_reject(Verdict):
    """Not this one: the selected guesses never get their present material again"""

    bl_idname = "texassist.reject"
    bl_label = "Reject"
    decision, done = "reject", "Rejected the material of"


class TEXASSIST_OT_freeze(Verdict):
    """Keep the selected guesses as they are, without making them examples"""

    bl_idname = "texassist.freeze"
    bl_label = "Freeze"
    decision, done = "freeze", "Froze"


class TEXASSIST_OT_ignore(Verdict):
    """Leave the selected faces alone: they are neither examples nor targets"""

    bl_idname = "texassist.ignore"
    bl_label = "Ignore"
    decision, done = "ignore", "Ignoring"


class TEXASSIST_OT_release(Verdict):
    """Let the selected faces be guessed again, whether they were examples, frozen or ignored"""

    bl_idname = "texassist.release"
    bl_label = "Make Target"
    decision, done = "release", "Released"


class TEXASSIST_OT_apply_material(MaterialsOperator):
    """Give this material to the selected faces or the picked surface, as an example"""

    bl_idname = "texassist.apply_material"
    bl_label = "Apply Material"

    material: StringProperty(options={"HIDDEN"})

    def work(self) -> Steps[str]:
        from ...blender_io.material_content import material_named
        from ...materials.decisions import give
        from ...materials.suggestions import solve_now

        session, _ = yield from solve_now()
        material = material_named(self.material)
        count = give(session, _chosen(session), material)
        return f"Gave {material.name} to {counted(count, 'face')}"


_items: list[tuple[str, str, str, int, int]] = []  # Blender keeps no copy of an enum's strings


def _all_materials(_self: object, _context: object) -> list[tuple[str, str, str, int, int]]:
    usable = (material for material in bpy.data.materials if not material.is_grease_pencil)
    _items[:] = [
        (m.name_full, m.name_full, "", bpy.types.UILayout.icon(m), i) for i, m in enumerate(usable)
    ]
    return _items


class TEXASSIST_OT_search_material(bpy.types.Operator):
    """Choose any material of the file for the selected faces or the picked surface"""

    bl_idname = "texassist.search_material"
    bl_label = "Other Material"
    bl_property = "material"

    material: EnumProperty(items=_all_materials)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def execute(self, _context: bpy.types.Context) -> set[str]:
        bpy.ops.texassist.apply_material("INVOKE_DEFAULT", True, material=self.material)
        return {"FINISHED"}
