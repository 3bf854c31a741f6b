"""Laying one layer over those below it.

Each layer is mixed in by one factor, so the weights sum to 1 whatever the masks are. Along the
layers runs a vector of (the sum of the sharing weights, the least miss, the most paint).
"""

from ..blender_io.nodes.graph import Graph, Port, Value, shared_group

_PORTS = (
    Port("Below", "Shader"),
    Port("Below Displacement", "Vector"),
    Port("State", "Vector", (0.0, 1e30, 0.0)),
    Port("Shader", "Shader"),
    Port("Displacement", "Vector"),
    Port("Mask", "Vector", (1.0, 0.0, 0.0)),
    Port("Paint"),
    Port("Strength", "Float", 1.0, "Scales the layer's weight", "FACTOR", (0.0, 1.0)),
)


def _laid(given: Value, factor: Value, total: Value, least_miss: Value) -> dict[str, Value]:
    g = given.graph
    painted = given["State"].parts()[2]
    paint = (given["Paint"] * 1.0).clamped()
    factor = g.mix(paint, factor * (1.0 - painted), 1.0)
    return {
        "Shader": g.mix_shaders(factor, given["Below"], given["Shader"]),
        "Displacement": g.mix(factor, given["Below Displacement"], given["Displacement"]),
        "State": g.vector(total, least_miss, g.math("MAXIMUM", painted, paint)),
        "Factor": factor,
    }


@shared_group("Share", *_PORTS)
def share(g: Graph, given: Value) -> dict[str, Value]:
    weight, miss, _ = given["Mask"].parts()
    total, least_miss, _ = given["State"].parts()
    weight, miss = weight * given["Strength"], miss + (given["Strength"] < 1e-6) * 1e20
    total = total + weight
    factor = weight / total + (1.0 - (total > 0.0)) * (miss < least_miss)
    return _laid(given, factor, total, g.math("MINIMUM", miss, least_miss))


@shared_group("Cover", *_PORTS)
def cover(_g: Graph, given: Value) -> dict[str, Value]:
    total, least_miss, _ = given["State"].parts()
    return _laid(given, given["Mask"].parts()[0] * given["Strength"], total, least_miss)


@shared_group(
    "Isolines",
    Port("Below", "Shader"),
    Port("Distance"),
    Port("Spacing", "Float", 0.1, "The distance between lines", "DISTANCE", (1e-6, 1e9)),
)
def isolines(g: Graph, given: Value) -> dict[str, Value]:
    steps = given["Distance"] / given["Spacing"]
    colours = {0.0: (0.9, 0.05, 0.02), 0.3: (0.9, 0.7, 0.05), 0.6: (0.05, 0.6, 0.4)}
    colour = g.ramp(steps / 20.0, colours | {1.0: (0.03, 0.1, 0.7)})
    line = g.smoothstep(abs(g.math("FRACT", steps) - 0.5), 0.4, 0.46)
    shader = g.node("BsdfDiffuse", {"Color": g.mix(line, colour, (0.01, 0.01, 0.01), "RGBA")})
    return {"Shader": g.mix_shaders(steps < 1e5, given["Below"], shader)}


BLENDS = {"SHARE": share, "COVER": cover}
