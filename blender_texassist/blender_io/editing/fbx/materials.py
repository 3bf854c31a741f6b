"""FBX materials, between a file and Blender."""

import copy
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import bpy

from ...files.scene_files import import_file
from ..companions import Companions
from ..specimens import export_specimens, specimen_name
from .tree import Element, Tree, element, find, find_all, name_of, properties_of, save, value_of

_KINDS = (b"Material", b"Texture", b"LayeredTexture", b"Video")


def image_files(tree: Tree, folder: Path) -> Iterator[tuple[Element, Path]]:
    """Each texture or clip whose image lies where its relative path says, with that file."""
    for obj in tree.of_kind(b"Texture") + tree.of_kind(b"Video"):
        path = Path(os.fsdecode(value_of(obj, b"RelativeFilename", b"")).replace("\\", "/"))
        if not path.is_absolute() and (folder / path).is_file():
            yield obj, folder / path


def carry_images(tree: Tree, folder: Path, companions: Companions) -> None:
    for obj, file in image_files(tree, folder):
        carried = companions.carry(file)
        if folder / carried != file:
            find(obj, b"RelativeFilename").props[0] = os.fsencode(carried)


def import_materials(tree: Tree, original: Path, folder: Path) -> list[bpy.types.Material]:
    """Blender's importer takes materials that no mesh has, so they need no triangles."""
    if not (materials := tree.of_kind(b"Material")):
        return []
    kept = {number: copy.deepcopy(x) for number, x in tree.objects.items() if x.id in _KINDS}
    for number, material in enumerate(materials):
        kept[material.props[0]].props[1] = specimen_name(number).encode() + b"\0\1Material"
    for obj, file in image_files(tree, original.parent):
        path = [element(x, "S", os.fsencode(file)) for x in (b"RelativeFilename", b"FileName")]
        kept[obj.props[0]].elems[:0] = path
    links = [x for x in tree.section(b"Connections").elems if {*x.props[1:3]} <= kept.keys()]
    sections = [x for x in tree.root.elems if x.id not in (b"Objects", b"Connections", b"Takes")]
    sections.append(element(b"Objects", children=list(kept.values())))
    sections.append(element(b"Connections", children=links))
    save(element(b"", children=sections), tree.version, folder / "specimens.fbx")
    import_file(folder / "specimens.fbx")
    imported = [bpy.data.materials[specimen_name(number)] for number in range(len(materials))]
    for ours, theirs in zip(imported, materials, strict=True):
        ours.name = name_of(theirs)
    return imported


def add_materials(
    tree: Tree, materials: Sequence[bpy.types.Material], companions: Companions
) -> list[int]:
    """Add these, with their images embedded, and return their numbers."""
    path = companions.draft.with_name(".specimens.fbx")
    export_specimens(materials, path, companions.own_folder)
    theirs = Tree(path)
    path.unlink()
    models = {name_of(model): model.props[0] for model in theirs.of_kind(b"Model")}
    wanted = [theirs.attached(models[specimen_name(n)], b"Material") for n in range(len(materials))]
    number_of = {}
    for number, obj in theirs.objects.items():
        if obj.id in _KINDS:
            _spell_out(obj, theirs.template(obj.id))
            number_of[number] = tree.add(obj)
    for _, child, parent, *to_property in (x.props for x in theirs.section(b"Connections").elems):
        if child in number_of and parent in number_of:
            tree.connect(number_of[child], number_of[parent], *to_property)
    return [material.props[0] for (material,) in wanted]


def _spell_out(obj: Element, template: Element) -> None:
    """Give an object the properties that it left to a template, which the other file lacks."""
    said = properties_of(obj)
    for listing in find_all(obj, b"Properties70"):
        usual = find(template, b"Properties70").elems
        listing.elems.extend(x for x in usual if x.props[0] not in said)


def add_plain_material(tree: Tree) -> int:
    """For faces that stay without one: in a mesh with any material, every face has one."""
    colour = element(b"P", "SSSSDDD", b"DiffuseColor", b"Color", b"", b"A", 0.8, 0.8, 0.8)
    children = [
        element(b"Version", "I", 102),
        element(b"ShadingModel", "S", b"lambert"),
        element(b"Properties70", children=[colour]),
    ]
    return tree.add(
        element(b"Material", "LSS", 0, b"Unassigned\0\1Material", b"", children=children)
    )
