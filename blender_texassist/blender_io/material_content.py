"""When two materials are the same thing, and when one is no material at all."""

import os
import re
import zlib
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import bpy

from ..engine.errors import TexAssistError

_NUMBERED = re.compile(r"\.\d{3,}$")
_STOCK_NODES = {"ShaderNodeBsdfPrincipled", "ShaderNodeOutputMaterial"}
_GREY = (0.8, 0.8, 0.8, 1.0)
_WHITE = (1.0, 1.0, 1.0, 1.0)
_ZERO_INPUTS = (
    *("Metallic", "Diffuse Roughness", "Thin Wall", "Subsurface Weight", "Subsurface Anisotropy"),
    *("Anisotropic", "Anisotropic Rotation", "Transmission Weight", "Coat Weight", "Sheen Weight"),
    *("Transmission Dispersion Scale", "Emission Strength", "Thin Film Thickness"),
)
# What each input of the default material is, in any version of Blender. One that a later version
# adds counts as untouched, or the default cube would become an example there.
_STOCK_INPUTS: dict[str, tuple[Hashable, ...]] = {
    **dict.fromkeys(_ZERO_INPUTS, (0.0,)),
    "Transmission Dispersion Abbe Number": (20.0,),
    "Base Color": (_GREY,),
    "Roughness": (0.5,),
    "IOR": (1.45, 1.5),
    "Alpha": (1.0,),
    "Subsurface Radius": ((1.0, 0.2, 0.1),),
    "Subsurface Scale": (0.05, 0.005),
    "Subsurface IOR": (1.4,),
    "Specular IOR Level": (0.5,),
    "Specular Tint": (_WHITE,),
    "Coat Roughness": (0.03,),
    "Coat IOR": (1.5,),
    "Coat Tint": (_WHITE,),
    "Sheen Roughness": (0.5,),
    "Sheen Tint": (_WHITE,),
    "Emission Color": (_WHITE,),
    "Thin Film IOR": (1.33,),
}
NODE_BASICS = set(bpy.types.ShaderNode.bl_rna.properties.keys())
_SETTINGS = ("diffuse_color", "metallic", "roughness", "use_backface_culling", "pass_index")


def stem(block: bpy.types.ID) -> str:
    return _NUMBERED.sub("", block.name)


def material_named(name: str) -> bpy.types.Material:
    """Find a material by its full name, which tells linked materials from local ones."""
    for material in bpy.data.materials:
        if material.name_full == name:
            return material
    raise TexAssistError(f'There is no material "{name}".')


def node_tree(owner: bpy.types.Material | bpy.types.World) -> bpy.types.ShaderNodeTree:
    if bpy.app.version < (5, 0):  # when nodes could be off, and were in a new one
        owner.use_nodes = True
    return owner.node_tree


def is_placeholder(material: bpy.types.Material) -> bool:
    return bool(material.texassist.role == "PLACEHOLDER" or _is_untouched_default(material))


def _is_untouched_default(material: bpy.types.Material) -> bool:
    # Not "Material.001": that is what New gives, and an artist who made one means to use it.
    if material.name != "Material" or not has_stock_colour(material):
        return False
    if material.metallic or _value(material.roughness) not in {0.4, 0.5}:
        return False
    tree = material.node_tree
    if tree is None:
        return True
    if len(tree.links) != 1 or {node.bl_idname for node in tree.nodes} != _STOCK_NODES:
        return False
    inputs = (x for x in tree.links[0].from_node.inputs if x.name in _STOCK_INPUTS)
    return all(_value(x.default_value) in _STOCK_INPUTS[x.name] for x in inputs)


def is_flat_colour(material: bpy.types.Material) -> bool:
    """Say whether a material is one shader with no texture, as importers make for a colour."""
    tree = material.node_tree
    if tree is None:
        return True
    # Importers leave nodes that lead nowhere, and FBX's adds a Normal Map with no image.
    return all(link.from_node.type.startswith(("BSDF_", "NORMAL_MAP")) for link in tree.links)


def has_stock_colour(material: bpy.types.Material) -> bool:
    """Say whether the colour that Solid shading shows is still Blender's grey."""
    return _value(material.diffuse_color) == _GREY


