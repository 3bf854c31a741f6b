"""Showing a layer stack over an object's materials."""

import bpy

from ..blender_io.material_content import is_placeholder, outline
from ..blender_io.meshes.attributes import main_slot
from ..blender_io.nodes.graph import Graph, Value, source_of
from ..stand_ins.effects import Effect
from ..stand_ins.slots import own_materials
from .model import hides_the_ground, layers_of, settings_of


class StackEffect(Effect):
    mark = "stack"

    def group_of(self, obj: bpy.types.Object) -> bpy.types.NodeTree | None:
        return obj.texassist.stack

    def label(self, group: bpy.types.NodeTree) -> str:
        return str(group.name)

    def is_opaque(self, group: bpy.types.NodeTree) -> bool:
        return hides_the_ground(group)

    def shows_in_slots(self, obj: bpy.types.Object, group: bpy.types.NodeTree) -> list[bool]:
        """Leave a terrain out of the slots of the artist's other materials, such as a road's."""
        if not hides_the_ground(group):
            return super().shows_in_slots(obj, group)
        main = main_slot(obj)
        of_layers = {layer.material for layer in layers_of(group)}
        return [
            own is None or slot == main or own in of_layers or is_placeholder(own)
            for slot, own in enumerate(own_materials(obj))
        ]

    def wire(self, tree: bpy.types.NodeTree, group: bpy.types.NodeTree) -> None:
        g = Graph(tree)
        for output in {tree.get_output_node(engine) for engine in ("CYCLES", "EEVEE")} - {None}:
            surface = source_of(output.inputs["Surface"])
            displacement = source_of(output.inputs["Displacement"])
            layers = g.group(group, {0: surface, 1: displacement})
            layers.node.location = output.location
            output.location.x += 260
            g.feed(output.inputs["Surface"], layers)

    def update(self, stand_in: bpy.types.Material, group: bpy.types.NodeTree) -> None:
        """Link Displacement once a layer has some. The link alone triples the cost of shading."""
        if not settings_of(group).is_displaced:
            return
        tree = stand_in.node_tree
        was_untouched = stand_in.texassist.made_as == outline(tree)
        for link in list(tree.links):
            is_last = link.to_node.type == "OUTPUT_MATERIAL" and link.to_socket.name == "Surface"
            if is_last and getattr(link.from_node, "node_tree", None) == group:
                displacement = Value(link.from_node.outputs[1])
                Graph(tree).feed(link.to_node.inputs["Displacement"], displacement)
        for layer in layers_of(group):
            if layer.material and layer.material.displacement_method != "BUMP":
                stand_in.displacement_method = layer.material.displacement_method
                break
        if was_untouched:
            stand_in.texassist.made_as = outline(tree)
