"""Operators on a layer stack: terrain, the list of layers, their masks, and bakes."""

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...engine.errors import TexAssistError
from ...engine.progress import Steps
from ...layers.kernels import BAKE, SPREAD
from ...layers.masks import MASKS, as_listed, mask_named
from ...layers.model import Layer, fields_of, layers_of, members, settings_of
from ...layers.stack import masks_of
from ...runtime.windows import show_materials
from ..base import InstantOperator, SteppedOperator, counted, hand_over

MASK_KINDS = [
    (mask.name, mask.name, mask.description) for mask in as_listed(MASKS) if mask.is_optional
]


def layered_object(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active mesh, or the one that the active object is a source on."""
    obj = context.active_object
    if obj is None or obj.texassist.stack is not None:
        return obj
    for stack in bpy.data.node_groups:
        if any(x.object == obj for field in fields_of(stack) for x in field.sources):
            return next((x for x in context.scene.objects if x.texassist.stack == stack), obj)
    return obj


def chosen_objects() -> list[bpy.types.Object]:
    """The selection, or else the active object."""
    context = bpy.context
    objects = [
        x for x in (context.active_object, *context.selected_objects) if x and x.type == "MESH"
    ]
    selected = [x for x in objects if x.select_get()]
    return list(dict.fromkeys(selected or filter(None, [layered_object(context)])))


def active_stack() -> bpy.types.NodeTree:
    from ...layers.editing import stack_of

    return stack_of(layered_object(bpy.context))


def active_layer() -> Layer:
    if (layer := settings_of(active_stack()).active()) is None:
        raise TexAssistError("There is no layer. Add one first.")
    return layer


class TEXASSIST_OT_add_terrain(InstantOperator):
    """Cover the selected meshes with grass, rock and snow, fitted to their heights and slopes"""

    bl_idname = "texassist.add_terrain"
    bl_label = "Add Terrain"

    def act(self) -> str:
        from ...layers.terrain.terrains import add_terrain

        add_terrain(chosen_objects(), None)
        show_materials()
        return ""


class TEXASSIST_OT_fit_terrain(InstantOperator):
    """Make layers of the materials on a few faces, with height and slope bands to match"""

    bl_idname = "texassist.fit_terrain"
    bl_label = "Fit from Examples"

    def act(self) -> str:
        from ...layers.terrain.terrains import fit_terrain

        layers = fit_terrain(chosen_objects())
        show_materials()
        return f"Fitted {counted(len(layers), 'layer')}"


class TEXASSIST_OT_add_layer(InstantOperator):
    """Add a layer over the others. Choose its material, and then its masks"""

    bl_idname = "texassist.add_layer"
    bl_label = "Add Layer"

    def act(self) -> str:
        from ...layers import editing

        stack = active_stack()
        editing.append_layer(stack, None, "COVER")
        editing.rebuild(stack)
        return ""


class TEXASSIST_OT_remove_layer(InstantOperator):
    """Remove this layer, with its paint"""

    bl_idname = "texassist.remove_layer"
    bl_label = "Remove Layer"

    def act(self) -> str:
        from ...layers import editing

        stack = active_stack()
        editing.drop_layers(stack, {active_layer().number})
        if layers_of(stack):
            editing.rebuild(stack)
        else:
            editing.remove_layers(members(stack))
        return ""


class TEXASSIST_OT_move_layer(InstantOperator):
    """Move this layer in the list. Later layers lie over earlier ones"""

    bl_idname = "texassist.move_layer"
    bl_label = "Move Layer"

    by: IntProperty(options={"HIDDEN"})

    def act(self) -> str:
        from ...layers.editing import rebuild

        settings = settings_of(active_stack())
        place = min(max(settings.active_layer + self.by, 0), len(settings.layers) - 1)
        settings.layers.move(settings.active_layer, place)
        settings.active_layer = place
        rebuild(settings.id_data)
        return ""


class TEXASSIST_OT_add_mask(InstantOperator):
    """Limit where this layer lies"""

    bl_idname = "texassist.add_mask"
    bl_label = "Add Mask"

    kind: EnumProperty(name="Mask", items=MASK_KINDS)

    def act(self) -> str:
        from ...layers import editing

        layer = active_layer()
        mask = mask_named(self.kind)
        if mask not in masks_of(layer):
            editing.add_mask(layer, mask, {})
            editing.rebuild(layer.id_data)
        return ""


class TEXASSIST_OT_remove_mask(InstantOperator):
    """Remove this mask"""

    bl_idname = "texassist.remove_mask"
    bl_label = "Remove Mask"

    kind: EnumProperty(items=MASK_KINDS, options={"HIDDEN"})

    def act(self) -> str:
        from ...layers.editing import remove_mask

        remove_mask(active_layer(), mask_named(self.kind))
        return ""


def enter_vertex_paint() -> None:
    obj = layered_object(bpy.context)
    if bpy.context.mode != "PAINT_VERTEX" and obj and obj.visible_get():
        bpy.context.view_layer.objects.active = obj
        bpy.ops.object.mode_set(mode="VERTEX_PAINT")


class TEXASSIST_OT_paint_layer(InstantOperator):
    """Paint white where this layer must show, whatever the masks say. Black undoes that"""

    bl_idname = "texassist.paint_layer"
    bl_label = "Paint"

    def act(self) -> str:
        from ...layers.editing import start_painting

        start_painting(active_layer())
        enter_vertex_paint()
        return ""


class TEXASSIST_OT_refresh_layers(SteppedOperator):
    """Catch up with changes to the layers' materials, the surface and the borders of tiles"""

    bl_idname = "texassist.refresh_layers"
    bl_label = "Refresh"

    def work(self) -> Steps[str]:
        from ...layers.editing import refresh

        if fields_of(active_stack()):
            yield from SPREAD.get_ready()
        yield from refresh(active_stack())
        return ""


class TEXASSIST_OT_remove_layers(InstantOperator):
    """Take all layers off the selected meshes, and give them back their own materials"""

    bl_idname = "texassist.remove_layers"
    bl_label = "Remove All"

    def act(self) -> str:
        from ...layers.editing import remove_layers

        return f"Removed the layers of {counted(remove_layers(chosen_objects()), 'object')}"


class TEXASSIST_OT_bake(SteppedOperator):
    """Bake the selected meshes for a game engine"""

    bl_idname = "texassist.bake"
    bl_label = "Bake"
    kernels = BAKE

    kinds: EnumProperty(
        name="Bake",
        items=(
            ("COLOR", "Colour Image", "The base colour, without light"),
            ("SPLAT", "Splat Maps", "Each material's weight in a channel, summing to 255"),
            ("FIELDS", "Distance Fields", "Flow direction and distance, as an EXR"),
            (
                "ATTRIBUTE",
                "Colour Attribute",
                "The base colour on face corners, with no need for UVs",
            ),
        ),
        options={"ENUM_FLAG"},
        default={"COLOR"},
    )
    directory: StringProperty(
        name="Folder",
        subtype="DIR_PATH",
        default="//bakes/",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    size: IntProperty(name="Size", default=2048, min=1, max=8192, subtype="PIXEL")
    margin: IntProperty(name="Margin", default=16, min=0, max=256, subtype="PIXEL")
    overwrite: BoolProperty(
        name="Overwrite Other Files",
        description="Also replace files that are not this object's untouched bakes",
    )

    def work(self) -> Steps[str]:
        from ...blender_io.images import absolute
        from ...layers.bake.baking import Bake, bake

        folder = absolute(self.directory) if self.kinds - {"ATTRIBUTE"} else None
        options = Bake(sorted(self.kinds), folder, self.size, self.margin, self.overwrite)
        files = yield from bake(chosen_objects(), options)
        return (
            f"Wrote {counted(len(files), 'file')} to {folder}"
            if files
            else "Baked the colour attribute"
        )


class TEXASSIST_OT_bake_dialog(bpy.types.Operator):
    """Bake the selected meshes to colour images, splat maps or a colour attribute"""

    bl_idname = "texassist.bake_dialog"
    bl_label = "Bake"
    bl_options = {"INTERNAL"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Bake")

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column()
        column.use_property_split = True
        for name in TEXASSIST_OT_bake.__annotations__:
            column.prop(context.window_manager.operator_properties_last("texassist.bake"), name)

    def execute(self, context: bpy.types.Context) -> set[str]:
        chosen = context.window_manager.operator_properties_last("texassist.bake")
        options = {name: getattr(chosen, name) for name in TEXASSIST_OT_bake.__annotations__}
        return hand_over(self, "bake", **options)
