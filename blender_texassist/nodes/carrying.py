"""Geometry Nodes that put stored values on a mesh after its modifiers."""

import bpy

from ..scene import stored
from .graph import Graph, Port, Value, group_input, group_output, new_group, shared_group
from .layout import arrange
from .terrain_geometry import named, with_attribute

_GEOMETRY = Port("Geometry", "Geometry")


@shared_group("Anchor", _GEOMETRY, kind="Geometry")
def anchor(g: Graph, given: Value) -> dict[str, Value]:
    """Notes where each point is before the mesh is posed."""
    position = g.node("GeometryNodeInputPosition")
    return {"Geometry": with_attribute(given, stored.ANCHOR, position, "FLOAT_VECTOR")}


def carrying_group(carrier: bpy.types.Object) -> bpy.types.NodeTree:
    """Copies the carrier's attributes: by index, or by place at another level of subdivision."""
    tree = new_group(f".{carrier.name}", [_GEOMETRY], [_GEOMETRY], "Geometry")
    tree[stored.PRIVATE] = stored.VERSION
    g, mesh = Graph(tree), group_input(tree)
    source = g.node("GeometryNodeObjectInfo", {"Object": carrier})["Geometry"]
    counts = [g.node("GeometryNodeAttributeDomainSize", {0: x}) for x in (mesh, source)]
    is_alike = g.node(
        "FunctionNodeCompare", {"A": counts[0], "B": counts[1]}, data_type="INT", operation="EQUAL"
    )
    unposed = named(g, stored.ANCHOR, "FLOAT_VECTOR")
    place = g.mix(unposed["Exists"], g.node("GeometryNodeInputPosition"), unposed)
    index = g.node("GeometryNodeInputIndex")
    for attribute in carried_attributes(carrier.data):
        kind, domain = attribute.data_type, attribute.domain
        inputs = {0: source, "Value": named(g, attribute.name, kind)}
        exact = g.node(
            "GeometryNodeSampleIndex", inputs | {"Index": index}, data_type=kind, domain=domain
        )
        near = None  # places in an atlas mean nothing between the faces that they were made for
        if domain != "CORNER":
            near = g.node(
                "GeometryNodeSampleNearestSurface",
                inputs | {"Sample Position": place},
                data_type=kind,
            )
        choices = {"Switch": is_alike, "False": near, "True": exact}
        value = g.node("GeometryNodeSwitch", choices, input_type=kind.removeprefix("FLOAT_"))
        mesh = with_attribute(mesh, attribute.name, value, kind, domain)
    g.feed(group_output(tree).inputs[0], mesh)
    arrange(tree)
    return tree


def carried_attributes(mesh: bpy.types.Mesh) -> list[bpy.types.Attribute]:
    return [x for x in mesh.attributes if x.name.startswith("texassist_")]


def carrier_of(tree: bpy.types.NodeTree | None) -> bpy.types.Object | None:
    nodes = tree.nodes if tree is not None and stored.PRIVATE in tree else ()
    return next((x.inputs[0].default_value for x in nodes if x.type == "OBJECT_INFO"), None)
