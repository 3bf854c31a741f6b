"""What the sidebar shows. It is not saved, and undo does not change it."""

import bpy
from bpy.props import EnumProperty


class WindowSettings(bpy.types.PropertyGroup):
    tool: EnumProperty(
        name="Tool",
        items=(
            ("MATERIALS", "Materials", "Give materials to a few faces, and the scene follows"),
            ("LAYERS", "Layers", "Terrain, and materials that spread along a surface"),
            ("STRETCH", "Stretch", "Keep scales and scars rigid on a deforming mesh"),
        ),
    )
