"""The UVs of one mesh: which are the artist's, which are missing, and which TexAssist made."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import faces_of, remove_attribute
from ...blender_io.meshes.edit_snapshots import snapshot_of
from ...blender_io.meshes.uv_maps import (
    read_corner_values,
    read_polygons,
    readable_mesh,
    uv_map_name,
    write_corner_values,
)
from ...engine.arrays import Bools, Floats, Ints
from ...engine.geometry.uv import measure_polygons, measure_uvs, project
from ..faces.mesh_writer import MeshWriter


class MeshUvs:
    """One mesh's UVs, for as long as its geometry lasts. Arrays are by face unless noted."""

    def __init__(self, users: Sequence[bpy.types.Object]) -> None:
        """Measure the faces: in the world for one user, or at the first one's scale for several."""
        matrix = np.array(users[0].matrix_world, np.float64)
        if len(users) > 1:
            matrix = np.diag([*np.linalg.norm(matrix[:3, :3], axis=0), 1.0])
        with readable_mesh(users[0]) as mesh:
            self.polygons = read_polygons(mesh, matrix)
        self.area, self._normal = measure_polygons(self.polygons)
        if np.linalg.det(matrix) < 0:
            self._normal *= -1.0
        self.uv: Floats = np.empty((0, 2), np.float32)  # by corner
        self._stamps: Ints = np.empty(0, np.int32)

    def read(self, user: bpy.types.Object) -> bool:
        """Catch up with the mesh, and say whether it had changed."""
        self._name = uv_map_name(user.data)
        snapshot = snapshot_of(user.data)
        stamps = faces_of(user.data).read(stored.MADE_UV)
        if self._name in snapshot:
            uv = snapshot[self._name]
        else:
            with readable_mesh(user) as mesh:
                uv = read_corner_values(mesh, self._name)
        is_same = np.array_equal(uv.view(np.int64), self.uv.view(np.int64))  # bits: NaN is itself
        if is_same and np.array_equal(stamps, self._stamps):
            return False
        self.uv = uv
        self._stamps = stamps
        uv_area, checksum, self.swatch = measure_uvs(self.polygons.start, uv)
        self.made: Bools = stamps == checksum  # and not edited since
        self.free: Bools = (self.made | (uv_area == 0)) & (self.area > 0)
        own = ~self.free & (self.area > 0)
        # In UV units a metre.
        self.density: Floats = np.sqrt(uv_area / np.where(own, self.area, np.inf))
        return True

    def _corners(self, faces: Ints) -> Bools:
        chosen = np.zeros(len(self.area), np.bool_)
        chosen[faces] = True
        return np.repeat(chosen, np.diff(self.polygons.start))

    def _old_uvs(self, user: bpy.types.Object) -> Floats:
        with readable_mesh(user) as mesh:
            return read_corner_values(mesh, stored.OLD_UV, 3)

    def project(
        self, writer: MeshWriter, faces: Ints, scale: Floats, boxed: Bools, turned: Bools
    ) -> None:
        """Give these faces new UVs. `scale`, `boxed` and `turned` have a row for each of them."""
        uv = self.uv.copy()
        start = self.polygons.start
        project(self.polygons, self._normal, faces, scale, boxed, turned, uv)
        checksum = measure_uvs(start, uv)[1]
        faces = faces[checksum[faces] != self._stamps[faces] * self.made[faces]]
        if not len(faces):
            return
        first_time = faces[~self.made[faces]]
        if self._name and len(first_time) and self.uv[corners := self._corners(first_time)].any():
            old = np.where(corners[:, None], self.uv, self._old_uvs(writer.users[0]))
            write_corner_values(writer.mesh, stored.OLD_UV, old, first_time, start)
        if self._name is None:
            writer.state.record.made_uv_map = True
            writer.state.record.save(writer.mesh)
        self._write(writer, uv, faces, checksum[faces])
        self.free[faces] = True

    def restore(self, writer: MeshWriter, faces: Ints) -> None:
        """Give these faces back what they had before TexAssist made their UVs."""
        uv = np.where(self._corners(faces)[:, None], self._old_uvs(writer.users[0]), self.uv)
        self._write(writer, uv, faces, np.zeros_like(faces))
        mesh = writer.mesh
        record = writer.state.record
        if not self._stamps.any() and not mesh.is_editmode:
            remove_attribute(mesh, stored.OLD_UV)
            if record.made_uv_map and not uv.any():
                mesh.uv_layers.remove(mesh.uv_layers[self._name])
                self._name = None
            record.made_uv_map = False
            record.save(mesh)

    def adopt(self, writer: MeshWriter, faces: Ints) -> None:
        """Make these faces' UVs the artist's, so that they are never taken back."""
        self._write(writer, self.uv, faces, np.zeros_like(faces))
        self.uv = self.uv[:0]  # so that the next read() measures them

    def _write(self, writer: MeshWriter, uv: Floats, faces: Ints, checksums: Ints) -> None:
        self._name = self._name or "UVMap"
        stamps = self._stamps.copy()
        stamps[faces] = checksums
        self.made[faces] = checksums != 0
        write_corner_values(writer.mesh, self._name, uv, faces, self.polygons.start)
        writer.faces.write(stored.MADE_UV, stamps, self._stamps)
        writer.faces.flush(always=True)
        self.uv = uv
        self._stamps = stamps
