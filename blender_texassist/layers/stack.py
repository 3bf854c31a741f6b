"""The node group of a layer stack: a row of nodes for each layer.

The sliders are the inputs of its nodes, so they are live, take keyframes and need no add-on.
Rewiring keeps those nodes, which are found by name, and any that the artist added.
"""

from collections.abc import Mapping

import bpy

from ..blender_io import stored
from ..blender_io.nodes.arranging import arrange
from ..blender_io.nodes.copying import LOOK_PORTS, is_displaced, remove_unused_copies
from ..blender_io.nodes.graph import (
    Graph,
    GroupMaker,
    Port,
    Value,
    group_input,
    group_kind,
    group_output,
    new_group,
    private_group,
    shared_group,
)
from .blending import BLENDS, isolines
from .mapping import mapped_group
from .masks import MASKS, NOISE, SPREAD, Mask, Sliders
from .model import Field, Layer, field_of, layers_of, settings_of, shown_layers

ISOLINES = "Isolines"
_COLUMN, _ROW = 230, 520


@shared_group(
    "Mapping",
    Port("Direction", "Vector"),
    Port("Tile Size", "Float", 2.0, "The width that one UV square covers", "DISTANCE", (1e-6, 1e9)),
    Port("Speed", "Float", 0.1, "How far it flows in a second", "DISTANCE", (-1e9, 1e9)),
    Port("Time"),
)
def _mapping(_g: Graph, given: Value) -> dict[str, Value]:
    flow = given["Direction"] * given["Speed"]
    return {"Tile Size": given["Tile Size"], "Flow": flow, "Time": given["Time"]}


@shared_group(
    "Growth", Port("Growth", "Float", 1.0, "Scales the reach of all the fronts", "", (0.0, 1e9))
)
def _growth(_g: Graph, given: Value) -> dict[str, Value]:
    return {"Growth": given["Growth"]}


def growth_node(field: Field) -> bpy.types.Node:
    tree = field.id_data
    name = f"{field.number} Growth"
    if name not in tree.nodes:
        Graph(tree).group(_growth()).node.name = name
    return tree.nodes[name]


def farthest_shown(field: Field) -> float:
    """Return a distance past all that the field's fronts can show, noise and softness included."""
    if field.show_isolines:
        return stored.UNREACHED
    growth = growth_node(field).inputs[0].default_value
    farthest = 0.0
    for layer in layers_of(field.id_data):
        if layer.field != field.number:
            continue
        masks = masks_of(layer)
        extent = 0.0
        if SPREAD in masks:
            front = masks[SPREAD].inputs
            extent += growth * front["Reach"].default_value + front["Softness"].default_value
        if NOISE in masks:
            noise = masks[NOISE].inputs
            extent += 2 * noise["Amount"].default_value * noise["Size"].default_value
        farthest = max(farthest, 1.1 * extent)
    return farthest


def new_stack(name: str) -> bpy.types.NodeTree:
    tree = new_group(name, LOOK_PORTS, LOOK_PORTS)
    tree.texassist.version = stored.VERSION
    return tree


def slider_node(layer: Layer, name: str) -> bpy.types.Node:
    """Find a layer's node by the name of a mask, "Mapping" or "Blend". It may be missing."""
    return layer.id_data.nodes.get(f"{layer.number} {name}")


def sliders(node: bpy.types.Node) -> list[bpy.types.NodeSocket]:
    return [socket for socket in node.inputs if not socket.hide_value]


def set_sliders(layer: Layer, name: str, make: GroupMaker, values: Mapping[str, object]) -> None:
    """Set the inputs of one of a layer's nodes, which is added if need be.

    A new node shows once the stack is rewired.
    """
    g = Graph(layer.id_data)
    node = slider_node(layer, name)
    if node is None:
        node = g.group(make()).node
        node.name = f"{layer.number} {name}"
        node.label = name
        node.show_options = False
        node.select = False
    g.feed_all(node, values)


