"""The Assign tool: working on surfaces in Object Mode, across objects."""

import colorsys
from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, IntProperty

from ...blender_io.material_content import node_tree
from ...engine.arrays import Bools
from ...engine.errors import TexAssistError
from ...engine.progress import Steps, drain
from ...materials import swatches
from ...materials.current import solved_session
from ...materials.display import ASSIGN_TOOL, Display
from ...materials.library.choices import material_of
from ...materials.live.changes import Changes
from ...materials.live.watcher import on_setting_changed
from ...runtime.state import state, suppress_updates
from ...runtime.windows import redraw
from .base import MaterialsOperator
from .library import TEXASSIST_OT_search_material

if TYPE_CHECKING:
    from ...materials.session import Session

# What a click takes while Shift, Ctrl and Alt are held or not.
_HELD_EXTENTS = {
    (True, False, False): "PART",
    (False, True, False): "OBJECT",
    (True, True, False): "COPIES",
    (False, False, True): "NAMESAKES",
}
_MODIFIER_KEYS = [f"{side}_{key}" for side in ("LEFT", "RIGHT") for key in ("SHIFT", "CTRL", "ALT")]


def _point(context: bpy.types.Context, event: bpy.types.Event) -> tuple[int, int] | None:
    """Update and return what is hovered. Nothing is, until the scene has been analysed."""
    display = state.of(Display)
    if not display.tool_in_use:
        display.tool_in_use = True
        on_setting_changed(context.scene.texassist, context)
    hovered = None
    if (session := solved_session(context.scene)) is not None:
        from ...materials.live.pointing import face_under

        hovered = face_under(session.survey, context.window, event.mouse_x, event.mouse_y)
    extent = _HELD_EXTENTS.get((event.shift, event.ctrl, event.alt), "")
    if (hovered, extent) != (display.hovered, display.held_extent):
        display.hovered = hovered
        display.held_extent = extent
        redraw()
    return hovered


def _taken(session: "Session", spot: tuple[int, int], extent: str) -> tuple[int, Bools]:
    from ...materials.extents import faces_around

    face = session.survey.face_number(session.survey.objects[spot[0]], spot[1])
    return face, faces_around(session, face, extent)


