"""Saying in a layer which materials a mesh's faces have."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pxr import Sdf, Usd, Vt

from ....engine.arrays import Bools, Floats, Ints
from ..model import commonest
from .opinions import unused_name
from .reading import binder_of_faces, bound_material, material_subsets

_TYPES = Sdf.ValueTypeNames


def bind_faces(
    spec: Sdf.PrimSpec,
    prim: Usd.Prim,
    material: Ints,
    is_changed: Bools,
    paths: Mapping[int, Sdf.Path],
) -> None:
    """`spec` is where to say it. The mesh's subsets stay, less the faces that must leave them."""
    subsets = material_subsets(prim)
    binder = binder_of_faces(subsets, len(material))
    is_leaving = np.zeros(len(material), np.bool_)
    unbound = [n for n, x in enumerate(subsets, 1) if bound_material(x) == bound_material(prim)]
    # The mesh's own binding would also reach the faces that are to stay in such subsets.
    may_bind_mesh = is_changed[np.isin(binder, unbound)].all()
    for number in np.unique(binder[is_changed]).tolist():
        faces = binder == number
        own = spec
        if number:
            own = Sdf.CreatePrimInLayer(
                spec.layer, spec.path.AppendChild(subsets[number - 1].GetName())
            )
        if is_changed[faces].all() and (number or may_bind_mesh):
            bind(own, paths[main := commonest(material[faces])])
            leaving = faces & (material != main)
        else:
            leaving = faces & is_changed
        if number and leaving.any():
            _set(own, "indices", _TYPES.IntArray, _as_indices(faces & ~leaving))
        is_leaving |= leaving
    if not is_leaving.any():
        return

    # Several programs ignore a mesh's own binding once it has subsets.
    if is_changed[rest := binder == 0].all():
        is_leaving |= rest
    taken = set(prim.GetAllChildrenNames())
    for number in np.unique(material[is_leaving]).tolist():
        taken.add(name := unused_name(paths[number].name, taken))
        subset = Sdf.PrimSpec(spec, name, Sdf.SpecifierDef, "GeomSubset")
        _set(subset, "elementType", _TYPES.Token, "face", Sdf.VariabilityUniform)
        _set(subset, "familyName", _TYPES.Token, "materialBind", Sdf.VariabilityUniform)
        _set(subset, "indices", _TYPES.IntArray, _as_indices(is_leaving & (material == number)))
        bind(subset, paths[number])
    if not prim.HasAttribute(family := "subsetFamily:materialBind:familyType"):
        _set(spec, family, _TYPES.Token, "nonOverlapping", Sdf.VariabilityUniform)


def add_uvs(spec: Sdf.PrimSpec, name: str, uv: Floats) -> None:
    values = Vt.Vec2fArray.FromNumpy(uv.astype(np.float32))
    primvar = _set(spec, f"primvars:{name}", _TYPES.TexCoord2fArray, values)
    primvar.SetInfo("interpolation", "faceVarying")


def _as_indices(faces: Bools) -> Vt.IntArray:
    return Vt.IntArray.FromNumpy(np.flatnonzero(faces).astype(np.int32))


def _set(
    spec: Sdf.PrimSpec,
    name: str,
    kind: Sdf.ValueTypeName,
    value: Any,
    variability: Sdf.Variability = Sdf.VariabilityVarying,
) -> Sdf.AttributeSpec:
    attribute = spec.attributes.get(name) or Sdf.AttributeSpec(spec, name, kind, variability)
    attribute.default = value
    return attribute


def bind(spec: Sdf.PrimSpec, material: Sdf.Path) -> None:
    schemas = spec.GetInfo("apiSchemas")
    if "MaterialBindingAPI" not in schemas.GetAddedOrExplicitItems():
        listing = "explicitItems" if schemas.isExplicit else "prependedItems"
        setattr(schemas, listing, [*getattr(schemas, listing), "MaterialBindingAPI"])
        spec.SetInfo("apiSchemas", schemas)
    # A binding for one purpose outranks the general one.
    purposes = (f"material:binding:{purpose}" for purpose in ("full", "preview"))
    for name in ("material:binding", *filter(spec.relationships.get, purposes)):
        binding = spec.relationships.get(name) or Sdf.RelationshipSpec(spec, name, False)
        binding.targetPathList.ClearEditsAndMakeExplicit()
        binding.targetPathList.explicitItems = [material]
