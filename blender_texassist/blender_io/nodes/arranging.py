"""Placing nodes so that a tree reads from left to right."""

from collections import defaultdict
from graphlib import TopologicalSorter

import bpy

_COLUMN, _GAP = 300, 30


def node_height(node: bpy.types.Node) -> float:
    """An estimate: Blender knows only once it has drawn the node."""
    sockets = [x for x in (*node.inputs, *node.outputs) if x.enabled and not x.hide]
    unfolded = sum(
        x.type == "VECTOR" and not (x.is_output or x.is_linked or x.hide_value) for x in sockets
    )
    extra = {"TEX_IMAGE": 190, "VALTORGB": 130, "TEX_NOISE": 70, "TEX_VORONOI": 70}.get(
        node.type, 0
    )
    return min(80 + 22 * len(sockets) + 62 * unfolded + extra, 400)


def arrange(tree: bpy.types.NodeTree) -> None:
    """Place each node one column before the first that needs it."""
    readers: dict[str, list[str]] = {node.name: [] for node in tree.nodes}
    for link in tree.links:
        readers[link.from_node.name].append(link.to_node.name)
    column: dict[str, int] = {}
    filled: dict[int, float] = defaultdict(float)
    for name in TopologicalSorter(readers).static_order():
        column[name] = max((column[x] + 1 for x in readers[name]), default=0)
        node = tree.nodes[name]
        if node.type in {"NEW_GEOMETRY", "TEX_COORD"}:
            for socket in node.outputs:
                socket.hide = not socket.is_linked
        node.location = -_COLUMN * column[name], -filled[column[name]]
        filled[column[name]] += node_height(node) + _GAP
