"""Editing a layer stack. Terrain and spread both build on this."""

import re
from collections.abc import Sequence

import bpy
import numpy as np

from ..blender_io import stored
from ..blender_io.meshes import carriers
from ..blender_io.meshes.mesh_values import (
    all_evaluated,
    editable_meshes,
    remove_values,
    write_values,
)
from ..blender_io.nodes.copying import remove_unused_copies
from ..blender_io.nodes.rerouting import all_nodes
from ..engine.errors import TexAssistError
from ..engine.progress import Steps, drain
from ..runtime.scheduler import announce_materials_replaced
from ..stand_ins.making import update_stand_ins
from ..stand_ins.slots import is_stand_in
from . import stack as wiring
from .fields.staleness import stale_fields
from .ground import prepare_ground
from .mapping import reads_uvs
from .masks import Mask, Sliders
from .model import Field, Layer, fields_of, layers_of, members, settings_of
from .relief import Relief, measure_relief

MOST_LAYERS = 16  # EEVEE and Cycles both run out of room in a shader not far past this
_NUMBERED = re.compile(r"\.?texassist_(?:paint|speed|source)_(\d+)")


def stack_of(obj: bpy.types.Object | None) -> bpy.types.NodeTree:
    if obj is None or obj.texassist.stack is None:
        who = f'"{obj.name}" has' if obj else "There are"
        raise TexAssistError(f"{who} no layers. Add a terrain or a spread first.")
    stack = obj.texassist.stack
    stored.check_version({"version": stack.texassist.version}, f'The layer stack "{stack.name}"')
    if not stack.is_editable:
        raise TexAssistError(f'The layer stack "{stack.name}" is linked from another file.')
    return stack


def stack_over(objects: Sequence[bpy.types.Object], name: str) -> bpy.types.NodeTree:
    """Give these objects, and no others, one stack. It starts as one that they had."""
    stacks = list(dict.fromkeys(stack_of(obj) for obj in objects if obj.texassist.stack))
    spreading = [x for x in stacks if fields_of(x)]
    if len(spreading) > 1:
        raise TexAssistError("These objects have different spreads. Work on each by itself.")
    old = next(iter(spreading + stacks), None)
    if others := [obj for obj in objects if obj.texassist.stack not in (None, old)]:
        remove_layers(others)
    chosen = set(objects)
    if old is None:
        stack = wiring.new_stack(name)
    elif any(x.texassist.stack == old and x not in chosen for x in bpy.data.objects):
        stack = old.copy()
        if stack.animation_data and stack.animation_data.action:
            stack.animation_data.action = stack.animation_data.action.copy()
        for field in fields_of(stack):
            field.image = field.image and field.image.copy()
    else:
        stack = old
    for obj in objects:
        obj.texassist.stack = stack
    if old not in (None, stack):
        wiring.rewire_stack(stack)
    return stack


def check_material(material: object) -> None:
    if not isinstance(material, bpy.types.Material):
        raise TexAssistError(f"A layer needs a Blender material, and got {material!r}.")
    if is_stand_in(material):
        raise TexAssistError(f'"{material.name}" was made by TexAssist, and cannot be a layer.')


def check_room(count: int) -> None:
    if count > MOST_LAYERS:
        raise TexAssistError(f"{count} layers are past the limit of {MOST_LAYERS} in a stack.")


def append_layer(
    stack: bpy.types.NodeTree,
    material: bpy.types.Material | None,
    blend: str,
    mapping: str | None = None,
) -> Layer:
    """Add a layer on top. It shows once the stack is rebuilt."""
    settings = settings_of(stack)
    check_room(len(settings.layers) + 1)
    layer = settings.layers.add()
    layer.number = settings.next_number()
    layer.material = material
    layer.blend = blend
    layer.mapping = mapping or "OWN"
    settings.active_layer = len(settings.layers) - 1
    return layer


def rebuild(stack: bpy.types.NodeTree, *, afresh: bool = False) -> None:
    """Make the stack's nodes, and its objects' materials and modifiers, match its layers."""
    objects = members(stack)
    has_uvs = any(obj.data.uv_layers for obj in all_evaluated(objects)) or not objects
    for layer in layers_of(stack):
        nodes = all_nodes(layer.material.node_tree if layer.material else None)
        if layer.mapping == "OWN" and not has_uvs and any(map(reads_uvs, nodes)):
            layer.mapping = "TRIPLANAR"  # or its images would be one flat colour
        is_mapped = layer.mapping != "OWN" or layer.flows
        if is_mapped and objects and wiring.slider_node(layer, "Mapping") is None:
            size = measure_relief(objects).size
            tile = layer.material.texassist.tile_size if layer.material else size
            # A tile of a few metres is a blur on a landscape that is seen whole.
            sliders = {"Tile Size": max(tile, size / 50), "Speed": size / 25}
            wiring.set_mapping(layer, sliders)
    wiring.rewire_stack(stack)
    update_stand_ins(objects, afresh=afresh)
    announce_materials_replaced()
    prepare_ground(stack, objects, afresh=afresh)