def set_mask(layer: Layer, mask: Mask, values: Sliders) -> None:
    set_sliders(layer, mask.name, mask.group, values)


def set_mapping(layer: Layer, values: Mapping[str, object]) -> None:
    set_sliders(layer, "Mapping", _mapping, values)


def masks_of(layer: Layer) -> dict[Mask, bpy.types.Node]:
    """Return the masks that a layer has, with their nodes, in the order of the chain."""
    return {mask: node for mask in MASKS if (node := slider_node(layer, mask.name)) is not None}


def read_field(g: Graph, field: Field) -> tuple[Value, Value]:
    """Distance and flow direction: from the image on large faces, else from the vertices."""
    distance = g.attribute(stored.DISTANCE.format(field.number))["Fac"]
    flow = g.attribute(stored.FLOW.format(field.number))["Vector"]
    if field.image is None:
        return distance, flow
    place = g.attribute(stored.ATLAS.format(field.number))["Vector"]
    texel = g.node("TexImage", {"Vector": place}, image=field.image, extension="EXTEND")
    in_image = place.parts()[2] > 0.5
    return g.mix(in_image, distance, texel["Alpha"]), g.mix(in_image, flow, texel)


def field_node(tree: bpy.types.NodeTree, number: int) -> bpy.types.Node:
    return tree.nodes[f"Field {number}"]


def _field_group(field: Field) -> bpy.types.NodeTree:
    tree = private_group(field.name, (), (Port("Distance"), Port("Flow", "Vector")))
    g = Graph(tree)
    g.feed_all(group_output(tree), dict(enumerate(read_field(g, field))))
    arrange(tree)
    return tree


def rewire_stack(tree: bpy.types.NodeTree) -> None:
    """Make the nodes match the list of layers, with fresh copies of their materials."""
    settings = settings_of(tree)
    numbers = {str(x.number) for x in (*settings.layers, *settings.fields)}
    tree.links.clear()
    for node in list(tree.nodes):
        owner = node.name.split()[0]
        is_orphan = _has_sliders(node) and owner.isdigit() and owner not in numbers
        if is_orphan or stored.PRIVATE in node:
            tree.nodes.remove(node)
    remove_unused_copies()
    kept = set(tree.nodes)
    _wire_layers(tree)
    for node in set(tree.nodes) - kept:
        node.select = False
        if not _has_sliders(node):
            node[stored.PRIVATE] = stored.VERSION


def _has_sliders(node: bpy.types.Node) -> bool:
    return bool(group_kind(getattr(node, "node_tree", None)))


def _wire_layers(tree: bpy.types.NodeTree) -> None:
    settings = settings_of(tree)
    g = Graph(tree)
    last = len(settings.layers) - 1
    fields = {x.number: g.group(_field_group(x)) for x in settings.fields}
    for place, field in enumerate(settings.fields):
        node = fields[field.number].node
        x = _COLUMN * (last - 11)
        y = -_ROW * last + 320 * place
        node.name = f"Field {field.number}"
        node.label = field.name
        node.location = (x, y)
        growth_node(field).location = x, y - 150
    below = group_input(tree)
    below.node.location = -_COLUMN, 200
    state = None
    displaced = False
    shown = shown_layers(tree)
    for row, layer in enumerate(settings.layers):
        nodes: list[bpy.types.Node] = []
        if layer in shown:
            nodes = _wire_layer(layer, fields.get(layer.field))
            look, blend = nodes[-2:]
            g.feed_all(blend, {"Below": below, "Below Displacement": below[1], "State": state})
            below, state = Value(blend.outputs[0]), Value(blend.outputs["State"])
            displaced |= is_displaced(look.node_tree)
        _place_row(layer, row, nodes)
    settings.is_displaced = displaced
    end = group_output(tree)
    end.location = _COLUMN * (last + 3), -_ROW * last
    g.feed_all(end, {"Shader": below, "Displacement": below[1]})
    if settings.fields:
        isoline_node(tree).location = end.location.x - 1.5 * _COLUMN, end.location.y + 220
    if viewed := next((x for x in settings.fields if x.show_isolines), None):
        g.feed_all(lines := isoline_node(tree), {"Below": below, "Distance": fields[viewed.number]})
        g.feed(end.inputs["Shader"], Value(lines.outputs[0]))


