"""What a layer stack holds, as types that mypy can check, and the plain questions about it.

Blender's own types are opaque to mypy. These describe the groups that properties/layers.py
registers, and a test keeps the two alike.
"""

from collections.abc import Iterator
from typing import Protocol, TypeVar

import bpy

Item = TypeVar("Item", covariant=True)


class Items(Protocol[Item]):
    """A CollectionProperty."""

    def __iter__(self) -> Iterator[Item]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int) -> Item: ...
    def add(self) -> Item: ...
    def remove(self, index: int) -> None: ...
    def move(self, index: int, to: int) -> None: ...


class Layer(Protocol):
    """A material, and how it lies over those before it. Its masks are nodes of the stack."""

    id_data: bpy.types.NodeTree  # the stack
    number: int
    material: bpy.types.Material | None
    show: bool
    blend: str
    mapping: str
    flows: bool
    field: int  # the number of the field that it spreads on, or 0
    is_painted: bool


class Source(Protocol):
    """A place that a field's distances are measured from."""

    number: int
    kind: str
    object: bpy.types.Object | None
    material: bpy.types.Material | None


class Field(Protocol):
    """The distance along the surface from some sources."""

    id_data: bpy.types.NodeTree  # the stack
    name: str
    number: int
    sources: Items[Source]
    gap: float
    detail: int
    speed_map: str
    speed_contrast: float
    show_isolines: bool
    image: bpy.types.Image | None
    problem: str
    solved_for: str


class StackSettings(Protocol):
    id_data: bpy.types.NodeTree
    version: int
    layers: Items[Layer]
    active_layer: int
    fields: Items[Field]
    last_number: int
    is_displaced: bool

    def next_number(self) -> int: ...
    def active(self) -> Layer | None: ...


def settings_of(stack: bpy.types.NodeTree) -> StackSettings:
    return stack.texassist


def layers_of(stack: bpy.types.NodeTree) -> Items[Layer]:
    return settings_of(stack).layers


def fields_of(stack: bpy.types.NodeTree) -> Items[Field]:
    return settings_of(stack).fields


def members(stack: bpy.types.NodeTree) -> list[bpy.types.Object]:
    """Return the scene's meshes that have this stack."""
    return [x for x in bpy.context.scene.objects if x.texassist.stack == stack and x.type == "MESH"]


def shown_layers(tree: bpy.types.NodeTree) -> list[Layer]:
    return [x for x in layers_of(tree) if x.show and x.material is not None]


def hides_the_ground(tree: bpy.types.NodeTree) -> bool:
    return any(layer.blend == "SHARE" for layer in shown_layers(tree))


def field_of(layer: Layer) -> Field | None:
    return next((x for x in fields_of(layer.id_data) if x.number == layer.field), None)
