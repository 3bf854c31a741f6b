"""Undo and redo in Edit Mode, which by itself restores only the meshes being edited.

Those meshes carry a step number, which undo does restore. For each step the journal keeps
what was done to the other meshes.
"""

import itertools
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
import bmesh
import numpy as np

from ...blender_io import stored
from ...engine.arrays import Bools, Ints
from ...runtime.state import state
from ..current import current_session
from ..faces.mesh_writer import BLANK
from ..faces.survey import Survey
from ..faces.writing import write_faces

_MOST_STEPS = 256  # Blender's own limit on undo steps
_numbers = itertools.count(random.randrange(1, 2**30))  # apart from those saved in the file


class FaceStates(NamedTuple):
    code: Ints
    guess: Bools
    flags: Ints
    rejected: Ints

    def take(self, faces: Ints) -> "FaceStates":
        return FaceStates(
            self.code[faces], self.guess[faces], self.flags[faces], self.rejected[faces]
        )


class Edit(NamedTuple):
    owner: int
    face_count: int  # of the owner
    faces: Ints
    before: FaceStates
    after: FaceStates


class Step(NamedTuple):
    previous: int
    edits: list[Edit]
    meshes: frozenset[int]  # that carry its number


class Journal:
    def __init__(self) -> None:
        self.steps: dict[int, Step] = {}
        self.at = 0  # the step that the other meshes are at

    def path(self, step: int) -> list[int]:
        """List the steps from `step` back to the first."""
        path = []
        while step in self.steps:
            path.append(step)
            step = self.steps[step].previous
        return path


def edited_meshes() -> list[bpy.types.Mesh]:
    active = bpy.context.view_layer.objects.active
    if active is None or active.mode != "EDIT" or active.type != "MESH":
        return []
    return list({x.data: None for x in bpy.context.view_layer.objects if x.mode == "EDIT"})


def step_of(mesh: bpy.types.Mesh) -> int:
    faces = bmesh.from_edit_mesh(mesh).faces
    layer = faces.layers.int.get(stored.STEP)
    return 0 if layer is None else max((face[layer] for face in faces), default=0)


def mark_step(meshes: list[bpy.types.Mesh]) -> int:
    """Begin a new step, and return its number."""
    journal = state.of(Journal)
    number = next(_numbers)
    previous = max(map(step_of, meshes))
    for mesh in meshes:
        faces = bmesh.from_edit_mesh(mesh).faces
        layer = faces.layers.int.get(stored.STEP) or faces.layers.int.new(stored.STEP)
        for face in faces:  # on all of them, so that deleting some does not lose it
            face[layer] = number
    journal.steps[number] = Step(previous, [], frozenset(m.session_uid for m in meshes))
    journal.at = number
    while len(journal.steps) > _MOST_STEPS:
        del journal.steps[next(iter(journal.steps))]
    return number


def _states(survey: Survey) -> FaceStates:
    flags = np.zeros(len(survey.code), np.int32)
    for mesh, span in survey.owners.values():
        flags[span] = survey.states[mesh].flags
    return FaceStates(survey.code.copy(), survey.guess.copy(), flags, survey.rejected.copy())


@contextmanager
def recorded() -> Iterator[None]:
    """Journal what the block does to the meshes that are not being edited.

    It does nothing in Object Mode, where undo restores every mesh.
    """
    if not edited_meshes():
        yield
        return
    survey = current_session().survey
    survey.refresh()
    before = _states(survey)
    version = survey.geometry_version
    yield
    after = _states(survey)
    if version != survey.geometry_version:
        return
    differs = np.any([a != b for a, b in zip(before, after, strict=True)], axis=0)
    edits = []
    for uid in survey.owners_of_any(differs):
        if not survey.objects[uid].data.is_editmode:
            span = survey.owners[uid].faces
            faces = np.flatnonzero(differs[span])
            sides = before.take(span.start + faces), after.take(span.start + faces)
            edits.append(Edit(uid, span.stop - span.start, faces, *sides))
    if edits:
        step = mark_step(edited_meshes())
        state.of(Journal).steps[step].edits.extend(edits)


def follow_undo() -> None:
    """Bring the other meshes to the step that the edited ones are now at."""
    meshes = edited_meshes()
    journal = state.of(Journal)
    if not meshes or not journal.steps:
        return
    here, there = journal.path(journal.at), journal.path(step := max(map(step_of, meshes)))
    if journal.steps.get(journal.at, Step(0, [], frozenset())).meshes.isdisjoint(
        m.session_uid for m in meshes
    ):
        here = []  # that step belongs to the editing of other meshes
    undone = [(e, e.before) for n in here if n not in there for e in journal.steps[n].edits]
    redone = [(e, e.after) for n in there[::-1] if n not in here for e in journal.steps[n].edits]
    journal.at = step
    if not undone + redone:
        return
    session = current_session()
    survey = session.survey
    survey.refresh()
    wanted = _states(survey)
    touched = {}
    for edit, states in undone + redone:
        mesh, span = survey.owners.get(edit.owner, (0, slice(0, 0)))
        if (
            span.stop - span.start == edit.face_count
            and not survey.objects[edit.owner].data.is_editmode
        ):
            touched[mesh] = span
            for values, recorded_values in zip(wanted, states, strict=True):
                values[span][edit.faces] = recorded_values
    blank = (
        survey.guess
        & ~wanted.guess
        & np.isin(wanted.code, list(filter(survey.codes.is_blank, set(wanted.code.tolist()))))
    )
    session.scene_uvs().restore(blank)
    write_faces(survey, np.where(blank, BLANK, wanted.code), wanted.guess, touched)
    for mesh, span in touched.items():
        writer = survey.writer(mesh)
        writer.set_values(stored.FLAGS, wanted.flags[span].copy())
        writer.set_values(stored.REJECTED, wanted.rejected[span].copy())
        writer.tidy()
        survey.reread(mesh)
