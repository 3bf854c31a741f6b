"""Levels as Blender scenes, and an artist's hands and eyes on them."""

import bpy
import numpy as np
from mathutils import Matrix

import blender_texassist
from blender_texassist.blender_io.meshes.shapes import indexed_mesh
from blender_texassist.engine.arrays import Bools, Floats, Ints

from .levels import Level


def empty_scene(method: str = "LEARNED") -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    blender_texassist.register()
    bpy.context.scene.texassist.method = method


def triangle_object(name: str, vertices: Floats, triangles: Ints) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, indexed_mesh(name, vertices, triangles))
    bpy.context.scene.collection.objects.link(obj)
    return obj


def face_values(mesh: bpy.types.Mesh, name: str = "material_index") -> Ints:
    values = np.zeros(len(mesh.polygons), np.int32)
    if name in mesh.attributes:
        mesh.attributes[name].data.foreach_get("value", values)
    return values


def set_face_values(mesh: bpy.types.Mesh, values: Ints, name: str = "material_index") -> None:
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "INT", "FACE")
    attribute.data.foreach_set("value", values.astype(np.int32))
    mesh.update_tag()


FORMS = ("split", "flipped", "rescaled", "turned", "mirrored", "far")


def _in_form(level: Level, form: str) -> bpy.types.Object:
    """The level as it might really be saved. Faces keep their order."""
    vertices, triangles = level.vertices.astype(np.float64), level.triangles.copy()
    if form == "split":
        vertices, triangles = level.corners.reshape(-1, 3), np.arange(triangles.size).reshape(-1, 3)
    elif form == "flipped":
        flipped = np.random.default_rng(0).random(len(triangles)) < 1 / 3
        triangles[flipped] = triangles[flipped, ::-1]
    elif form == "rescaled":
        vertices = vertices / 0.0254
    elif form == "turned":
        vertices = vertices @ np.array(Matrix.Rotation(0.6, 3, "Z"))
    obj = triangle_object(level.name, vertices, triangles)
    obj.scale.x = -1.0 if form == "mirrored" else 1.0
    obj.location.y = 500_000.0 * (form == "far")
    return obj


class Blockout:
    """A level as one object with no material on any face. The truth stays outside Blender."""

    def __init__(
        self, level: Level, *, given_surfaces: bool = True, slots: bool = True, form: str = "clean"
    ) -> None:
        self.level, self.obj = level, _in_form(level, form)
        if given_surfaces:
            set_face_values(self.obj.data, level.surface, "texassist_surface")
        count = int(level.material.max()) + 1
        names = [f"Material {number:03}" for number in range(count)]
        self.materials = [
            bpy.data.materials.get(name) or bpy.data.materials.new(name) for name in names
        ]
        for material in (None, *self.materials) if slots else ():
            self.obj.data.materials.append(material)

    def assign(self, faces: Bools) -> None:
        """Give these faces their true materials, as a click does: indices only."""
        slots = face_values(self.obj.data)
        set_face_values(self.obj.data, np.where(faces, self.level.material + 1, slots))

    def shown(self) -> Ints:
        slots = [self.materials.index(m) if m else -1 for m in self.obj.data.materials]
        return np.array(slots)[face_values(self.obj.data)]

    def right(self) -> Bools:
        right: Bools = self.shown() == self.level.material
        return right
