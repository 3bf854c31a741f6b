"""The faces of an FBX's meshes, and where its models put them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from mathutils import Euler, Matrix

from ....engine.arrays import Floats, Ints
from ..model import Mesh, Place
from .tree import Element, Tree, find, name_of, properties_of, value_of

_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX", "XYZ")
Properties = dict[bytes, list[Any]]


def slots_of_faces(geometry: Element, count: int) -> Ints:
    layer = find(geometry, b"LayerElementMaterial")
    given = np.array(value_of(layer, b"Materials", ()), np.int64)
    if value_of(layer, b"MappingInformationType") == b"ByPolygon" and len(given) == count:
        return given
    return np.full(count, given[0] if len(given) else 0)


def read_mesh(geometry: Element, slots: list[int]) -> Mesh:
    """`slots` are the materials of a model that shows it."""
    corners = np.array(value_of(geometry, b"PolygonVertexIndex", ()), np.int64)
    ends = np.flatnonzero(corners < 0)  # a face's last corner is negated
    corners[ends] = ~corners[ends]
    sizes = np.diff(ends, prepend=-1)
    slot = slots_of_faces(geometry, len(sizes))
    material = np.array(slots or [-1])[np.where((slot < 0) | (slot >= len(slots)), 0, slot)]

    layer = find(geometry, b"LayerElementUV")
    listed = np.array(value_of(layer, b"UV", ()), float).reshape(-1, 2)
    uv = np.zeros((len(corners), 2))
    if len(listed):
        is_direct = value_of(layer, b"ReferenceInformationType") == b"Direct"
        index = np.arange(len(listed)) if is_direct else np.array(value_of(layer, b"UVIndex"))
        by_corner = value_of(layer, b"MappingInformationType") == b"ByPolygonVertex"
        index = index.take(np.arange(len(corners)) if by_corner else corners, mode="clip")
        uv = listed.take(index, axis=0, mode="clip")
    points = np.array(value_of(geometry, b"Vertices", ()), float).reshape(-1, 3)
    return Mesh(points, sizes, corners, material, uv, np.full(len(sizes), len(listed) > 0))


def _to_metres_z_up(tree: Tree) -> Floats:
    settings = properties_of(tree.section(b"GlobalSettings"))
    scale = settings.get(b"UnitScaleFactor", [1.0])[0] / 100
    matrix = np.diag([0.0, 0.0, 0.0, 1.0])
    for row, (name, usual, sign) in enumerate([(b"Coord", 0, 1), (b"Front", 2, -1), (b"Up", 1, 1)]):
        (axis,) = settings.get(name + b"Axis", [usual])
        matrix[row, axis] = scale * sign * settings.get(name + b"AxisSign", [1])[0]
    return matrix


def _own_matrices(said: Properties) -> tuple[Floats, Floats]:
    """A model's matrix in its parent, and one that moves only its own geometry."""

    def move(name: bytes) -> Matrix:
        return Matrix.Translation(said.get(name, (0, 0, 0)))

    def turn(name: bytes, order: str = "XYZ") -> Matrix:
        return Euler(np.radians(said.get(name, (0, 0, 0))), order).to_matrix().to_4x4()

    def scale(name: bytes) -> Matrix:
        return Matrix.Diagonal((*said.get(name, (1, 1, 1)), 1))

    def about(pivot: bytes, matrix: Matrix) -> Matrix:
        return move(pivot) @ matrix @ move(pivot).inverted()

    rotation = turn(b"Lcl Rotation")
    if said.get(b"RotationActive", [0])[0]:
        rotation = turn(b"Lcl Rotation", _ORDERS[said.get(b"RotationOrder", [0])[0]])
        rotation = turn(b"PreRotation") @ rotation @ turn(b"PostRotation").inverted()
    local = move(b"Lcl Translation") @ move(b"RotationOffset") @ about(b"RotationPivot", rotation)
    local = local @ move(b"ScalingOffset") @ about(b"ScalingPivot", scale(b"Lcl Scaling"))
    geometric = move(b"GeometricTranslation") @ turn(b"GeometricRotation")
    return np.array(local), np.array(geometric @ scale(b"GeometricScaling"))


def places(tree: Tree) -> Iterator[tuple[Element, Place, bool]]:
    """Each model of the scene, with its place and whether it is visible."""
    usual = properties_of(tree.template(b"Model"))
    waiting = [(model, "", _to_metres_z_up(tree)) for model in reversed(tree.attached(0, b"Model"))]
    seen = set()
    while waiting:
        model, family, above = waiting.pop()
        if model.props[0] in seen:
            continue
        seen.add(model.props[0])
        said = usual | properties_of(model)
        local, geometric = _own_matrices(said)
        matrix, name = above @ local, name_of(model)
        yield model, Place(name, family, matrix @ geometric), said.get(b"Visibility", [1])[0] > 0
        waiting += [(x, name, matrix) for x in reversed(tree.attached(model.props[0], b"Model"))]
