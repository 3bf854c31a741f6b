"""Giving objects the stand-in materials that show their layer stack and their stretch offsets."""

from collections.abc import Iterable

import bpy
import numpy as np

from ..blender_io import stored
from ..blender_io.material_content import is_placeholder, node_tree, outline
from ..blender_io.meshes.attributes import faces_of
from ..blender_io.nodes.copying import (
    has_nodes,
    material_output,
    plain_shader,
    remove_unused_copies,
)
from ..blender_io.nodes.graph import Graph, Value, source_of
from ..layers.stack import hides_the_ground
from ..stretch.offset_nodes import wire_offsets
from .slots import Material, is_stand_in, own_materials, show_stand_ins

# The artist's material, the stack over it, and the group of offsets that it reads.
Recipe = tuple[Material, bpy.types.NodeTree | None, bpy.types.NodeTree | None]


def members(stack: bpy.types.NodeTree) -> list[bpy.types.Object]:
    return [x for x in bpy.context.scene.objects if x.texassist.stack == stack and x.type == "MESH"]


def main_slot(obj: bpy.types.Object) -> int:
    """The slot that most faces are in."""
    slots = faces_of(obj.data).read(stored.SLOT).clip(0, max(len(obj.data.materials) - 1, 0))
    return int(np.bincount(slots, minlength=1).argmax())


def _recipes(obj: bpy.types.Object) -> list[Recipe | None]:
    stack, offsets = obj.texassist.stack, obj.texassist.stretch.offsets
    is_terrain = stack is not None and hides_the_ground(stack)
    main = main_slot(obj) if is_terrain else -1
    recipes: list[Recipe | None] = []
    for index, own in enumerate(own_materials(obj)):
        over, beneath = stack, obj.data.materials[index] if obj.data.materials else None
        if is_terrain:  # other materials, such as a road's, are the artist's and stay in view
            is_layer = any(layer.material == own for layer in stack.texassist.layers)
            if own is None or index == main or is_layer or is_placeholder(own):
                recipes.append((None if own == beneath else own, stack, None))
                continue
            over = None
        recipes.append((own, over, offsets) if over or offsets else None)
    return recipes


def _recipe_of(material: bpy.types.Material) -> Recipe:
    marks = material.texassist
    return marks.stands_for, marks.stack, marks.offsets


def dress(objects: Iterable[bpy.types.Object], *, afresh: bool = False) -> None:
    """With `afresh`, the artist's materials are copied again."""
    objects = list(objects)
    before = {x.material for obj in objects for x in obj.material_slots if is_stand_in(x.material)}
    made = {
        _recipe_of(x): x
        for x in bpy.data.materials
        if is_stand_in(x) and x.is_editable and not (afresh and x.texassist.stands_for)
    }
    used: dict[Recipe, bpy.types.Material] = {}
    for obj in objects:
        recipes = _recipes(obj)
        for recipe in filter(None, recipes):
            made[recipe] = made.get(recipe) or _make(*recipe)
            used[recipe] = made[recipe]
        show_stand_ins(obj, [recipe and made[recipe] for recipe in recipes])
    for (_, stack, _), material in used.items():
        _pass_displacement(material)
        # Terrain is the artist's choice for a face. A spread over no material leaves it a target.
        material.texassist.role = "LOCAL" if stack and hides_the_ground(stack) else "PLACEHOLDER"
    for material in [x for x in before if not x.users]:
        _retire(material)
    for recipe, material in used.items():  # its forerunner had the name until now
        if material not in before and material.name.startswith(f"{_name(*recipe)}."):
            material.rename(_name(*recipe))
    remove_unused_copies()


def is_dressed(obj: bpy.types.Object) -> bool:
    return bool(obj.texassist.stack or obj.texassist.stretch.offsets)


def _retire(material: bpy.types.Material) -> None:
    """One that the artist has worked on is kept, as an ordinary material."""
    if material.texassist.made_as == outline(material.node_tree):
        bpy.data.materials.remove(material)
        return
    material.property_unset("texassist")
    material.name, material.use_fake_user = f"{material.name} (edited)", True


def _name(
    own: Material, stack: bpy.types.NodeTree | None, offsets: bpy.types.NodeTree | None
) -> str:
    parts = own and own.name, stack and stack.name, offsets and "Rigid"
    return " + ".join(filter(None, parts))


def _make(
    own: Material, stack: bpy.types.NodeTree | None, offsets: bpy.types.NodeTree | None
) -> bpy.types.Material:
    material = own.copy() if own else bpy.data.materials.new("Stand-in")
    material.name, material.use_fake_user = _name(own, stack, offsets), False
    marks, was_plain = material.texassist, own is not None and not has_nodes(own)
    marks.is_stand_in = True
    marks.stands_for, marks.stack, marks.offsets = own, stack, offsets
    g = Graph(tree := node_tree(material))
    if own is not None and was_plain:
        tree.nodes.clear()
        tree.links.new(
            plain_shader(g, own).socket, tree.nodes.new("ShaderNodeOutputMaterial").inputs[0]
        )
    if material_output(tree) is None:
        tree.nodes.new("ShaderNodeOutputMaterial")
    if offsets is not None:
        wire_offsets(tree, offsets)
    for output in {tree.get_output_node(x) for x in ("CYCLES", "EEVEE")} - {None} if stack else ():
        ground = {x: source_of(output.inputs[y]) for x, y in enumerate(("Surface", "Displacement"))}
        layers = g.group(stack, ground)
        layers.node.location = output.location
        output.location.x += 260
        g.feed(output.inputs["Surface"], layers)
    marks.made_as = outline(tree)
    return material


def _pass_displacement(material: bpy.types.Material) -> None:
    """Only where a layer has some, since a linked Displacement triples the cost of shading."""
    marks, tree = material.texassist, material.node_tree
    if marks.stack is None or not marks.stack.texassist.is_displaced:
        return
    was_untouched = marks.made_as == outline(tree)
    for link in list(tree.links):
        is_last = link.to_node.type == "OUTPUT_MATERIAL" and link.to_socket.name == "Surface"
        if is_last and getattr(link.from_node, "node_tree", None) == marks.stack:
            Graph(tree).feed(link.to_node.inputs["Displacement"], Value(link.from_node.outputs[1]))
    layers = (x.material for x in marks.stack.texassist.layers if x.material)
    if method := next(
        (x.displacement_method for x in layers if x.displacement_method != "BUMP"), None
    ):
        material.displacement_method = method
    if was_untouched:
        marks.made_as = outline(tree)
