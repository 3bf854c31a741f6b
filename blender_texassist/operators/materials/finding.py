"""Operators that lead the artist to faces."""

import bpy
import numpy as np
from bpy.props import FloatProperty

from ...engine.errors import TexAssistError
from ...engine.progress import Steps
from ...materials.display import Display
from ...runtime.state import state
from ..base import counted
from .base import MaterialsOperator, scope


class TEXASSIST_OT_next_question(MaterialsOperator):
    """Go to the surface whose answer should mend the most. Press again to skip it"""

    bl_idname = "texassist.next_question"
    bl_label = "Next Question"

    def work(self) -> Steps[str]:
        from ...materials.framing import show_question
        from ...materials.questions import next_question

        if (question := (yield from next_question(scope(), skipping=True))) is None:
            return "Every face in scope that can be seen is settled"
        show_question(*question)
        return ""


class TEXASSIST_OT_select_unsure(MaterialsOperator):
    """Select the guesses with low confidence, and the unassigned faces"""

    bl_idname = "texassist.select_unsure"
    bl_label = "Select Unsure"

    below: FloatProperty(name="Confidence Below", default=0.5, min=0.0, max=1.0, subtype="FACTOR")

    def work(self) -> Steps[str]:
        from ...materials.selection import select, unsure_faces
        from ...materials.suggestions import solve_now

        session, solution = yield from solve_now()
        faces = unsure_faces(solution, self.below) & session.survey.faces_in(scope())
        return f"Selected {counted(select(session.survey, faces), 'face')}"


class TEXASSIST_OT_select_alike(MaterialsOperator):
    """Select the faces that are like the active face or the picked surface"""

    bl_idname = "texassist.select_alike"
    bl_label = "Select Alike"

    likeness: FloatProperty(name="Least Likeness", default=0.8, min=0.0, max=1.0, subtype="FACTOR")

    def work(self) -> Steps[str]:
        from ...materials.selection import faces_like, select
        from ...materials.suggestions import solve_now

        session, _ = yield from solve_now()
        if (focus := state.of(Display).focus(bpy.context)) is None:
            raise TexAssistError(
                "Click a face in Edit Mode, or pick one with the Assign tool, first."
            )
        survey = session.survey
        faces = np.logical_and(
            faces_like(session, survey.face_number(*focus), self.likeness), survey.faces_in(scope())
        )
        return f"Selected {counted(select(survey, faces), 'face')}"
