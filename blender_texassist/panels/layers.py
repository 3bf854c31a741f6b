"""The panel of terrain and spread, which share one list of layers."""

import bpy

from ..layers.kernels import BAKE, SPREAD
from ..layers.masks import HEIGHT, Mask, as_listed
from ..layers.model import Field, Layer, field_of, layers_of, settings_of
from ..layers.stack import ISOLINES, growth_node, masks_of, slider_node, sliders
from ..operators.layers.stack import layered_object
from ..properties.layers import SOURCE_KINDS
from ..runtime.jobs import Status
from ..runtime.state import state
from .tab import Tab, draw_state, main_row, paragraph

_SOURCE_ICONS = {kind: icon for kind, _, _, icon, _ in SOURCE_KINDS}


def _active_layer(context: bpy.types.Context) -> Layer | None:
    obj = layered_object(context)
    if obj is None or obj.texassist.stack is None:
        return None
    return settings_of(obj.texassist.stack).active()


def _active_field(context: bpy.types.Context) -> Field | None:
    layer = _active_layer(context)
    return None if layer is None else field_of(layer)


def _draw_sliders(
    layout: bpy.types.UILayout, node: bpy.types.Node, names: set[str] | None = None
) -> None:
    column = layout.column(align=True)
    switches = None
    for socket in (x for x in sliders(node) if names is None or x.name in names):
        if socket.type == "BOOLEAN":
            switches = switches or column.row(align=True)
            switches.prop(socket, "default_value", text=socket.name, toggle=True)
        else:
            column.prop(socket, "default_value", text=socket.name)


def _draw_mask(
    box: bpy.types.UILayout, context: bpy.types.Context, mask: Mask, node: bpy.types.Node
) -> None:
    header = box.row()
    header.label(text=mask.name)
    if mask.is_optional:
        header.operator("texassist.remove_mask", text="", icon="X", emboss=False).kind = mask.name
    _draw_sliders(box, node)
    values = [node.inputs[name].default_value for name in mask.ascending]
    if values != sorted(values):
        paragraph(box, context, "Out of order: each must be at least the one above it.", "ERROR")


class TEXASSIST_UL_layers(bpy.types.UIList):
    def draw_item(
        self,
        _context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _data: object,
        layer: Layer,
        _icon: int,
        _owner: object,
        _name: str,
    ) -> None:
        material = layer.material
        row = layout.row(align=True)
        row.active = layer.show
        row.label(
            text=material.name if material else "No material",
            icon_value=layout.icon(material) if material else 0,
            translate=False,
        )
        kinds = row.row()
        kinds.alignment = "RIGHT"
        kinds.active = False
        kinds.label(text=next((mask.name for mask in masks_of(layer) if mask.sets_borders), ""))
        layout.prop(
            layer, "show", text="", icon="HIDE_OFF" if layer.show else "HIDE_ON", emboss=False
        )


class TEXASSIST_PT_layers(Tab):
    bl_label = "Terrain and Spread"
    tool = "LAYERS"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        obj = layered_object(context)
        stack = obj and obj.texassist.stack
        if not stack or not any(HEIGHT in masks_of(x) for x in layers_of(stack)):
            main_row(layout).operator("texassist.add_terrain", icon="RNDCURVE")
        row = layout.row(align=True) if stack else main_row(layout)
        row.operator_menu_enum("texassist.add_spread", "preset", text="Add Spread")
        row.operator("texassist.fit_terrain", text="Fit Terrain")
        draw_state(
            layout,
            context,
            [SPREAD, BAKE],
            state.of(Status).problems.get(stack.session_uid, "") if stack else "",
        )
        if not stack:
            return
        row = layout.row()
        row.template_list(
            "TEXASSIST_UL_layers",
            "",
            stack.texassist,
            "layers",
            stack.texassist,
            "active_layer",
            rows=4,
        )
        buttons = row.column(align=True)
        buttons.operator("texassist.add_layer", text="", icon="ADD")
        buttons.operator("texassist.remove_layer", text="", icon="REMOVE")
        buttons.separator()
        for by, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")):
            buttons.operator("texassist.move_layer", text="", icon=icon).by = by
        row = layout.row(align=True)
        row.operator("texassist.refresh_layers")
        row.operator("texassist.bake_dialog", text="Bake…")
        row.operator("texassist.remove_layers", text="", icon="TRASH")


class TEXASSIST_PT_layer(Tab):
    bl_label = "This Layer"
    bl_parent_id = "TEXASSIST_PT_layers"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(_active_layer(context))

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layer = _active_layer(context)
        assert layer is not None
        layout.prop(layer, "material", text="")
        row = layout.row(align=True)
        row.prop(layer, "blend", text="")
        row.prop(layer, "mapping", text="")
        wanted = {"Strength"}
        if layer.mapping != "OWN":
            wanted.add("Tile Size")
        if layer.flows:
            wanted.add("Speed")
        column = layout.column(align=True)
        if layer.field:
            column.prop(layer, "flows")
        for node in filter(None, (slider_node(layer, x) for x in ("Mapping", "Blend"))):
            _draw_sliders(column, node, wanted)
        masks = masks_of(layer)
        for mask in as_listed(masks):
            _draw_mask(layout.box(), context, mask, masks[mask])
        row = layout.row(align=True)
        row.operator_menu_enum("texassist.add_mask", "kind", text="Add Mask")
        row.operator("texassist.paint_layer", icon="BRUSH_DATA")


class TEXASSIST_PT_sources(Tab):
    bl_label = "Sources"
    bl_parent_id = "TEXASSIST_PT_layers"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _active_field(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        field = _active_field(context)
        obj = layered_object(context)
        assert field is not None and obj is not None
        _draw_sliders(layout, growth_node(field))
        column = layout.column(align=True)
        for index, source in enumerate(field.sources):
            row = column.row(align=True)
            icon = _SOURCE_ICONS[source.kind]
            if source.kind == "SELECTION":
                row.label(text="Selection", icon=icon)
            else:
                row.prop(
                    source,
                    "material" if source.kind == "MATERIAL" else "object",
                    text="",
                    icon=icon,
                )
            row.operator("texassist.remove_source", text="", icon="REMOVE").index = index
        column.operator_menu_enum("texassist.add_source", "kind", text="Add Source")
        if field.problem:
            paragraph(layout, context, field.problem, "ERROR")
        row = layout.row(align=True)
        row.operator("texassist.add_front")
        row.operator("texassist.add_front", text="Add Holes").holes = True
        column = layout.column(align=True)
        column.prop(field, "gap")
        column.prop(field, "detail")
        row = column.row(align=True)
        row.prop_search(field, "speed_map", obj.data, "attributes", text="Speed")
        row.operator("texassist.paint_speed", text="", icon="BRUSH_DATA")
        if field.speed_map:
            column.prop(field, "speed_contrast")
        layout.prop(field, "show_isolines")
        if field.show_isolines and ISOLINES in field.id_data.nodes:
            _draw_sliders(layout, field.id_data.nodes[ISOLINES])


PANELS = (TEXASSIST_UL_layers, TEXASSIST_PT_layers, TEXASSIST_PT_layer, TEXASSIST_PT_sources)
