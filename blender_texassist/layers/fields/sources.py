"""Where on a surface each kind of source starts a front."""

from collections.abc import Iterable, Mapping, Sequence

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import ObjectModeFaces
from ...blender_io.meshes.mesh_values import all_evaluated, evaluated, matrix_of, world_positions
from ...blender_io.meshes.shapes import edge_vertices
from ...engine.arrays import Bools
from ...engine.geometry.nearest import Finder
from ...engine.spread.geodesic_mesh import Origins
from ...engine.spread.refined_mesh import RefinedMesh
from ...stand_ins.slots import own_materials
from ..model import Field, Source
from . import source_places as places
from .staleness import is_in_scene


def joined(origins: Iterable[Origins]) -> Origins:
    return Origins(*map(np.concatenate, zip(Origins(), *origins, strict=True)))


def problem_with(field: Field, origins: Mapping[int, Origins]) -> str:
    for source in field.sources:
        if not len(origins[source.number].points) + len(origins[source.number].vertices):
            return f'A source of "{field.name}" reaches nothing: {_why_not(source)}.'
    return "" if field.sources else f'The spread "{field.name}" has no source. Add one.'


def _why_not(source: Source) -> str:
    if source.kind == "SELECTION":
        return "nothing that was selected is left"
    if source.kind == "MATERIAL":
        return (
            f'no face has the material "{source.material.name}"'
            if source.material
            else "it has no material"
        )
    if source.object is None:
        return "it has no object"
    if not is_in_scene(source.object):
        return "its object is not in the scene"
    if source.kind == "CURVE":
        return f'"{source.object.name}" has no curves or edges'
    return f'"{source.object.name}" does not touch the surface. Move it, or widen the gap'


def source_origins(
    source: Source, objects: Sequence[bpy.types.Object], refined: RefinedMesh, gap: float
) -> Origins:
    if source.kind == "POINT" and is_in_scene(source.object):
        return Origins(matrix_of(source.object)[None, :3, 3])
    spacing = float(np.median(refined.geodesics.finder.lengths[::17])) / 3
    if source.kind == "CURVE" and is_in_scene(source.object):
        return Origins(places.along_segments(places.curve_segments(source.object), spacing))
    if source.kind == "CONTACT" and is_in_scene(source.object):
        corners = places.world_triangles(evaluated(source.object))
        return refined.geodesics.touched_by(Finder(corners), gap) if len(corners) else Origins()
    shapes = all_evaluated(objects)
    lines = [np.zeros((0, 2, 3))]
    if source.kind == "SELECTION":
        faces = [places.marked(x.data, source.number, "FACE") for x in shapes]
        points = np.concatenate([places.marked(x.data, source.number, "POINT") for x in shapes])
        lines += [
            world_positions(x)[edge_vertices(x.data)[places.marked(x.data, source.number, "EDGE")]]
            for x in shapes
        ]
        segments = np.concatenate(lines)
        # The ends of short edges say all that there is to say about them.
        segments = segments[np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1) > spacing]
        vertices = np.union1d(refined.vertex[points], refined.vertices_of(np.concatenate(faces)))
        return Origins(places.along_segments(segments, spacing), vertices, np.zeros(len(vertices)))
    if source.kind == "MATERIAL" and source.material is not None:
        vertices = refined.vertices_of(
            np.concatenate([_faces_with(obj, source.material) for obj in shapes])
        )
        found = [Origins(vertices=vertices, distances=np.zeros(len(vertices)))]
        found += _loose_parts_with(source.material, objects, refined, gap)
        return joined(found)
    return Origins()


def _faces_with(obj: bpy.types.Object, material: bpy.types.Material) -> Bools:
    """Find the faces of an evaluated object that have this material."""
    slots = ObjectModeFaces(obj.data).read(stored.SLOT)
    return np.array([x == material for x in own_materials(obj.original)]).take(slots, mode="clip")


def _loose_parts_with(
    material: bpy.types.Material,
    objects: Sequence[bpy.types.Object],
    refined: RefinedMesh,
    gap: float,
) -> list[Origins]:
    """Find where faces with this material touch the surface, as the bolts of a rusty plate do."""
    chosen = set(objects)
    meshes = (x for x in bpy.context.scene.objects if x.type == "MESH")
    users = [x for x in meshes if material in own_materials(x) and (x in chosen or x.visible_get())]
    corners = [places.world_triangles(x, _faces_with(x, material)) for x in all_evaluated(users)]
    together = np.concatenate([np.zeros((0, 3, 3)), *corners])
    return [refined.geodesics.touched_by(Finder(together), gap)] if len(together) else []
