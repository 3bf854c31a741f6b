"""The add-on's preferences."""

import bpy
from bpy.props import EnumProperty

ADDON = __package__.rpartition(".")[0]


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADDON

    rays: EnumProperty(
        name="Rays",
        items=(
            ("EMBREE", "Embree", "About ten times faster. Where it is missing, BVHTree is used", 0),
            ("BVHTREE", "BVHTree", "Blender's own ray caster", 1),
        ),
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.row().prop(self, "rays", expand=True)


def preferences() -> Preferences:
    addons = bpy.context.preferences.addons
    if ADDON not in addons:  # imported as a module rather than enabled as an extension
        addons.new().module = ADDON
    found: Preferences = addons[ADDON].preferences
    return found
