"""glTF materials, between a file and Blender."""

import copy
import json
import mimetypes
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import bpy

from ...files.scene_files import file_stem
from ...material_content import content
from ..companions import Companions
from ..specimens import TRIANGLE, export_specimens, import_specimens, specimen_name
from .document import Document, Json

_MOST_BYTES_KEPT = 500_000_000  # of exported materials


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
        if picture := document.image(number):
            (folder / f"image{number}").write_bytes(picture)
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


class _Exported(NamedTuple):
    document: Document
    material: Json


# A batch gives many files the same materials, and exporting them takes as long as guessing.
_exported: dict[Hashable, _Exported] = {}


def _export(materials: Sequence[bpy.types.Material], companions: Companions) -> list[_Exported]:
    keys = [(material.name, content(material)) for material in materials]
    if sum(x.size for x in {each.document for each in _exported.values()}) > _MOST_BYTES_KEPT:
        _exported.clear()
    if missing := {k: x for k, x in zip(keys, materials, strict=True) if k not in _exported}:
        path = companions.draft.with_name(".specimens.glb")
        export_specimens(list(missing.values()), path, companions.own_folder)
        theirs = Document(path)
        path.unlink()
        mesh_of = {x["name"]: theirs.json["meshes"][x["mesh"]] for x in theirs.all("nodes")}
        for number, key in enumerate(missing):
            (primitive,) = mesh_of[specimen_name(number)]["primitives"]
            _exported[key] = _Exported(theirs, theirs.json["materials"][primitive["material"]])
    return [_exported[key] for key in keys]


def add_materials(
    document: Document, materials: Sequence[bpy.types.Material], companions: Companions
) -> None:
    """Append these, with their textures."""
    images: dict[bytes, int] = {}

    def image_number(theirs: Document, number: int) -> int:
        picture = theirs.image(number) or b""
        if picture not in images:
            image = {k: v for k, v in theirs.json["images"][number].items() if k != "bufferView"}
            if document.keeps_files_apart(companions.draft):
                suffix = mimetypes.guess_extension(image["mimeType"]) or ""
                name = file_stem(image.get("name", "image")) + suffix
                image["uri"] = quote(companions.add(name, picture))
            else:
                image["bufferView"] = document.add_view(picture)
            images[picture] = document.append("images", image)
        return images[picture]

    def number_of(kind: str, item: Json) -> int:
        known = document.all(kind)
        return known.index(item) if item in known else document.append(kind, item)

    for theirs, exported in _export(materials, companions):
        material = copy.deepcopy(exported)
        for use in texture_uses(material):
            texture = copy.deepcopy(theirs.json["textures"][use["index"]])
            if "sampler" in texture:
                texture["sampler"] = number_of(
                    "samplers", theirs.json["samplers"][texture["sampler"]]
                )
            for user in (texture, *texture.get("extensions", {}).values()):
                if "source" in user:
                    user["source"] = image_number(theirs, user["source"])
            use["index"] = number_of("textures", texture)
            use.pop("texCoord", None)
        document.append("materials", material)
        said = json.dumps([material, document.all("textures")])
        for listing in ("extensionsUsed", "extensionsRequired"):
            for name in theirs.json.get(listing, ()):
                if f'"{name}"' in said and name not in document.json.setdefault(listing, []):
                    document.json[listing].append(name)
