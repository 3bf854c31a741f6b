"""The settings that TexAssist adds to Blender's data, all under the name `texassist`.

Each tool declares its own in classes named On<Type>, and they are put together here.
"""

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty

from . import layers, materials, stretch
from .preferences import Preferences
from .window import WindowSettings


class SceneSettings(materials.OnScene, bpy.types.PropertyGroup):
    pass


class CollectionMarks(materials.OnCollection, bpy.types.PropertyGroup):
    pass


class ObjectMarks(materials.OnObject, layers.OnObject, stretch.OnObject, bpy.types.PropertyGroup):
    bake_owner: StringProperty(description="The name that marks the files of its bakes as its own")


class MaterialMarks(
    materials.OnMaterial, layers.OnMaterial, stretch.OnMaterial, bpy.types.PropertyGroup
):
    is_stand_in: BoolProperty(description="Made by TexAssist, to show layers or stretch offsets")
    stands_for: PointerProperty(type=bpy.types.Material)
    made_as: StringProperty(description="A checksum of its nodes, which tells if they were edited")


class Stack(layers.OnNodeTree, bpy.types.PropertyGroup):
    pass


_GROUPS = {
    bpy.types.Scene: SceneSettings,
    bpy.types.Collection: CollectionMarks,
    bpy.types.Object: ObjectMarks,
    bpy.types.Material: MaterialMarks,
    bpy.types.NodeTree: Stack,
    bpy.types.WindowManager: WindowSettings,
}
_register, _unregister = bpy.utils.register_classes_factory(
    (Preferences, *materials.GROUPS, *layers.GROUPS, *stretch.GROUPS, *_GROUPS.values())
)


def is_registered() -> bool:
    return hasattr(bpy.types.Scene, "texassist")


def register() -> None:
    _register()
    for owner, group in _GROUPS.items():
        owner.texassist = bpy.props.PointerProperty(type=group)


def unregister() -> None:
    for owner in _GROUPS:
        del owner.texassist
    _unregister()