def isoline_node(tree: bpy.types.NodeTree) -> bpy.types.Node:
    if ISOLINES not in tree.nodes:
        Graph(tree).group(isolines()).node.name = ISOLINES
    return tree.nodes[ISOLINES]


def _wire_masks(layer: Layer, field: Value | None) -> tuple[list[bpy.types.Node], Value | None]:
    """Chain a layer's masks. Return their nodes from left to right, and the end of the chain."""
    g = Graph(layer.id_data)
    masks = masks_of(layer)
    nodes = []
    chain = None
    if NOISE in masks:
        # A front stays on its surface when that moves, and terrain noise carries on across tiles.
        sticks = SPREAD in masks and field is not None
        place = g.attribute(stored.SOLVED_POSITION)["Vector"] if sticks else g.geometry("Position")
        g.feed(masks[NOISE].inputs["Position"], place)
        for socket in place.node.outputs:
            socket.hide = not socket.is_linked
        nodes.append(place.node)
    for node in masks.values():
        g.feed(node.inputs["Mask"], chain)
        chain = Value(node.outputs["Mask"])
        nodes.append(node)
    if SPREAD in masks:
        shift = Value(masks[NOISE].outputs["Shift"]) if NOISE in masks else None
        g.feed_all(masks[SPREAD], {"Distance": field or stored.UNREACHED, "Shift": shift})
        if own := field_of(layer):
            g.feed(masks[SPREAD].inputs["Growth"], Value(growth_node(own).outputs[0]))
    return nodes, chain


def _wire_layer(layer: Layer, field: Value | None) -> list[bpy.types.Node]:
    """Wire a layer, and return its nodes from left to right. The last two are look and blend."""
    g = Graph(layer.id_data)
    assert layer.material is not None
    nodes, chain = _wire_masks(layer, field)
    paint = g.attribute(stored.PAINT.format(layer.number))["Fac"] if layer.is_painted else None
    if paint is not None:
        nodes.append(paint.node)

    flows = layer.flows and field is not None
    look = g.group(mapped_group(layer.material, layer.mapping, flows=flows))
    look.node.label = layer.material.name
    if look.node.inputs:
        set_mapping(layer, {"Direction": field["Flow"] if field else None})
        nodes.append(mapping := slider_node(layer, "Mapping"))
        g.feed_all(look.node, {x.name: Value(x) for x in mapping.outputs})
        if flows:
            _drive_by_time(mapping.inputs["Time"])
    set_sliders(layer, "Blend", BLENDS[layer.blend], {})
    blend = slider_node(layer, "Blend")
    blend.node_tree = BLENDS[layer.blend]()
    blend.label = layer.blend.title()
    g.feed_all(blend, {"Shader": look, "Displacement": look[1], "Mask": chain, "Paint": paint})
    return [*nodes, look.node, blend]


def _drive_by_time(socket: bpy.types.NodeSocket) -> None:
    render = bpy.context.scene.render
    # Blender works out so simple an expression itself, even where scripts are off.
    socket.driver_add(
        "default_value"
    ).driver.expression = f"frame / {render.fps / render.fps_base:g}"


def _place_row(layer: Layer, row: int, wired: list[bpy.types.Node]) -> None:
    """The rows step to the right, so that the wires between layers run forwards."""
    tree = layer.id_data
    frame = tree.nodes.new("NodeFrame")
    frame.label = layer.material.name if layer.material else "No material"
    idle = [x for x in tree.nodes if x.name.startswith(f"{layer.number} ") and x not in wired]
    for place, node in enumerate(reversed([*idle, *wired])):
        node.parent = frame
        node.location = (_COLUMN * (row - place), -_ROW * row)
