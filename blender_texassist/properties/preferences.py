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


def prefers_bvhtree() -> bool:
    addon = bpy.context.preferences.addons.get(ADDON)
    return addon is not None and addon.preferences.rays == "BVHTREE"


def preferences() -> Preferences:
    """For scripts, which may have imported the package rather than enabled the extension."""
    addons = bpy.context.preferences.addons
    if ADDON not in addons:
        addons.new().module = ADDON
    return addons[ADDON].preferences
