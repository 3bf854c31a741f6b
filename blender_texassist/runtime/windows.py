"""Asking what Blender's windows are doing, and refreshing them."""

import bpy

_DRAGS = ("TRANSFORM_OT", "MESH_OT", "OBJECT_OT", "SCULPT_OT", "PAINT_OT", "GIZMOGROUP_OT", "UV_OT")


def is_dragging() -> bool:
    return _is_modal(_DRAGS)


def is_own_operator_running() -> bool:
    return _is_modal(("TEXASSIST_OT",))


def _is_modal(prefixes: tuple[str, ...]) -> bool:
    return any(
        operator.bl_idname.startswith(prefixes)
        for window in bpy.context.window_manager.windows
        for operator in window.modal_operators
    )


def is_playing() -> bool:
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)


def show_materials() -> None:
    """Switch the viewport from solid shading, which would show nothing of a new material."""
    space = bpy.context.space_data
    is_solid = space and space.type == "VIEW_3D" and space.shading.type in {"SOLID", "WIREFRAME"}
    if is_solid and bpy.context.scene.render.engine != "BLENDER_WORKBENCH":
        space.shading.type = "MATERIAL"


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
