"""The Materials tool's settings. Files store an enum by its number, which so never changes."""

from typing import Any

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

from ..materials.live.watcher import on_setting_changed


def _length(name: str, description: str) -> Any:
    description += ". 0 takes it from the scene"
    return FloatProperty(
        name=name, description=description, min=0.0, subtype="DISTANCE", update=on_setting_changed
    )


class BorrowedMaterial(bpy.types.PropertyGroup):
    """A material of a source or a library. `name` says which, whatever has been made of it."""

    material: PointerProperty(type=bpy.types.Material)


class SourceFile(bpy.types.PropertyGroup):
    materials: CollectionProperty(type=BorrowedMaterial)
    filepath: StringProperty(name="Source", subtype="FILE_PATH", update=on_setting_changed)
    relative_path: StringProperty(description="From where the .blend was last saved")


class OnScene:
    version: IntProperty(
        description="The format of the data that TexAssist last wrote here", default=1
    )
    live: BoolProperty(
        name="Live",
        description="Update the guesses whenever a face's material changes",
        update=on_setting_changed,
    )
    method: EnumProperty(
        name="Method",
        items=(
            ("LEARNED", "Learned", "A small network weighs shape, place and neighbours", 0),
            ("PAPER", "Paper", "Probe matching, as in Assisted Texture Assignment", 1),
        ),
        update=on_setting_changed,
    )
    scope: EnumProperty(
        name="Scope",
        description="Which objects are given materials. Examples anywhere in the scene count",
        items=(
            ("SCENE", "Scene", "All visible meshes", 0),
            ("COLLECTION", "Collection", "The meshes of one collection", 1),
            ("SELECTION", "Selection", "The selected meshes", 2),
        ),
        update=on_setting_changed,
    )
    collection: PointerProperty(
        name="Collection", type=bpy.types.Collection, update=on_setting_changed
    )
    sources: CollectionProperty(type=SourceFile)
    library: StringProperty(
        name="Library",
        description="A folder of texture sets or .blend files, besides Blender's asset libraries",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    suggested: CollectionProperty(type=BorrowedMaterial)
    threshold: FloatProperty(
        name="Least Confidence",
        description="A face whose best material is less certain than this stays unassigned",
        min=0.0,
        max=1.0,
        subtype="FACTOR",
        update=on_setting_changed,
    )
    vary_copies: BoolProperty(
        name="Let Copies Differ",
        description="Rank each linked duplicate by its own place, using object-linked slots",
        update=on_setting_changed,
    )
    make_uvs: BoolProperty(
        name="Make UVs",
        description="Give UVs at real size to faces that have none, or only a primitive's own",
        default=True,
        update=on_setting_changed,
    )
    turn_uvs: BoolProperty(
        name="Turn to Fit",
        description="Turn new UVs by 90 degrees where that fits the image's aspect better",
        update=on_setting_changed,
    )
    overlay: BoolProperty(
        name="Overlay",
        description="Show examples, guesses by confidence, and unassigned faces in the viewport",
        update=on_setting_changed,
    )
    probe_attribute: EnumProperty(
        name="Attribute",
        items=(
            ("ORIENTATION", "Orientation", "The surface's normal", 0),
            ("ANISOTROPY", "Anisotropy", "High on thin strips", 1),
            ("CURVATURE", "Curvature", "How far the surface leaves its tangent plane", 2),
            ("EDGE", "Distance to Edge", "How far the surface's border is", 3),
            ("ACCESSIBILITY", "Accessibility", "How much of the hemisphere is open", 4),
        ),
    )
    material: PointerProperty(
        name="Material",
        description="The material that the Assign tool gives",
        type=bpy.types.Material,
    )
    extent: EnumProperty(
        name="Click Takes",
        description="What one click of the Assign tool takes",
        items=(
            ("SURFACE", "Surface", "The surface under the pointer", 0),
            ("PART", "Part", "Its whole loose part. Or hold Shift", 1),
            ("OBJECT", "Object", "Its whole object. Or hold Ctrl", 2),
            ("COPIES", "Copies", "The object and all of its shape. Or hold Shift and Ctrl", 3),
            ("NAMESAKES", "Namesakes", "All objects of its name, numbers aside. Or hold Alt", 4),
        ),
    )

    voxel_size: _length("Voxel Size", "The spacing of probes, and how close neighbours are")
    disc_radius: _length("Disc Radius", "The scale at which anisotropy and curvature are measured")
    reach: _length("Reach", "How far accessibility rays go")
    gamma: FloatProperty(
        name="Gamma",
        description="How far probes may differ, in deviations over the whole scene",
        default=0.1,
        min=0.0,
        soft_max=2.0,
        update=on_setting_changed,
    )
    tau: FloatProperty(
        name="Tau",
        description="How far probes may differ, in deviations over a material's examples",
        default=1.0,
        min=0.0,
        soft_max=2.0,
        update=on_setting_changed,
    )
    rounds: IntProperty(
        name="Neighbour Rounds",
        description="How many times the neighbours' materials re-rank each surface",
        default=3,
        min=0,
        max=20,
        update=on_setting_changed,
    )


class OnCollection:
    ignore: BoolProperty(
        name="Ignore Collection",
        description="Its objects are neither examples nor targets",
        update=on_setting_changed,
    )


class OnObject:
    use: EnumProperty(
        name="Object",
        items=(
            ("AUTO", "Automatic", "Used, unless it is a Boolean cutter or shown as wire", 0),
            ("ALWAYS", "Always Use", "Used even as a Boolean cutter or shown as wire", 1),
            ("NEVER", "Ignore", "Its faces are neither examples nor targets", 2),
        ),
        update=on_setting_changed,
    )


class OnMaterial:
    role: EnumProperty(
        name="Material",
        items=(
            ("NORMAL", "Propagate", "Its faces are examples", 0),
            ("LOCAL", "Never Propagate", "Its faces keep it, and no other face gets it", 1),
            ("PLACEHOLDER", "Placeholder", "Its faces count as having no material", 2),
        ),
        update=on_setting_changed,
    )
    library_key: StringProperty(description="The entry of a library that it was appended from")
    tags: StringProperty(description="The tags that it had there, one a line")
    tile_size: FloatProperty(
        name="Tile Size",
        description="The width that its image covers on new UVs, where no example has UVs to go by",
        default=2.0,
        min=1e-6,
        subtype="DISTANCE",
        update=on_setting_changed,
    )


GROUPS = (BorrowedMaterial, SourceFile)
