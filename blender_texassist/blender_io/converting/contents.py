"""Counting what a scene holds, to compare it with what comes back from a file."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import bpy

from .. import stored
from ..files.inputs import file_of
from ..material_content import images, is_flat_colour
from ..meshes.attributes import ObjectModeFaces

_ALL = ("glTF", "FBX", "USD", "OBJ")
_RICH = ("glTF", "FBX", "USD")


class Content(NamedTuple):
    held_by: tuple[str, ...]  # the formats that can
    slack: float = 0.0  # the share that may go missing on the way back in
    unread_from: str = ""  # a format that gets it, but whose importer does not bring it back


CONTENTS = {
    "meshes": Content(_ALL),
    "triangles": Content(_ALL, 0.1),  # importers drop the doubled and the flat ones
    "materials": Content(_ALL),
    "colour textures": Content(_ALL),
    "UV maps": Content(_ALL),
    "further UV maps": Content(_RICH),
    "vertex colours": Content(_RICH),
    "shape keys": Content(_RICH),
    "skinned meshes": Content(_RICH),
    "animation": Content(_RICH),
    "further animation clips": Content(("glTF", "FBX")),
    "cameras": Content(_RICH),
    "lights": Content(_RICH),
    "area lights": Content(("USD",), unread_from="FBX"),
    "custom properties": Content(_RICH),
    "material variants": Content(("glTF",)),
    "hair, point clouds and volumes": Content(("USD",)),
    "procedural and mixed shaders": Content(()),
    "Grease Pencil drawings": Content(()),
}
_OTHER_TYPES = {
    "CAMERA": "cameras",
    "GREASEPENCIL": "Grease Pencil drawings",
    **dict.fromkeys(("CURVES", "POINTCLOUD", "VOLUME"), "hair, point clouds and volumes"),
}
_MOTIONS = ("location", "rotation_euler", "rotation_quaternion", "scale", "].value")
_EXPORTED_NODES = {
    *("OUTPUT_MATERIAL", "BSDF_PRINCIPLED", "TEX_IMAGE", "NORMAL_MAP", "MAPPING", "TEX_COORD"),
    *("UVMAP", "SEPARATE_COLOR", "REROUTE", "FRAME"),
}


def count_contents() -> Counter[str]:
    """Of the selected objects, with what they instance."""
    counts, materials = Counter[str](), set()
    chosen = set(bpy.context.selected_objects)
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        obj = instance.object
        if (instance.parent or obj).original not in chosen or not instance.show_self:
            continue
        if obj.type == "MESH" and obj.data.polygons:
            counts.update(_of_mesh(obj))
            materials |= _shown_materials(obj)
        elif obj.type == "LIGHT":
            counts["area lights" if obj.data.type == "AREA" else "lights"] += 1
        elif obj.type in _OTHER_TYPES:
            counts[_OTHER_TYPES[obj.type]] += 1
    counts["materials"] = len(materials)
    counts["colour textures"] = sum(map(_has_colour_texture, materials))
    counts["procedural and mixed shaders"] = sum(map(_is_beyond_exporters, materials))
    counts["custom properties"] = sum(map(_has_custom_properties, chosen))
    counts["animation"] = any(map(is_animated, chosen))
    counts["further animation clips"] = max([1, *(len(clips_of(x)) for x in chosen)]) - 1
    return counts


def _of_mesh(evaluated: bpy.types.Object) -> dict[str, int]:
    mesh, obj = evaluated.data, evaluated.original
    own = obj.data if obj.type == "MESH" else None
    keys = own and own.shape_keys
    return {
        "meshes": 1,
        "triangles": len(mesh.loops) - 2 * len(mesh.polygons),
        "UV maps": bool(mesh.uv_layers),
        "further UV maps": len(mesh.uv_layers[1:]),
        "vertex colours": bool(mesh.color_attributes),
        "shape keys": len(keys.key_blocks) - 1 if keys else 0,
        "skinned meshes": bool(obj.vertex_groups and obj.find_armature()),
        "material variants": len(getattr(own, "gltf2_variant_mesh_data", ())),
    }


def _shown_materials(evaluated: bpy.types.Object) -> set[bpy.types.Material]:
    slots = evaluated.material_slots
    used = set(ObjectModeFaces(evaluated.data).read(stored.SLOT).tolist()) if slots else ()
    shown = (slots[min(index, len(slots) - 1)].material for index in used)
    return {material.original for material in shown if material}


def _has_colour_texture(material: bpy.types.Material) -> bool:
    if not any(image.packed_file or file_of(image).is_file() for image in images(material)):
        return False
    links = material.node_tree.links
    return any(x.to_socket.name == "Base Color" and _comes_from_image(x.from_node) for x in links)


def _comes_from_image(node: bpy.types.Node) -> bool:
    """Directly, or times a colour as glTF's importer has it."""
    if node.type == "MIX" and node.blend_type == "MULTIPLY":
        return any(link.from_node.type == "TEX_IMAGE" for x in node.inputs for link in x.links)
    return bool(node.type == "TEX_IMAGE")


def _is_beyond_exporters(material: bpy.types.Material) -> bool:
    if is_flat_colour(material):
        return False
    return any(link.from_node.type not in _EXPORTED_NODES for link in material.node_tree.links)


def _has_custom_properties(obj: bpy.types.Object) -> bool:
    return any(
        isinstance(x, int | float | str)
        for name, x in obj.items()
        if name not in obj.bl_rna.properties
    )


def _animation_data(obj: bpy.types.Object) -> Iterator[bpy.types.AnimData]:
    owners = filter(None, (obj, getattr(obj.data, "shape_keys", None)))
    return filter(None, (owner.animation_data for owner in owners))


def _moves(action: bpy.types.Action) -> bool:
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    curves = (x for bag in bags for x in bag.fcurves if x.data_path.endswith(_MOTIONS))
    return any(len({key.co.y for key in curve.keyframe_points}) > 1 for curve in curves)


def clips_of(obj: bpy.types.Object) -> set[bpy.types.Action]:
    """The actions that move an object, or else its shape keys. Stashed ones count."""
    for data in _animation_data(obj):
        stashed = (strip.action for track in data.nla_tracks for strip in track.strips)
        # FBX's importer leaves all takes but one unused, under the object's name.
        takes = (x for x in bpy.data.actions if x.name.startswith(f"{data.id_data.name}|"))
        if clips := set(filter(_moves, filter(None, {data.action, *stashed, *takes}))):
            return clips
    return set()


def is_animated(obj: bpy.types.Object) -> bool:
    from_caches = ("TRANSFORM_CACHE", "MESH_SEQUENCE_CACHE")  # as USD's importer has it
    return any(x.type in from_caches for x in (*obj.constraints, *obj.modifiers)) or bool(
        clips_of(obj)
    )
