"""Reading a material's nodes as formulas, which bake many times faster than a renderer can.

The nodes are the only statement of how layers blend: a direct bake reads the very same ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import pi
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ...blender_io.nodes.copying import has_nodes, material_output
from ...blender_io.nodes.graph import find_socket, group_output
from ...engine.bake.formulas import Formula, Op
from .shading_inputs import NeedsRenderer, ShadingInputs
from .unlit import colour_input

Parts = Sequence[Formula]  # one for a number; three for a vector, a colour or a shader's colour
_LUMINANCE = (0.2126, 0.7152, 0.0722)
_RAMP_STEPS = 257


def _dot(a: Parts, b: Sequence[Any]) -> Formula:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _length(a: Parts) -> Formula:
    return _dot(a, a).then(Op.SQRT)


def normalized(a: Parts) -> Parts:
    return [x / _length(a) for x in a]


def transformed(matrix: Any, a: Parts) -> Parts:
    return [_dot(a, row) + (row[3] if len(row) > 3 else 0.0) for row in list(matrix)[:3]]


def _plain(op: Op, count: int) -> Callable[..., Formula]:
    return lambda *terms: terms[0].then(op, *terms[1:count])


_ARITHMETIC: dict[str, Callable[..., Formula]] = {
    **{x: _plain(Op[x], 2) for x in ("ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "POWER")},
    **{x: _plain(Op[x], 2) for x in ("MINIMUM", "MAXIMUM", "LESS_THAN")},
    **{x: _plain(Op[x], 1) for x in ("FLOOR", "ABSOLUTE", "SQRT", "ARCCOSINE", "SINE")},
    **dict.fromkeys(("FRACT", "FRACTION"), lambda a: a - a.then(Op.FLOOR)),
    "GREATER_THAN": lambda a, b: b.then(Op.LESS_THAN, a),
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "COSINE": lambda a: (a + pi / 2).then(Op.SINE),
}
_COLOUR_BLENDS: dict[str, Callable[..., Formula]] = {
    "MIX": lambda _a, b: b,
    **{x: _ARITHMETIC[x] for x in ("ADD", "SUBTRACT", "MULTIPLY")},
}


@dataclass(eq=False)
class Reader:
    """Reads one use of one tree. Raises NeedsRenderer at a node that it does not know."""

    inputs: ShadingInputs
    tree: bpy.types.NodeTree
    caller: tuple["Reader", bpy.types.Node] | None = None
    _known: dict[Any, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        live = (x for x in self.tree.links if x.is_valid and not x.is_muted)
        self._sources = {link.to_socket: link.from_socket for link in live}

    def _constant(self, value: Any) -> Parts:
        numbers = [value] if isinstance(value, int | float) else [*value, 0.0][:3]
        return [self.inputs.formulas.constant(float(x)) for x in numbers]

    def input(self, socket: bpy.types.NodeSocket) -> Parts:
        source = self._sources.get(socket)
        if source is None:
            return self._constant(getattr(socket, "default_value", (0.0, 0.0, 0.0)))
        parts = self.output(source)
        if socket.type in {"VECTOR", "RGBA", "SHADER"}:
            return list(parts) * (3 // len(parts))
        if len(parts) == 1:
            return parts
        return [_dot(parts, _LUMINANCE if source.type == "RGBA" else (1 / 3,) * 3)]

    def output(self, socket: bpy.types.NodeSocket) -> Parts:
        if socket not in self._known:
            self._known[socket] = self._read(socket.node, socket)
        return self._known[socket]

    def inside(self, node: bpy.types.Node) -> "Reader":
        if node not in self._known:
            self._known[node] = Reader(self.inputs, node.node_tree, (self, node))
        return self._known[node]

    def _read(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        if (colour := colour_input(node)) is not None and not node.mute:
            return self.input(colour)
        method = getattr(self, f"_read_{node.type.lower()}", None)
        mapping = getattr(node, "texture_mapping", None)
        _require(node, method is not None and not node.mute)
        _require(
            node,
            mapping is None
            or (*mapping.translation, *mapping.rotation, *mapping.scale) == (0,) * 6 + (1,) * 3,
        )
        return method(node, socket)  # type: ignore[misc]

    def _named(self, node: bpy.types.Node, name: str | int) -> Parts:
        return self.input(find_socket(node.inputs, name))

    def _all(self, node: bpy.types.Node) -> list[Parts]:
        return [self.input(x) for x in node.inputs if x.enabled]

    def _read_group(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        _require(node, node.node_tree is not None)
        return self.inside(node).input(
            find_socket(group_output(node.node_tree).inputs, socket.identifier)
        )

    def _read_group_input(self, _node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        assert self.caller is not None
        return self.caller[0]._named(self.caller[1], socket.identifier)

    def _read_reroute(self, node: bpy.types.Node, _socket: bpy.types.NodeSocket) -> Parts:
        return self._named(node, 0)

    def _read_value(self, _node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        return self._constant(socket.default_value)

    _read_rgb = _read_value

    def _read_combxyz(self, node: bpy.types.Node, _socket: bpy.types.NodeSocket) -> Parts:
        return [x[0] for x in self._all(node)]

    def _read_sepxyz(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        return [self._named(node, 0)["XYZ".index(socket.identifier)]]

    def _read_math(self, node: bpy.types.Node, _socket: bpy.types.NodeSocket) -> Parts:
        _require(node, node.operation in _ARITHMETIC)
        result = _ARITHMETIC[node.operation](*(x[0] for x in self._all(node)))
        return [result.clamped() if node.use_clamp else result]

    def _read_vect_math(self, node: bpy.types.Node, _socket: bpy.types.NodeSocket) -> Parts:
        given = self._all(node)
        match node.operation:
            case "NORMALIZE":
                return normalized(given[0])
            case "DOT_PRODUCT":
                return [_dot(given[0], given[1])]
            case "LENGTH":
                return [_length(given[0])]
            case "SCALE":
                return [x * given[1][0] for x in given[0]]
        _require(node, node.operation in _ARITHMETIC)
        return list(map(_ARITHMETIC[node.operation], *given))

    def _read_mix_shader(self, node: bpy.types.Node, _socket: bpy.types.NodeSocket) -> Parts:
        factor, a, b = self._all(node)
        return self.inputs.formulas.mix(factor[0].clamped(), a, b)

    def _read_mix(self, node: bpy.types.Node, _socket: bpy.types.NodeSocket) -> Parts:
        factor, a, b = self._all(node)
        is_colour = node.data_type == "RGBA"
        _require(node, len(factor) == 1 and (not is_colour or node.blend_type in _COLOUR_BLENDS))
        if is_colour:
            b = list(map(_COLOUR_BLENDS[node.blend_type], a, b))
        share = factor[0].clamped() if node.clamp_factor else factor[0]
        mixed = self.inputs.formulas.mix(share, a, b)
        return [x.clamped() for x in mixed] if is_colour and node.clamp_result else mixed

    def _read_map_range(self, node: bpy.types.Node, _socket: bpy.types.NodeSocket) -> Parts:
        is_smooth = node.interpolation_type == "SMOOTHSTEP"
        _require(
            node, node.data_type == "FLOAT" and (is_smooth or node.interpolation_type == "LINEAR")
        )
        value, low, high, start, end = (x[0] for x in self._all(node))
        share = (value - low) / (high - low)
        share = share.clamped() if node.clamp or is_smooth else share
        return [
            (share * share * (3.0 - share * 2.0) if is_smooth else share) * (end - start) + start
        ]

    def _read_mapping(self, node: bpy.types.Node, _socket: bpy.types.NodeSocket) -> Parts:
        _require(node, node.vector_type == "POINT" and not node.inputs["Rotation"].is_linked)
        vector, location, _, scale = self._all(node)
        turn = Matrix(Euler(node.inputs["Rotation"].default_value).to_matrix())
        turned = transformed(turn, [x * y for x, y in zip(vector, scale, strict=True)])
        return [x + y for x, y in zip(turned, location, strict=True)]

    def _read_valtorgb(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        _require(node, socket.identifier == "Color")
        ramp = node.color_ramp
        (factor,) = self._named(node, 0)
        table = np.array([ramp.evaluate(x) for x in np.linspace(0, 1, _RAMP_STEPS)], np.float32)
        place = (factor.clamped() * (_RAMP_STEPS - 1) + 0.5) / _RAMP_STEPS
        return self.inputs.table(table, place, blocky=ramp.interpolation == "CONSTANT")

    def _read_tex_image(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        _require(node, node.image is not None and node.projection == "FLAT")
        _require(
            node,
            node.interpolation in {"Linear", "Closest"} and node.extension in {"REPEAT", "EXTEND"},
        )
        is_linked = node.inputs["Vector"] in self._sources
        return self.inputs.image(
            node.image,
            self._named(node, "Vector") if is_linked else self.inputs.uv(""),
            alpha=socket.identifier == "Alpha",
            repeats=node.extension == "REPEAT",
            blocky=node.interpolation == "Closest",
        )

    def _read_tex_noise(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        _require(
            node, (node.noise_dimensions, node.noise_type, node.normalize) == ("3D", "FBM", True)
        )
        detail, distortion = node.inputs["Detail"], node.inputs["Distortion"]
        _require(node, socket.type == "VALUE" and node.inputs["Vector"] in self._sources)
        _require(node, not (detail.is_linked or distortion.is_linked or distortion.default_value))
        (scale,), (roughness,), (lacunarity,) = (
            self._named(node, x) for x in ("Scale", "Roughness", "Lacunarity")
        )
        place = self._named(node, "Vector")
        octaves = min(max(detail.default_value, 0.0), 15.0)
        (total,), (most,), (amplitude,) = map(self._constant, (0.0, 0.0, 1.0))
        results = []
        for _ in range(int(octaves) + 2):
            total += self.inputs.formulas.make(Op.PERLIN, *(x * scale for x in place)) * amplitude
            most = most + amplitude
            amplitude = amplitude * roughness
            scale = scale * lacunarity
            results.append(total / most * 0.5 + 0.5)
        return [results[-2] + (results[-1] - results[-2]) * (octaves % 1.0)]

    def _read_new_geometry(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        if socket.identifier == "Position":
            return transformed(self.inputs.matrix, self.inputs.attribute("position"))
        _require(node, socket.identifier == "Normal")
        return normalized(transformed(self.inputs.normal_matrix, self.inputs.normal()))

    def _read_tex_coord(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        if socket.identifier == "UV":
            return self.inputs.uv("")
        _require(node, socket.identifier == "Object" and node.object is None)
        return self.inputs.attribute("position")

    def _read_uvmap(self, node: bpy.types.Node, _socket: bpy.types.NodeSocket) -> Parts:
        return self.inputs.uv(node.uv_map)

    def _read_attribute(self, node: bpy.types.Node, socket: bpy.types.NodeSocket) -> Parts:
        _require(node, node.attribute_type == "GEOMETRY" and socket.identifier != "Alpha")
        parts = self.inputs.attribute(node.attribute_name)
        if socket.type != "VALUE":
            return list(parts) * (3 // len(parts))
        return parts if len(parts) == 1 else [_dot(parts, (1 / 3,) * 3)]


def _require(node: bpy.types.Node, is_known: bool) -> None:
    if not is_known:
        raise NeedsRenderer(f"the {node.bl_label} node")


def read_colour(material: bpy.types.Material | None, inputs: ShadingInputs) -> Parts:
    if material is None or not has_nodes(material):
        colour = material.diffuse_color[:3] if material else (0.8, 0.8, 0.8)
        return [inputs.formulas.constant(x) for x in colour]
    if (output := material_output(material.node_tree)) is None:
        return [inputs.formulas.constant(0.0)] * 3
    return Reader(inputs, material.node_tree).input(output.inputs["Surface"])
