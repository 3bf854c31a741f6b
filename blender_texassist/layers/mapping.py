"""A layer's material as it lies on the ground: by its own coordinates, projected, or flowing."""

import bpy

from ..blender_io.nodes.arranging import arrange
from ..blender_io.nodes.copying import LOOK_PORTS, as_group, is_displaced
from ..blender_io.nodes.graph import Graph, Port, Value, group_input, group_output, private_group
from ..blender_io.nodes.rerouting import (
    Supply,
    green_sign,
    input_of,
    is_tangent_normal_map,
    replace_output,
    replace_uvs,
    rewire,
    uv_map_read_by,
)
from .masks import ground_normal

_UV, _ACROSS, _UP, _DRIFT = (f"Layer {x}" for x in ("UV", "Across", "Up", "Drift"))
_FRAME = tuple(Port(name, "Vector") for name in (_UV, _ACROSS, _UP))
_SPATIAL = {"TEX_COORD": ("Object", "Generated"), "NEW_GEOMETRY": ("Position",)}
_PROCEDURAL = {"TEX_NOISE", "TEX_VORONOI", "TEX_WAVE", "TEX_MAGIC", "TEX_CHECKER", "TEX_GABOR"}
# The world axes that U and V follow, for a projection along Z, X and Y.
_AXES = {2: ((1, 0, 0), (0, 1, 0)), 0: ((0, 1, 0), (0, 0, 1)), 1: ((1, 0, 0), (0, 0, 1))}
_CYCLE_SECONDS = 2.0

Look = tuple[Value, Value]  # shader and displacement


def mapped_group(material: bpy.types.Material, mapping: str, *, flows: bool) -> bpy.types.NodeTree:
    """Make a node group that shows a material with this mapping.

    If it is projected or flows, its inputs are Tile Size, Flow and Time.
    """
    inner = as_group(material)
    if mapping == "OWN" and not flows:
        return inner
    if flows:
        rewire(inner, _reads_position, _let_drift, [Port(_DRIFT, "Vector")])
    if mapping != "OWN":
        rewire(inner, reads_uvs, _project, _FRAME)

    ports = [Port("Tile Size"), Port("Flow", "Vector"), Port("Time")]
    tree = private_group(f"{inner.name[1:]} mapped", ports, LOOK_PORTS)
    g = Graph(tree)
    given = group_input(tree)
    if flows:
        # Two copies slide downstream in turn, and each jumps back while it cannot be seen.
        phases = [g.math("FRACT", given["Time"] / _CYCLE_SECONDS + x) - 0.5 for x in (0.0, 0.5)]
        first, second = (
            _placed(given, inner, mapping, given["Flow"] * (x * _CYCLE_SECONDS)) for x in phases
        )
        shader, displacement = _mixed(abs(phases[0]) * 2.0, first, second)
    else:
        shader, displacement = _placed(given, inner, mapping, None)
    kept = displacement if is_displaced(inner) else None
    g.feed_all(group_output(tree), {"Shader": shader, "Displacement": kept})
    arrange(tree)
    return tree


def _mixed(factor: Value, a: Look, b: Look) -> Look:
    return factor.graph.mix_shaders(factor, a[0], b[0]), factor.graph.mix(factor, a[1], b[1])


def _placed(given: Value, inner: bpy.types.NodeTree, mapping: str, drift: Value | None) -> Look:
    g = given.graph
    inputs = {} if drift is None else {_DRIFT: drift}
    if mapping == "OWN":
        shader = g.group(inner, inputs)
        return shader, shader[1]
    position = g.geometry("Position")
    x, y, z = ((position if drift is None else position - drift) / given["Tile Size"]).parts()

    def along(axis: int, u: Value, v: Value) -> Look:
        frame = dict(zip((_UV, _ACROSS, _UP), (g.vector(u, v, 0.0), *_AXES[axis]), strict=True))
        shader = g.group(inner, inputs | frame)
        return shader, shader[1]

    if mapping == "TOP":
        return along(2, x, y)
    # Most ground faces one axis enough to need one projection only, which renderers make use of.
    weights = [g.math("MAXIMUM", abs(part) - 0.5, 0.0) for part in ground_normal(g).parts()]
    sides = weights[0] + weights[1]
    walls = _mixed(weights[1] / sides, along(0, y, z), along(1, x, z))
    return _mixed(sides / (sides + weights[2]), along(2, x, y), walls)


def reads_uvs(node: bpy.types.Node) -> bool:
    return uv_map_read_by(node) is not None or is_tangent_normal_map(node)


def _project(node: bpy.types.Node, supply: Supply) -> None:
    if not is_tangent_normal_map(node):
        replace_uvs(node, lambda _: supply(_UV))
        return
    g = Graph(node.id_data)
    colour = g.math("MULTIPLY_ADD", input_of(node.inputs["Color"]), (2.0,) * 3, (-1.0,) * 3)
    x, y, z = colour.parts()
    normal = g.geometry("Normal")
    tilt = supply(_ACROSS) * x + supply(_UP) * (y * green_sign(node))
    tilt = (tilt - normal * g.math("DOT_PRODUCT", tilt, normal)) * input_of(node.inputs["Strength"])
    replace_output(node.outputs[0], lambda _: g.math("NORMALIZE", normal * z + tilt))


def _reads_position(node: bpy.types.Node) -> bool:
    if node.type in _PROCEDURAL:
        return not node.inputs["Vector"].is_linked
    return any(node.outputs[name].is_linked for name in _SPATIAL.get(node.type, ()))


def _let_drift(node: bpy.types.Node, supply: Supply) -> None:
    g = Graph(node.id_data)
    drift = supply(_DRIFT)
    if node.type == "NEW_GEOMETRY":
        replace_output(node.outputs["Position"], lambda position: position - drift)
        return
    local = g.node("VectorTransform", {0: drift}, convert_from="WORLD", convert_to="OBJECT")
    if node.type in _PROCEDURAL:
        g.feed(node.inputs["Vector"], g.node("TexCoord")["Generated"] - local)
    for name in _SPATIAL.get(node.type, ()):
        replace_output(node.outputs[name], lambda position: position - local)
