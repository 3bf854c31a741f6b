"""What a USD stage shows, and which material each of its faces is bound to."""

from collections.abc import Iterator

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdShade

from ....engine.arrays import Floats, Ints
from ...meshes.copies import MOST_COPIES
from ..model import Y_UP_TO_Z_UP, Place
from .shapes import FIRST_FRAME, has_faces

_WITH_INSTANCES = Usd.TraverseInstanceProxies()


def shared_path(prim: Usd.Prim) -> Sdf.Path:
    """The same for a prim's counterparts in all the instances of one prototype."""
    return (prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim).GetPath()


def all_prims(stage: Usd.Stage) -> Iterator[Usd.Prim]:
    """Also those under an `over`, where a point instancer's prototypes often are."""
    wanted = Usd.PrimIsActive & Usd.PrimIsLoaded & ~Usd.PrimIsAbstract
    return iter(stage.Traverse(Usd.TraverseInstanceProxies(wanted)))


def bound_material(prim: Usd.Prim) -> Usd.Prim | None:
    binding = UsdShade.MaterialBindingAPI(prim)
    found = (binding.ComputeBoundMaterial(purpose)[0] for purpose in ("full", "preview"))
    return next((material.GetPrim() for material in found if material), None)


def has_broken_binding(prim: Usd.Prim) -> bool:
    binders = (prim, *material_subsets(prim))
    bindings = ((x, x.GetRelationship("material:binding")) for x in binders)
    return any(rel and rel.GetTargets() and not bound_material(x) for x, rel in bindings)


def material_subsets(prim: Usd.Prim) -> list[Usd.Prim]:
    def is_for_materials(subset: UsdGeom.Subset) -> bool:
        is_bound = subset.GetPrim().HasRelationship("material:binding")
        is_in_family = subset.GetFamilyNameAttr().Get() == "materialBind"
        return subset.GetElementTypeAttr().Get() == "face" and (is_bound or is_in_family)

    children = map(UsdGeom.Subset, prim.GetFilteredChildren(_WITH_INSTANCES))
    return [subset.GetPrim() for subset in children if subset and is_for_materials(subset)]


def faces_in(subset: Usd.Prim, count: int) -> Ints:
    faces = np.array(subset.GetAttribute("indices").Get(FIRST_FRAME) or (), np.int64)
    return faces[(faces >= 0) & (faces < count)]


def binder_of_faces(subsets: list[Usd.Prim], count: int) -> Ints:
    """For each face, 0 if it is in none of these, and else 1 more than its subset's place."""
    binder = np.zeros(count, np.int64)
    for number, subset in enumerate(subsets, 1):
        binder[faces_in(subset, count)] = number
    return binder


class Walk:
    """Finds the prims with faces. Those that no render shows are in `hidden` afterwards."""

    def __init__(self, stage: Usd.Stage) -> None:
        self._stage = stage
        self._transforms = UsdGeom.XformCache(FIRST_FRAME)
        self.hidden: list[tuple[str, str]] = []

    def places(self) -> Iterator[tuple[Usd.Prim, Place]]:
        world = np.diag([UsdGeom.GetStageMetersPerUnit(self._stage)] * 3 + [1.0])
        if UsdGeom.GetStageUpAxis(self._stage) == "Y":
            world = world @ Y_UP_TO_Z_UP
        return self._under(self._stage.GetPseudoRoot(), [world])

    def _matrix(self, prim: Usd.Prim) -> Floats:
        return np.array(self._transforms.GetLocalToWorldTransform(prim)).T

    def _under(self, root: Usd.Prim, worlds: list[Floats]) -> Iterator[tuple[Usd.Prim, Place]]:
        """Each of `worlds` takes the stage's own space to one copy of `root`."""
        waiting = [root]
        while waiting:
            prim = waiting.pop()
            if reason := _why_unseen(prim):
                self.hidden.append((prim.GetName(), reason))
            elif prim.IsA(UsdGeom.PointInstancer):
                yield from self._scattered(UsdGeom.PointInstancer(prim), worlds)
            else:
                if has_faces(prim):
                    names, matrix = _names(prim), self._matrix(prim)
                    yield from ((prim, Place(*names, world @ matrix)) for world in worlds)
                waiting += reversed(_children(prim))

    def _scattered(
        self, instancer: UsdGeom.PointInstancer, worlds: list[Floats]
    ) -> Iterator[tuple[Usd.Prim, Place]]:
        which = np.array(instancer.GetProtoIndicesAttr().Get(FIRST_FRAME) or ())
        matrices = instancer.ComputeInstanceTransformsAtTime(
            FIRST_FRAME, FIRST_FRAME, instancer.IncludeProtoXform, instancer.IgnoreMask
        )
        own = self._matrix(instancer.GetPrim())
        for number, path in enumerate(instancer.GetPrototypesRel().GetTargets()):
            prototype = self._stage.GetPrimAtPath(path)
            if not prototype or instancer.GetPath().HasPrefix(path):
                continue
            back = np.linalg.pinv(self._matrix(prototype.GetParent()))
            chosen = np.flatnonzero(which[: len(matrices)] == number)[:MOST_COPIES].tolist()
            copies = [own @ np.array(matrices[x]).T @ back for x in chosen]
            few_worlds = worlds[: max(MOST_COPIES // max(len(copies), 1), 1)]
            yield from self._under(prototype, [world @ x for world in few_worlds for x in copies])


def _children(prim: Usd.Prim) -> list[Usd.Prim]:
    wanted = Usd.PrimIsActive & Usd.PrimIsLoaded & Usd.PrimHasDefiningSpecifier
    children = prim.GetFilteredChildren(Usd.TraverseInstanceProxies(wanted))
    return [x for x in children if x.GetSpecifier() == Sdf.SpecifierDef]


def _why_unseen(prim: Usd.Prim) -> str | None:
    if not (imageable := UsdGeom.Imageable(prim)):
        return None
    if (purpose := imageable.GetPurposeAttr().Get()) in ("proxy", "guide"):
        return f"it is a {purpose}"
    visibility = imageable.GetVisibilityAttr()
    times = visibility.GetTimeSamples() or [FIRST_FRAME]
    return "it is hidden" if all(visibility.Get(x) == "invisible" for x in times) else None


def _names(prim: Usd.Prim) -> tuple[str, str]:
    """Its name and its family's. As in Blender, a transform with one child is that child."""
    parent = prim.GetParent()
    if parent.IsA(UsdGeom.Xform) and len(_children(parent)) == 1:
        prim, parent = parent, parent.GetParent()
    return prim.GetName(), "" if parent.IsPseudoRoot() else parent.GetName()
