"""Operators on spreads and their sources."""

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from mathutils import Vector

from ...blender_io import stored
from ...engine.errors import TexAssistError
from ...engine.progress import drain
from ...layers.kernels import SPREAD
from ...layers.model import Field, field_of, members
from ...layers.spread.presets import PRESETS
from ...properties.layers import SOURCE_KINDS
from ...runtime.windows import show_materials
from ..base import InstantOperator
from .stack import active_layer, chosen_objects, enter_vertex_paint, layered_object


def _active_field() -> Field:
    if (field := field_of(active_layer())) is None:
        raise TexAssistError("This layer does not spread. Pick one that does in the list.")
    return field


def _first_place(objects: list[bpy.types.Object]) -> Vector:
    """Choose the 3D cursor if it is on a mesh, else the middle of the view, else the nearest."""
    cursor = bpy.context.scene.cursor.location
    view = getattr(bpy.context.space_data, "region_3d", None)
    # Each holds pairs of a distance and a place in the world.
    at_cursor: list[tuple[float, Vector]] = []
    in_view: list[tuple[float, Vector]] = []
    elsewhere: list[tuple[float, Vector]] = []
    for obj in objects:
        if obj.type != "MESH" or not obj.data.polygons:
            continue
        to_local = obj.matrix_world.inverted_safe()
        is_found, local, *_ = obj.closest_point_on_mesh(to_local @ cursor)
        if is_found:
            place = obj.matrix_world @ local
            away = (place - cursor).length
            found = at_cursor if away < 0.01 * obj.dimensions.length else elsewhere
            found.append((away, place))
        if view is not None:
            eye = view.view_matrix.inverted()
            forward = (to_local @ eye).to_3x3() @ Vector((0, 0, -1))
            is_hit, local, *_ = obj.ray_cast(to_local @ eye.translation, forward)
            if is_hit:
                place = obj.matrix_world @ local
                in_view.append(((place - eye.translation).length, place))
    candidates = at_cursor or in_view or elsewhere
    return min(candidates, key=lambda pair: pair[0])[1] if candidates else cursor


def _take_hold_of(obj: bpy.types.Object | None) -> None:
    """Select only this object, so that G drags it at once."""
    if obj is not None and bpy.context.mode == "OBJECT" and obj.visible_get():
        for other in bpy.context.selected_objects:
            other.select_set(False)
        obj.select_set(True)
        bpy.context.view_layer.objects.active = obj


class TEXASSIST_OT_add_spread(InstantOperator):
    """Spread over the selected meshes, from selected empties, curves or vertices, or a new point"""

    bl_idname = "texassist.add_spread"
    bl_label = "Add Spread"
    kernels = SPREAD

    preset: EnumProperty(
        name="Look",
        items=[
            *((name, name.title(), x.description) for name, x in PRESETS.items()),
            ("OWN", "Own Material", "A plain new material, to edit or to swap for one of yours"),
        ],
    )
    material: StringProperty(
        name="Material", description="Used in place of a preset", options={"HIDDEN", "SKIP_SAVE"}
    )

    def act(self) -> str:
        from ...blender_io.material_content import material_named
        from ...layers.looks import plain_material
        from ...layers.spread.spreads import SELECTION, add_spread

        objects = chosen_objects()
        sources = [
            x
            for x in bpy.context.selected_objects
            if x.type in {"EMPTY", "CURVE"} and stored.MARKER not in x
        ]
        is_new = not (sources or self.was_editing)
        look = material_named(self.material) if self.material else self.preset
        look = plain_material("Spread", (0.7, 0.1, 0.05)) if look == "OWN" else look
        made = add_spread(
            objects, sources or [_first_place(objects) if is_new else SELECTION], look
        )
        show_materials()
        _take_hold_of(made.sources[0] if is_new else None)
        return "Press G to drag the source" if is_new else ""


class TEXASSIST_OT_add_source(InstantOperator):
    """Add a place that this spread starts from"""

    bl_idname = "texassist.add_source"
    bl_label = "Add Source"
    kernels = SPREAD

    kind: EnumProperty(name="Source", items=SOURCE_KINDS)

    def act(self) -> str:
        from ...layers.fields.solving import solve_field
        from ...layers.spread import spreads

        field = _active_field()
        if self.kind not in {"POINT", "SELECTION"}:
            spreads.blank_source(field, self.kind)  # the panel then asks for its object or material
            return ""
        given = _first_place(members(field.id_data)) if self.kind == "POINT" else spreads.SELECTION
        _take_hold_of(spreads.attach_source(field, given).object)
        return drain(solve_field(field))


class TEXASSIST_OT_remove_source(InstantOperator):
    """Stop spreading from this source"""

    bl_idname = "texassist.remove_source"
    bl_label = "Remove Source"
    kernels = SPREAD

    index: IntProperty(min=0, options={"HIDDEN"})

    def act(self) -> str:
        from ...layers.editing import drop_source
        from ...layers.fields.solving import solve_field

        field = _active_field()
        obj = layered_object(bpy.context)
        drop_source(field, self.index)
        bpy.context.view_layer.objects.active = bpy.context.active_object or obj
        return drain(solve_field(field))


class TEXASSIST_OT_add_front(InstantOperator):
    """Add a layer that follows behind this one, from the same sources"""

    bl_idname = "texassist.add_front"
    bl_label = "Add Front"

    holes: BoolProperty(
        name="Holes", description="The front eats the surface away", options={"SKIP_SAVE"}
    )

    def act(self) -> str:
        from ...layers.looks import make_look
        from ...layers.spread.spreads import add_next_front

        add_next_front(_active_field(), make_look("Holes", 1.0) if self.holes else None)
        return ""


class TEXASSIST_OT_paint_speed(InstantOperator):
    """Paint white to speed the front and black to slow it. It shows once you leave Vertex Paint"""

    bl_idname = "texassist.paint_speed"
    bl_label = "Paint Speed"

    def act(self) -> str:
        from ...layers.editing import paintable

        field = _active_field()
        field.speed_map = field.speed_map or stored.SPEED.format(field.number)
        for obj in members(field.id_data):
            paintable(obj.data, field.speed_map, stored.MID_GREY)
        enter_vertex_paint()
        return ""
