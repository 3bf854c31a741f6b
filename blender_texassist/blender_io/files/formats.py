"""The file types, with the Blender operator and options for each. Does not import bpy."""

from pathlib import Path
from typing import Any

from ...engine.errors import TexAssistError

Call = tuple[str, dict[str, Any]]

_USD = (".usd", ".usda", ".usdc")
IMPORTERS: dict[str, Call] = {
    # The importer's shape for bones is a mesh, which would be exported with the rest.
    **dict.fromkeys((".glb", ".gltf"), ("import_scene.gltf", {"disable_bone_shape": True})),
    **dict.fromkeys((*_USD, ".usdz"), ("wm.usd_import", {})),
    ".obj": ("wm.obj_import", {}),
    ".fbx": ("import_scene.fbx", {}),
    ".stl": ("wm.stl_import", {}),
    ".ply": ("wm.ply_import", {}),
}
TEXT_FBX_IMPORTER: Call = ("wm.fbx_import", {})  # Blender 4.5 has it, as experimental
_GLTF = {
    "export_extras": True,
    "export_cameras": True,
    "export_lights": True,
    "export_attributes": True,
}
EXPORTERS: dict[str, Call] = {
    ".blend": ("wm.save_as_mainfile", {"copy": True, "relative_remap": True}),
    ".glb": ("export_scene.gltf", {"export_format": "GLB", **_GLTF}),
    ".gltf": ("export_scene.gltf", {"export_format": "GLTF_SEPARATE", **_GLTF}),
    ".obj": (
        "wm.obj_export",
        {"path_mode": "RELATIVE", "export_colors": True, "export_pbr_extensions": True},
    ),
    ".fbx": (
        "export_scene.fbx",
        {
            "path_mode": "COPY",
            "embed_textures": True,
            "add_leaf_bones": False,
            "use_custom_props": True,
        },
    ),
    **dict.fromkeys(_USD, ("wm.usd_export", {"export_textures_mode": "KEEP"})),
    ".usdz": ("wm.usd_export", {}),
}
WITH_LOOSE_IMAGES = (".obj", *_USD)
READABLE = (".blend", *IMPORTERS)
_FAMILIES = {
    **dict.fromkeys((".glb", ".gltf"), "glTF"),
    **dict.fromkeys((*_USD, ".usdz"), "USD"),
    ".blend": "blend",
}


def family_of(path: Path) -> str:
    """The format's name. The types of one family hold the same things in other encodings."""
    return _FAMILIES.get(path.suffix.lower()) or path.suffix[1:].upper()


def check_readable(path: Path) -> None:
    if not path.is_file():
        raise TexAssistError(
            f"{path} {'is a folder, not a file' if path.is_dir() else 'does not exist'}."
        )
    if path.suffix.lower() not in READABLE:
        raise TexAssistError(
            f"{path} is not one of the types that can be read: {', '.join(READABLE)}."
        )
