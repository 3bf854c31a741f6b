"""The triangles of a glTF's meshes, and where its scene shows them."""

from collections.abc import Iterator

import numpy as np
from mathutils import Matrix, Quaternion

from ....engine.arrays import Floats, Ints
from ...meshes.copies import MOST_COPIES
from ..model import Y_UP_TO_Z_UP, Mesh, Place
from .document import Document, Json

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def has_faces(primitive: Json) -> bool:
    return primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]


def triangles_of(document: Document, primitive: Json) -> Ints:
    """(T, 3) vertices of the primitive. After this its accessors can be read."""
    document.decompress(primitive)
    if "indices" in primitive:
        order = document.values(primitive["indices"]).ravel().astype(np.int64)
    else:
        order = np.arange(document.json["accessors"][primitive["attributes"]["POSITION"]]["count"])
    mode = primitive.get("mode", _TRIANGLES)
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    i = np.arange(len(order) - 2)
    steps = (i, i + 1 + i % 2, i + 2 - i % 2) if mode == _STRIP else (i + 1, i + 2, 0 * i)
    return order[np.column_stack(steps)]


def read_mesh(document: Document, primitives: list[Json]) -> Mesh:
    """The faces of these primitives, one after another."""
    points, uvs, materials, has_uv = [], [], [], []
    for primitive in primitives:
        corners = triangles_of(document, primitive).ravel()
        attributes = primitive["attributes"]
        points.append(document.floats(attributes["POSITION"])[corners])
        uvs.append(np.zeros((len(corners), 2), np.float32))
        if "TEXCOORD_0" in attributes:
            uvs[-1] = flipped(document.floats(attributes["TEXCOORD_0"])[corners])
        if not -1 <= (material := primitive.get("material", -1)) < len(document.all("materials")):
            raise ValueError(f"it has no material {material}")
        materials.append(np.full(len(corners) // 3, material))
        has_uv.append(np.full(len(corners) // 3, "TEXCOORD_0" in attributes))
    # glTF splits vertices at every hard edge. New UVs run on only across joined ones.
    places = np.concatenate(points)
    _, first, corners = np.unique(places.view("V12").ravel(), True, True)
    return Mesh(
        places[first],
        np.full(len(corners) // 3, 3),
        corners,
        np.concatenate(materials),
        np.concatenate(uvs),
        np.concatenate(has_uv),
    )


def flipped(uv: Floats) -> Floats:
    """glTF's V runs downward."""
    return np.column_stack([uv[:, 0], 1.0 - uv[:, 1]]).astype(np.float32)


def _transform(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    turn = Quaternion((rotation[3], *rotation[:3]))
    return np.array(Matrix.LocRotScale(translation, turn, scale))


_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def _local_matrix(node: Json) -> Floats:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    return _transform(*(node.get(name, rest) for name, rest in _AT_REST.items()))


def _instance_matrices(document: Document, node: Json) -> list[Floats]:
    instancing = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {})
    given = {
        name.lower(): document.floats(accessor)[:MOST_COPIES]
        for name, accessor in instancing.get("attributes", {}).items()
        if name.lower() in _AT_REST
    }
    rows = zip(*given.values(), strict=True)
    return [_local_matrix(dict(zip(given, row, strict=True))) for row in rows] or [np.eye(4)]


def _walk(nodes: list[Json], roots: list[int]) -> Iterator[tuple[int, str, Floats]]:
    """Each node under these, with its parent's name and its matrix in the world."""
    waiting = [(root, "", Y_UP_TO_Z_UP) for root in reversed(roots)]
    seen = set()
    while waiting:
        number, family, above = waiting.pop()
        if number in seen:
            raise ValueError(f"its node {number} is in the scene twice")
        seen.add(number)
        node = nodes[number]
        matrix = above @ _local_matrix(node)
        yield number, family, matrix
        waiting += [(x, node.get("name", ""), matrix) for x in reversed(node.get("children", ()))]


def places(document: Document) -> Iterator[tuple[int, Place]]:
    """The number of each mesh that the main scene shows, with one of its places."""
    nodes, scenes = document.all("nodes"), document.all("scenes")
    children = {child for node in nodes for child in node.get("children", ())}
    roots = [number for number in range(len(nodes)) if number not in children]
    if scenes:
        roots = scenes[document.json.get("scene", 0)].get("nodes", [])
    walked = list(_walk(nodes, roots))
    matrices = {number: matrix for number, _, matrix in walked}
    for number, family, matrix in walked:
        if "mesh" not in (node := nodes[number]):
            continue
        if "skin" in node:  # its joints place it, and at rest all in the same way
            skin = document.json["skins"][node["skin"]]
            matrix = matrices.get(skin["joints"][0], matrix)
            if "inverseBindMatrices" in skin:
                matrix = matrix @ document.floats(skin["inverseBindMatrices"])[0].reshape(4, 4).T
        name = node.get("name") or document.json["meshes"][node["mesh"]].get("name", "Mesh")
        for instance in _instance_matrices(document, node):
            yield node["mesh"], Place(name, family, matrix @ instance)
