"""Distance along the surface, for each of an object's own vertices."""

from typing import Any

import bpy
import numpy as np
from scipy.spatial import cKDTree

from ...blender_io.images import removed_after
from ...blender_io.meshes.mesh_values import check_evaluated, evaluated, read_values, write_values
from ...blender_io.meshes.poses import topology
from ...blender_io.meshes.shapes import positions
from ...engine.arrays import Floats, Ints
from ...engine.errors import TexAssistError
from ...engine.progress import drain
from ...engine.spread.geodesic_mesh import Origins
from ...engine.spread.refined_mesh import RefinedMesh
from ..fields.solving import read_meshes
from .spreads import as_points

_ORIGIN = "texassist_origin_place"  # only on a throw-away copy


def surface_distance(
    obj: bpy.types.Object, points: Any, gap: float, *, after_modifiers: bool
) -> Floats:
    if obj.type != "MESH":
        raise TexAssistError(f'"{obj.name}" is not a mesh.')
    check_evaluated(evaluated(obj))
    origins = Origins(as_points(points))
    refined = RefinedMesh(read_meshes([obj]), gap=gap)
    distance = drain(refined.geodesics.precise_distances(origins)).take(refined.vertex)
    if after_modifiers or not obj.modifiers or topology(obj.data) == topology(evaluated(obj).data):
        return distance
    return distance[_descendants(obj)]


def _descendants(obj: bpy.types.Object) -> Ints:
    """The vertex that the modifiers make of each of the mesh's own; of several, the nearest."""
    own = np.nan_to_num(positions(obj.data))
    with removed_after(obj.data.copy()) as mesh, removed_after(obj.copy()) as twin:
        twin.data = mesh
        write_values(mesh, _ORIGIN, "POINT", own)
        bpy.context.scene.collection.objects.link(twin)
        made = evaluated(twin).data
        places = np.nan_to_num(positions(made))
        origins = read_values(made, _ORIGIN)
    keys = np.hstack([places if origins is None else origins, 1e-3 * places])
    return cKDTree(keys).query(np.hstack([own, 1e-3 * own]))[1]
