"""The settings that TexAssist adds to Blender's data, all under the name `texassist`."""

import bpy

from .layers import Field, Layer, Source, Stack
from .marks import CollectionMarks, MaterialMarks, ObjectMarks
from .materials import BorrowedMaterial, SceneSettings, SourceFile
from .preferences import Preferences
from .stretch import OffsetImage, Stretch
from .window import WindowSettings

_GROUPS = {
    bpy.types.Scene: SceneSettings,
    bpy.types.Collection: CollectionMarks,
    bpy.types.Object: ObjectMarks,
    bpy.types.Material: MaterialMarks,
    bpy.types.NodeTree: Stack,
    bpy.types.WindowManager: WindowSettings,
}
_register, _unregister = bpy.utils.register_classes_factory(
    (
        Preferences,
        BorrowedMaterial,
        SourceFile,
        Layer,
        Source,
        Field,
        OffsetImage,
        Stretch,
        *_GROUPS.values(),
    )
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
