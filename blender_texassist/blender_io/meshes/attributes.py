"""Integer face values of a mesh, read and written alike in Object and Edit Mode."""

import bpy
import bmesh
import numpy as np

from ...engine.arrays import Bools, Ints
from ..stored import SLOT
from .edit_snapshots import HIDDEN, SELECTED, snapshot_of


def read_attribute(mesh: bpy.types.Mesh, name: str) -> Ints | None:
    """Read an integer face attribute, or return None where the mesh lacks it.

    It is not for meshes in Edit Mode, whose attributes are empty.
    """
    attribute = mesh.attributes.get(name)
    if attribute is None or attribute.domain != "FACE" or attribute.data_type != "INT":
        return None
    values = np.empty(len(attribute.data), np.int32)
    attribute.data.foreach_get("value", values)
    return values


class ObjectModeFaces:
    def __init__(self, mesh: bpy.types.Mesh) -> None:
        self.mesh = mesh
        self.count = len(mesh.polygons)
        self._is_written = False

    def read(self, name: str) -> Ints:
        values = read_attribute(self.mesh, name)
        return np.zeros(self.count, np.int32) if values is None else values

    def write(self, name: str, values: Ints, before: Ints) -> None:
        if not np.count_nonzero(values != before):
            return
        self._is_written = True
        attributes = self.mesh.attributes
        attribute = attributes.get(name) or attributes.new(name, "INT", "FACE")
        if np.count_nonzero(values):
            attribute.data.foreach_set("value", values.astype(np.int32, copy=False))
        else:
            attributes.remove(attribute)

    def _switch(self, name: str) -> Bools:
        values = np.zeros(self.count, np.bool_)
        if (attribute := self.mesh.attributes.get(name)) is not None:
            attribute.data.foreach_get("value", values)
        return values

    def hidden(self) -> Bools:
        return self._switch(HIDDEN)

    def selected(self) -> Bools:
        return self._switch(SELECTED)

    def flush(self, *, always: bool = False) -> None:
        """Tell Blender what was written. It then runs the modifiers again, which may be slow."""
        if self._is_written or always:
            self.mesh.update_tag()
        self._is_written = False


class EditModeFaces:
    def __init__(self, mesh: bpy.types.Mesh) -> None:
        self.mesh = mesh
        self._bmesh = bmesh.from_edit_mesh(mesh)
        self.count = len(self._bmesh.faces)
        self._is_written = False

    def read(self, name: str) -> Ints:
        if (kept := snapshot_of(self.mesh).get(name)) is not None:
            return kept.copy()
        faces = self._bmesh.faces
        if name == SLOT:
            return np.array([face.material_index for face in faces], np.int32)
        if (layer := faces.layers.int.get(name)) is None:
            return np.zeros(self.count, np.int32)
        return np.array([face[layer] for face in faces], np.int32)

    def write(self, name: str, values: Ints, before: Ints) -> None:
        changed = np.flatnonzero(values != before)
        if not len(changed):
            return
        self._is_written = True
        snapshot_of(self.mesh).pop(name, None)
        faces = self._bmesh.faces
        layer = None if name == SLOT else faces.layers.int.get(name) or faces.layers.int.new(name)
        faces.ensure_lookup_table()
        for index, value in zip(changed.tolist(), values[changed].tolist(), strict=True):
            if layer is None:
                faces[index].material_index = value
            else:
                faces[index][layer] = value

    def hidden(self) -> Bools:
        kept = snapshot_of(self.mesh).get(HIDDEN)
        return (
            kept
            if kept is not None
            else np.array([face.hide for face in self._bmesh.faces], np.bool_)
        )

    def selected(self) -> Bools:
        kept = snapshot_of(self.mesh).get(SELECTED)
        return (
            kept
            if kept is not None
            else np.array([face.select for face in self._bmesh.faces], np.bool_)
        )

    def flush(self, *, always: bool = False) -> None:
        if self._is_written or always:
            bmesh.update_edit_mesh(self.mesh, loop_triangles=False, destructive=False)
        self._is_written = False


Faces = ObjectModeFaces | EditModeFaces


def faces_of(mesh: bpy.types.Mesh) -> Faces:
    return EditModeFaces(mesh) if mesh.is_editmode else ObjectModeFaces(mesh)


def remove_attribute(mesh: bpy.types.Mesh, name: str) -> None:
    if mesh.is_editmode:
        layers = bmesh.from_edit_mesh(mesh).faces.layers.int
        if (layer := layers.get(name)) is not None:
            layers.remove(layer)
    elif (attribute := mesh.attributes.get(name)) is not None:
        mesh.attributes.remove(attribute)


def active_face(obj: bpy.types.Object | None) -> int | None:
    """The face that the artist last picked in Edit Mode, while it is still selected."""
    if obj is None or obj.type != "MESH" or not obj.data.is_editmode:
        return None
    mesh = bmesh.from_edit_mesh(obj.data)
    face = mesh.faces.active
    if face is None or not face.select:
        return None
    mesh.faces.index_update()
    return int(face.index)


def material_of_face(obj: bpy.types.Object, index: int) -> bpy.types.Material | None:
    faces = obj.data.polygons
    if obj.data.is_editmode:
        faces = bmesh.from_edit_mesh(obj.data).faces
        faces.ensure_lookup_table()
    if index >= len(faces) or not obj.material_slots:
        return None
    return obj.material_slots[
        min(faces[index].material_index, len(obj.material_slots) - 1)
    ].material


def main_slot(obj: bpy.types.Object) -> int:
    """Return the slot that most faces are in."""
    slots = faces_of(obj.data).read(SLOT).clip(0, max(len(obj.data.materials) - 1, 0))
    return int(np.bincount(slots, minlength=1).argmax())
