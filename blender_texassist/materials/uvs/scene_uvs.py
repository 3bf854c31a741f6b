"""UVs for the faces that have a material and nothing to map it with (section 3.5 of the paper)."""

from collections.abc import Mapping

import numpy as np

from ...blender_io.material_content import images
from ...engine.arrays import Bools, Floats, Ints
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
        self.area = np.zeros(count)
        self.density = np.zeros(count)
        self.free, self.made, self.swatch = np.zeros((3, count), np.bool_)
        self._written = np.zeros(count, np.int64)  # what each face's UVs were last made from

    def refresh(self) -> None:
        """Read the UVs of the meshes that the survey has read again."""
        for mesh, span in self._span.items():
            if self._read_with.get(mesh) is not self._survey.states[mesh]:
                self._read_with[mesh] = self._survey.states[mesh]
                users = self._survey.users(mesh)
                uvs = self._meshes[mesh] = self._meshes.get(mesh) or MeshUvs(users)
                if uvs.read(users[0]):
                    self.area[span] = uvs.area
                    self.density[span] = uvs.density
                    self._written[span] = 0
                    self.free[span] = uvs.free
                    self.made[span] = uvs.made
                    self.swatch[span] = uvs.swatch

    def example_densities(self, label: Ints, labels: int) -> Floats:
        """Return each label's median UV units a metre, over its examples' own UVs, or 0."""
        faces = np.flatnonzero((label >= 0) & (self.density > 0))
        faces = faces[np.lexsort((self.density[faces], label[faces]))]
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
        hashes = np.array([hash((*pair, turn)) | 1 for pair in scales.tolist()])  # never 0
        made_from = np.where(scales[:, 0] > 0, hashes, 0).take(survey.code)
        faces = faces & (made_from != 0) & (made_from != self._written)
        if not faces.any():
            return
        normal = layout.extent.normal
        spread = layout.extent.spread
        curved = np.einsum("ij,ij->i", normal, normal) < 0.998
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
            self._meshes[mesh].project(
                survey.writer(mesh), local, scale, curved[surface[chosen]], turned
            )
            self._written[chosen] = made_from[chosen]
            self.made[chosen] = True

    def restore(self, faces: Bools) -> None:
        for mesh, local, chosen in self._by_mesh(faces & self.made):
            self._meshes[mesh].restore(self._survey.writer(mesh), local)
            self._written[chosen] = 0
            self.made[chosen] = False

    def adopt(self, faces: Bools) -> None:
        for mesh, local, _ in self._by_mesh(faces & self.made):
            self._meshes[mesh].adopt(self._survey.writer(mesh), local)
            del self._read_with[mesh]

    def stretched_defaults(self, scope: Bools) -> Bools:
        """The faces of meshes that show a primitive's own UVs, pulled out of shape by scaling."""
        found = np.zeros_like(scope)
        for mesh, _, _ in self._by_mesh(scope):
            uvs = self._meshes[mesh]
            scale = np.abs(self._survey.users(mesh)[0].matrix_world.to_scale())
            stretched = (
                uvs.area @ (measure_stretch(uvs.polygons, uvs.uv) > 1.2) > 0.25 * uvs.area.sum()
            )
            is_stock = scale.max() > 1.05 * scale.min() or not (uvs.uv * 8.0 % 1.0).any()
            found[self._span[mesh]] = stretched and is_stock
        return found & scope

    def _by_mesh(self, faces: Bools) -> list[tuple[int, Ints, Ints]]:
        """Each mesh that has some of these faces, with their numbers in it and in the scene."""
        owners = (self._survey.owners[uid] for uid in self._survey.owners_of(np.flatnonzero(faces)))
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
