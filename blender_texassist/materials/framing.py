"""Bringing a surface before the artist's eyes."""

import bpy
import bmesh
import numpy as np
from mathutils import Vector

from ..runtime.state import state
from .current import current_session
from .display import Display
from .selection import select


def show_question(obj: bpy.types.Object, faces: list[int]) -> None:
    """Pick these faces, or select them in Edit Mode, and turn the viewport to them."""
    session = current_session()
    survey = session.survey
    assert session.analysis is not None
    first = survey.owners[obj.session_uid].faces.start
    mask = np.zeros(len(survey.code), np.bool_)
    mask[np.add(faces, first)] = True
    state.of(Display).pick((obj.session_uid, faces[0]))
    if bpy.context.mode == "EDIT_MESH" and select(survey, mask):
        bpy.context.view_layer.objects.active = obj
        edited = bmesh.from_edit_mesh(obj.data)
        edited.faces.ensure_lookup_table()
        edited.faces.active = edited.faces[faces[0]]

    view = getattr(bpy.context.space_data, "region_3d", None)
    if view is None:
        return
    layout = session.analysis.layout
    source_face = session.analysis.source_face
    triangles = np.flatnonzero(source_face[layout.face] == first + faces[0])
    triangle = triangles[np.argmax(layout.shell.area[triangles])]
    box = layout.extent.box[layout.shell.surface[triangle]]
    size = float(np.linalg.norm(box[3:] - box[:3])) * layout.unit
    target = Vector(layout.to_world(layout.shell.corners[triangle].mean(axis=0)))
    normal = Vector(layout.turn @ layout.shell.normal[triangle])
    wanted = max(1.3 * size, 3.0 * layout.unit)
    depsgraph = bpy.context.evaluated_depsgraph_get()

    def room(direction: Vector) -> float:
        """Indoors, the eye must stay in front of the opposite wall."""
        start = target + normal * 1e-3 * layout.unit
        found, point, *_ = bpy.context.scene.ray_cast(
            depsgraph, start, direction, distance=wanted / 0.9
        )
        return float(0.9 * (point - target).length) if found else wanted

    leans = (
        (0.5, 0.3, 0.3),
        (-0.5, -0.3, 0.3),
        (0.3, -0.5, 0.3),
        (-0.3, 0.5, 0.3),
        (0.01, 0.02, 0.0),
    )
    direction = max(((normal + Vector(lean)).normalized() for lean in leans), key=room)
    view.view_perspective = "PERSP"
    view.view_location = target
    view.view_rotation = direction.to_track_quat("Z", "Y")
    view.view_distance = room(direction)