class TEXASSIST_OT_hover(bpy.types.Operator):
    bl_idname = "texassist.hover"
    bl_label = "Highlight Surface"
    bl_options = {"INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        _point(context, event)
        return {"PASS_THROUGH"}


class TEXASSIST_OT_touch(MaterialsOperator):
    """Act on the surface under the pointer"""

    bl_idname = "texassist.touch"
    bl_label = "Assign Tool"
    bl_options = {"UNDO", "INTERNAL"}

    action: EnumProperty(
        items=[(name, name.title(), "") for name in ("ASSIGN", "PICK", "CONFIRM", "REJECT")]
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        spot = _point(context, event)
        state.of(Display).pick(spot)
        self._extent = state.of(Display).held_extent or context.scene.texassist.extent
        if spot is None:
            redraw()
            return {"CANCELLED"}
        return super().invoke(context, event)

    def work(self) -> Steps[str]:
        from ...materials import decisions
        from ...materials.suggestions import solve_now

        picked = state.of(Display).picked
        assert picked is not None
        session, _ = yield from solve_now(state.of(Changes).take())
        settings = bpy.context.scene.texassist
        face, faces = _taken(session, picked, self._extent)
        if self.action == "PICK":
            settings.material = (
                session.survey.codes.material(int(session.survey.code[face])) or settings.material
            )
        elif self.action == "CONFIRM":
            decisions.confirm(session, faces)
        elif self.action == "REJECT":
            decisions.reject(session, faces)
        elif (choice := swatches.chosen()) is not None:
            settings.material = material_of(choice)
            decisions.give(session, faces, settings.material)
        else:
            return "Choose a material with a number key, or make one in the tool's header"
        return ""


class TEXASSIST_OT_step_choices(bpy.types.Operator):
    """Preview the ranked materials of the surface under the pointer"""

    bl_idname = "texassist.step_choices"
    bl_label = "Step Through Materials"
    bl_options = {"INTERNAL"}

    step: IntProperty(default=1)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        from ...materials.preview import Preview
        from ...materials.suggestions import ranked_materials, solve_now

        if (spot := _point(context, event)) is None:
            return {"CANCELLED"}
        try:
            with suppress_updates():
                session, solution = drain(solve_now(state.of(Changes).take()))
        except TexAssistError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        state.of(Display).hovered = None  # its stripes would hide the preview
        face, faces = _taken(session, spot, "SURFACE")
        self._choices = ranked_materials(session, solution, face)
        self._index = 0
        if not self._choices:
            return {"CANCELLED"}
        state.of(Display).pick(spot)
        self._preview = Preview(session, faces)
        self._show(context, self.step if session.survey.code[face] else 0)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _show(self, context: bpy.types.Context, step: int) -> None:
        self._index = (self._index + step) % len(self._choices)
        material, confidence = self._choices[self._index]
        with suppress_updates():
            self._preview.show(material)
        place = f"{self._index + 1} of {len(self._choices)}"
        context.area.header_text_set(f"{material.name}: {confidence:.0%} ({place})")
        context.workspace.status_text_set(
            "Wheel: next or previous    Click or Enter: keep    Esc: put back"
        )

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.value != "PRESS":
            return {"RUNNING_MODAL"}
        if event.type in {"WHEELDOWNMOUSE", "WHEELUPMOUSE"}:
            self._show(context, 1 if event.type == "WHEELDOWNMOUSE" else -1)
        elif event.type in {"ESC", "RIGHTMOUSE"}:
            self.cancel(context)
            return {"CANCELLED"}
        elif event.type in {"LEFTMOUSE", "RET", "NUMPAD_ENTER", "C"}:
            self.cancel(context)
            bpy.ops.texassist.apply_material(
                "EXEC_DEFAULT", True, material=self._choices[self._index][0].name_full
            )
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        with suppress_updates():
            self._preview.end()
        context.area.header_text_set(None)
        context.workspace.status_text_set(None)


class TEXASSIST_OT_choose_swatch(bpy.types.Operator):
    """Choose the Assign tool's material from those along the bottom of the viewport"""

    bl_idname = "texassist.choose_swatch"
    bl_label = "Choose Material"
    bl_options = {"INTERNAL"}

    place: IntProperty(options={"SKIP_SAVE"})
    step: IntProperty(description="Go so many places on instead", options={"SKIP_SAVE"})
    pages: IntProperty(description="Go so many pages on instead", options={"SKIP_SAVE"})

    def execute(self, _context: bpy.types.Context) -> set[str]:
        if self.step:
            swatches.go_on(self.step)
        elif self.pages:
            swatches.turn_page(self.pages)
        else:
            swatches.press_key(self.place)
        redraw()
        return {"FINISHED"}


KeymapItem = tuple[str, dict[str, object], dict[str, object]]


def _key(
    operator: type[bpy.types.Operator],
    key: str,
    held: dict[str, bool] | None = None,
    **properties: object,
) -> KeymapItem:
    event = {"type": key, "value": "PRESS", **(held or {})}
    return operator.bl_idname, event, {"properties": list(properties.items())}


def _touch(key: str, action: str, **held: bool) -> KeymapItem:
    return _key(TEXASSIST_OT_touch, key, held, action=action)


class AssignTool(bpy.types.WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = ASSIGN_TOOL
    bl_label = "Assign Material"
    bl_description = "Click surfaces to give them the current material"
    bl_icon = "ops.paint.weight_sample"
    bl_keymap = (
        *(
            (TEXASSIST_OT_hover.bl_idname, {"type": key, "value": "ANY", "any": True}, None)
            for key in ("MOUSEMOVE", *_MODIFIER_KEYS)
        ),
        _touch("LEFTMOUSE", "ASSIGN"),
        *(_touch("LEFTMOUSE", "ASSIGN", shift=x, ctrl=y, alt=z) for x, y, z in _HELD_EXTENTS),
        *(
            _key(TEXASSIST_OT_choose_swatch, key, place=place)
            for place, key in enumerate(swatches.KEYS)
        ),
        _key(TEXASSIST_OT_choose_swatch, "LEFT_BRACKET", step=-1),
        _key(TEXASSIST_OT_choose_swatch, "RIGHT_BRACKET", step=1),
        _key(TEXASSIST_OT_choose_swatch, "PAGE_UP", pages=-1),
        _key(TEXASSIST_OT_choose_swatch, "PAGE_DOWN", pages=1),
        _key(TEXASSIST_OT_search_material, "F", for_tool=True),
        _touch("E", "PICK"),
        _touch("C", "CONFIRM"),
        _touch("D", "REJECT"),
        _key(TEXASSIST_OT_step_choices, "WHEELDOWNMOUSE", {"ctrl": True}, step=1),
        _key(TEXASSIST_OT_step_choices, "WHEELUPMOUSE", {"ctrl": True}, step=-1),
    )

    @staticmethod
    def draw_settings(
        context: bpy.types.Context, layout: bpy.types.UILayout, _tool: object
    ) -> None:
        layout.template_ID(context.scene.texassist, "material", new="texassist.new_material")
        layout.operator("texassist.search_material", text="", icon="VIEWZOOM").for_tool = True
        layout.row(align=True).prop(context.scene.texassist, "extent", expand=True)
        layout.prop(context.scene.texassist, "live", toggle=True, icon="PLAY")


class TEXASSIST_OT_new_material(bpy.types.Operator):
    """Make a new material for the Assign tool, in a colour of its own"""

    bl_idname = "texassist.new_material"
    bl_label = "New Material"
    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        material = bpy.data.materials.new("Material.001")
        colour = (*colorsys.hsv_to_rgb(len(bpy.data.materials) * 0.381966 % 1.0, 0.6, 0.7), 1.0)
        node_tree(material).nodes["Principled BSDF"].inputs["Base Color"].default_value = colour
        material.diffuse_color = colour
        context.scene.texassist.material = material
        return {"FINISHED"}
