"""Building node trees from arithmetic on sockets."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import bpy

from .. import stored
from .arranging import arrange

_VECTORS = {"VECTOR", "RGBA"}


class Value:
    """An output socket. Arithmetic on it adds Math or Vector Math nodes to its tree."""

    def __init__(self, socket: bpy.types.NodeSocket) -> None:
        self.socket = socket
        self.graph = Graph(socket.id_data)

    def __getitem__(self, name: str | int) -> Value:
        """Another output of the same node."""
        return Value(find_socket(self.node.outputs, name))

    @property
    def node(self) -> bpy.types.Node:
        return self.socket.node

    def __add__(self, other: Operand) -> Value:
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: Operand) -> Value:
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: Operand) -> Value:
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: Operand) -> Value:
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: Operand) -> Value:
        """Divide. In Blender, dividing by zero gives zero."""
        return self.graph.math("DIVIDE", self, other)

    def __lt__(self, other: Operand) -> Value:
        return self.graph.math("LESS_THAN", self, other)

    def __gt__(self, other: Operand) -> Value:
        return self.graph.math("GREATER_THAN", self, other)

    def __abs__(self) -> Value:
        return self.graph.math("ABSOLUTE", self)

    def clamped(self) -> Value:
        """Clamp to 0..1. This changes the Math node itself, so nothing else may use its result."""
        self.node.use_clamp = True
        return self

    def parts(self) -> tuple[Value, Value, Value]:
        x = self.graph.node("SeparateXYZ", {0: self})
        return x, x[1], x[2]


Operand = Value | float | Sequence[float]


def find_socket(sockets: Any, name: str | int) -> bpy.types.NodeSocket:
    """Find a socket by position, name or identifier. Blender 5 renamed Fac, and kept the last."""
    if isinstance(name, int):
        return sockets[name]
    return next(x for x in sockets if x.enabled and name in (x.name, x.identifier))


def _is_vector(operand: Operand) -> bool:
    if isinstance(operand, Value):
        return operand.socket.type in _VECTORS
    return isinstance(operand, Sequence)


class Graph:
    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self.tree = tree

    def node(self, kind: str, inputs: Mapping[Any, Any] | None = None, **settings: Any) -> Value:
        """Add a node, and return its first output. "ShaderNode" is left off `kind`."""
        node = self.tree.nodes.new(kind if "Node" in kind else f"ShaderNode{kind}")
        for name, setting in settings.items():
            setattr(node, name, setting)
        self.feed_all(node, inputs or {})
        return Value(next(x for x in node.outputs if x.enabled))

    def feed_all(self, node: bpy.types.Node, inputs: Mapping[Any, Any]) -> None:
        for name, value in inputs.items():
            self.feed(find_socket(node.inputs, name), value)

    def feed(self, socket: bpy.types.NodeSocket, value: Any) -> None:
        if isinstance(value, Value):
            self.tree.links.new(value.socket, socket)
        elif socket.type == "VECTOR" and isinstance(value, int | float):
            socket.default_value = (value,) * 3
        elif socket.type == "RGBA" and value is not None:
            socket.default_value = (*value, 1.0)[:4]
        elif value is not None:
            socket.default_value = value

    def group(self, tree: bpy.types.NodeTree, inputs: Mapping[Any, Any] | None = None) -> Value:
        kind = "GeometryNodeGroup" if tree.type == "GEOMETRY" else "Group"
        return self.node(kind, inputs, node_tree=tree, width=180)

    def math(self, operation: str, *operands: Operand) -> Value:
        kind = "VectorMath" if any(map(_is_vector, operands)) else "Math"
        return self.node(kind, dict(enumerate(operands)), operation=operation)

    def vector(self, x: Operand, y: Operand, z: Operand) -> Value:
        return self.node("CombineXYZ", {0: x, 1: y, 2: z})

    def mix(self, factor: Operand, a: Operand, b: Operand, kind: str = "") -> Value:
        kind = kind or ("VECTOR" if _is_vector(a) or _is_vector(b) else "FLOAT")
        return self.node("Mix", {"Factor": factor, "A": a, "B": b}, data_type=kind)

    def mix_shaders(self, factor: Operand, a: Value | None, b: Value | None) -> Value:
        return self.node("MixShader", {0: factor, 1: a, 2: b})

    def smoothstep(self, value: Operand, low: Operand, high: Operand) -> Value:
        return self.node("MapRange", {0: value, 1: low, 2: high}, interpolation_type="SMOOTHSTEP")

    def attribute(self, name: str) -> Value:
        return self.node("Attribute", attribute_name=name, label=name)

    def geometry(self, name: str) -> Value:
        return self.node("NewGeometry")[name]

    def noise(self, place: Value, scale: Operand, detail: int, roughness: float = 0.5) -> Value:
        """Add a Noise Texture. Its values lie around 0.5, mostly within 0.3 to 0.7."""
        return self.node(
            "TexNoise", {"Vector": place, "Scale": scale, "Detail": detail, "Roughness": roughness}
        )

    def ramp(self, factor: Value, stops: Mapping[float, Sequence[float]]) -> Value:
        ramp = self.node("ValToRGB", {0: factor})
        elements = ramp.node.color_ramp.elements
        elements.remove(elements[1])
        for number, (position, colour) in enumerate(stops.items()):
            element = elements.new(position) if number else elements[0]
            element.position = position
            element.color = (*colour, 1.0)
        return ramp


class Port(NamedTuple):
    """An input of a node group. One with a description is a slider, and the rest are wires."""

    name: str
    kind: str = "Float"  # as in NodeSocketFloat
    default: Any = None
    description: str = ""
    subtype: str = ""
    limits: tuple[float, float] | None = None


def add_port(tree: bpy.types.NodeTree, port: Port, side: str = "INPUT") -> None:
    socket = tree.interface.new_socket(
        port.name, description=port.description, in_out=side, socket_type=f"NodeSocket{port.kind}"
    )
    socket.hide_value = not port.description
    if port.subtype:
        socket.subtype = port.subtype
        socket = tree.interface.items_tree[socket.index]  # the subtype replaces it
    if port.limits:
        socket.min_value, socket.max_value = port.limits
    if port.default is not None:
        socket.default_value = port.default


def new_group(
    name: str, inputs: Sequence[Port], outputs: Sequence[Port] = (), kind: str = "Shader"
) -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new(name, f"{kind}NodeTree")
    for port in outputs:
        add_port(tree, port, "OUTPUT")
    for port in inputs:
        add_port(tree, port)
    tree.nodes.new("NodeGroupInput")
    tree.nodes.new("NodeGroupOutput")
    return tree


def private_group(name: str, inputs: Sequence[Port], outputs: Sequence[Port]) -> bpy.types.NodeTree:
    """Make a group that is removed once nothing uses it. The dot keeps it out of the Add menu."""
    tree = new_group(f".{name}", inputs, outputs)
    tree[stored.PRIVATE] = stored.VERSION
    return tree


def group_input(tree: bpy.types.NodeTree) -> Value:
    node = next((x for x in tree.nodes if x.type == "GROUP_INPUT"), None)
    return Value((node or tree.nodes.new("NodeGroupInput")).outputs[0])


def group_output(tree: bpy.types.NodeTree) -> bpy.types.Node:
    outputs = [x for x in tree.nodes if x.type == "GROUP_OUTPUT"]
    return next((x for x in outputs if x.is_active_output), outputs[0])


GroupBuilder = Callable[[Graph, Value], Mapping[str, Value]]
GroupMaker = Callable[[], bpy.types.NodeTree]


def shared_group(
    name: str, *inputs: Port, kind: str = "Shader"
) -> Callable[[GroupBuilder], GroupMaker]:
    """Turn a builder into a function that finds its group in the open file, or makes it."""

    def decorate(build: GroupBuilder) -> GroupMaker:
        def find() -> bpy.types.NodeTree:
            for tree in bpy.data.node_groups:
                if group_kind(tree) == name and tree.library is None:
                    stored.check_version(tree[stored.GROUP], f'The node group "{tree.name}"')
                    return tree
            tree = new_group(f"TexAssist {name}", inputs, kind=kind)
            tree[stored.GROUP] = {"kind": name, "version": stored.VERSION}
            results = build(Graph(tree), group_input(tree))
            for output, value in results.items():
                port_kind = value.socket.type.replace("VALUE", "FLOAT").replace("RGBA", "COLOR")
                add_port(tree, Port(output, port_kind.title()), "OUTPUT")
            Graph(tree).feed_all(group_output(tree), results)
            arrange(tree)
            return tree

        return find

    return decorate


def group_kind(tree: bpy.types.NodeTree | None) -> str:
    """The name that a shared group was declared with, whatever it is called now."""
    return str(tree[stored.GROUP]["kind"]) if tree is not None and stored.GROUP in tree else ""


def source_of(socket: bpy.types.NodeSocket) -> Value | None:
    return next((Value(x.from_socket) for x in socket.links if not x.is_muted), None)
