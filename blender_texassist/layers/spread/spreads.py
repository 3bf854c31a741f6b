"""Spreads: materials that travel over a surface from their sources."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import bpy
import numpy as np
from mathutils import Vector

from ...blender_io import stored
from ...blender_io.material_content import is_placeholder
from ...blender_io.meshes.mesh_values import editable_meshes, evaluated
from ...engine.arrays import Floats
from ...engine.errors import TexAssistError
from ...engine.progress import drain
from ...stand_ins.slots import own_materials
from .. import editing
from ..fields.solving import solve_field
from ..fields.source_places import mark_selection, selection_of
from ..looks import make_look
from ..masks import NOISE, SPREAD
from ..model import (
    Field,
    Layer,
    Source,
    fields_of,
    hides_the_ground,
    layers_of,
    members,
    settings_of,
)
from ..relief import measure_relief
from ..stack import growth_node, isoline_node, masks_of, set_mask
from .presets import PRESETS, Front, Preset

SELECTION = "SELECTION"
# A world point, an empty, a curve, a mesh that touches, a material, or SELECTION.
Given: TypeAlias = Sequence[float] | bpy.types.Object | bpy.types.Material | str


class Spread(NamedTuple):
    """What a script needs to read and animate a spread."""

    distance: str  # the name of the attribute
    flow: str
    reach: list[bpy.types.NodeSocket]  # of each front; set its default_value, or keyframe that
    growth: bpy.types.NodeSocket  # scales them all
    sources: list[bpy.types.Object]


def as_points(points: Any) -> Floats:
    try:
        array = np.array(points if isinstance(points, np.ndarray) else list(points), np.float64)
    except (TypeError, ValueError):
        array = np.full(1, np.nan)
    if not array.size:
        raise TexAssistError("There is no source to measure from. Give at least one point.")
    if array.shape[-1:] != (3,) or array.ndim > 2 or not np.isfinite(array).all():
        raise TexAssistError(
            f"A point is three finite numbers, X, Y and Z. These are not: {points!r:.80}"
        )
    return array.reshape(-1, 3)


def _kind_of(given: Given, objects: Sequence[bpy.types.Object]) -> str:
    if isinstance(given, bpy.types.Material):
        return "MATERIAL"
    if isinstance(given, bpy.types.Object):
        if given in objects:
            raise TexAssistError(f'"{given.name}" cannot be both the surface and a source on it.')
        has_faces = given.type in {"SURFACE", "FONT", "META"} or (
            given.type == "MESH" and evaluated(given).data.polygons
        )
        return "CONTACT" if has_faces else "CURVE" if given.type in {"CURVE", "MESH"} else "POINT"
    if isinstance(given, str) and given == SELECTION:
        if not any(selection_of(obj.data)["POINT"].any() for obj in objects):
            raise TexAssistError("No vertex is selected. Select some in Edit Mode.")
        return SELECTION
    as_points([given])
    return "POINT"


def _marker(point: Any, obj: bpy.types.Object, size: float) -> bpy.types.Object:
    """An empty that goes where its object goes."""
    empty = bpy.data.objects.new("Source", None)
    empty.empty_display_type = "SPHERE"
    empty.empty_display_size = size / 40
    empty.show_in_front = True
    (obj.users_collection or (bpy.context.scene.collection,))[0].objects.link(empty)
    empty.parent = obj
    empty.location = Vector(point)
    empty.matrix_parent_inverse = obj.matrix_world.inverted_safe()
    empty[stored.MARKER] = stored.VERSION
    return empty


def blank_source(field: Field, kind: str) -> Source:
    source = field.sources.add()
    source.number = settings_of(field.id_data).next_number()
    source.kind = kind
    return source


def attach_source(field: Field, given: Given) -> Source:
    """Add a source to a field. It shows once the field is solved."""
    objects = members(field.id_data)
    source = blank_source(field, kind := _kind_of(given, objects))
    if kind == "MATERIAL":
        source.material = given
    elif kind == SELECTION:
        for obj in objects:
            mark_selection(obj.data, source.number)
    elif isinstance(given, bpy.types.Object):
        source.object = given
    else:
        source.object = _marker(given, objects[0], measure_relief(objects).size)
        bpy.context.view_layer.update()
    return source


def add_front(
    field: Field, material: bpy.types.Material | None, front: Front, reach: float, size: float
) -> Layer:
    """Add a layer that spreads on a field. It shows once the stack is rebuilt."""
    layer = editing.append_layer(field.id_data, material, "COVER")
    layer.field = field.number
    layer.flows = front.flows
    softness = front.softness * size
    set_mask(layer, SPREAD, {"Reach": reach * front.reach, "Softness": softness})
    if front.noise:
        seed = field.number + front.seed
        set_mask(layer, NOISE, {"Amount": front.noise, "Size": front.bays * size, "Seed": seed})
    return layer


def add_next_front(field: Field, material: bpy.types.Material | None) -> None:
    """Add a front some way behind the field's last one."""
    stack = field.id_data
    size = measure_relief(members(stack)).size
    fronts = [masks_of(x).get(SPREAD) for x in layers_of(stack) if x.field == field.number]
    reach = min((x.inputs["Reach"].default_value for x in fronts if x), default=size / 2)
    add_front(field, material, Front("", 0.6, seed=len(fronts)), reach, size)
    editing.rebuild(stack)


