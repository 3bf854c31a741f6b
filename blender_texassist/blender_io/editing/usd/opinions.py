"""Where in the root layer to say something about a prim.

What is said of a prim inside a variant goes in that variant, so that the others are left as they
are. Nothing can be said of a prim inside an instance. So the instance inherits from a class that
says it, and instances that inherit the same stay instances of one prototype.
"""

import itertools
from collections.abc import Hashable, Mapping

from pxr import Pcp, Sdf, Usd


def unused_name(wanted: str, taken: set[str]) -> str:
    names = (f"{wanted}_{number}" if number else wanted for number in itertools.count())
    return next(name for name in names if name not in taken)


def new_scope(stage: Usd.Stage, layer: Sdf.Layer, name: str, specifier: Sdf.Specifier) -> Sdf.Path:
    """Under the default prim, so that it comes along when another file refers to this one."""
    parent = stage.GetDefaultPrim()
    if not parent or parent.IsInstance():
        parent = stage.GetPseudoRoot()
    path = parent.GetPath().AppendChild(unused_name(name, set(parent.GetAllChildrenNames())))
    spec = Sdf.CreatePrimInLayer(layer, path)
    spec.specifier, spec.typeName = specifier, "Scope"
    return path


def instance_around(prim: Usd.Prim) -> Usd.Prim | None:
    if not prim.IsInstanceProxy():
        return None
    while not (prim := prim.GetParent()).IsInstance():
        pass
    return prim


def _with_variants(prim: Usd.Prim) -> Sdf.Path:
    """The prim's path, through the variants that its shape comes from."""
    shape = prim.GetAttribute("faceVertexCounts")
    has_direct_binding = any(
        "material:binding" in spec.properties and not spec.path.ContainsPrimVariantSelection()
        for spec in prim.GetPrimStack()
        if spec.layer in prim.GetStage().GetLayerStack()
    )
    if not shape or not shape.HasAuthoredValue() or has_direct_binding:  # that outranks a variant
        return prim.GetPath()
    prefixes = prim.GetPath().GetPrefixes()
    selections: dict[Sdf.Path, list[tuple[str, str]]] = {}
    node = shape.GetResolveInfo(Usd.TimeCode.EarliestTime()).GetNode()
    while node:
        depth = node.GetDepthBelowIntroduction()
        if node.arcType == Pcp.ArcTypeVariant and depth < len(prefixes):
            selection = node.GetPathAtIntroduction().GetVariantSelection()
            selections.setdefault(prefixes[-1 - depth], []).insert(0, selection)
        node = node.parent
    path = Sdf.Path.absoluteRootPath
    for prefix in prefixes:
        path = path.AppendChild(prefix.name)
        for selection in selections.get(prefix, ()):
            path = path.AppendVariantSelection(*selection)
    return path


class Opinions:
    """Gives the specs to write in, for prims that each have something to be said of them."""

    def __init__(
        self, stage: Usd.Stage, layer: Sdf.Layer, said: Mapping[Usd.Prim, Hashable]
    ) -> None:
        """Prims that are to be told the same have equal values in `said`."""
        self._stage, self._layer = stage, layer
        self._inside: dict[Usd.Prim, set[Hashable]] = {}  # all that is said in each instance
        for prim, what in said.items():
            path = prim.GetPath()
            while prim := instance_around(prim):
                inside = path.MakeRelativePath(prim.GetPath()), what
                self._inside.setdefault(prim, set()).add(inside)
        self._class_of: dict[Usd.Prim, Sdf.Path] = {}
        self._classes: dict[Hashable, Sdf.Path] = {}
        self._scope: Sdf.Path | None = None

    def spec_of(self, prim: Usd.Prim) -> Sdf.PrimSpec:
        path = self.path_of(prim) if prim.IsInstanceProxy() else _with_variants(prim)
        return Sdf.CreatePrimInLayer(self._layer, path)

    def path_of(self, prim: Usd.Prim) -> Sdf.Path:
        if (instance := instance_around(prim)) is None:
            return prim.GetPath()
        return prim.GetPath().ReplacePrefix(instance.GetPath(), self._class(instance))

    def _class(self, instance: Usd.Prim) -> Sdf.Path:
        if instance not in self._class_of:
            key = instance.GetPrototype().GetPath(), frozenset(self._inside[instance])
            if key not in self._classes:
                self._scope = self._scope or new_scope(
                    self._stage, self._layer, "TexAssistClasses", Sdf.SpecifierClass
                )
                path = self._scope.AppendChild(f"{instance.GetName()}_{len(self._classes)}")
                Sdf.CreatePrimInLayer(self._layer, path).specifier = Sdf.SpecifierClass
                self._classes[key] = path
            self._class_of[instance] = self._classes[key]
            self.spec_of(instance).inheritPathList.Prepend(self._classes[key])
        return self._class_of[instance]