def refresh(stack: bpy.types.NodeTree) -> Steps[None]:
    """Solve every field, and rebuild with new copies of the materials."""
    for field in fields_of(stack):
        from .fields.solving import solve_field

        yield from solve_field(field)
    rebuild(stack, afresh=True)


def solve_stale_fields(stack: bpy.types.NodeTree) -> None:
    """Solve the fields that no longer fit. A shader would read a newcomer's distances as 0."""
    for field in stale_fields(stack):
        from .fields.solving import solve_field

        drain(solve_field(field))


def add_mask(layer: Layer, mask: Mask, sliders: Sliders, relief: Relief | None = None) -> None:
    """Add a mask, with the sliders that are not given set to suit the meshes.

    It shows once the stack is rebuilt. A caller that has measured the `relief` saves that time.
    """
    if mask.suit is not None:
        sliders = mask.suit(layer, relief or measure_relief(members(layer.id_data))) | sliders
    wiring.set_mask(layer, mask, sliders)


def remove_mask(layer: Layer, mask: Mask) -> None:
    if (node := wiring.slider_node(layer, mask.name)) is not None:
        layer.id_data.nodes.remove(node)
    rebuild(layer.id_data)


def start_painting(layer: Layer) -> str:
    """Add the colour attribute that overrides the layer's masks, and return its name."""
    name = stored.PAINT.format(layer.number)
    for obj in members(layer.id_data):
        paintable(obj.data, name, 0.0)
    layer.is_painted = True
    rebuild(layer.id_data)
    return name


def paintable(mesh: bpy.types.Mesh, name: str, grey: float) -> None:
    """Make this the colour attribute that Vertex Paint works on."""
    if name not in mesh.attributes:
        write_values(mesh, name, "POINT", np.tile((grey, grey, grey, 1.0), (len(mesh.vertices), 1)))
    mesh.color_attributes.active_color_name = name


def drop_layers(stack: bpy.types.NodeTree, numbers: set[int]) -> None:
    """Remove layers, with their paint and the fields that no other layer spreads on."""
    settings = settings_of(stack)
    objects = members(stack)
    for index in reversed([i for i, x in enumerate(settings.layers) if x.number in numbers]):
        settings.layers.remove(index)
    used = {layer.field for layer in settings.layers}
    carried = []
    images = []
    markers = []
    for index, field in reversed(list(enumerate(settings.fields))):
        if field.number not in used:
            carried += [
                x.format(field.number) for x in (stored.DISTANCE, stored.FLOW, stored.ATLAS)
            ]
            markers += [source.object for source in field.sources]
            if field.image:
                images.append(field.image)
            settings.fields.remove(index)
    if not settings.fields:
        carried.append(stored.SOLVED_POSITION)
    carriers.discard(objects, carried)
    _tidy(objects, markers)
    settings.active_layer = min(settings.active_layer, len(settings.layers) - 1)
    if images:
        wiring.rewire_stack(stack)
        bpy.data.batch_remove([image for image in images if not image.users])


def drop_source(field: Field, index: int) -> None:
    if index >= len(field.sources):
        raise TexAssistError(f'The spread "{field.name}" has no source {index}.')
    marker = field.sources[index].object
    field.sources.remove(index)
    _tidy(members(field.id_data), [marker])


def _tidy(objects: Sequence[bpy.types.Object], markers: Sequence[bpy.types.Object | None]) -> None:
    """Remove the paint, the selections and the empties that were made for what no stack has now."""
    meshes: dict[bpy.types.Mesh, set[bpy.types.NodeTree]] = {obj.data: set() for obj in objects}
    for obj in (x for x in bpy.data.objects if x.data in meshes and x.texassist.stack):
        meshes[obj.data].add(obj.texassist.stack)
    for mesh, stacks in meshes.items():
        fields = [field for stack in stacks for field in fields_of(stack)]
        numbers = {field.number for field in fields}
        numbers |= {source.number for field in fields for source in field.sources}
        numbers |= {layer.number for stack in stacks for layer in layers_of(stack)}
        speed_maps = {field.speed_map for field in fields}
        for name in mesh.attributes.keys():  # noqa: SIM118
            numbered = _NUMBERED.match(name)
            if numbered and int(numbered[1]) not in numbers and name not in speed_maps:
                remove_values(mesh, [name])
    for marker in {x for x in markers if x and stored.MARKER in x}:
        if marker.users <= len(marker.users_collection) and not marker.children:
            bpy.data.objects.remove(marker)


def remove_layers(objects: Sequence[bpy.types.Object]) -> int:
    """Give the objects back their own materials, and count those that had layers."""
    layered = [obj for obj in editable_meshes(objects) if obj.texassist.stack]
    for old in {stack_of(obj) for obj in layered}:
        leaving = [obj for obj in layered if obj.texassist.stack == old]
        stack = stack_over(leaving, "")
        drop_layers(stack, {layer.number for layer in layers_of(stack)})
        prepare_ground(stack, leaving, afresh=True)
        for obj in leaving:
            obj.texassist.stack = None
        update_stand_ins(leaving)
        announce_materials_replaced()
        if not stack.users:
            bpy.data.node_groups.remove(stack)
        remove_unused_copies()
    return len(layered)
