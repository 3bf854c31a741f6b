"""Bringing a surface before the artist's eyes."""

import bpy
import bmesh
import numpy as np
from mathutils import Vector

from ..runtime.state import state
from .current import current_session
from .display import Display
from .selection import select


def show_question(obj: bpy.types.Object, faces: list[int], surface: int) -> None:
    """Pick these faces, or select them in Edit Mode, and turn the viewport to them."""
    session = current_session()
    survey = session.survey
    assert session.analysis is not None
    first = survey.owners[obj.session_uid].faces.start
    mask = np.zeros(len(survey.code), np.bool_)
    mask[np.add(faces, first)] = True
    state.of(Display).pick((obj.session_uid, faces[0]))
    state.of(Display).hovered = None  # the view is about to turn under the pointer
    if bpy.context.mode == "EDIT_MESH" and select(survey, mask):
        bpy.context.view_layer.objects.active = obj
        edited = bmesh.from_edit_mesh(obj.data)
        edited.faces.ensure_lookup_table()
        edited.faces.active = edited.faces[faces[0]]

    view = getattr(bpy.context.space_data, "region_3d", None)
    if view is None:
        return
    target, direction, distance = session.analysis.visibility.viewpoint(surface)
    view.view_perspective = "PERSP"
    view.view_location = target
    view.view_rotation = Vector(direction).to_track_quat("Z", "Y")
    view.view_distance = distance
