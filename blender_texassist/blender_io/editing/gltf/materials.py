"""glTF materials, between a file and Blender."""

import json
import mimetypes
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import bpy

from ...files.scene_files import file_stem
from ..companions import Companions
from ..specimens import TRIANGLE, export_specimens, import_specimens, specimen_name
from .document import Document, Json


def texture_uses(value: Any) -> Iterator[Json]:
    """Each reference to a texture in a material, its extensions included."""
    if isinstance(value, dict):
        for key, item in value.items():
            if key.endswith("Texture") and isinstance(item, dict) and "index" in item:
                yield item
            elif key != "extras":
                yield from texture_uses(item)


def uv_sets_needed(material: Json) -> int:
    last = -1
    for use in texture_uses(material):
        transform = use.get("extensions", {}).get("KHR_texture_transform", {})
        last = max(last, use.get("texCoord", 0), transform.get("texCoord", 0))
    return last + 1


def import_materials(document: Document, folder: Path) -> list[bpy.types.Material]:
    if not (count := len(document.all("materials"))):
        return []
    images = []
    for number, image in enumerate(document.all("images")):
        # Under its own name, by which the same image of a source is known.
        name = image.get("name") or Path(image.get("uri", "")[:200]).stem or f"Image_{number}"
        images.append({"name": name, "uri": f"image{number}"})
        if content := document.image(number):
            (folder / f"image{number}").write_bytes(content)
    (folder / "triangle.bin").write_bytes(TRIANGLE.tobytes())
    corners = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    specimens = {name: document.all(name) for name in ("materials", "textures", "samplers")} | {
        "asset": {"version": "2.0"},
        "images": images,
        "buffers": [{"uri": "triangle.bin", "byteLength": TRIANGLE.nbytes}],
        "bufferViews": [{"buffer": 0, "byteLength": TRIANGLE.nbytes}],
        "accessors": [corners],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0}, "material": number}]}
            for number in range(count)
        ],
        "nodes": [{"name": specimen_name(number), "mesh": number} for number in range(count)],
        "scenes": [{"nodes": list(range(count))}],
    }
    (path := folder / "specimens.gltf").write_text(json.dumps(specimens))
    return import_specimens(path, count)


def add_materials(
    document: Document, materials: Sequence[bpy.types.Material], companions: Companions
) -> None:
    """Append these, with their textures."""
    path = companions.draft.with_name(".specimens.glb")
    export_specimens(materials, path, companions.own_folder)
    theirs = Document(path)
    path.unlink()
    first = {kind: len(document.all(kind)) for kind in ("images", "samplers", "textures")}

    is_apart = document.keeps_files_apart(companions.draft)
    for number, image in enumerate(theirs.all("images")):
        content = theirs.image(number) or b""
        del image["bufferView"]
        if is_apart:
            suffix = mimetypes.guess_extension(image["mimeType"]) or ""
            name = file_stem(image.get("name", "image")) + suffix
            image["uri"] = quote(companions.add(name, content))
        else:
            image["bufferView"] = document.add_view(content)
        document.append("images", image)
    for sampler in theirs.all("samplers"):
        document.append("samplers", sampler)
    for texture in theirs.all("textures"):
        if "sampler" in texture:
            texture["sampler"] += first["samplers"]
        for user in (
            x for x in (texture, *texture.get("extensions", {}).values()) if "source" in x
        ):
            user["source"] += first["images"]
        document.append("textures", texture)

    mesh_of = {node["name"]: theirs.json["meshes"][node["mesh"]] for node in theirs.all("nodes")}
    for number in range(len(materials)):
        (primitive,) = mesh_of[specimen_name(number)]["primitives"]
        material = theirs.json["materials"][primitive["material"]]
        for use in texture_uses(material):
            use["index"] += first["textures"]
            use.pop("texCoord", None)
        document.append("materials", material)
    for listing in ("extensionsUsed", "extensionsRequired"):
        for name in theirs.json.get(listing, ()):
            if name not in document.json.setdefault(listing, []):
                document.json[listing].append(name)
