"""The add-on's preferences."""

import bpy
from bpy.props import EnumProperty

from ..runtime.helper_process import PACKAGE


class Preferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE

    rays: EnumProperty(
        name="Rays",
        description="What casts the rays of the Paper method",
        items=(
            ("EMBREE", "Embree", "About ten times faster. Where it is missing, BVHTree is used", 0),
            ("BVHTREE", "BVHTree", "Blender's own ray caster", 1),
        ),
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.row().prop(self, "rays", expand=True)


def preferences() -> Preferences:
    """Return the preferences, also for a script that imported the package and enabled nothing."""
    addons = bpy.context.preferences.addons
    if PACKAGE not in addons:
        addons.new().module = PACKAGE
    return addons[PACKAGE].preferences
