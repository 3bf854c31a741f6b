"""Operators on the selected faces, the selected objects or the picked surface."""

from typing import TYPE_CHECKING, ClassVar

import bpy
from bpy.props import StringProperty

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
        from ...materials.decisions import give
        from ...materials.library.choices import choice_named, material_of
        from ...materials.suggestions import solve_now

        session, _ = yield from solve_now()
        faces = _chosen(session)
        material = material_of(choice_named(self.material))
        count = give(session, faces, material)
        return f"Gave {material.name} to {counted(count, 'face')}"
