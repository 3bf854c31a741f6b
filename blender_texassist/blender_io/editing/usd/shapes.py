"""The faces of a USD prim: a mesh, or one of the shapes that only state their size."""

import numpy as np
from pxr import Usd, UsdGeom

from ....engine.arrays import Floats, Ints

FIRST_FRAME = Usd.TimeCode.EarliestTime()
_SIDES = 16
_USUAL_UV_NAMES = ("st", "st0", "UVMap", "map1", "uv")


def has_faces(prim: Usd.Prim) -> bool:
    solids = ("Cube", "Sphere", "Cylinder", "Cone", "Capsule")
    return prim.IsA(UsdGeom.Mesh) or prim.GetTypeName().removesuffix("_1") in solids


def faces_of(prim: Usd.Prim) -> tuple[Floats, Ints, Ints]:
    """Points, the faces' sizes, and their corners."""
    if not prim.IsA(UsdGeom.Mesh):
        return _solid(prim)
    points, sizes, corners = (
        np.array(prim.GetAttribute(name).Get(FIRST_FRAME) or ())
        for name in ("points", "faceVertexCounts", "faceVertexIndices")
    )
    return points.reshape(-1, 3), sizes.astype(np.int64), corners.astype(np.int64)


def is_one_piece(prim: Usd.Prim) -> bool:
    """Say whether it has no lasting faces to give materials of their own."""
    if not prim.IsA(UsdGeom.Mesh):
        return True
    counts = prim.GetAttribute("faceVertexCounts")
    first = counts.Get(FIRST_FRAME)
    return any(counts.Get(time) != first for time in counts.GetTimeSamples())


def _solid(prim: Usd.Prim) -> tuple[Floats, Ints, Ints]:
    """Its outline, turned about its axis."""

    def given(*names: str) -> float:
        values = (prim.GetAttribute(name) for name in names)
        return next((float(x.Get(FIRST_FRAME)) for x in values if x), 0.0)

    kind, sides = prim.GetTypeName().removesuffix("_1"), _SIDES
    radius, half = given("radius", "radiusBottom"), given("height", "size") / 2
    if kind == "Cube":
        radius, sides = half * np.sqrt(2), 4
    outline = [(0, -half), (radius, -half), (0 if kind == "Cone" else radius, half), (0, half)]
    if kind in ("Sphere", "Capsule"):
        angles = np.linspace(-np.pi / 2, np.pi / 2, 10)
        outline = [(radius * np.cos(x), radius * np.sin(x) + half * np.sign(x)) for x in angles]
    turns = np.exp(2j * np.pi * (np.arange(sides) + 0.5) / sides)
    points = np.array([(r * x.real, r * x.imag, z) for r, z in outline for x in turns])
    axis = prim.GetAttribute("axis").Get() if prim.HasAttribute("axis") else "Z"
    ring, side = np.divmod(np.arange((len(outline) - 1) * sides), sides)
    here, beside = ring * sides + side, ring * sides + (side + 1) % sides
    corners = np.column_stack([here, beside, beside + sides, here + sides])
    return np.roll(points, "ZXY".index(axis), axis=1), np.full(len(here), 4), corners.ravel()


def uv_primvar(prim: Usd.Prim) -> UsdGeom.Primvar | None:
    def is_uv(primvar: UsdGeom.Primvar) -> bool:
        kind = primvar.GetTypeName()
        is_named_so = primvar.GetPrimvarName() in _USUAL_UV_NAMES and kind == "float2[]"
        return kind.role == "TextureCoordinate" or is_named_so

    found = filter(is_uv, UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues())
    return min(found, key=lambda x: x.GetPrimvarName() != "st", default=None)


def corner_uvs(primvar: UsdGeom.Primvar | None, corners: Ints) -> Floats:
    values = np.array((primvar and primvar.ComputeFlattened(FIRST_FRAME)) or [(0, 0)])[:, :2]
    by_corner = primvar is not None and primvar.GetInterpolation() == "faceVarying"
    return values.take(np.arange(len(corners)) if by_corner else corners, axis=0, mode="clip")
