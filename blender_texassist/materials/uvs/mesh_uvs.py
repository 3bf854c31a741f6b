"""The UVs of one mesh: which are the artist's, which are nobody's, and which TexAssist made."""

from collections.abc import Sequence
from itertools import count

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.meshes.attributes import faces_of, remove_attribute
from ...blender_io.meshes.edit_snapshots import snapshot_of
from ...blender_io.meshes.shapes import corner_edges, corner_vertices
from ...blender_io.meshes.stock_uvs import are_stock
from ...blender_io.meshes.uv_maps import (
    read_corner_values,
    read_polygons,
    readable_mesh,
    uv_map_name,
    write_corner_values,
)
from ...engine.arrays import Bools, Floats, Ints
from ...engine.geometry.unrolling import unroll
from ...engine.geometry.uv import checksums, measure_polygons, measure_uvs, project
from ..faces.mesh_writer import MeshWriter


class MeshUvs:
    """One mesh's UVs, for as long as its geometry lasts. Arrays are by face unless noted."""

    def __init__(self, users: Sequence[bpy.types.Object], *, inside_out: bool) -> None:
        """Measure the faces: in the world for one user, or at the first one's scale for several."""
        matrix = np.array(users[0].matrix_world, np.float64)
        if len(users) > 1:
            matrix = np.diag([*np.linalg.norm(matrix[:3, :3], axis=0), 1.0])
        with readable_mesh(users[0]) as mesh:
            self.polygons = read_polygons(mesh, matrix)
            self._vertex, self._edge = corner_vertices(mesh), corner_edges(mesh)
        self.area, self._normal = measure_polygons(self.polygons)
        if (np.linalg.det(matrix) < 0) != inside_out:
            self._normal *= -1.0
        self.uv: Floats = np.empty((0, 2), np.float32)  # by corner
        self._stamps: Ints = np.empty(0, np.int32)
        self._name: str | None = None

    def read(self, user: bpy.types.Object) -> bool:
        """Catch up with the mesh, and say whether it had changed."""
        stamps = faces_of(user.data).read(stored.MADE_UV)
        self._name = self._find_map(user, stamps)
        uv = _read_map(user, self._name)
        is_same = np.array_equal(uv.view(np.int64), self.uv.view(np.int64))  # bits: NaN is itself
        if is_same and np.array_equal(stamps, self._stamps):
            return False
        self.uv = uv
        self._stamps = stamps
        uv_area, is_missing = measure_uvs(self.polygons.start, uv)
        has_area = self.area > 0
        self.made: Bools = stamps == checksums(
            self.polygons.start, uv, stamps
        )  # and not edited since
        self.edited: Bools = (stamps != 0) & ~self.made & ~is_missing
        is_extruded = self._find_extruded(self.edited & (uv_area == 0), uv_area > 0)
        self.edited &= ~is_extruded
        self.free: Bools = (self.made | is_missing | is_extruded) & has_area
        # Those that have a primitive's own UVs, or had them before they were made.
        self.stock: Bools = has_area & ~self.edited & self._began_as_stock(user)
        own = has_area & ~self.free & ~self.stock
        # In UV units a metre.
        self.density: Floats = np.sqrt(uv_area / np.where(own, self.area, np.inf))
        return True

    def _find_map(self, user: bpy.types.Object, stamps: Ints) -> str | None:
        """The map that has the made UVs. A new map starts as a copy, and is the artist's."""
        if len(user.data.uv_layers) > 1 and stamps.any():
            for name in user.data.uv_layers.keys():  # noqa: SIM118
                if (checksums(self.polygons.start, _read_map(user, name), stamps) == stamps).any():
                    return str(name)
        return uv_map_name(user.data)

    def _find_extruded(self, flattened: Bools, mapped: Bools) -> Bools:
        """Find the faces that only copy the UVs along a neighbour's edge, as extruded ones do."""
        if not flattened.any():
            return flattened
        corners = np.column_stack([self._vertex, self.uv.view(np.int32)])
        place = np.unique(corners, axis=0, return_inverse=True)[1].ravel()
        is_shared = np.isin(place, place[np.repeat(mapped, np.diff(self.polygons.start))])
        return flattened & (np.add.reduceat(is_shared, self.polygons.start[:-1], dtype=int) > 1)

    def _began_as_stock(self, user: bpy.types.Object) -> bool:
        uv = self.uv
        if self._stamps.any():
            uv = np.where(
                self._corners(self._stamps.nonzero()[0])[:, None], self._old_uvs(user), uv
            )
        return are_stock(uv, self.polygons.start, self._vertex)

    def _corners(self, faces: Ints) -> Bools:
        chosen = np.zeros(len(self.area), np.bool_)
        chosen[faces] = True
        return np.repeat(chosen, np.diff(self.polygons.start))

    def _old_uvs(self, user: bpy.types.Object) -> Floats:
        with readable_mesh(user) as mesh:
            return read_corner_values(mesh, stored.OLD_UV, 3)

    def project(
        self, writer: MeshWriter, faces: Ints, scale: Floats, curved: Bools, turned: Bools
    ) -> None:
        """Give these faces new UVs. `scale` and `turned` have a row for each of them."""
        uv = self.uv.copy()
        start = self.polygons.start
        flat, is_unrolled = unroll(self.polygons, self._edge, self._normal, curved)
        project(self.polygons, self._normal, curved, is_unrolled, flat, faces, scale, turned, uv)
        if self.edited[faces].any():
            # Cutting a face changes its checksum too, but leaves its UVs where they would be made.
            is_off = np.add.reduceat(~np.isclose(uv, self.uv, atol=1e-4).all(axis=1), start[:-1])
            faces = faces[~(self.edited & (is_off > 0))[faces]]
            uv = np.where(self._corners(faces)[:, None], uv, self.uv)
        checksum = checksums(start, uv, np.zeros_like(self._stamps))
        faces = faces[checksum[faces] != self._stamps[faces] * self.made[faces]]
        if not len(faces):
            return
        first_time = faces[self._stamps[faces] == 0]
        if self._name and len(first_time) and self.uv[corners := self._corners(first_time)].any():
            old = np.where(corners[:, None], self.uv, self._old_uvs(writer.users[0]))
            write_corner_values(writer.mesh, stored.OLD_UV, old, first_time, start)
        if self._name is None:
            names = (f"UVMap.{number:03}" if number else "UVMap" for number in count())
            self._name = next(name for name in names if name not in writer.mesh.attributes)
            writer.state.record.made_uv_map = True
            writer.state.record.save(writer.mesh)
        self._write(writer, uv, faces, checksum[faces])
        self.free[faces] = True
        self.edited[faces] = False
        self.density[faces] = 0.0

    def restore(self, writer: MeshWriter, faces: Ints) -> None:
        """Give these faces back what they had before TexAssist made their UVs."""
        uv = np.where(self._corners(faces)[:, None], self._old_uvs(writer.users[0]), self.uv)
        self._write(writer, uv, faces, np.zeros_like(faces))
        self.free[faces] = measure_uvs(self.polygons.start, uv)[1][faces]
        mesh = writer.mesh
        record = writer.state.record
        if not self._stamps.any() and not mesh.is_editmode:
            remove_attribute(mesh, stored.OLD_UV)
            if record.made_uv_map and not uv.any():
                mesh.uv_layers.remove(mesh.uv_layers[self._name])
                self.uv = uv[:0]  # so that it is read again, from any other map
                self.read(writer.users[0])
            record.made_uv_map = False
            record.save(mesh)

    def _write(self, writer: MeshWriter, uv: Floats, faces: Ints, new_stamps: Ints) -> None:
        assert self._name is not None
        stamps = self._stamps.copy()
        stamps[faces] = new_stamps
        self.made[faces] = new_stamps != 0
        write_corner_values(writer.mesh, self._name, uv, faces, self.polygons.start)
        writer.faces.write(stored.MADE_UV, stamps, self._stamps)
        writer.faces.flush(always=True)
        self.uv = uv
        self._stamps = stamps


def _read_map(user: bpy.types.Object, name: str | None) -> Floats:
    if name in (snapshot := snapshot_of(user.data)):
        return snapshot[name]
    with readable_mesh(user) as mesh:
        return read_corner_values(mesh, name)
