"""An object's stretch compensation. Files store an enum by its number, which never changes."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..stretch.watcher import on_preview_changed


class OffsetImage(bpy.types.PropertyGroup):
    image: PointerProperty(type=bpy.types.Image)


class Stretch(bpy.types.PropertyGroup):
    version: IntProperty(description="The format of the bake; 0 without one")
    mask: PointerProperty(
        name="Mask",
        description="White where the texture is rigid, and grey where it is partly so",
        type=bpy.types.Image,
        update=on_preview_changed,
    )
    use_rest_frame: BoolProperty(
        name="Rest Frame",
        description="The texture looks right at this frame, and not on the undeformed mesh",
        update=on_preview_changed,
    )
    rest_frame: IntProperty(name="Rest Frame", default=1, update=on_preview_changed)
    preview: EnumProperty(
        name="Preview",
        description="What the viewport shows while you pose. Renders show only the bake",
        items=(
            ("OFF", "Off", "The baked frames, if any", 0),
            ("TEXTURE", "Texture", "The compensated texture", 1),
            ("BEFORE", "Before", "Strain without compensation: blue is none, and red 30%", 2),
            ("AFTER", "After", "The strain that is left: blue is none, and red 30%", 3),
        ),
        update=on_preview_changed,
    )
    baked: CollectionProperty(type=OffsetImage)
    offsets: PointerProperty(type=bpy.types.NodeTree, description="The group that reads the images")
    folder: StringProperty(description="Where the frames were baked to")
    preview_image: PointerProperty(type=bpy.types.Image)

    def chosen_rest_frame(self) -> int | None:
        """Return the rest frame, or None for the undeformed mesh."""
        return self.rest_frame if self.use_rest_frame else None


class OnObject:
    stretch: PointerProperty(type=Stretch)


class OnMaterial:
    offsets: PointerProperty(type=bpy.types.NodeTree)  # that a stand-in reads


GROUPS = (OffsetImage, Stretch)
