"""What the operators of the Materials tool share."""

from typing import ClassVar

import bpy

from ...engine.progress import Steps
from ...materials.kernels import ASSIGN
from ..base import InstantOperator, SteppedOperator


class MaterialsOperator(SteppedOperator):
    kernels = ASSIGN
    modes = {"OBJECT", "EDIT_MESH"}
    changes_settings: ClassVar[bool] = False  # and so leaves the scene unread

    def wrapped_work(self) -> Steps[str]:
        """Run work() in the artist's own mode, and update the guesses within its undo step."""
        from ...materials.live import edit_history, updating

        with edit_history.recorded():
            message = yield from self.work()
        updating.follow_up(None if self.changes_settings else set())
        return message


class InstantMaterialsOperator(InstantOperator, MaterialsOperator):
    pass


def scope() -> list[bpy.types.Object] | None:
    from ...materials.options import objects_in_scope

    return objects_in_scope(bpy.context)
