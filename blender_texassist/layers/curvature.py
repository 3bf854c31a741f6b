"""Geometry Nodes that measure curvature, which EEVEE has no shader node for."""

from ..blender_io import stored
from ..blender_io.nodes.attribute_nodes import named, with_attribute
from ..blender_io.nodes.graph import Graph, Port, Value, shared_group


@shared_group(stored.CURVATURE_GROUP, Port("Geometry", "Geometry"), kind="Geometry")
def measure_curvature(g: Graph, given: Value) -> dict[str, Value]:
    """How fast the normal turns along the edges, in world space: positive on a ridge."""
    own = g.node("GeometryNodeObjectInfo", {"Object": g.node("GeometryNodeSelfObject")})
    scale = own["Scale"]
    unturn = g.node("FunctionNodeInvertRotation", {0: own["Rotation"]})
    seam = g.node(
        "FunctionNodeRotateVector", {0: named(g, stored.SEAM_NORMAL, "FLOAT_VECTOR"), 1: unturn}
    )
    normal = g.math("NORMALIZE", g.node("GeometryNodeInputNormal") / scale) + seam
    edge = g.node("GeometryNodeInputMeshEdgeVertices")
    first, second = (
        g.node(
            "GeometryNodeFieldAtIndex",
            {"Index": edge[end], "Value": normal},
            data_type="FLOAT_VECTOR",
            domain="POINT",
        )
        for end in (0, 1)
    )
    step = (edge[3] - edge[2]) * scale
    bend = g.math("DOT_PRODUCT", second - first, step) / g.math("DOT_PRODUCT", step, step)
    on_edges = g.node("GeometryNodeFieldOnDomain", {0: bend}, domain="EDGE")
    smooth = g.node("GeometryNodeBlurAttribute", {"Value": on_edges, "Iterations": 2})
    total = smooth + named(g, stored.SEAM_CURVATURE)
    return {"Geometry": with_attribute(given, stored.CURVATURE, total, "FLOAT")}
