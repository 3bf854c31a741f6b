"""Operators on everything in scope."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...blender_io.files.formats import READABLE
from ...engine.progress import Steps
from ...materials.display import Display, material_in_focus
from ...materials.kernels import ASSIGN
from ...runtime.state import state
from ..base import InstantOperator, counted, hand_over
from .base import InstantMaterialsOperator, MaterialsOperator, scope


def _material_names(_self: object, _context: object, _typed: str) -> list[str]:
    return [x.name_full for x in bpy.data.materials if not x.is_grease_pencil]


class TEXASSIST_OT_analyze(MaterialsOperator):
    """Study the scene's geometry and rank its materials, without changing any face"""

    bl_idname = "texassist.analyze"
    bl_label = "Analyze"

    def work(self) -> Steps[str]:
        from ...materials.propagation import analyze

        return f"Analysed {counted((yield from analyze(None)), 'surface')}"


class TEXASSIST_OT_propagate(MaterialsOperator):
    """Give every face without a material of your own the one that fits best"""

    bl_idname = "texassist.propagate"
    bl_label = "Propagate"

    def work(self) -> Steps[str]:
        from ...materials.propagation import propagate

        return str((yield from propagate(scope())))


class TEXASSIST_OT_clear_guesses(InstantMaterialsOperator):
    """Give the guessed faces back what they had before. Stops live mode"""

    bl_idname = "texassist.clear_guesses"
    bl_label = "Clear Guesses"

    def act(self) -> str:
        from ...materials.decisions import clear_guesses

        return f"Cleared {counted(clear_guesses(scope()), 'face')}"


class TEXASSIST_OT_finish(InstantOperator):
    """Keep the guesses as your own, and remove TexAssist's notes from the file. Stops live mode"""

    bl_idname = "texassist.finish"
    bl_label = "Finish"
    kernels = ASSIGN

    def act(self) -> str:
        from ...materials.finishing import finish

        return f"Finished, and kept {counted(finish(scope()), 'guessed face')}"


class TEXASSIST_OT_replace_material(InstantOperator):
    """Show another material wherever one shows now. Guesses stay guesses"""

    bl_idname = "texassist.replace_material"
    bl_label = "Replace Material"
    kernels = ASSIGN

    old: StringProperty(name="Replace")
    new: StringProperty(name="With")

    def act(self) -> str:
        from ...blender_io.material_content import material_named
        from ...materials.live.updating import follow_up
        from ...materials.variants import replace_material

        count = replace_material(material_named(self.old), material_named(self.new), scope())
        follow_up(None)
        return f"Gave {self.new} to {counted(count, 'face')}"


class TEXASSIST_OT_choose_replacement(bpy.types.Operator):
    """Show another material wherever one shows now. Guesses stay guesses"""

    bl_idname = "texassist.choose_replacement"
    bl_label = "Replace Material"
    bl_options = {"INTERNAL"}

    old: StringProperty(name="Replace", search=_material_names)
    new: StringProperty(name="With", search=_material_names, options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if (material := material_in_focus(context)) is not None:
            self.old = material.name_full
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, _context: bpy.types.Context) -> set[str]:
        return hand_over(self, "replace_material", old=self.old, new=self.new)


class TEXASSIST_OT_transfer(MaterialsOperator):
    """Propagate, with the examples of a finished scene or a style file"""

    bl_idname = "texassist.transfer"
    bl_label = "Transfer from File"

    filepath: StringProperty(name="Source", subtype="FILE_PATH")

    def work(self) -> Steps[str]:
        from ...materials.propagation import transfer

        return str((yield from transfer([Path(self.filepath)], scope())))


class TEXASSIST_OT_browse_source(bpy.types.Operator):
    """Propagate, with the examples of a finished scene or a style file"""

    bl_idname = "texassist.browse_source"
    bl_label = "Transfer"
    bl_options = {"INTERNAL"}

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default=";".join(f"*{x}" for x in READABLE), options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self._window = context.window
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        with context.temp_override(window=self._window):
            return hand_over(self, "transfer", filepath=self.filepath)


class TEXASSIST_OT_forget_source(InstantMaterialsOperator):
    """Stop learning from this file"""

    bl_idname = "texassist.forget_source"
    bl_label = "Forget Source"
    changes_settings = True

    index: IntProperty(options={"HIDDEN"})

    def act(self) -> str:
        bpy.context.scene.texassist.sources.remove(self.index)
        return ""


class TEXASSIST_OT_mark_placeholder(InstantMaterialsOperator):
    """Treat this material's faces as having no material. Clear Guesses puts it back"""

    bl_idname = "texassist.mark_placeholder"
    bl_label = "Mark as Placeholder"
    changes_settings = True

    material: StringProperty(options={"HIDDEN"})

    def act(self) -> str:
        from ...blender_io.material_content import material_named

        material_named(self.material).texassist.role = "PLACEHOLDER"
        return ""


class TEXASSIST_OT_make_placeholders(InstantMaterialsOperator):
    """Let your materials replace the flat colours that the selected objects came with, or with
    nothing selected, all in scope. Faces of one colour will tend to get one material"""

    bl_idname = "texassist.make_placeholders"
    bl_label = "Import Colours to Placeholders"
    changes_settings = True

    def act(self) -> str:
        from ...materials.placeholders import make_placeholders

        marked = make_placeholders(bpy.context.selected_objects or scope())
        return f"Made {counted(len(marked), 'placeholder')}"


class TEXASSIST_OT_save_style(InstantMaterialsOperator):
    """Save this scene's look, guesses included, as a small file to transfer from"""

    bl_idname = "texassist.save_style"
    bl_label = "Save Style"

    filepath: StringProperty(name="Style File", subtype="FILE_PATH")

    def act(self) -> str:
        from ...materials.library.styles import is_style_file, save_style

        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".blend")).absolute()
        count = save_style(path, overwrite=is_style_file(path))  # never in place of a scene
        return f"Saved {counted(count, 'material')} to {path.name}"


class TEXASSIST_OT_browse_style(bpy.types.Operator):
    """Save this scene's look, guesses included, as a small file to transfer from"""

    bl_idname = "texassist.browse_style"
    bl_label = "Save Style"
    bl_options = {"INTERNAL"}

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.blend", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self._window = context.window
        self.filepath = f"{Path(bpy.data.filepath).stem or 'untitled'} style.blend"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        with context.temp_override(window=self._window):
            return hand_over(self, "save_style", filepath=self.filepath)


class TEXASSIST_OT_redo_stretched_uvs(MaterialsOperator):
    """Give world-aligned UVs to the primitives in scope whose own UVs were stretched by scaling"""

    bl_idname = "texassist.redo_stretched_uvs"
    bl_label = "Redo Stretched UVs"

    def work(self) -> Steps[str]:
        from ...materials.stretched_uvs import redo_stretched_uvs

        return f"Made UVs for {counted((yield from redo_stretched_uvs(scope())), 'face')}"


class TEXASSIST_OT_toggle_probes(MaterialsOperator):
    """Show the probes of the paper's method, coloured by one of their attributes"""

    bl_idname = "texassist.toggle_probes"
    bl_label = "Show Probes"
    bl_options = {"REGISTER"}

    def work(self) -> Steps[str]:
        from ...materials.probe_view import show_probes

        if state.of(Display).probes is not None:
            state.of(Display).probes = None
            return ""
        return f"Showing {counted((yield from show_probes()), 'probe')}"
