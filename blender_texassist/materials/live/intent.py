"""What the artist meant by an Edit Mode change, where Blender's data says too much or too little.

Whatever is done here comes after the artist's undo step, so undo and redo land on states that
lack it. Each reading is therefore remembered, and made again there.
"""

from collections.abc import Mapping

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import faces_of
from ...engine.arrays import Bools
from ...runtime.state import state
from ..decisions import confirm
from ..faces.mesh_state import MeshState
from ..faces.writing import write_faces
from ..selection import objects_being_edited, with_copies
from ..session import Session
from .changes import Changes
from .edit_history import Journal, mark_step, step_of


class Interpreter:
    def __init__(self) -> None:
        self._confirmations: dict[tuple[int, int], Bools] = {}  # by mesh and its digest
        self._filled: dict[
            tuple[int, int], tuple[int, set[int], Bools]
        ] = {}  # (mesh, slot): code, steps, kept

    def interpret(
        self, session: Session, before: Mapping[int, MeshState], *, pressed: bool, by_undo: bool
    ) -> bool:
        """Act on what the artist did in Edit Mode since `before`, `pressed` Assign included.

        Say whether that changed something that no undo step of the artist's accounts for.
        """
        survey = session.survey
        is_live = bpy.context.scene.texassist.live
        unaccounted = False
        for obj in objects_being_edited(survey):
            mesh = survey.owners[obj.session_uid].mesh
            now = survey.states[mesh]
            old = before.get(mesh)
            if by_undo:
                self._repeat(session, obj)
                continue
            shown = now.shown(now.looks[obj.session_uid])
            # Without a recent look at the mesh, guesses that lost their material tell of a change.
            assigned = (now.values[stored.GUESS] != 0) & ~shown.guess & pressed
            if old is not None and old.count == now.count and (is_live or old.is_edited):
                moved = now.slot != old.slot
                had = old.shown(old.looks.get(obj.session_uid, old.first_look)).code
                assigned = moved & (shown.code != had)  # moving the slots changes no material
                if is_live:
                    self._keep_blank(session, obj, old, moved, pressed)
            if assigned.any() or pressed:
                confirmed = self._confirm_assigned(session, obj, assigned, pressed)
                unaccounted |= confirmed and not assigned.any()
        return unaccounted

    def _keep_blank(
        self, session: Session, obj: bpy.types.Object, old: MeshState, moved: Bools, assigned: bool
    ) -> None:
        """Keep faces blank when a material is put into their first or empty slot."""
        survey = session.survey
        mesh = survey.owners[obj.session_uid].mesh
        mesh_state = survey.states[mesh]
        look = old.looks.get(obj.session_uid)
        was = (look.slots or (0,)) if look else ()
        for slot, (code, earlier) in enumerate(
            zip(mesh_state.looks[obj.session_uid].slots, was, strict=False)
        ):
            if code and not earlier and (covered := (mesh_state.slot == slot) & ~moved).any():
                selected = faces_of(obj.data).selected()
                kept = ~covered | (selected & (assigned or not selected[covered].all()))
                self._filled[mesh, slot] = code, {mark_step([obj.data])}, kept
                self._blank(session, obj, ~kept)

    def _blank(self, session: Session, obj: bpy.types.Object, faces: Bools) -> None:
        survey = session.survey
        mesh, span = survey.owners[obj.session_uid]
        blank = np.zeros(len(survey.code), np.bool_)
        blank[span] = faces
        blank = with_copies(survey, blank)
        write_faces(survey, np.where(blank, 0, survey.code), survey.guess & ~blank, [mesh])

    def _confirm_assigned(
        self, session: Session, obj: bpy.types.Object, moved: Bools, pressed: bool
    ) -> bool:
        """Confirm all the faces that Assign was used on, also those that were guessed right."""
        survey = session.survey
        mesh, span = survey.owners[obj.session_uid]
        mesh_state = survey.states[mesh]
        selected = faces_of(obj.data).selected()
        slots = np.unique(survey.code[span][selected])
        is_assign = len(slots) == 1 and (pressed or (moved & selected).any())
        faces = np.zeros(len(survey.code), np.bool_)
        faces[span] = (moved | (selected & is_assign)) & survey.guess[span] & ~survey.swapped[span]
        if not faces.any():
            return False
        if moved.any():
            state.of(Changes).has_confirmed = True
            self._confirmations[mesh, mesh_state.digest] = faces[span].copy()
        confirm(session, with_copies(survey, faces))
        return True

    def _repeat(self, session: Session, obj: bpy.types.Object) -> None:
        survey = session.survey
        mesh, span = survey.owners[obj.session_uid]
        mesh_state = survey.states[mesh]
        slots = survey.states[mesh].looks[obj.session_uid].slots
        if (confirmed := self._confirmations.get((mesh, mesh_state.digest))) is not None:
            faces = np.zeros(len(survey.code), np.bool_)
            faces[span] = confirmed
            confirm(session, with_copies(survey, faces))
        journal = state.of(Journal)
        for (filled, slot), (code, steps, kept) in self._filled.items():
            still_there = (
                filled == mesh
                and slots[slot : slot + 1] == (code,)
                and steps & journal.steps.keys()
            )
            if still_there and steps.isdisjoint(journal.path(step_of(obj.data))):
                covered = mesh_state.slot == slot
                selected = faces_of(obj.data).selected()
                same_moment = len(kept) == mesh_state.count and np.array_equal(
                    kept & covered, selected & covered
                )
                steps.add(mark_step([obj.data]))
                self._blank(session, obj, covered & ~kept if same_moment else covered)
