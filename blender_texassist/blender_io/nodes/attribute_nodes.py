"""Reading and storing named attributes in Geometry Nodes."""

from .graph import Graph, Value


def named(g: Graph, name: str | Value, kind: str = "FLOAT") -> Value:
    return g.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)


def with_attribute(mesh: Value, name: str, value: Value, kind: str, domain: str = "POINT") -> Value:
    inputs = {"Geometry": mesh, "Name": name, "Value": value}
    return mesh.graph.node("GeometryNodeStoreNamedAttribute", inputs, data_type=kind, domain=domain)
