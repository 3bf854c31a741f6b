"""A binary FBX as a tree of elements, read and written by the modules that Blender bundles."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from io_scene_fbx import encode_bin, parse_fbx

Element = Any  # parse_fbx.FBXElem: id, props, props_type and elems

_NUMBERS = {"Z": "int8", "Y": "int16", "I": "int32", "L": "int64", "F": "float32", "D": "float64"}
_ARRAYS = {"i": "int32", "l": "int64", "f": "float32", "d": "float64", "b": "bool", "c": "byte"}
# The writer's method for each type of value.
_ADD = {
    ord(code): f"add_{name}"
    for code, name in (
        _NUMBERS
        | {"B": "bool", "C": "char", "R": "bytes", "S": "string"}
        | {code: f"{name}_array" for code, name in _ARRAYS.items()}
    ).items()
}


def element(
    name: bytes, types: str = "", *values: Any, children: Sequence[Element] = ()
) -> Element:
    """`types` has the format's letter for each value."""
    return parse_fbx.FBXElem(name, list(values), bytearray(types.encode()), list(children))


def find(parent: Element, name: bytes) -> Element:
    """The first child of that name, or an empty one that is no part of the tree."""
    return next(find_all(parent, name), None) or element(name)


def find_all(parent: Element, name: bytes) -> Iterator[Element]:
    return (child for child in parent.elems if child.id == name)


def value_of(parent: Element, name: bytes, default: Any = None) -> Any:
    return next(iter(find(parent, name).props), default)


def name_of(obj: Element) -> str:
    return str(obj.props[1].partition(b"\0\1")[0].decode(errors="replace"))


def properties_of(obj: Element) -> dict[bytes, list[Any]]:
    return {x.props[0]: x.props[4:] for x in find(obj, b"Properties70").elems}


class Tree:
    def __init__(self, path: Path) -> None:
        self.root, self.version = parse_fbx.parse(str(path))
        if self.version < 7100:
            raise OSError(
                f"it is FBX {self.version / 1000:.1f}, and 7.1 is the oldest that is read"
            )
        self.objects: dict[int, Element] = {x.props[0]: x for x in self.section(b"Objects").elems}
        self.children: dict[int, list[Element]] = {}
        for kind, child, parent, *_ in (x.props for x in self.section(b"Connections").elems):
            if kind in (b"OO", b"OP") and child in self.objects:
                self.children.setdefault(parent, []).append(self.objects[child])

    def section(self, name: bytes) -> Element:
        if not any(find_all(self.root, name)):
            self.root.elems.append(element(name))
        return find(self.root, name)

    def of_kind(self, kind: bytes) -> list[Element]:
        return [obj for obj in self.objects.values() if obj.id == kind]

    def attached(self, parent: int, kind: bytes) -> list[Element]:
        return [child for child in self.children.get(parent, ()) if child.id == kind]

    def definition(self, kind: bytes) -> Element | None:
        types = find_all(self.section(b"Definitions"), b"ObjectType")
        return next((x for x in types if x.props == [kind]), None)

    def template(self, kind: bytes) -> Element:
        """It has the properties that objects of a kind leave unsaid."""
        return find(self.definition(kind) or element(b""), b"PropertyTemplate")

    def add(self, obj: Element) -> int:
        """Add an object under a number of its own, which is returned."""
        number = obj.props[0] = next(x for x in range(1_000_000, 2**31) if x not in self.objects)
        self.objects[number] = obj
        self.section(b"Objects").elems.append(obj)
        definitions = self.section(b"Definitions")
        if (definition := self.definition(obj.id)) is None:
            definition = element(b"ObjectType", "S", obj.id, children=[element(b"Count", "I", 0)])
            definitions.elems.append(definition)
        for count in (*find_all(definitions, b"Count"), *find_all(definition, b"Count")):
            count.props[0] += 1
        return number

    def connect(self, child: int, parent: int, *to_property: bytes) -> None:
        kind, types = (b"OP", "SLLS") if to_property else (b"OO", "SLL")
        connection = element(b"C", types, kind, child, parent, *to_property)
        self.section(b"Connections").elems.append(connection)


def save(root: Element, version: int, path: Path) -> None:
    def encoded(read: Element) -> Any:
        written = encode_bin.FBXElem(read.id)
        for code, value in zip(read.props_type, read.props, strict=True):
            getattr(written, _ADD[code])(value)
        written.elems = list(map(encoded, read.elems))
        return written

    encode_bin.write(str(path), encoded(root), version)
