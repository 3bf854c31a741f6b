"""The settings that TexAssist adds to Blender's data, all under the name `texassist`."""

import bpy

from .marks import CollectionMarks, MaterialMarks, ObjectMarks
from .preferences import Preferences
from .settings import BorrowedMaterial, SceneSettings, SourceFile

_GROUPS = {
    bpy.types.Scene: SceneSettings,
    bpy.types.Collection: CollectionMarks,
    bpy.types.Object: ObjectMarks,
    bpy.types.Material: MaterialMarks,
}
_register, _unregister = bpy.utils.register_classes_factory(
    (Preferences, BorrowedMaterial, SourceFile, *_GROUPS.values())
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
