"""All that stretch compensation works out once for a mesh and a mask, and keeps."""

import zlib
from collections import OrderedDict

import bpy
import numpy as np

from ..blender_io import stored
from ..blender_io.meshes import carriers
from ..blender_io.meshes.mesh_values import evaluated, in_world, matrix_of
from ..blender_io.meshes.poses import frame_kept, topology, undeformed
from ..blender_io.meshes.shapes import corner_vertices, positions, triangle_corners
from ..blender_io.meshes.uv_maps import read_corner_values, uv_map_name
from ..engine.arrays import Floats
from ..engine.errors import TexAssistError
from ..engine.stretch.pages import PageLayout, UvMesh, lay_out
from ..engine.stretch.solver import Solver, prepare
from ..runtime.state import state
from .mask_tiles import RigidMask

_MOST_KEPT_POINTS = 600_000  # of all kept pages; about a kilobyte each


class _Solvers(OrderedDict[tuple[int, int, int], Solver | None]):
    """A part of the state: the pages' solvers, with the last used at the end."""


class _Layouts(dict[tuple[int, tuple[int, int], str], PageLayout]):
    """A part of the state: the latest layout, by what it was made from."""


class RestPose:
    def __init__(self, obj: bpy.types.Object, mask: bpy.types.Image, frame: int | None) -> None:
        """Read the mesh at the rest frame, and lay out its pages.

        Without a frame, it is the undeformed mesh, and the object's own scale is no stretch.
        """
        self._frame = frame
        mask_size = RigidMask(mask).size
        if frame is None:
            scale = np.linalg.norm(matrix_of(obj)[:3, :3], axis=0)
            self._matrix = np.diag(
                [*(scale / scale.max() if scale.min() > 0 else (1, 1, 1)), 1.0]
            ).round(4)
            with undeformed(obj) as mesh:
                if mesh is None:
                    raise TexAssistError(
                        f'The topology of "{obj.name}" changes as it deforms, so it has no '
                        "undeformed shape to compare with. Choose a rest frame."
                    )
                self._read(obj, mesh)
        else:
            with frame_kept():
                bpy.context.scene.frame_set(frame)
                self._read(obj, evaluated(obj).data)
        self.key = zlib.crc32(self.points.data, zlib.crc32(self.mesh.uv.data, self._topology[2]))
        layouts = state.of(_Layouts)
        if (wanted := (self.key, mask_size, mask.source)) not in layouts:
            layouts.clear()
            try:
                layouts[wanted] = lay_out(
                    self.mesh, self.points, mask_size, is_udim=mask.source == "TILED"
                )
            except TexAssistError as error:
                raise TexAssistError(f'"{obj.name}": {error}') from None
        self.layout = layouts[wanted]
        self._shifts = self.layout.shifts(self.mesh, self._topology[1])
        # Changes with where the offsets lie in their images; the key, with what they are.
        self.arrangement = zlib.crc32(self._shifts.data, zlib.crc32(self.layout.scale().data))

    def _read(self, obj: bpy.types.Object, mesh: bpy.types.Mesh) -> None:
        self._topology = topology(mesh)
        self.points = self._placed(obj, mesh)
        posed = evaluated(obj).data  # a modifier may be what makes the UVs
        if (uv_map := uv_map_name(posed)) is None:
            raise TexAssistError(f'"{obj.name}" has no UV map. Unwrap it first.')
        corners, face = triangle_corners(mesh)
        uv = read_corner_values(posed, uv_map).astype(np.float64)
        self.uv_map = uv_map
        self.mesh = UvMesh(uv.take(corners, axis=0), corner_vertices(mesh).take(corners), face)

    def _placed(self, obj: bpy.types.Object, mesh: bpy.types.Mesh) -> Floats:
        matrix = self._matrix if self._frame is None else matrix_of(evaluated(obj)) * (1, 1, 1, 0)
        return in_world(positions(mesh), matrix)

    def pose(self, obj: bpy.types.Object) -> Floats:
        """The mesh as it is now."""
        if topology(mesh := evaluated(obj).data) != self._topology:
            raise TexAssistError(
                f'The topology of "{obj.name}" at frame {bpy.context.scene.frame_current} is not '
                "that of its rest pose. Modifiers must give the same faces on every frame."
            )
        return self._placed(obj, mesh)

    def solver(self, number: int, mask: RigidMask) -> tuple[Solver | None, int]:
        """Return a page's solver, if anything there is rigid, and a checksum of the mask there."""
        page = self.layout.pages[number]
        greys = mask.under(page.tile, page.origin, page.size, self.layout.density)
        key = self.key, number, zlib.crc32(np.ascontiguousarray(greys).data, self.arrangement)
        solvers = state.of(_Solvers)
        if key not in solvers:
            solvers[key] = prepare(self.mesh, self.points, self.layout, page, greys)
        solvers.move_to_end(key)
        while (
            len(solvers) > 1
            and sum(len(x.points) for x in solvers.values() if x) > _MOST_KEPT_POINTS
        ):
            solvers.popitem(last=False)
        return solvers[key], key[2]

    def blank_atlas(self) -> Floats:
        return np.zeros((*self.layout.atlas_size[::-1], 4), np.float32)

    def describe(
        self, obj: bpy.types.Object, images: dict[int, bpy.types.Image], attribute: str
    ) -> None:
        """Note on each atlas's image, and if need be on the faces, how a shader finds its place."""
        shifts = self._shifts
        notes = {
            "version": stored.VERSION,
            "uv_map": self.uv_map,
            "scale": self.layout.scale().tolist(),
        }
        if (shifts == shifts[0]).all():
            notes["shift"] = shifts[0].tolist()
            carriers.discard([obj], [attribute])
        else:
            carriers.store({obj: {attribute: ("FACE", shifts)}})
        for atlas, image in images.items():
            image[stored.OFFSETS] = notes | {"book": atlas}  # the stored key


def check_not_empty(found: object, obj: bpy.types.Object, mask: bpy.types.Image) -> None:
    if not found:
        raise TexAssistError(
            f'The mask "{mask.name}" is empty where the UVs of "{obj.name}" lie. '
            "Paint the rigid features white."
        )
