"""Giving a USD stage's faces other materials, by opinions in a copy of its root layer."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import bpy
import numpy as np
from pxr import Pcp, Sdf, Usd, UsdGeom, UsdShade

from ....engine.errors import TexAssistError
from ..companions import Companions
from ..model import Change, Editor, Mesh, commonest
from . import materials, packaging
from .binding import add_uvs, bind, bind_faces
from .opinions import Opinions, instance_around
from .reading import (
    Walk,
    all_prims,
    binder_of_faces,
    bound_material,
    has_broken_binding,
    material_subsets,
    shared_path,
)
from .shapes import corner_uvs, faces_of, is_one_piece, uv_primvar


class UsdEditor(Editor):
    def __init__(self, path: Path, scratch: Path) -> None:
        super().__init__(path)
        self._scratch = scratch
        is_package = path.suffix.lower() == ".usdz"
        self._package = packaging.Package(path, scratch / "package") if is_package else None
        self._root = self._package.root if self._package else path
        self._stage = stage = Usd.Stage.Open(str(self._root))
        self._copy = packaging.LayerCopy(self._root)
        layers = (layer.realPath.partition("[")[0] for layer in stage.GetUsedLayers())
        self.files = [*map(Path, filter(None, layers)), *self._copy.files]

        found = (prim for prim in all_prims(stage) if prim.IsA(UsdShade.Material))
        self._materials: dict[Sdf.Path, Usd.Prim] = {}  # one of each that instances share
        for material in found:
            self._materials.setdefault(shared_path(material), material)
        self._numbers = {path: number for number, path in enumerate(self._materials)}
        self._prims_of: dict[Mesh, dict[Usd.Prim, None]] = {}
        self._read_meshes()
        self.meshes = list(self._prims_of)

    def _read_meshes(self) -> None:
        kinds = Pcp.ErrorInvalidAssetPath, Pcp.ErrorInvalidSublayerPath
        missing = [x for x in self._stage.GetCompositionErrors() if isinstance(x, kinds)]
        shared: dict[tuple[Sdf.Path, tuple[int, ...]], Mesh] = {}
        mesh_of: dict[Usd.Prim, Mesh | None] = {}
        walk = Walk(self._stage)
        for prim, place in walk.places():
            if prim not in mesh_of and missing and has_broken_binding(prim):
                self.skipped.append((place.name, "its material may be in a layer that is missing"))
                mesh_of[prim] = None
            if prim not in mesh_of:
                bound = tuple(map(self._number_of, (prim, *material_subsets(prim))))
                if (key := (shared_path(prim), bound)) not in shared:
                    shared[key] = _read_mesh(prim, bound)
                mesh_of[prim] = shared[key]
            if mesh := mesh_of[prim]:
                self._prims_of.setdefault(mesh, {})[prim] = None
                mesh.add_place(place)
        self.skipped += walk.hidden
        if missing and not shared:
            raise OSError(" ".join(str(missing[0]).split()))

    def _number_of(self, binder: Usd.Prim) -> int:
        if (material := bound_material(binder)) is None:
            return -1
        self._materials.setdefault(path := shared_path(material), material)
        return self._numbers.setdefault(path, len(self._numbers))

    def import_materials(self, folder: Path) -> list[bpy.types.Material]:
        return materials.import_materials(self._stage, list(self._materials.values()), folder)

    def write(
        self,
        changes: Mapping[Mesh, Change],
        new: Sequence[bpy.types.Material],
        companions: Companions,
    ) -> None:
        draft, package = companions.draft, self._package
        images = companions.own_folder
        if draft.suffix == ".usdz":
            images = (self._root.parent if package else self._scratch) / images.name
        self._give_materials(changes, materials.Looks(new, self._stage, self._copy.layer, images))
        with self._root.open("rb") as original:
            encoding = "usdc" if original.read(8) == b"PXR-USDC" else "usda"
        if package and draft.suffix == ".usdz":
            if changes:
                edited = self._root.with_name(f".edited{self._root.suffix}")
                self._copy.export(edited, None, encoding)
                del self._stage  # Windows replaces no file that is open
                edited.replace(self._root)
            package.save(draft)
        elif package:
            packaging.save_unpacked(self._copy, package, companions, encoding)
        elif draft.suffix == ".usdz":
            packaging.save_as_package(self._copy, self._scratch, draft)
        else:
            packaging.save_loose(self._copy, companions, encoding)

    def _give_materials(self, changes: Mapping[Mesh, Change], looks: materials.Looks) -> None:
        said = {prim: mesh for mesh in changes for prim in self._prims_of[mesh]}
        opinions = Opinions(self._stage, self._copy.layer, said)
        own = list(self._materials.values())
        expected: dict[Sdf.Path, tuple[Change, dict[int, Sdf.Path]]] = {}
        written = set()
        for prim, mesh in said.items():
            spec, change = opinions.spec_of(prim), changes[mesh]
            if spec.path in written:  # in the class of an earlier instance
                continue
            written.add(spec.path)
            is_whole = is_one_piece(prim)
            if is_whole:
                main = commonest(change.material[change.is_changed])
                change = change._replace(material=np.full_like(change.material, main))
            primvar = uv_primvar(prim)
            uv_name = primvar.GetPrimvarName() if primvar else materials.USUAL_UV_NAME
            paths, uv_names = {}, set()
            for number in np.unique(change.material[change.is_changed]).tolist():
                if number < len(own):
                    paths[number] = _path_from(prim, own[number], opinions, looks)
                    uv_names |= materials.uv_names(own[number])
                else:
                    paths[number] = looks.of_new(number - len(own), uv_name)
                    is_mapped = change.needs_uv[change.material == number].any()
                    uv_names |= {uv_name} if is_mapped else set()
            expected[prim.GetPath()] = change, paths
            if is_whole:
                bind(spec, paths[main])
                continue
            bind_faces(spec, prim, change.material, change.is_changed, paths)
            for name in sorted(uv_names):
                if not UsdGeom.PrimvarsAPI(prim).GetPrimvar(name).GetAttr().HasAuthoredValue():
                    add_uvs(spec, name, change.uv)
        if expected:
            self._check(expected)

    def _check(self, expected: Mapping[Sdf.Path, tuple[Change, dict[int, Sdf.Path]]]) -> None:
        """Raise if anything in the stage outranks what was said."""
        stage = Usd.Stage.Open(self._copy.layer, self._stage.GetPathResolverContext())
        for path, (change, paths) in expected.items():
            prim = stage.GetPrimAtPath(path)
            subsets = material_subsets(prim)
            names = [x and x.GetName() for x in map(bound_material, (prim, *subsets))]
            found = np.column_stack(
                [binder_of_faces(subsets, len(change.material)), change.material]
            )
            for binder, number in np.unique(found[change.is_changed], axis=0).tolist():
                if names[binder] != paths[number].name:
                    raise TexAssistError(
                        f"{path} in {self.path} cannot be given another material: a stronger "
                        "binding holds it, as of a parent, a collection or one purpose."
                    )


def _read_mesh(prim: Usd.Prim, bound: tuple[int, ...]) -> Mesh:
    """`bound` has the material of the prim, and then those of its subsets."""
    points, sizes, corners = faces_of(prim)
    if not len(points):
        sizes, corners = sizes[:0], corners[:0]
    material = np.array(bound)[binder_of_faces(material_subsets(prim), len(sizes))]
    primvar = uv_primvar(prim)
    has_uv = np.full(len(sizes), primvar is not None)
    return Mesh(points, sizes, corners, material, corner_uvs(primvar, corners), has_uv)


def _path_from(
    prim: Usd.Prim, material: Usd.Prim, opinions: Opinions, looks: materials.Looks
) -> Sdf.Path:
    """How a prim refers to a material. Of one that instances share, it takes its own copy."""
    ours, theirs = instance_around(prim), instance_around(material)
    if theirs is None:
        return material.GetPath()
    if ours is None or ours.GetPrototype() != theirs.GetPrototype():
        return looks.outside_its_instance(material)
    copy = material.GetPath().ReplacePrefix(theirs.GetPath(), ours.GetPath())
    return opinions.path_of(prim.GetStage().GetPrimAtPath(copy))
