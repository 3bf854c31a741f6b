"""An ObjectScene in Blender, and an artist's hands and eyes on it.

It uses only the public API, so it also drives earlier versions of the add-on.
"""

from collections.abc import Sequence

import bpy
import numpy as np

import blender_texassist
from blender_texassist import api
from blender_texassist.engine.arrays import Bools, Ints

from .object_scenes import ObjectScene

FORMS = ("named", "nameless", "placeholders")


def start_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    blender_texassist.register()


def _material(name: str, colour: tuple[float, float, float]) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1.0)
    return material


def _slots_of(mesh: bpy.types.Mesh) -> Ints:
    slots = np.zeros(len(mesh.polygons), np.int32)
    if "material_index" in mesh.attributes:
        mesh.attributes["material_index"].data.foreach_get("value", slots)
    return slots


def _set_slots(mesh: bpy.types.Mesh, slots: Ints) -> None:
    if "material_index" not in mesh.attributes:
        mesh.attributes.new("material_index", "INT", "FACE")
    mesh.attributes["material_index"].data.foreach_set("value", slots.astype(np.int32))
    mesh.update_tag()


class Stage:
    """A new file with the scene's bare objects. The truth stays outside Blender."""

    def __init__(
        self, scene: ObjectScene, form: str = "named", library: Sequence[str] = ()
    ) -> None:
        """`library` names the materials, which otherwise only have numbers."""
        start_empty()
        self.scene = scene
        titles = library or [f"True {x}" for x in range(scene.material.max() + 1)]
        self._numbers = {title: number for number, title in enumerate(titles)}
        self.materials = [_material(x, (n / 300, 0.3, 0.3)) for x, n in self._numbers.items()]
        order = np.argsort(scene.owner, kind="stable")
        self.faces_of = np.split(order, np.cumsum(np.bincount(scene.owner))[:-1])
        names = ["Object" if form == "nameless" else x[:60] for x in scene.object_names]
        self.objects = list(map(self._add_object, names, self.faces_of))
        if form == "placeholders":
            self._add_placeholders()
        bpy.context.view_layer.update()

    def _add_object(self, name: str, faces: Ints) -> bpy.types.Object:
        vertices, corners = np.unique(self.scene.triangles[faces], return_inverse=True)
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(self.scene.vertices[vertices], [], corners.reshape(-1, 3).tolist())
        obj = bpy.data.objects.new(name, mesh)
        bpy.context.scene.collection.objects.link(obj)
        return obj

    def _add_placeholders(self) -> None:
        """One for each true material, as a CAD import has."""
        count = len(self.materials)
        imported = [_material(f"Import {x}", (0.3, 0.3, x / 300)) for x in range(count)]
        for material in imported:
            material.texassist.role = "PLACEHOLDER"
        for obj, faces in zip(self.objects, self.faces_of, strict=True):
            used, slots = np.unique(self.scene.material[faces], return_inverse=True)
            for number in used:
                obj.data.materials.append(imported[number])
            _set_slots(obj.data, slots)

    def assign(self, chosen: Bools, number: int) -> None:
        """Gives these faces a material, as Blender's Assign does."""
        material = self.materials[number]
        for owner in np.unique(self.scene.owner[chosen]):
            mesh, faces = self.objects[owner].data, chosen[self.faces_of[owner]]
            if not mesh.materials and not faces.all():
                mesh.materials.append(None)
            if material.name not in mesh.materials:
                mesh.materials.append(material)
            _set_slots(mesh, np.where(faces, mesh.materials.find(material.name), _slots_of(mesh)))

    def confirm(self, chosen: Bools) -> None:
        """Faces that were guessed right become examples only so."""
        whole = []
        for owner in np.unique(self.scene.owner[chosen]):
            faces = chosen[self.faces_of[owner]]
            if faces.all():
                whole.append(self.objects[owner])
            else:
                api.confirm([self.objects[owner]], np.flatnonzero(faces).tolist())
        if whole:
            api.confirm(whole)

    def ranked(self, triangle: int) -> list[tuple[bpy.types.Material, float]]:
        owner = self.scene.owner[triangle]
        return api.rank(self.objects[owner], int(np.searchsorted(self.faces_of[owner], triangle)))

    def shown(self) -> Ints:
        """Each triangle's material, numbered as the truth is; -1 for any other."""
        shown = np.full(len(self.scene.owner), -1)
        for obj, faces in zip(self.objects, self.faces_of, strict=True):
            if obj.material_slots:
                in_slot = np.array([self._numbers.get(x.name, -1) for x in obj.material_slots])
                shown[faces] = in_slot.take(_slots_of(obj.data), mode="clip")
        return shown
