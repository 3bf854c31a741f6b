"""Changing what the nodes of a copied tree read, however deep in groups they are."""

from collections.abc import Callable, Iterator, Sequence

import bpy

from .copying import private_copy
from .graph import Graph, Port, Value, add_port, group_input, source_of

Supply = Callable[[str], Value]  # gives the value of a port, in the tree being changed
Change = Callable[[bpy.types.Node, Supply], None]


def rewire(
    tree: bpy.types.NodeTree,
    wanted: Callable[[bpy.types.Node], bool],
    change: Change,
    ports: Sequence[Port] = (),
) -> None:
    """Change each wanted node. Groups that hold one are copied, and all get `ports` as inputs."""

    def supply(name: str) -> Value:
        return group_input(tree)[name]

    for port in ports:
        add_port(tree, port)
    for node in list(tree.nodes):
        if wanted(node):
            change(node, supply)
        elif node.type == "GROUP" and any(map(wanted, all_nodes(node.node_tree))):
            inner = private_copy(node.node_tree)
            rewire(inner, wanted, change, ports)
            node.node_tree = inner
            Graph(tree).feed_all(node, {port.name: supply(port.name) for port in ports})


def all_nodes(tree: bpy.types.NodeTree | None) -> Iterator[bpy.types.Node]:
    if tree is None:
        return
    for node in tree.nodes:
        yield node
        if node.type == "GROUP":
            yield from all_nodes(node.node_tree)


def replace_output(socket: bpy.types.NodeSocket, make: Callable[[Value], Value]) -> None:
    """Make all that reads `socket` read make(socket) instead."""
    readers = [link.to_socket for link in socket.links if not link.is_muted]
    if readers:
        value = make(Value(socket))
        for reader in readers:
            value.graph.feed(reader, value)


def uv_map_read_by(node: bpy.types.Node, maps: Sequence[str] = ()) -> str | None:
    """Name the UV map that a node reads by itself: "" for the default one, or None for none."""
    if node.type == "TEX_IMAGE":
        return "" if source_of(node.inputs["Vector"]) is None else None
    if node.type == "TEX_COORD":
        return "" if node.outputs["UV"].is_linked else None
    if node.type == "UVMAP":
        return str(node.uv_map)
    return (
        str(node.attribute_name)
        if node.type == "ATTRIBUTE" and node.attribute_name in maps
        else None
    )


def replace_uvs(node: bpy.types.Node, make: Callable[[Value], Value]) -> None:
    """Make a node that reads UVs by itself use make(uvs) instead."""
    if node.type == "TEX_IMAGE":
        g = Graph(node.id_data)
        own = g.node("UVMap", location=(node.location.x - 400, node.location.y))
        g.feed(node.inputs["Vector"], make(own))
        return
    outputs = ("Vector", "Color") if node.type == "ATTRIBUTE" else ("UV",)
    for name in outputs:
        replace_output(node.outputs[name], make)


def is_tangent_normal_map(node: bpy.types.Node) -> bool:
    return bool(node.type == "NORMAL_MAP" and node.space == "TANGENT")


def green_sign(normal_map: bpy.types.Node) -> float:
    return -1.0 if getattr(normal_map, "convention", "") == "DIRECTX" else 1.0


def input_of(socket: bpy.types.NodeSocket) -> Value | float | Sequence[float]:
    value = socket.default_value
    return source_of(socket) or (value if isinstance(value, float) else tuple(value)[:3])
