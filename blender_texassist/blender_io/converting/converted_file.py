"""A file that Blender opens whole, and saves as a .blend or converts."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

import bpy

from ...engine.errors import TexAssistError
from ..editing.gltf.document import Document
from ..files.formats import family_of
from ..files.outputs import Outputs
from ..files.scene_files import drafting, export_file, open_file, textures_folder, write_scene
from .contents import CONTENTS, clips_of, count_contents, is_animated
from .rendered import select_what_renders

_ALLOW = "Use --allow-loss to write it all the same."


class OpenedFile:
    def __init__(self, path: Path, *, allow_loss: bool) -> None:
        self._path, self._allow_loss = path, allow_loss
        self.files: list[Path] = []  # Blender knows those that it reads
        self.skipped: list[tuple[str, str]] = []
        self.has_only_materials = False
        _show_variants()
        open_file(path)

    def write(self, outputs: Outputs, result: Path, *, replace: bool) -> list[str]:
        """Add the scene to `outputs`, and return what is left out of it. It is the last step."""
        family = family_of(result)
        left_out = _unread(self._path)
        if family == "blend":
            write_scene(outputs, result, replace=replace)
            return left_out
        if family == family_of(self._path) and not self._allow_loss:
            raise TexAssistError(
                f"{self._path} is a text FBX, which cannot be edited, and Blender would write a "
                f"binary one with less in it. Save it as binary, or choose a --format. {_ALLOW}"
            )
        if unseen := select_what_renders():
            left_out.append(f"objects that no render shows ({len(unseen)})")
        if family_of(self._path) != "blend":
            _fit_frame_range()
        if family == "USD":
            _leave_subdividing_to_the_renderer()
        before, options = count_contents(), _options(family)
        if family == "glTF" and family_of(self._path) != "blend":
            # A scan's colours are its look. A .blend's may be masks, which must not tint it.
            options["export_vertex_color"] = "ACTIVE"
        with drafting(outputs, result, replace=replace) as (draft, _):
            export_file(draft, textures_folder(draft, result), **options)
            open_file(draft)
            select_what_renders()
            lost, not_held = _compare(before, count_contents(), family)
            if lost and not self._allow_loss:
                raise TexAssistError(
                    f"Converting {self._path} to {family} would lose {', '.join(lost)}. {_ALLOW}"
                )
        return left_out + lost + [f"{x}, which {family} cannot hold" for x in not_held]


def _compare(before: Counter[str], after: Counter[str], family: str) -> tuple[list[str], list[str]]:
    """What is missing: that which the format could hold, and that which it cannot."""
    lost, not_held = list[str](), list[str]()
    for name, content in CONTENTS.items():
        kept = after[name] if content.held_by else 0
        if kept < before[name] * (1.0 - content.slack) and family != content.unread_from:
            amount = f" ({before[name] - kept:,} of {before[name]:,})" if kept else ""
            (lost if family in content.held_by else not_held).append(name + amount)
    return lost, not_held


def _options(family: str) -> dict[str, Any]:
    """Those of the exporter that depend on the scene."""
    objects = bpy.context.selected_objects
    animated = list(filter(is_animated, objects))
    if family == "glTF":
        # Only baking exports what constraints and caches do, but it animates every object.
        is_driven = any(x.constraints or (is_animated(x) and not clips_of(x)) for x in objects)
        # Else each object's action is a clip of its own, and a viewer plays one at a time.
        playing = (clips_of(x) == {getattr(x.animation_data, "action", None)} for x in animated)
        is_one_clip = len(animated) > 1 and all(playing)
        return {
            "export_animation_mode": "ACTIVE_ACTIONS" if is_one_clip else "ACTIONS",
            "use_selection": True,
            "use_active_scene": True,
            "export_gn_mesh": any(x.type == "NODES" for obj in objects for x in obj.modifiers),
            "export_bake_animation": bool(animated and is_driven),
        }
    if family == "FBX":
        # With "all actions", every animated object gets every action that fits it.
        is_alone = len(animated) == 1 and bool(clips_of(animated[0]))
        has_keys = any(getattr(x.data, "shape_keys", None) for x in animated)
        return {
            "use_selection": True,
            "bake_anim": bool(animated),
            "bake_anim_use_nla_strips": False,
            "bake_anim_use_all_actions": is_alone and not has_keys,
        }
    if family == "USD":
        return {
            "selected_objects_only": True,
            "export_animation": bool(animated),
            "export_hair": True,
            "convert_world_material": False,
        }
    return {"export_selected_objects": True}


def _leave_subdividing_to_the_renderer() -> None:
    """USD holds a last Subdivision modifier as a scheme, so its triangles are not to be counted."""
    for obj in bpy.data.objects:
        if obj.modifiers and obj.modifiers[-1].type == "SUBSURF":
            obj.modifiers[-1].levels = 0


def _fit_frame_range() -> None:
    """An import leaves the scene's range as it was, and exporters cut animation off there."""
    ranges = [x.frame_range for obj in bpy.context.selected_objects for x in clips_of(obj)]
    if ranges:
        scene = bpy.context.scene
        scene.frame_start = math.floor(min(start for start, _ in ranges))
        scene.frame_end = math.ceil(max(end for _, end in ranges))


def _show_variants() -> None:
    """The glTF add-on sees a file's material variants only while its panel for them is on."""
    addon = bpy.context.preferences.addons.get("io_scene_gltf2")
    if addon and not addon.preferences.KHR_materials_variants_ui:
        addon.preferences.KHR_materials_variants_ui = True


def _unread(path: Path) -> list[str]:
    """What Blender's importer passes over."""
    names = Document(path).unknown_extensions() if family_of(path) == "glTF" else []
    return [f"the extension {name}, which Blender does not read" for name in names]
