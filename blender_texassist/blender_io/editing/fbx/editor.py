"""Giving an FBX's faces other materials. Every other element is written back as it was read."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import bpy
import numpy as np

from ....engine.arrays import Floats, Ints
from ..companions import Companions
from ..model import Change, Editor, Mesh
from . import materials
from .geometry import places, read_mesh, slots_of_faces
from .tree import Element, Tree, element, find, find_all, save, value_of


class FbxEditor(Editor):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._tree = tree = Tree(path)
        self.files = [file for _, file in materials.image_files(tree, path.parent)]
        self._materials: list[int] = [x.props[0] for x in tree.of_kind(b"Material")]
        place_of = {number: place for place, number in enumerate(self._materials)}
        self._users: dict[int, list[int]] = {}  # the models of each geometry
        looks: dict[int, dict[tuple[int, ...], Mesh]] = {}  # of each geometry, by their materials
        for model, place, is_visible in places(tree):
            slots = tuple(place_of[x.props[0]] for x in tree.attached(model.props[0], b"Material"))
            for geometry in tree.attached(model.props[0], b"Geometry"):
                if geometry.props[2] != b"Mesh":
                    continue
                self._users.setdefault(geometry.props[0], []).append(model.props[0])
                meshes = looks.setdefault(geometry.props[0], {})
                if slots not in meshes:
                    meshes[slots] = read_mesh(geometry, list(slots))
                if is_visible:
                    meshes[slots].add_place(place)
                else:
                    self.skipped.append((place.name, "it is hidden"))
        self._geometry_of = {mesh: number for number, x in looks.items() for mesh in x.values()}
        self._slots_of = {mesh: slots for x in looks.values() for slots, mesh in x.items()}
        self._looks = {number: list(meshes.values()) for number, meshes in looks.items()}
        self.meshes = list(self._geometry_of)

    def import_materials(self, folder: Path) -> list[bpy.types.Material]:
        return materials.import_materials(self._tree, self.path, folder)

    def write(
        self,
        changes: Mapping[Mesh, Change],
        new: Sequence[bpy.types.Material],
        companions: Companions,
    ) -> None:
        tree = self._tree
        materials.carry_images(tree, self.path.parent, companions)
        numbers = self._materials + (materials.add_materials(tree, new, companions) if new else [])
        plain = cache(lambda: materials.add_plain_material(tree))
        for number in dict.fromkeys(self._geometry_of[mesh] for mesh in changes):
            geometry, looks = tree.objects[number], self._looks[number]
            shown = [changes[x].material if x in changes else x.material for x in looks]
            slot, further = _arrange(geometry, [self._slots_of[x] for x in looks], shown)
            _set_layer(geometry, _material_layer(slot))
            for model in self._users[number]:
                own = [x.props[0] for x in tree.attached(model, b"Material")]
                look = next(x for x in looks if [numbers[n] for n in self._slots_of[x]] == own)
                for material in further[looks.index(look)]:
                    tree.connect(numbers[material] if material >= 0 else plain(), model)
            mapped = [changes[x] for x in looks if x in changes and changes[x].needs_uv.any()]
            if mapped:
                _set_layer(geometry, _uv_layer(mapped[0].uv))
        save(tree.root, tree.version, companions.draft)


def _arrange(
    geometry: Element, slots: list[tuple[int, ...]], shown: list[Ints]
) -> tuple[Ints, list[list[int]]]:
    """Each face's slot, and the slots to add for each look of a geometry.

    Its models share the faces' slot numbers, and each has its own `slots` of materials.
    """
    count = max(map(len, slots))
    before = slots_of_faces(geometry, len(shown[0])).clip(0, max(count - 1, 0))
    # A look with fewer slots than another takes what its faces in the missing ones are to show.
    columns = [
        tuple(
            own[slot] if slot < len(own) else int(next(iter(material[before == slot]), -1))
            for own, material in zip(slots, shown, strict=True)
        )
        for slot in range(count)
    ]
    wanted, which = np.unique(np.column_stack(shown), axis=0, return_inverse=True)
    columns += [x for x in map(tuple, wanted.tolist()) if x not in columns]
    slot = np.array([columns.index(tuple(x)) for x in wanted.tolist()])[which.ravel()]
    return slot, [[x[look] for x in columns[len(own) :]] for look, own in enumerate(slots)]


def _layer(name: bytes, mapping: bytes, *arrays: Element) -> Element:
    heading = [
        element(b"Version", "I", 101),
        element(b"Name", "S", b"UVMap" if name == b"LayerElementUV" else b""),
        element(b"MappingInformationType", "S", mapping),
        element(b"ReferenceInformationType", "S", b"IndexToDirect"),
    ]
    return element(name, "I", 0, children=[*heading, *arrays])


def _material_layer(slot: Ints) -> Element:
    mapping, slot = (b"ByPolygon", slot) if np.ptp(slot) else (b"AllSame", slot[:1])
    return _layer(b"LayerElementMaterial", mapping, element(b"Materials", "i", slot.astype("i4")))


def _uv_layer(uv: Floats) -> Element:
    listed, index = np.unique(uv.astype(np.float64), axis=0, return_inverse=True)
    arrays = (
        element(b"UV", "d", listed.ravel()),
        element(b"UVIndex", "i", index.ravel().astype("i4")),
    )
    return _layer(b"LayerElementUV", b"ByPolygonVertex", *arrays)


def _set_layer(geometry: Element, layer: Element) -> None:
    """Put it in place of the geometry's first of its kind, or add it."""
    if earlier := next(find_all(geometry, layer.id), None):
        earlier.elems[:] = layer.elems
        return
    if not any(find_all(geometry, b"Layer")):
        geometry.elems.append(element(b"Layer", "I", 0, children=[element(b"Version", "I", 100)]))
    listing = find(geometry, b"Layer")
    geometry.elems.insert([x is listing for x in geometry.elems].index(True), layer)
    if layer.id not in (value_of(x, b"Type") for x in listing.elems):
        entry = [element(b"Type", "S", layer.id), element(b"TypedIndex", "I", 0)]
        listing.elems.append(element(b"LayerElement", children=entry))
