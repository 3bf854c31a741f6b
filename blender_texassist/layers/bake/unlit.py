"""The colour of a material, without light: what a colour bake records."""

import bpy

from ...blender_io.nodes.graph import Graph
from ...blender_io.nodes.rerouting import input_of, replace_output, rewire


def colour_input(node: bpy.types.Node) -> bpy.types.NodeSocket | None:
    """Return a shader node's colour socket, or None for any other node."""
    if node.type == "GROUP" or not node.outputs or node.outputs[0].type != "SHADER":
        return None
    return next((x for x in node.inputs if x.type == "RGBA" and x.enabled), None)


def make_unlit(tree: bpy.types.NodeTree) -> None:
    """Swap each shader of a copied tree for an emission of its colour."""

    def swap(node: bpy.types.Node, _supply: object) -> None:
        glow = Graph(node.id_data).node("Emission", {"Color": input_of(colour_input(node))})
        replace_output(node.outputs[0], lambda _: glow)

    rewire(tree, lambda node: colour_input(node) is not None, swap)
