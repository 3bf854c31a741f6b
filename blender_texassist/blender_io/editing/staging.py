"""An editor's meshes as objects of the open scene, and what was changed on them there."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...engine.arrays import Ints
from .. import stored
from ..material_content import images, is_tiling
from ..meshes.attributes import ObjectModeFaces
from ..meshes.copies import copies_to_keep
from ..meshes.shapes import fill_mesh
from ..meshes.uv_maps import read_corner_values, uv_map_name
from .model import Change, Mesh


class Staged:
    def __init__(self, meshes: Sequence[Mesh], materials: Sequence[bpy.types.Material]) -> None:
        """`materials` are the file's own. The scene must be empty."""
        self._materials = list(materials)
        self._own_count = len(materials)
        self._first_objects: dict[Mesh, bpy.types.Object] = {}
        meshes = [mesh for mesh in meshes if mesh.places and (mesh.sizes >= 3).any()]
        triangles = [len(mesh.corners) - 2 * len(mesh.sizes) for mesh in meshes]
        most = copies_to_keep([len(mesh.places) for mesh in meshes], triangles)
        families: dict[str, list[bpy.types.Object]] = {}
        for mesh in meshes:
            data = self._build(mesh)
            for name, family, matrix in mesh.places[:most]:
                obj = bpy.data.objects.new(_as_name(name), data)
                obj.matrix_world = matrix.T.tolist()
                bpy.context.scene.collection.objects.link(obj)
                families.setdefault(family, []).append(obj)
                self._first_objects.setdefault(mesh, obj)
        for family, members in families.items():
            parent = bpy.data.objects.new(_as_name(family), None) if family else None
            for obj in members:
                obj.parent = parent

    def _build(self, mesh: Mesh) -> bpy.types.Mesh:
        is_face = mesh.sizes >= 3
        is_corner = np.repeat(is_face, mesh.sizes)
        sizes, corners = mesh.sizes[is_face], mesh.corners[is_corner]
        starts = np.cumsum(sizes) - sizes
        # Blender has no edge from a vertex to itself, so such a corner gets a vertex of its own.
        following = np.arange(1, len(corners) + 1)
        following[starts + sizes - 1] = starts
        repeats = np.flatnonzero(corners == corners[following])
        points = np.concatenate([mesh.points, mesh.points[corners[repeats]]])
        corners[repeats] = len(mesh.points) + np.arange(len(repeats))

        data = bpy.data.meshes.new("Mesh")
        fill_mesh(data, points, corners, starts)
        used, slot = np.unique(mesh.material[is_face], return_inverse=True)
        if used[-1] >= 0:
            for number in used.tolist():
                data.materials.append(self._materials[number] if number >= 0 else None)
            data.polygons.foreach_set("material_index", slot.astype(np.int32))
        if mesh.has_uv.any():
            uv = mesh.uv[is_corner].astype(np.float32)
            data.uv_layers.new(do_init=False).uv.foreach_set("vector", uv.ravel())
        return data

    def changes(self) -> tuple[dict[Mesh, Change], list[bpy.types.Material]]:
        """What differs from the file now, and the materials that are new to it.

        A face that shows no material keeps the one that it has in the file.
        """
        number_of = {material: number for number, material in enumerate(self._materials)}
        shown = {mesh: self._shown(obj, number_of) for mesh, obj in self._first_objects.items()}
        is_textured = np.array([bool(images(x)) or is_tiling(x) for x in number_of] + [False])
        changes = {}
        for mesh, numbers in shown.items():
            is_face = mesh.sizes >= 3
            material = mesh.material.copy()
            material[is_face] = np.where(numbers >= 0, numbers, material[is_face])
            if not (is_changed := material != mesh.material).any():
                continue
            data = self._first_objects[mesh].data
            made = np.zeros((len(mesh.corners), 2), np.float32)
            made[np.repeat(is_face, mesh.sizes)] = read_corner_values(data, uv_map_name(data))
            lacks_uv = is_changed & ~mesh.has_uv
            uv = np.where(np.repeat(lacks_uv, mesh.sizes)[:, None], made, mesh.uv)
            changes[mesh] = Change(material, is_changed, uv, lacks_uv & is_textured[material])
        return changes, list(number_of)[self._own_count :]

    @staticmethod
    def _shown(obj: bpy.types.Object, number_of: dict[bpy.types.Material, int]) -> Ints:
        """The number of each face's material, or -1. New ones are added to `number_of`."""
        materials = [slot.material for slot in obj.material_slots] or [None]
        slot = ObjectModeFaces(obj.data).read(stored.SLOT).clip(0, len(materials) - 1)
        numbers = np.full(len(materials), -1)
        for index in np.unique(slot).tolist():
            if materials[index] is not None:
                numbers[index] = number_of.setdefault(materials[index], len(number_of))
        return numbers[slot]


def _as_name(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")
