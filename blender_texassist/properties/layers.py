"""A layer stack, kept on its node group. The sliders are the inputs of that group's nodes.

Files store an enum by its number, so the numbers never change.
"""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..layers.watcher import on_layers_changed, on_sources_changed

SOURCE_KINDS = (
    ("POINT", "Point", "An empty to drag about, first put at the 3D cursor", "EMPTY_AXIS", 0),
    ("SELECTION", "Selection", "The selected vertices, edges and faces", "EDITMODE_HLT", 1),
    ("CURVE", "Curve", "The surface nearest to a curve", "CURVE_DATA", 2),
    ("CONTACT", "Contact", "Wherever another object touches the surface", "MOD_BOOLEAN", 3),
    ("MATERIAL", "Material", "Every face that has a material", "MATERIAL", 4),
)


def _is_artists(_self: object, material: bpy.types.Material) -> bool:
    return not (material.texassist.is_stand_in or material.is_grease_pencil)


class Layer(bpy.types.PropertyGroup):
    number: IntProperty(description="Names its nodes and its paint, and never changes")
    material: PointerProperty(
        name="Material", type=bpy.types.Material, poll=_is_artists, update=on_layers_changed
    )
    show: BoolProperty(name="Show", default=True, update=on_layers_changed)
    blend: EnumProperty(
        name="Blend",
        items=(
            ("SHARE", "Share", "Share the ground with the other such layers, leaving no gap", 0),
            ("COVER", "Cover", "Lie over the layers before it", 1),
        ),
        update=on_layers_changed,
    )
    mapping: EnumProperty(
        name="Mapping",
        items=(
            ("OWN", "Own UVs", "The coordinates that the material asks for", 0),
            ("TOP", "From Above", "Project its UVs down the world's Z axis", 1),
            ("TRIPLANAR", "Triplanar", "Project its UVs along all three axes, for cliffs", 2),
        ),
        update=on_layers_changed,
    )
    flows: BoolProperty(
        name="Flow",
        description="Run away from the sources as the animation plays",
        update=on_layers_changed,
    )
    field: IntProperty(description="The number of the field that it spreads on, or 0")
    is_painted: BoolProperty()


class Source(bpy.types.PropertyGroup):
    number: IntProperty(description="Names the attributes of a selection")
    kind: EnumProperty(items=SOURCE_KINDS)
    object: PointerProperty(name="Object", type=bpy.types.Object, update=on_sources_changed)
    material: PointerProperty(
        name="Material", type=bpy.types.Material, poll=_is_artists, update=on_sources_changed
    )


class Field(bpy.types.PropertyGroup):
    number: IntProperty(description="Names its attributes, and never changes")
    sources: CollectionProperty(type=Source)
    gap: FloatProperty(
        name="Gap",
        description="Cross to loose parts and other objects that are this near",
        min=0.0,
        subtype="DISTANCE",
        update=on_sources_changed,
    )
    detail: IntProperty(
        name="Detail",
        description="How finely fronts are drawn inside large faces. More is slower to drag",
        default=1,
        min=1,
        max=4,
        update=on_sources_changed,
    )
    speed_map: StringProperty(
        name="Speed Map",
        description="An attribute: white speeds the front, black slows it, mid-grey does neither",
        update=on_sources_changed,
    )
    speed_contrast: FloatProperty(
        name="Contrast",
        description="How many times faster white is, and black slower",
        default=4.0,
        min=1.0,
        max=100.0,
        update=on_sources_changed,
    )
    show_isolines: BoolProperty(
        name="Isolines",
        description="Show lines of equal distance in place of the materials",
        update=on_layers_changed,
    )
    image: PointerProperty(type=bpy.types.Image)
    problem: StringProperty(description="What the last solve found wrong with a source")
    solved_for: StringProperty(description="A checksum of all that the stored distances depend on")


class OnNodeTree:
    version: IntProperty(description="The format of the stack; 0 on any other node group")
    layers: CollectionProperty(type=Layer)
    active_layer: IntProperty(name="Active Layer")
    fields: CollectionProperty(type=Field)
    last_number: IntProperty()
    is_displaced: BoolProperty()

    def next_number(self) -> int:
        """Unique in the file, since objects with different stacks may share a mesh."""
        self.last_number = 1 + max(x.texassist.last_number for x in bpy.data.node_groups)
        return int(self.last_number)

    def active(self) -> Layer | None:
        return self.layers[min(self.active_layer, len(self.layers) - 1)] if self.layers else None


class OnObject:
    stack: PointerProperty(name="Layers", type=bpy.types.NodeTree)


class OnMaterial:
    stack: PointerProperty(type=bpy.types.NodeTree)  # that a stand-in shows


GROUPS = (Layer, Source, Field)
