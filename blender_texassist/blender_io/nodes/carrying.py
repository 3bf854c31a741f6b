"""Geometry Nodes that put stored values on a mesh after its modifiers."""

import zlib
from collections.abc import Sequence
from functools import partial

import bpy

from .. import stored
from .attribute_nodes import named, with_attribute
from .graph import Graph, Port, Value, shared_group

_GEOMETRY = Port("Geometry", "Geometry")


@shared_group("Anchor", _GEOMETRY, kind="Geometry")
def anchor(g: Graph, given: Value) -> dict[str, Value]:
    """Notes where each point is before the mesh is posed."""
    position = g.node("GeometryNodeInputPosition")
    return {"Geometry": with_attribute(given, stored.ANCHOR, position, "FLOAT_VECTOR")}


CARRY = "Carry "  # starts the kind of each such group
Carried = tuple[str, str, str]  # an attribute's name, type and domain


def carrying_group(attributes: Sequence[Carried]) -> bpy.types.NodeTree:
    """Copies a carrier's attributes: by index, or by place at another level of subdivision."""
    name = f"{CARRY}{zlib.crc32(repr(attributes).encode()):08x}"
    declare = shared_group(name, _GEOMETRY, Port("Carrier", "Object"), kind="Geometry")
    return declare(partial(_carry, attributes))()


def _carry(attributes: Sequence[Carried], g: Graph, mesh: Value) -> dict[str, Value]:
    source = g.node("GeometryNodeObjectInfo", {"Object": mesh["Carrier"]})["Geometry"]
    counts = [g.node("GeometryNodeAttributeDomainSize", {0: x}) for x in (mesh, source)]
    is_alike = g.node(
        "FunctionNodeCompare", {"A": counts[0], "B": counts[1]}, data_type="INT", operation="EQUAL"
    )
    unposed = named(g, stored.ANCHOR, "FLOAT_VECTOR")
    place = g.mix(unposed["Exists"], g.node("GeometryNodeInputPosition"), unposed)
    index = g.node("GeometryNodeInputIndex")
    for name, kind, domain in attributes:
        inputs = {0: source, "Value": named(g, name, kind)}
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
        mesh = with_attribute(mesh, name, value, kind, domain)
    return {"Geometry": mesh}


def carried_attributes(mesh: bpy.types.Mesh) -> list[Carried]:
    return sorted(
        (x.name, x.data_type, x.domain) for x in mesh.attributes if x.name.startswith("texassist_")
    )


def _carrier_input(modifier: bpy.types.Modifier) -> str:
    return str(modifier.node_group.interface.items_tree["Carrier"].identifier)


def carrier_of(modifier: bpy.types.Modifier) -> bpy.types.Object:
    if hasattr(modifier, "properties"):  # since Blender 5.2
        return getattr(modifier.properties.inputs, _carrier_input(modifier)).value
    return modifier[_carrier_input(modifier)]


def set_carrier(modifier: bpy.types.Modifier, carrier: bpy.types.Object | None) -> None:
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, _carrier_input(modifier)).value = carrier
    else:
        modifier[_carrier_input(modifier)] = carrier
    modifier.id_data.update_tag()
