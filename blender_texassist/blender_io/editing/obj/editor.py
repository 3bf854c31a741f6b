"""Giving an .obj's faces other materials. Its lines stay, in their order."""

import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import bpy
import numpy as np

from ....engine.arrays import Bools, Floats, Ints
from ...files.side_files import obj_libraries
from ..companions import Companions
from ..model import Y_UP_TO_Z_UP, Change, Editor, Mesh, Place
from ..specimens import export_specimens, import_specimens, specimen_name
from . import library
from .statements import read_statements

_MOST_GROUPS = 2000  # more than these are no parts: some programs make a group of each face
_CORNER = re.compile(rb"(-?\d+)(?:/(-?\d*)(/-?\d*)?)?")


class ObjEditor(Editor):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        text = path.read_bytes()
        self._mark = library.BYTE_ORDER_MARK * text.startswith(library.BYTE_ORDER_MARK)
        self._said = said = read_statements(text[len(self._mark) :])
        self._libraries = [x for x in obj_libraries(path) if x.is_file()]
        self.files = [x for file in self._libraries for x in (file, *library.images_of(file))]
        self._library_text = library.joined(self._libraries, str)
        defined = library.material_names(self._library_text)
        self._names = list(dict.fromkeys(said.materials + defined))

        has_parts = len(said.owners) == 1 and len(said.groups) <= _MOST_GROUPS
        owner, names = (
            (said.faces.group, said.groups) if has_parts else (said.faces.owner, said.owners)
        )
        self._faces_of: dict[Mesh, Ints] = {}
        order = np.argsort(owner, kind="stable")
        self._first_corner = np.cumsum(said.faces.size) - said.faces.size
        for name, faces in zip(names, np.split(order, np.cumsum(np.bincount(owner))), strict=False):
            if len(faces):
                mesh = self._read_mesh(faces)
                mesh.add_place(Place(name.decode(errors="replace") or path.stem, "", Y_UP_TO_Z_UP))
                self._faces_of[mesh] = faces
        self.meshes = list(self._faces_of)

    def _corners_of(self, faces: Ints) -> Ints:
        sizes = self._said.faces.size[faces]
        shift = self._first_corner[faces] - (np.cumsum(sizes) - sizes)
        return np.arange(sizes.sum()) + np.repeat(shift, sizes)

    def _read_mesh(self, faces: Ints) -> Mesh:
        said, corners = self._said, self._corners_of(faces)
        used, point = np.unique(said.corner_point[corners], return_inverse=True)
        if len(used) and not 0 <= used[0] <= used[-1] < len(said.points):
            raise ValueError("a face refers to a vertex that does not exist")
        number, sizes = said.corner_uv[corners], said.faces.size[faces]
        is_given = (number >= 0) & (number < len(said.uvs))
        uv = np.zeros((len(corners), 2))
        uv[is_given] = said.uvs[number[is_given]]
        has_uv = np.bincount(np.repeat(np.arange(len(faces)), sizes), is_given, len(faces)) > 0
        return Mesh(said.points[used], sizes, point, said.faces.material[faces], uv, has_uv)

    def import_materials(self, folder: Path) -> list[bpy.types.Material]:
        if not self._names:
            return []
        (folder / "specimens.mtl").write_bytes(self._library_text)
        lines = [b"mtllib specimens.mtl"]
        for number, name in enumerate(self._names):
            lines += [b"o " + specimen_name(number).encode(), b"v 0 0 0", b"v 1 0 0", b"v 0 1 0"]
            lines += [b"usemtl " + name, b"f -3 -2 -1"]
        (path := folder / "specimens.obj").write_bytes(b"\n".join(lines) + b"\n")
        return import_specimens(path, len(self._names))

    def write(
        self,
        changes: Mapping[Mesh, Change],
        new: Sequence[bpy.types.Material],
        companions: Companions,
    ) -> None:
        said = self._said
        lines = list(said.lines.all)
        end = b"\r\n" if lines[0].endswith(b"\r\n") else b"\n"
        text = library.joined(self._libraries, companions.carry)
        if new:
            text += self._add_materials(new, companions).replace(b"\n", end)

        material, needs_uv = said.faces.material.copy(), np.zeros(len(said.faces.line), np.bool_)
        uv = np.zeros((len(said.corner_point), 2))
        for mesh, change in changes.items():
            faces = self._faces_of[mesh]
            material[faces], needs_uv[faces] = change.material, change.needs_uv
            uv[self._corners_of(faces)] = change.uv
        new_uvs = self._map_faces(lines, needs_uv, uv) if needs_uv.any() else []
        for face in self._faces_to_name(material):
            name = self._names[material[face]] if material[face] >= 0 else b""
            line = said.faces.line[face]
            lines[line] = b"usemtl " + name + end + lines[line]
        # Before any others, since readers want a face's UVs before the face.
        first = np.argmax(said.lines.are(b"v") | said.lines.are(b"vt"))
        lines[first] = b"".join(b"vt %.6f %.6f%s" % (u, v, end) for u, v in new_uvs) + lines[first]

        if text:  # one library of its own, since results that shared one would change each other
            (own := companions.draft.with_suffix(".mtl")).write_bytes(text)
            library_lines = np.flatnonzero(said.lines.are(b"mtllib"))
            for line in library_lines:
                lines[line] = b""
            line = next(iter(library_lines), 0)
            lines[line] = b"mtllib " + os.fsencode(own.name) + end + lines[line]
        companions.draft.write_bytes(self._mark + b"".join(lines))

    def _add_materials(self, new: Sequence[bpy.types.Material], companions: Companions) -> bytes:
        """Give these names that the file has not, and return their part of the library."""
        path = companions.draft.with_name(".specimens.obj")
        export_specimens(new, path, companions.own_folder)
        theirs = read_statements(path.read_bytes())
        text = path.with_suffix(".mtl").read_text("utf-8").encode()
        path.unlink()
        path.with_suffix(".mtl").unlink()
        exported = dict(zip(theirs.faces.owner.tolist(), theirs.faces.material, strict=True))
        names: dict[bytes, bytes] = {}
        for number in range(len(new)):
            name = theirs.materials[exported[theirs.owners.index(specimen_name(number).encode())]]
            numbered = (name + b".%03d" % n if n else name for n in itertools.count())
            names.setdefault(name, next(x for x in numbered if x not in self._names))
            self._names.append(names[name])
        return b"\n" + library.renamed(text[text.index(b"newmtl") :], names)

    def _faces_to_name(self, material: Ints) -> Iterator[int]:
        """The faces that the last `usemtl` before them would give another material."""
        said = self._said
        has_usemtl = np.cumsum(said.lines.are(b"usemtl"))
        follows_own = np.diff(has_usemtl[said.faces.line], prepend=0) > 0
        current = np.where(follows_own, said.faces.material, np.append(-1, material[:-1]))
        # Some readers forget the material at a new object.
        starts_object = np.diff(said.faces.owner, prepend=0) != 0
        is_forgotten = starts_object & (material != said.faces.material)
        yield from np.flatnonzero((material != current) | is_forgotten).tolist()

    def _map_faces(self, lines: list[bytes], faces: Bools, uv: Floats) -> list[list[float]]:
        """Give these faces new UVs, which are returned, and are to go before the file's own."""
        said = self._said
        corners = self._corners_of(np.flatnonzero(faces))
        new, which = np.unique(uv[corners].round(6), axis=0, return_inverse=True)
        numbers = iter((which.ravel() + 1).tolist())

        def mapped(corner: re.Match[bytes]) -> bytes:
            return b"%s/%d%s" % (corner[1], next(numbers), corner[3] or b"")

        def moved_on(corner: re.Match[bytes]) -> bytes:
            if int(corner[2] or 0) <= 0:
                return corner[0]
            return b"%s/%d%s" % (corner[1], int(corner[2]) + len(new), corner[3] or b"")

        to_map = np.isin(np.arange(len(lines)), said.faces.line[faces])
        may_have_uvs = (said.lines.are(b"f") | said.lines.are(b"l")) & (len(said.uvs) > 0)
        for number in np.flatnonzero(to_map | may_have_uvs).tolist():
            data, sign, comment = lines[number].partition(b"#")
            change = mapped if to_map[number] else moved_on
            lines[number] = _CORNER.sub(change, data) + sign + comment
        rows: list[list[float]] = new.tolist()
        return rows
