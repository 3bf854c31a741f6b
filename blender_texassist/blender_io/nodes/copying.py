"""A material's nodes as a node group, which a layer can show. The material is only read."""

from typing import Any

import bpy

from .. import stored
from ..material_content import NODE_BASICS
from .graph import Graph, Port, group_output, private_group, source_of

_LOOKS = ("name", "label", "mute", "hide", "width", "use_custom_color", "color")
LOOK_PORTS = (Port("Shader", "Shader"), Port("Displacement", "Vector"))


def material_output(tree: bpy.types.NodeTree) -> bpy.types.Node | None:
    return tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE")


def has_nodes(material: bpy.types.Material) -> bool:
    return material.node_tree is not None and (bpy.app.version >= (5, 0) or material.use_nodes)


def plain_shader(g: Graph, material: bpy.types.Material) -> Any:
    """What a material without nodes renders as."""
    inputs = {"Metallic": material.metallic, "Roughness": material.roughness}
    return g.node("BsdfPrincipled", inputs | {"Base Color": material.diffuse_color})


def as_group(material: bpy.types.Material) -> bpy.types.NodeTree:
    tree = private_group(material.name, (), LOOK_PORTS)
    g = Graph(tree)
    result = group_output(tree)
    if not has_nodes(material):
        g.feed(result.inputs["Shader"], plain_shader(g, material))
        return tree
    copies = _copy_nodes(material.node_tree, tree)
    if (output := material_output(material.node_tree)) is not None:
        stand_by = copies[output.name]
        result.location = stand_by.location_absolute
        g.feed(result.inputs["Shader"], source_of(stand_by.inputs["Surface"]))
        g.feed(result.inputs["Displacement"], source_of(stand_by.inputs["Displacement"]))
    for node in [x for x in copies.values() if x.type == "OUTPUT_MATERIAL"]:
        tree.nodes.remove(node)
    copy_animation(material.node_tree, tree)
    return tree


def is_displaced(group: bpy.types.NodeTree) -> bool:
    return bool(group_output(group).inputs["Displacement"].is_linked)


def _copy_nodes(source: bpy.types.NodeTree, tree: bpy.types.NodeTree) -> dict[str, Any]:
    copies = {node.name: tree.nodes.new(node.bl_idname) for node in source.nodes}
    for number, copy in enumerate(copies.values()):  # frees the names, which animation goes by
        copy.name = f"unnamed {number}"
    for node in source.nodes:
        if hasattr(node, "pair_with_output") and node.paired_output:
            copies[node.name].pair_with_output(copies[node.paired_output.name])
    for node in source.nodes:
        copy = copies[node.name]
        _copy_settings(node, copy, NODE_BASICS - set(_LOOKS))
        copy.parent = node.parent and copies[node.parent.name]
        copy.location = node.location
    for node in source.nodes:
        copy = copies[node.name]
        for old, new in zip(
            (*node.inputs, *node.outputs), (*copy.inputs, *copy.outputs), strict=False
        ):
            if hasattr(old, "default_value") and node.type != "REROUTE":
                new.default_value = old.default_value
    for link in source.links:
        start = copies[link.from_node.name].outputs[
            list(link.from_node.outputs).index(link.from_socket)
        ]
        end = copies[link.to_node.name].inputs[list(link.to_node.inputs).index(link.to_socket)]
        tree.links.new(start, end).is_muted = link.is_muted
    return copies


def _copy_settings(source: Any, copy: Any, skipped: set[str]) -> None:
    for setting in source.bl_rna.properties:
        name = setting.identifier
        if name in skipped or name in {"rna_type", "paired_output", "active_item"}:
            continue
        value = getattr(source, name)
        if setting.type == "COLLECTION":
            _copy_items(value, getattr(copy, name))
        elif not setting.is_readonly:
            if getattr(copy, name) != value:
                setattr(copy, name, value)
        elif (
            setting.type == "POINTER" and value is not None and not isinstance(value, bpy.types.ID)
        ):
            _copy_settings(value, getattr(copy, name), set())
    if isinstance(copy, bpy.types.CurveMapping):
        copy.update()


def _copy_items(items: Any, copies: Any) -> None:
    """Copy a node's collection: the stops of a ramp, the points of a curve or a zone's sockets."""
    first = items[0] if len(items) else None
    if isinstance(first, bpy.types.ColorRampElement):
        copies.remove(copies[1])  # the stops sort themselves, so they go in from the left
        for number, stop in enumerate(items):
            made = copies.new(stop.position) if number else copies[0]
            made.color = stop.color
            made.position = stop.position
        return
    if hasattr(first, "socket_type"):  # of a zone, a closure or a bundle
        copies.clear()
        for item in items:
            copies.new(item.socket_type, item.name)
    elif isinstance(first, bpy.types.CurveMapPoint):
        while len(copies) < len(items):
            copies.new(0.0, 0.0)
    for item, copy in zip(items, copies, strict=False):
        _copy_settings(item, copy, set())


def copy_animation(source: bpy.types.NodeTree, tree: bpy.types.NodeTree) -> None:
    if (animation := source.animation_data) is None:
        return
    copy = tree.animation_data_create()
    if animation.action is not None:
        copy.action = animation.action
        copy.action_slot = animation.action_slot
    for driver in animation.drivers:
        copy.drivers.from_existing(src_driver=driver)


def private_copy(group: bpy.types.NodeTree) -> bpy.types.NodeTree:
    """A copy of one of the artist's groups, which may then be rewired."""
    copy = group.copy()
    copy.name = f".{group.name.lstrip('.')}"
    copy.use_fake_user = False
    copy.pop(stored.GROUP, None)
    copy[stored.PRIVATE] = stored.VERSION
    return copy


def remove_unused_copies() -> None:
    """Remove TexAssist's unused node groups, and then those that only they used."""
    while unused := [
        x
        for x in bpy.data.node_groups
        if not x.users and (stored.PRIVATE in x or stored.GROUP in x)
    ]:
        bpy.data.batch_remove(unused)
