"""Making the viewport show what a render does. Exporters go by the viewport."""

from collections.abc import Iterator

import bpy

# Settings that modifiers have twice: the viewport's and the render's.
_TWINS = (
    ("show_viewport", "show_render"),
    ("levels", "render_levels"),
    ("steps", "render_steps"),
    ("viewport_resolution", "resolution"),
)
_SEEN_THEMSELVES = {
    *("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD", "VOLUME"),
    *("GREASEPENCIL", "LIGHT"),
}


def _rendered_collections(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.LayerCollection]:
    yield layer
    for child in layer.children:
        if not (child.exclude or child.collection.hide_render):
            yield from _rendered_collections(child)


def select_what_renders() -> list[bpy.types.Object]:
    """Select the objects that a render shows or needs, at its detail. Return the scene's others."""
    view_layer = bpy.context.view_layer
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    render = bpy.context.scene.render
    render.simplify_subdivision = render.simplify_subdivision_render
    for collection in bpy.data.collections:
        collection.hide_viewport = collection.hide_render
    for obj in bpy.data.objects:
        obj.hide_viewport = obj.hide_render and obj.type in _SEEN_THEMSELVES
        obj.hide_select = False
        obj.show_instancer_for_viewport = obj.show_instancer_for_render
        for modifier in obj.modifiers:
            for ours, theirs in _TWINS:
                if hasattr(modifier, ours) and hasattr(modifier, theirs):
                    setattr(modifier, ours, getattr(modifier, theirs))

    shown: set[bpy.types.Object] = set()
    for layer in _rendered_collections(view_layer.layer_collection):
        layer.hide_viewport = False
        if layer != view_layer.layer_collection:
            layer.collection.hide_select = False
        shown.update(obj for obj in layer.collection.objects if not obj.hide_viewport)
    for rig in filter(None, [obj.find_armature() for obj in shown]):
        if rig not in shown:  # rigs are often kept in a collection that does not render
            bpy.context.scene.collection.objects.link(rig)
            shown.add(rig)
    view_layer.update()
    for obj in view_layer.objects:
        obj.hide_set(False)
        obj.select_set(obj in shown)
    return [x for x in bpy.context.scene.objects if x not in shown and x.type in _SEEN_THEMSELVES]
