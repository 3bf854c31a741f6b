"""USD materials, between a file and Blender."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from pathlib import Path

import bpy
from pxr import Sdf, Usd, UsdGeom, UsdShade

from ..specimens import TRIANGLE, export_specimens, import_specimens, specimen_name
from .opinions import new_scope, unused_name
from .reading import bound_material

USUAL_UV_NAME = "st"


def import_materials(
    stage: Usd.Stage, materials: Sequence[Usd.Prim], folder: Path
) -> list[bpy.types.Material]:
    if not materials:
        return []
    layer = Sdf.Layer.CreateAnonymous()
    specimens = Usd.Stage.Open(layer)
    for number, material in enumerate(materials):
        mesh = UsdGeom.Mesh.Define(specimens, f"/{specimen_name(number)}")
        mesh.CreatePointsAttr(TRIANGLE)
        mesh.CreateFaceVertexCountsAttr([3])
        mesh.CreateFaceVertexIndicesAttr([0, 1, 2])
        copy = UsdShade.Material.Define(specimens, f"/Looks{number}/{material.GetName()}")
        UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(copy)
    del specimens  # or it would compose each material once more
    for number, material in enumerate(materials):
        copy = layer.GetPrimAtPath(f"/Looks{number}/{material.GetName()}")
        copy.referenceList.Prepend(Sdf.Reference(stage.GetRootLayer().realPath, material.GetPath()))
    layer.Export(str(path := folder / "specimens.usda"))
    return import_specimens(path, len(materials))


def _uv_inputs(material: Usd.Prim) -> list[Usd.Attribute]:
    """The attributes that name the UVs which it reads."""
    shaders = map(UsdShade.Shader, Usd.PrimRange(material, Usd.TraverseInstanceProxies()))
    readers = (x for x in shaders if x and x.GetShaderId() == "UsdPrimvarReader_float2")
    names = filter(None, (reader.GetInput("varname") for reader in readers))
    return [source for name in names for source in name.GetValueProducingAttributes()]


def uv_names(material: Usd.Prim) -> set[str]:
    return {str(name.Get()) for name in _uv_inputs(material) if name.Get()}


class Looks:
    """The materials that are added to a layer, each when it is first asked for."""

    def __init__(
        self,
        materials: Sequence[bpy.types.Material],
        stage: Usd.Stage,
        layer: Sdf.Layer,
        images: Path,
    ) -> None:
        """`images` is a folder beside where the layer will be."""
        self._stage, self._layer = stage, layer
        self._paths: dict[Hashable, Sdf.Path] = {}
        self._exported: list[Usd.Prim] = []
        if not materials:
            return
        path = images.with_name(".specimens.usda")
        export_specimens(materials, path, images, convert_world_material=False)
        self._specimens = Usd.Stage.Open(Sdf.Layer.OpenAsAnonymous(str(path)))
        path.unlink()
        meshes = {x.GetName(): x for x in self._specimens.Traverse() if x.IsA(UsdGeom.Mesh)}
        self._exported = [bound_material(meshes[specimen_name(n)]) for n in range(len(materials))]

    @cached_property
    def _scope(self) -> Sdf.Path:
        return new_scope(self._stage, self._layer, "TexAssistLooks", Sdf.SpecifierDef)

    def _unused_path(self, material: Usd.Prim) -> Sdf.Path:
        taken = set(self._layer.GetPrimAtPath(self._scope).nameChildren.keys())
        return self._scope.AppendChild(unused_name(material.GetName(), taken))

    def outside_its_instance(self, material: Usd.Prim) -> Sdf.Path:
        """A reference to it. A binding that leads into another instance does not always hold."""
        if material not in self._paths:
            self._paths[material] = self._unused_path(material)
            spec = Sdf.CreatePrimInLayer(self._layer, self._paths[material])
            spec.specifier, spec.typeName = Sdf.SpecifierDef, "Material"
            spec.referenceList.Prepend(Sdf.Reference(primPath=material.GetPath()))
        return self._paths[material]

    def of_new(self, number: int, uv_name: str) -> Sdf.Path:
        """A material names the UVs that it reads, so there is a copy for each name."""
        material = self._exported[number]
        inputs = _uv_inputs(material)
        key = number, uv_name if inputs else ""
        if key not in self._paths:
            for name in inputs:
                name.Set(uv_name)
            path = self._unused_path(material)
            Sdf.CopySpec(self._specimens.GetRootLayer(), material.GetPath(), self._layer, path)
            self._paths[key] = path
        return self._paths[key]
