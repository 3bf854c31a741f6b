"""What is kept on collections, objects and materials.

Files store an enum by its number, so the numbers never change.
"""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from ..materials.live.watcher import on_setting_changed
from .stretch import Stretch


class CollectionMarks(bpy.types.PropertyGroup):
    ignore: BoolProperty(
        name="Ignore Collection",
        description="Its objects are neither examples nor targets",
        update=on_setting_changed,
    )


class ObjectMarks(bpy.types.PropertyGroup):
    use: EnumProperty(
        name="Object",
        items=(
            ("AUTO", "Automatic", "Used, unless it is a Boolean cutter or shown as wire", 0),
            ("ALWAYS", "Always Use", "Used even as a Boolean cutter or shown as wire", 1),
            ("NEVER", "Ignore", "Its faces are neither examples nor targets", 2),
        ),
        update=on_setting_changed,
    )
    stack: PointerProperty(name="Layers", type=bpy.types.NodeTree)
    stretch: PointerProperty(type=Stretch)
    bake_owner: StringProperty(description="The name that marks the files of its bakes as its own")


class MaterialMarks(bpy.types.PropertyGroup):
    is_stand_in: BoolProperty(description="Made by TexAssist, to show layers or stretch offsets")
    stands_for: PointerProperty(type=bpy.types.Material)
    stack: PointerProperty(type=bpy.types.NodeTree)
    offsets: PointerProperty(type=bpy.types.NodeTree)
    made_as: StringProperty(description="A checksum of its nodes, which tells if they were edited")
    role: EnumProperty(
        name="Material",
        items=(
            ("NORMAL", "Propagate", "Its faces are examples", 0),
            ("LOCAL", "Never Propagate", "Its faces keep it, and no other face gets it", 1),
            ("PLACEHOLDER", "Placeholder", "Its faces count as having no material", 2),
        ),
        update=on_setting_changed,
    )
    tile_size: FloatProperty(
        name="Tile Size",
        description="The width that its image covers on new UVs, where no example has UVs to go by",
        default=2.0,
        min=1e-6,
        subtype="DISTANCE",
    )
