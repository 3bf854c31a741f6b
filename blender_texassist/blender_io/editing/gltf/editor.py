"""Giving a glTF's triangles other materials. What it has is only added to, so no number changes."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path

import bpy
import numpy as np

from ....engine.arrays import Floats, Ints
from ..companions import Companions
from ..model import Change, Editor, Mesh
from . import materials
from .document import DRACO, INDICES, VERTICES, Document, Json
from .geometry import flipped, has_faces, places, read_mesh, triangles_of


class GltfEditor(Editor):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._document = document = Document(path)
        self.files = document.files()
        self._number_of: dict[Mesh, int] = {}
        seen: dict[int, Mesh | None] = {}
        for number, place in places(document):
            if number not in seen:
                primitives = list(filter(has_faces, document.json["meshes"][number]["primitives"]))
                seen[number] = read_mesh(document, primitives) if primitives else None
            if mesh := seen[number]:
                self._number_of[mesh] = number
                mesh.add_place(place)
        self.meshes = list(self._number_of)
        self.skipped = [
            (mesh.get("name", f"Mesh {number}"), "it is not in the main scene")
            for number, mesh in enumerate(document.all("meshes"))
            if number not in seen
        ]

    def import_materials(self, folder: Path) -> list[bpy.types.Material]:
        return materials.import_materials(self._document, folder)

    def write(
        self,
        changes: Mapping[Mesh, Change],
        new: Sequence[bpy.types.Material],
        companions: Companions,
    ) -> None:
        document = self._document
        if new:
            materials.add_materials(document, new, companions)
        for mesh, change in changes.items():
            primitives = document.json["meshes"][self._number_of[mesh]]["primitives"]
            uv = flipped(change.uv).reshape(-1, 3, 2)
            start = 0
            for number, primitive in [x for x in enumerate(primitives) if has_faces(x[1])]:
                triangles = triangles_of(document, primitive)
                faces = slice(start, start := start + len(triangles))
                if change.is_changed[faces].any():
                    pieces = _divided(
                        document, primitive, triangles, change.material[faces], uv[faces]
                    )
                    primitives[number] = pieces[0]
                    primitives += pieces[1:]
        document.save(companions)


def _divided(
    document: Document, primitive: Json, triangles: Ints, material: Ints, uv: Floats
) -> list[Json]:
    """A primitive for each material. They share their vertices. `uv` is (T, 3, 2)."""
    numbers = np.unique(material).tolist()
    known = document.all("materials")
    sets = [materials.uv_sets_needed(known[x]) if x >= 0 else 0 for x in numbers]
    is_textured = np.isin(material, np.array(numbers)[np.nonzero(sets)])
    lacks_uv = is_textured.any() and "TEXCOORD_0" not in primitive["attributes"]
    is_compressed = DRACO in primitive.get("extensions", ())
    keeps_indices = len(numbers) == 1 and not (lacks_uv and is_compressed)

    count = len(document.values(primitive["attributes"]["POSITION"]))
    vertices: Ints = np.arange(count)
    if lacks_uv:
        triangles = triangles.copy()
        vertices, triangles[is_textured], vertex_uv = _split_at_seams(
            count, triangles[is_textured], uv[is_textured]
        )
        keeps_indices &= len(vertices) == count
    if len(vertices) > count or (is_compressed and not keeps_indices):
        _rewrite_vertices(document, primitive, vertices)
    if lacks_uv:
        primitive["attributes"]["TEXCOORD_0"] = document.add_accessor(vertex_uv, VERTICES)

    pieces = []
    for number, needed in zip(numbers, sets, strict=True):
        pieces.append(piece := copy.deepcopy(primitive))
        if number >= 0:
            piece["material"] = number
        for further in range(1, needed):
            piece["attributes"].setdefault(f"TEXCOORD_{further}", piece["attributes"]["TEXCOORD_0"])
        if not keeps_indices:
            width = np.uint16 if len(vertices) < 0xFFFF else np.uint32
            indices = triangles[material == number].astype(width).reshape(-1, 1)
            piece["indices"] = document.add_accessor(indices, INDICES)
            piece.pop("mode", None)  # a strip or a fan is plain triangles now
    return pieces


def _split_at_seams(count: int, triangles: Ints, uv: Floats) -> tuple[Ints, Ints, Floats]:
    """Give a vertex that has several UVs a copy for each further one, after all `count` others.

    Return the old vertex of each new one, the triangles, and the vertices' UVs.
    """
    corners = np.column_stack([triangles.ravel(), uv.reshape(-1, 2)])
    distinct, which = np.unique(corners, axis=0, return_inverse=True)
    vertex = distinct[:, 0].astype(np.int64)
    is_further = np.append(False, vertex[1:] == vertex[:-1])
    number = np.where(is_further, count + np.cumsum(is_further) - 1, vertex)
    vertex_uv = np.zeros((count + is_further.sum(), 2), np.float32)
    vertex_uv[number] = distinct[:, 1:]
    vertices = np.append(np.arange(count), vertex[is_further])
    return vertices, number[which].reshape(-1, 3), vertex_uv


def _rewrite_vertices(document: Document, primitive: Json, vertices: Ints) -> None:
    """Give a primitive and its morph targets these of their vertices, uncompressed."""
    for attributes in (primitive["attributes"], *primitive.get("targets", ())):
        for name, accessor in attributes.items():
            values, like = document.values(accessor)[vertices], document.json["accessors"][accessor]
            attributes[name] = document.add_accessor(values, VERTICES, like)
    if primitive.get("extensions", {}).pop(DRACO, None) and not primitive["extensions"]:
        del primitive["extensions"]
