"""UVs for the faces that have a material and no UVs of their own (section 3.5 of the paper)."""

import zlib
from collections.abc import Mapping

import numpy as np

from ...blender_io.material_content import images
from ...engine.arrays import Bools, Floats, Ints
from ...engine.assign.face_tables import look_up
from ...engine.assign.layout import Layout
from ...engine.geometry.uv import measure_stretch
from ..faces.mesh_state import MeshState
from ..faces.palette import Palette
from ..faces.survey import Survey
from .mesh_uvs import MeshUvs


class SceneUvs:
    """The UVs of a surveyed scene. A shared mesh is handled through its first visible user."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.geometry_version = survey.geometry_version
        self._span = {owner.mesh: owner.faces for owner in reversed(survey.owners.values())}
        self._meshes: dict[int, MeshUvs] = {}
        self._read_with: dict[int, MeshState] = {}
        count = len(survey.code)
        # By face, as MeshUvs has them.
        self.area, self.density = np.zeros((2, count))
        self.free, self.made, self.edited, self.stock = np.zeros((4, count), np.bool_)
        self._written = np.zeros(count, np.int32)  # what each face's UVs were last made from
        self._measured: Ints | None = None  # the faces with a density, from the lowest up
        self._holes = {survey.owners[cut.cutter].mesh for cut in survey.cuts if cut.is_hole}

    def refresh(self) -> None:
        """Read the UVs of the meshes that the survey has read again."""
        for mesh, state in self._survey.states.items():
            if self._read_with.get(mesh) is not state:
                self._read_with[mesh] = state
                users = self._survey.users(mesh)
                if mesh not in self._meshes:
                    self._meshes[mesh] = MeshUvs(users, inside_out=mesh in self._holes)
                if self._meshes[mesh].read(users[0]):
                    self._written[self._span[mesh]] = 0
                    self._copy(mesh)

    def _copy(self, mesh: int) -> None:
        uvs, span = self._meshes[mesh], self._span[mesh]
        if not np.array_equal(self.density[span], uvs.density):
            self._measured = None
        self.area[span], self.density[span] = uvs.area, uvs.density
        self.free[span], self.made[span] = uvs.free, uvs.made
        self.edited[span], self.stock[span] = uvs.edited, uvs.stock

    def width_of_plane(self, mesh: int) -> float:
        """The longer side of a mesh that is one quad, and infinity for any other."""
        points = self._meshes[mesh].polygons.points
        if len(points) != 4:
            return np.inf
        return float(np.linalg.norm(np.diff(points, axis=0), axis=1).max())

    def example_densities(self, label: Ints, labels: int) -> Floats:
        """Return each label's median UV units a metre, over its examples' own UVs, or 0."""
        if self._measured is None:
            mapped = np.flatnonzero(self.density > 0)
            self._measured = mapped[np.argsort(self.density[mapped])]
        faces = self._measured[label[self._measured] >= 0]
        faces = faces[np.argsort(label[faces].astype(np.uint16), kind="stable")]
        total = np.bincount(label[faces], self.area[faces], labels)
        middle = np.searchsorted(np.cumsum(self.area[faces]), np.cumsum(total) - total / 2)
        return np.where(
            total > 0, np.append(self.density[faces], 0.0)[np.minimum(middle, len(faces))], 0.0
        )

    def scales(self, palette: Palette, label: Ints, borrowed: Mapping[int, float]) -> Floats:
        """Return each code's U and V a metre, for square texels.

        `borrowed` has the densities in the sources, by label.
        """
        densities = self.example_densities(label, len(palette.code))
        scales = np.zeros((len(palette.label), 2))
        for code in np.flatnonzero(palette.label >= 0).tolist():
            material = self._survey.codes.material(code)
            number = int(palette.label[code])
            assert material is not None
            aspect = next((w / h for w, h in (x.size for x in images(material)) if w and h), 1.0)
            width = (densities[number] or borrowed.get(number, 0.0)) / np.sqrt(aspect)
            scales[code] = np.array([1.0, aspect]) * (width or 1.0 / material.texassist.tile_size)
        return scales

    def project(
        self, faces: Bools, scales: Floats, layout: Layout, surface: Ints, *, turn: bool
    ) -> None:
        """Make UVs for these faces, except where they already have the very same."""
        survey = self._survey
        hashes = [zlib.crc32(x.tobytes(), turn) >> 1 | 1 if x[0] else 0 for x in scales]
        hashes += [0] * (len(survey.codes) - len(hashes))
        made_from = look_up(np.array(hashes, np.int32), survey.code)
        faces = faces & (made_from != 0) & (made_from != self._written)
        if not faces.any():
            return
        normal = layout.extent.normal
        spread = layout.extent.spread
        curved = np.append(np.einsum("ij,ij->i", normal, normal) < 0.998, False)
        shape = (
            _elongation(normal @ layout.turn.T, layout.turn @ spread @ layout.turn.T)
            if turn
            else None
        )
        for mesh, local, chosen in self._by_mesh(faces):
            scale = scales[survey.code[chosen]]
            turned = np.zeros(len(chosen), np.bool_)
            if shape is not None:
                turned = shape[surface[chosen]] * np.log(scale[:, 1] / scale[:, 0]) < -0.01
            is_curved = curved[surface[self._span[mesh]]]
            self._meshes[mesh].project(survey.writer(mesh), local, scale, is_curved, turned)
            self._written[chosen] = made_from[chosen]
            self._copy(mesh)

    def restore(self, faces: Bools) -> None:
        for mesh, local, chosen in self._by_mesh(faces & self.made):
            self._meshes[mesh].restore(self._survey.writer(mesh), local)
            self._written[chosen] = 0
            self._copy(mesh)

    def stretched_stock(self, scope: Bools) -> Bools:
        """The faces that show a primitive's own UVs, on meshes where those are out of shape."""
        found = scope & self.stock & ~self.made
        for mesh, local, chosen in self._by_mesh(found):
            uvs = self._meshes[mesh]
            is_stretched = measure_stretch(uvs.polygons, uvs.uv)[local] > 1.2
            found[chosen] = uvs.area[local] @ is_stretched > 0.25 * uvs.area[local].sum()
        return found

    def _by_mesh(self, faces: Bools) -> list[tuple[int, Ints, Ints]]:
        """Each mesh that has some of these faces, with their numbers in it and in the scene."""
        owners = (self._survey.owners[uid] for uid in self._survey.owners_of_any(faces))
        first = ((mesh, span) for mesh, span in owners if span == self._span[mesh])
        return [
            (mesh, local := np.flatnonzero(faces[span]), local + span.start) for mesh, span in first
        ]


def _elongation(normal: Floats, spread: Floats) -> Floats:
    """For each surface, the log of its extent along U over that along V."""
    level = np.cross((0.0, 0.0, 1.0), normal)
    level[np.einsum("ij,ij->i", level, level) < 0.02] = (1.0, 0.0, 0.0)
    along_u = np.einsum("si,sij,sj->s", level, spread, level) / np.einsum("ij,ij->i", level, level)
    along_v = np.trace(spread, axis1=1, axis2=2) - along_u
    return 0.5 * np.log(np.maximum(along_u, 1e-12) / np.maximum(along_v, 1e-12))
