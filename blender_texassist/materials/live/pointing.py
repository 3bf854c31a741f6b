"""The face under the pointer."""

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Vector

from ..faces.survey import Survey

_MOST_LAYERS = 16


def face_under(survey: Survey, window: bpy.types.Window, x: int, y: int) -> tuple[int, int] | None:
    """The session_uid of the object and its editable face, at window coordinates."""
    for area in (area for area in window.screen.areas if area.type == "VIEW_3D"):
        for region in area.regions:
            inside = 0 <= x - region.x < region.width and 0 <= y - region.y < region.height
            if region.type == "WINDOW" and inside:
                view = region, region.data, (x - region.x, y - region.y)
                origin = view3d_utils.region_2d_to_origin_3d(
                    *view, clamp=area.spaces.active.clip_end
                )
                return _first_face(
                    survey, area.spaces.active, origin, view3d_utils.region_2d_to_vector_3d(*view)
                )
    return None


def _first_face(
    survey: Survey, space: bpy.types.SpaceView3D, origin: Vector, direction: Vector
) -> tuple[int, int] | None:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for _ in range(_MOST_LAYERS):
        found, point, normal, polygon, obj, _ = bpy.context.scene.ray_cast(
            depsgraph, origin, direction
        )
        if not found:
            break
        uid = obj.original.session_uid
        culled = space.shading.show_backface_culling and normal.dot(direction) > 0
        elsewhere = space.local_view and not obj.original.local_view_get(space)
        if uid in survey.owners and not culled and not elsewhere:
            shape = survey.shapes[next(p.shape for p in survey.placements if p.owner == uid)]
            triangle = min(int(np.searchsorted(shape.polygon, polygon)), len(shape.polygon) - 1)
            return (uid, int(shape.source[triangle])) if shape.source[triangle] >= 0 else None
        origin = point + direction * max(1e-5 * (point - origin).length, 1e-6 * point.length, 1e-6)
    return None
