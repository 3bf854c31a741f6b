"""Sets of faces, as masks over a survey: those the artist points at, and those found for them."""

from collections.abc import Iterable

import bpy
import bmesh
import numpy as np

from ..blender_io.meshes.attributes import faces_of
from ..engine.arrays import Bools
from ..engine.errors import TexAssistError
from ..runtime.state import state
from .display import Display
from .faces.survey import Survey
from .propagation import Objects
from .session import Session, Solution


def editable_faces(survey: Survey, objects: Objects) -> Bools:
    return survey.faces_in(objects) & ~survey.read_only


def objects_being_edited(survey: Survey) -> list[bpy.types.Object]:
    return [x for x in survey.visible if x.mode == "EDIT" and x.session_uid in survey.owners]


def selected_faces(survey: Survey) -> Bools:
    """Return the selected faces in Edit Mode, or else all those of the selected objects."""
    editing = objects_being_edited(survey)
    faces = editable_faces(survey, [] if editing else list(bpy.context.view_layer.objects.selected))
    for obj in editing:
        faces[survey.owners[obj.session_uid].faces] = faces_of(obj.data).selected()
    return with_copies(survey, faces & ~survey.read_only)


def chosen_faces(session: Session) -> Bools:
    """What a verdict is about: in Object Mode the picked surface, if any; else the selection."""
    focus = state.of(Display).focus(bpy.context) if bpy.context.mode == "OBJECT" else None
    if focus is not None and session.analysis is not None:
        return with_copies(
            session.survey, surface_around(session, session.survey.face_number(*focus))
        )
    return selected_faces(session.survey)


def named_faces(survey: Survey, objects: Objects, indices: Iterable[int] | None) -> Bools:
    faces = editable_faces(survey, objects)
    if indices is None:
        return faces
    if objects is None:
        raise TexAssistError("Face indices need an object to belong to.")
    named = np.zeros_like(faces)
    listed = list(indices)
    named[[survey.face_number(obj, index) for obj in objects for index in listed]] = True
    return with_copies(survey, faces & named)


def with_copies(survey: Survey, faces: Bools) -> Bools:
    """These faces, and the same faces of the linked duplicates that are to show the same there."""
    may_differ = bpy.context.scene.texassist.vary_copies and bpy.context.mode != "EDIT_MESH"
    leader = survey.leaders(vary_copies=may_differ)
    shown = np.full(len(faces), -1)
    shown[leader[faces]] = survey.code[faces]
    copies: Bools = faces | (shown[leader] == survey.code)
    return copies


def surface_around(session: Session, face: int) -> Bools:
    """The faces of this face's surface; where the artist has split it, those on its side."""
    assert session.analysis is not None
    faces = session.analysis.faces
    survey = session.survey
    result = np.zeros(len(survey.code), np.bool_)
    result[face] = True
    entries = np.arange(*np.searchsorted(faces.face, [face, face + 1]))
    if len(entries):
        surface = int(faces.surface[entries[np.argmax(faces.area[entries])]])
        result[faces.face[session.analysis.layout.as_seen(surface)[faces.surface]]] = True
    examples = result & ~survey.guess & (survey.code != 0)
    if len(np.unique(survey.code[examples])) > 1:
        result &= survey.code == survey.code[face]
    return result & ~survey.read_only & ~survey.ignored


def unsure_faces(solution: Solution, below: float) -> Bools:
    unsure: Bools = solution.target & (solution.choice.confidence < below)
    return unsure


def faces_like(session: Session, face: int, least_chance: float) -> Bools:
    assert session.analysis is not None and session.solution is not None
    surface = session.solution.choice.surface
    if surface[face] < 0:
        raise TexAssistError("This face has no area, or a modifier hides it.")
    alike = session.solution.ranker.likeness(int(surface[face])) >= least_chance
    alike[surface[face]] = True
    return alike[surface] & (surface >= 0) & ~session.survey.read_only


def select(survey: Survey, faces: Bools) -> int:
    """Select just these faces, in Edit Mode on every object that has any. Returns their number."""
    wanted = [survey.objects[uid] for uid in survey.owners_of_any(faces & ~survey.read_only)]
    wanted = [obj for obj in wanted if obj in survey.visible and not obj.hide_select]
    if not wanted:
        return 0
    objects = bpy.context.view_layer.objects
    if any(obj.mode != "EDIT" for obj in wanted):
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for obj in survey.visible:
            obj.select_set(obj in wanted)
        objects.active = objects.active if objects.active in wanted else wanted[0]
        bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.tool_settings.mesh_select_mode = (False, False, True)
    bpy.ops.mesh.select_all(action="DESELECT")
    for obj in (x for x in wanted if x.data.is_editmode):
        mesh = bmesh.from_edit_mesh(obj.data)
        mesh.faces.ensure_lookup_table()
        for index in np.flatnonzero(faces[survey.owners[obj.session_uid].faces]).tolist():
            mesh.faces[index].select_set(True)
        bmesh.update_edit_mesh(obj.data, loop_triangles=False, destructive=False)
    return int(np.count_nonzero(faces))