def base_colour(material: bpy.types.Material) -> tuple[float, ...]:
    """The colour set in its Principled node or, where that is untouched, for the viewport."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    for node in (node for node in nodes if node.type == "BSDF_PRINCIPLED"):
        colour = node.inputs["Base Color"].default_value
        if _value(colour) != _GREY:
            return tuple(colour[:3])
    return tuple(material.diffuse_color[:3])


def image_identity(image: bpy.types.Image) -> Hashable:
    space = image.colorspace_settings.name
    if image.packed_file is not None:
        return "packed", hash(image.packed_file.data), space
    if image.source == "GENERATED":
        return "generated", stem(image), tuple(image.size), _value(image.generated_color), space
    return os.path.normpath(bpy.path.abspath(image.filepath, library=image.library)), space


def images(material: bpy.types.Material) -> list[bpy.types.Image]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return [node.image for node in nodes if node.type == "TEX_IMAGE" and node.image]


def is_tiling(material: bpy.types.Material) -> bool:
    """Say whether a material repeats a texture over its UVs, and has no picture that ends."""
    nodes = list(_all_nodes(material.node_tree))
    textures = [node for node in nodes if node.type == "TEX_IMAGE" and node.image]
    if any(x.extension in {"CLIP", "EXTEND"} or x.image.source == "TILED" for x in textures):
        return False
    readers = (node for node in nodes if node.type in {"TEX_COORD", "UVMAP"})
    return bool(textures) or any(node.outputs["UV"].is_linked for node in readers)


def _all_nodes(tree: bpy.types.NodeTree | None) -> Iterator[bpy.types.Node]:
    for node in tree.nodes if tree else ():
        yield node
        if node.type == "GROUP":
            yield from _all_nodes(node.node_tree)


def content(material: bpy.types.Material | bpy.types.NodeTree) -> Hashable:
    """Return a key that is equal for materials, or node groups, that render alike."""
    if isinstance(material, bpy.types.NodeTree):
        return _tree(material)
    return _value([getattr(material, name) for name in _SETTINGS]), _value(material.node_tree)


def outline(tree: bpy.types.NodeTree) -> str:
    """A checksum that changes when the tree's own nodes are edited, and is the same in any run."""
    skipped = NODE_BASICS | {"node_tree", "image_user"}
    nodes = (
        (x.name, x.mute, _value([getattr(s, "default_value", None) for s in x.inputs]))
        + ((x.image and x.image.name,) if x.type == "TEX_IMAGE" else (_properties(x, skipped, 0),))
        for x in tree.nodes
    )
    links = ((x.from_node.name, x.to_node.name, x.to_socket.identifier) for x in tree.links)
    return str(zlib.crc32(repr(sorted(map(repr, (*nodes, *links)))).encode()))


def _value(value: Any, depth: int = 0) -> Hashable:
    if isinstance(value, float):
        return round(value, 5)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, bpy.types.Image):
        return image_identity(value)
    if isinstance(value, bpy.types.NodeTree):
        return _tree(value)
    if isinstance(value, bpy.types.ID):
        return stem(value)
    if isinstance(value, bpy.types.bpy_struct):  # colour ramps, curves, mappings
        return _properties(value, {"rna_type", "select"}, depth + 1) if depth < 3 else None
    return tuple(_value(item, depth) for item in value)


def _properties(struct: Any, skipped: set[str], depth: int) -> Hashable:
    names = (name for name in struct.bl_rna.properties.keys() if name not in skipped)  # noqa: SIM118
    return tuple(_value(getattr(struct, name), depth) for name in names)


def _tree(tree: bpy.types.NodeTree) -> Hashable:
    def sockets(node: bpy.types.Node) -> Hashable:
        return _value([getattr(s, "default_value", None) for s in (*node.inputs, *node.outputs)])

    nodes = (
        (node.name, node.bl_idname, node.mute, _properties(node, NODE_BASICS, 0), sockets(node))
        for node in tree.nodes
    )
    links = (
        (x.from_node.name, x.from_socket.identifier, x.to_node.name, x.to_socket.identifier)
        for x in tree.links
        if not x.is_muted
    )
    return frozenset(nodes), frozenset(links)


def pool(materials: Iterable[bpy.types.Material]) -> list[list[bpy.types.Material]]:
    """Group the materials that have equal content and also share a name stem or an image.

    Two fresh materials are equal too, but the artist's names say that they will differ.
    Groups and their members come sorted by name.
    """
    ordered = sorted(materials, key=lambda material: material.name_full)
    kin: dict[Hashable, list[int]] = {}
    for index, material in enumerate(ordered):
        for trait in (stem(material), *((_file_of(image),) for image in images(material))):
            kin.setdefault(trait, []).append(index)
    related = [members for members in kin.values() if len(set(members)) > 1]
    contents = {index: content(ordered[index]) for index in set().union(*related)}
    leader = list(range(len(ordered)))
    for members in related:
        first_with: dict[Hashable, int] = {}
        for index in members:
            a, b = sorted((leader[first_with.setdefault(contents[index], index)], leader[index]))
            if a != b:
                leader = [a if x == b else x for x in leader]
    groups: dict[int, list[bpy.types.Material]] = {}
    for material, first in zip(ordered, leader, strict=True):
        groups.setdefault(first, []).append(material)
    return list(groups.values())


def _file_of(image: bpy.types.Image) -> str:
    return str(bpy.path.basename(image.filepath) or stem(image))