def _preset_for(look: bpy.types.Material | str) -> Preset | None:
    if not isinstance(look, str):
        editing.check_material(look)
        return None
    if look.upper() not in PRESETS:
        raise TexAssistError(f"{look} is not one of the presets: {', '.join(PRESETS)}.")
    return PRESETS[look.upper()]


def _with_their_stack(objects: Sequence[bpy.types.Object], room: int) -> list[bpy.types.Object]:
    """The objects, and those that share their layers, as the tiles of a terrain do."""
    stacks = {editing.stack_of(obj) for obj in objects if obj.texassist.stack}
    has_newcomers = not all(obj.texassist.stack for obj in objects)
    if len(stacks) > 1 or (has_newcomers and any(map(hides_the_ground, stacks))):
        raise TexAssistError(
            "These objects have different layers. Add the spread to each by itself."
        )
    editing.check_room(room + sum(len(layers_of(x)) for x in stacks))
    return list(dict.fromkeys([*objects, *(x for stack in stacks for x in members(stack))]))


def _solved_field(
    objects: Sequence[bpy.types.Object], sources: Sequence[Given], name: str, gap: float
) -> Field:
    """Add a field and solve it. If a source reaches nothing, all is put back as it was."""
    newcomers = [obj for obj in objects if not obj.texassist.stack]
    stack = editing.stack_over(objects, "Spread")
    field = fields_of(stack).add()
    field.number = settings_of(stack).next_number()
    field.name = name
    field.gap = gap
    try:
        for given in sources:
            attach_source(field, given)
        if problem := drain(solve_field(field)):
            raise TexAssistError(problem)
    except TexAssistError:
        editing.drop_layers(stack, set())
        if newcomers:
            editing.remove_layers(newcomers)
        if len(newcomers) < len(objects):
            editing.rebuild(stack)
        raise
    return field


def add_spread(
    objects: Sequence[bpy.types.Object],
    sources: Iterable[Given],
    look: bpy.types.Material | str,
    reach: float | None = None,
    gap: float = 0.0,
) -> Spread:
    """Spread `look`, a material or the name of a preset, over the objects from the sources."""
    preset = _preset_for(look)
    sources = list(sources)
    if not sources:
        raise TexAssistError("A spread needs a source. Give at least one.")
    if not (0 <= gap < np.inf and 0 <= (reach or 0) < np.inf):
        raise TexAssistError("The reach and the gap must be distances of 0 or more.")
    fronts = preset.fronts if preset else (Front("", 1.0),)
    objects = _with_their_stack(editable_meshes(objects), len(fronts) + 1)
    field = _solved_field(
        objects, sources, look.title() if isinstance(look, str) else look.name, gap
    )

    stack = field.id_data
    size = measure_relief(objects).size
    scale = float(np.mean(np.abs(objects[0].matrix_world.to_scale()))) or 1.0
    is_bare = all(x is None or is_placeholder(x) for obj in objects for x in own_materials(obj))
    if preset and is_bare and not layers_of(stack):
        editing.append_layer(stack, make_look(preset.ground, size, scale), "SHARE")
    reaches = []
    for front in fronts:
        material = make_look(front.look, size, scale) if preset else look
        layer = add_front(field, material, front, size * 0.45 if reach is None else reach, size)
        reaches.append(masks_of(layer)[SPREAD].inputs["Reach"])
    isoline_node(stack).inputs["Spacing"].default_value = size / 16
    editing.solve_stale_fields(stack)
    editing.rebuild(stack)
    names = stored.DISTANCE.format(field.number), stored.FLOW.format(field.number)
    markers = [x.object for x in field.sources if x.object]
    return Spread(*names, reaches, growth_node(field).inputs[0], markers)
