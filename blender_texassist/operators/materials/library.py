"""Operators on the material library."""

import bpy
from bpy.props import BoolProperty, EnumProperty

from ...blender_io.library.appending import appended
from ...engine.errors import TexAssistError
from ...engine.progress import Steps
from ...materials import swatches
from ...materials.library.catalogue import Catalogue, read_catalogue
from ...materials.library.choices import choice_named, identifier_of, title_of
from ...materials.library.previews import forget_previews, icon_of
from ...materials.live.library_watcher import shown_catalogue
from ...runtime.state import state
from ...runtime.windows import redraw
from .base import MaterialsOperator, scope


class TEXASSIST_OT_suggest(MaterialsOperator):
    """Give every part a material of its kind from the library, with no example needed"""

    bl_idname = "texassist.suggest"
    bl_label = "Suggest"

    def work(self) -> Steps[str]:
        from ...materials.suggesting import suggest

        catalogue = yield from read_catalogue()
        if catalogue.problems and not catalogue.entries:
            raise TexAssistError(catalogue.problems[0])
        entries = list(catalogue.entries.values())
        own = [] if entries else list(bpy.data.materials)
        report = yield from suggest(own, scope(), entries, catalogue.problems)
        if not report.guessed and report.examples:
            return "Every face has a material. For an import, make its colours placeholders first"
        return str(report)


class TEXASSIST_OT_reload_library(bpy.types.Operator):
    """Read the library's folder and Blender's asset libraries again"""

    bl_idname = "texassist.reload_library"
    bl_label = "Reload Library"
    bl_options = {"INTERNAL"}

    def execute(self, _context: bpy.types.Context) -> set[str]:
        state.of(Catalogue).places = None
        forget_previews()
        redraw()
        return {"FINISHED"}


_items: list[tuple[str, str, str, int, int]] = []  # Blender keeps no copy of an enum's strings


def _all_choices(_self: object, _context: object) -> list[tuple[str, str, str, int, int]]:
    present = appended()
    choices = [material for material in bpy.data.materials if not material.is_grease_pencil]
    choices += [entry for key, entry in shown_catalogue().entries.items() if key not in present]
    _items[:] = [(identifier_of(x), title_of(x), "", icon_of(x), i) for i, x in enumerate(choices)]
    return _items


class TEXASSIST_OT_search_material(bpy.types.Operator):
    """Choose any material of the file or the library"""

    bl_idname = "texassist.search_material"
    bl_label = "Other Material"
    bl_property = "material"

    material: EnumProperty(items=_all_choices)
    for_tool: BoolProperty(
        description="For the Assign tool, and not for the selected faces", options={"SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def execute(self, _context: bpy.types.Context) -> set[str]:
        if self.for_tool:
            swatches.choose(choice_named(self.material))
            redraw()
        else:
            bpy.ops.texassist.apply_material("INVOKE_DEFAULT", True, material=self.material)
        return {"FINISHED"}
