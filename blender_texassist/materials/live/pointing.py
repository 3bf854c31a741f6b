"""The face under the pointer."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Vector

from ...engine.geometry.picking import Picker
from ...runtime.state import state
from ..faces.survey import Survey

Spot = tuple[int, int]  # the session_uid of an object, and one of its editable faces


class _Targets:
    """The triangles of a survey. Blender's own rays would also hit the cutters that lie on them."""

    def __init__(self, survey: Survey) -> None:
        soup, source = survey.soup()
        self.picker = Picker(soup.corners)
        self.face = source[soup.face]
        self.placement = soup.owner


@dataclass
class _Kept:
    key: tuple[Survey, int] | None = None
    targets: _Targets | None = None


def face_under(survey: Survey, window: bpy.types.Window, x: int, y: int) -> Spot | None:
    """Find what a viewport shows at these window coordinates."""
    for area in (area for area in window.screen.areas if area.type == "VIEW_3D"):
        for region in (region for region in area.regions if region.type == "WINDOW"):
            if not (0 <= x - region.x < region.width and 0 <= y - region.y < region.height):
                continue
            view = region, region.data, (x - region.x, y - region.y)
            origin = view3d_utils.region_2d_to_origin_3d(*view, clamp=area.spaces.active.clip_end)
            direction = view3d_utils.region_2d_to_vector_3d(*view)
            return first_face(survey, origin, direction, area.spaces.active)
    return None


def first_face(
    survey: Survey, origin: Vector, direction: Vector, space: bpy.types.SpaceView3D | None = None
) -> Spot | None:
    """Follow a ray to the first thing that is drawn. None if that has no face to edit."""
    kept = state.of(_Kept)
    if kept.targets is None or kept.key != (survey, survey.geometry_version):
        kept.targets = _Targets(survey)
        kept.key = survey, survey.geometry_version
    targets = kept.targets
    for triangle, is_back in targets.picker.hits(np.array(origin), np.array(direction)):
        placement = survey.placements[targets.placement[triangle]]
        if space and _is_left_out(space, placement.instancer or placement.owner, is_back):
            continue
        if (face := int(targets.face[triangle])) < 0:
            return None
        (uid,) = survey.owners_of(np.array([face]))
        return uid, face - survey.owners[uid].faces.start
    return None


def _is_left_out(space: bpy.types.SpaceView3D, uid: int, is_back: bool) -> bool:
    if is_back and space.shading.show_backface_culling:
        return True
    objects = bpy.context.view_layer.objects if space.local_view else ()
    return any(obj.session_uid == uid and not obj.local_view_get(space) for obj in objects)
