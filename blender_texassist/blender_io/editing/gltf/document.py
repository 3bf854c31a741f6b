"""A glTF file as plain JSON and bytes, so that all that is not understood stays as it is."""

import base64
import json
import mimetypes
import struct
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
from io_scene_gltf2.blender.imp.draco_compression_extension import decode_primitive
from io_scene_gltf2.io.com.gltf2_io import MeshPrimitive, gltf_from_dict
from io_scene_gltf2.io.imp.gltf2_io_binary import BinaryData
from io_scene_gltf2.io.imp.gltf2_io_gltf import glTFImporter
from numpy.typing import NDArray

from ....engine.arrays import Floats
from ..companions import Companions

Json = dict[str, Any]

DRACO = "KHR_draco_mesh_compression"
VERTICES, INDICES = 34962, 34963  # what a buffer view is for
_COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        content = path.read_bytes()
        self.size = len(content)
        self.is_binary = content.startswith(b"glTF")
        chunks = _chunks(content) if self.is_binary else [(b"JSON", content)]
        self.json: Json = json.loads(chunks.pop(0)[1])
        if not str(self.json["asset"]["version"]).startswith("2."):
            raise OSError(f"it is glTF {self.json['asset']['version']}, and only 2 can be read")
        self._binary = chunks.pop(0)[1] if chunks and chunks[0][0] == b"BIN\0" else None
        self._other_chunks = chunks
        self._buffer_count = len(self.all("buffers"))
        self._added = bytearray()  # a further buffer, after the file's own
        resources = self.all("buffers") + self.all("images")
        self._outside = [(x, file) for x in resources if (file := self._file_of(x))]
        self._decoder = self._make_decoder()

    def _make_decoder(self) -> glTFImporter:
        """Blender's, which knows sparse and compressed data. It is to leave integers unscaled."""
        decoder = glTFImporter(str(self.path), {"import_user_extensions": []})
        for name in self.json.get("extensionsRequired", ()):
            if name.endswith("meshopt_compression") and name not in decoder.extensions_managed:
                raise OSError(f"this version of Blender cannot decode {name}")
        accessors = [x | {"normalized": False} for x in self.all("accessors")]
        data = {name: self.all(name) for name in ("buffers", "bufferViews")}
        decoder.data = gltf_from_dict(data | {"asset": {"version": "2.0"}, "accessors": accessors})
        decoder.glb_buffer = self._binary and memoryview(self._binary)
        return decoder

    def all(self, kind: str) -> list[Json]:
        items: list[Json] = self.json.get(kind, [])
        return items

    def append(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def _file_of(self, resource: Json) -> Path | None:
        """The file of a buffer or an image, unless it is embedded or missing."""
        address = resource.get("uri", "data:")
        if address.startswith("data:"):
            return None
        file = self.path.parent / unquote(address).replace("\\", "/")
        return file if file.is_file() else None

    def files(self) -> list[Path]:
        return [file for _, file in self._outside]

    def unknown_extensions(self) -> list[str]:
        known = self._decoder.extensions_managed
        return [name for name in self.json.get("extensionsUsed", ()) if name not in known]

    def decompress(self, primitive: Json) -> None:
        """Call this before reading a primitive's accessors."""
        if DRACO in primitive.get("extensions", ()):
            positions = self._decoder.data.accessors[primitive["attributes"]["POSITION"]]
            positions.buffer_view = None
            decode_primitive(self._decoder, MeshPrimitive.from_dict(primitive))
            if positions.buffer_view is None:
                raise OSError("its Draco data cannot be decoded")

    def values(self, accessor: int) -> NDArray[Any]:
        """(count, components), as they are stored."""
        values: NDArray[Any] = BinaryData.decode_accessor(self._decoder, accessor)
        return values

    def floats(self, accessor: int) -> Floats:
        values = self.values(accessor)
        if self.json["accessors"][accessor].get("normalized"):
            return (values / np.iinfo(values.dtype).max).clip(-1.0).astype(np.float32)
        return values.astype(np.float32)

    def image(self, number: int) -> bytes | None:
        """None for one whose file is missing."""
        if "bufferView" in (image := self.json["images"][number]):
            return bytes(BinaryData.get_buffer_view(self._decoder, image["bufferView"]))
        if image["uri"].startswith("data:"):
            return bytes(self._decoder.load_uri(image["uri"]))
        return file.read_bytes() if (file := self._file_of(image)) else None

    def add_view(self, content: bytes, **properties: int) -> int:
        self._added += bytes(-len(self._added) % 4)
        place = {"byteOffset": len(self._added), "byteLength": len(content)}
        self._added += content
        return self.append("bufferViews", {"buffer": self._buffer_count} | place | properties)

    def add_accessor(self, values: NDArray[Any], target: int, like: Json | None = None) -> int:
        """`values` are (count, components). `like` is an accessor that it takes the place of."""
        rows = np.ascontiguousarray(values).view(np.uint8)
        properties = {"target": target}
        if target == VERTICES and rows.shape[1] % 4:
            rows = np.pad(rows, [(0, 0), (0, -rows.shape[1] % 4)])
            properties["byteStride"] = rows.shape[1]
        accessor = {"type": "SCALAR" if values.shape[1] == 1 else f"VEC{values.shape[1]}"}
        accessor |= {k: v for k, v in (like or {}).items() if k not in ("byteOffset", "sparse")}
        described: Json = {
            "bufferView": self.add_view(rows.tobytes(), **properties),
            "componentType": _COMPONENT_TYPES[values.dtype.str[1:]],
            "count": len(values),
        }
        if "min" in accessor:
            described |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self.append("accessors", accessor | described)

    def keeps_files_apart(self, result: Path) -> bool:
        """Say whether new data goes in files of its own. A file that is all in one stays so."""
        return result.suffix.lower() == ".gltf" and (self.is_binary or bool(self.files()))

    def save(self, companions: Companions) -> None:
        draft = companions.draft
        is_apart = self.keeps_files_apart(draft)
        becomes_binary = draft.suffix == ".glb"
        embeds = becomes_binary and not self.is_binary
        if embeds:
            self._embed_images()
        inside = {} if self._binary is None else {0: self._binary}
        for number, buffer in enumerate(self.all("buffers")):
            if embeds and "uri" in buffer:
                self._decoder.load_buffer(number)
                inside[number] = bytes(self._decoder.buffers[number])
        if self._added:
            inside[self.append("buffers", {"byteLength": len(self._added)})] = bytes(self._added)
        binary = self._join_buffers(inside) if becomes_binary and inside else b""

        for resource, file in () if embeds else self._outside:
            address = unquote(resource["uri"])
            if not Path(address).is_absolute() and (carried := companions.carry(file)) != address:
                resource["uri"] = quote(carried)
        if becomes_binary:
            text = json.dumps(self.json, separators=(",", ":")).encode()
            chunks = [(b"JSON", text + b" " * (-len(text) % 4))]
            chunks += [(b"BIN\0", binary + bytes(-len(binary) % 4))] if binary else []
            body = b"".join(
                struct.pack("<I4s", len(x), kind) + x for kind, x in chunks + self._other_chunks
            )
            draft.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
            return
        for number, content in inside.items():
            if is_apart:
                address = quote(companions.add(f"buffer{number}.bin", content))
            else:
                address = (
                    f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
                )
            self.json["buffers"][number]["uri"] = address
        draft.write_text(json.dumps(self.json, indent=2), "utf-8")

    def _embed_images(self) -> None:
        for image in self.all("images"):
            if file := self._file_of(image):
                known = mimetypes.guess_type(file.name)[0]
                image.setdefault("mimeType", known or f"image/{file.suffix[1:].lower()}")
                image["bufferView"] = self.add_view(file.read_bytes())
                del image["uri"]

    def _join_buffers(self, contents: dict[int, bytes]) -> bytes:
        """Make these buffers one, and the first: a .glb holds no more than that."""
        buffers, joined, offsets = self.json["buffers"], bytearray(), {}
        for number, content in contents.items():
            joined += bytes(-len(joined) % 4)
            offsets[number] = len(joined)
            joined += content[: buffers[number]["byteLength"]]
        others = [number for number in range(len(buffers)) if number not in contents]
        for view in self.all("bufferViews"):
            for user in (x for x in (view, *view.get("extensions", {}).values()) if "buffer" in x):
                if offset := offsets.get(user["buffer"]):
                    user["byteOffset"] = user.get("byteOffset", 0) + offset
                user["buffer"] = (
                    0 if user["buffer"] in offsets else 1 + others.index(user["buffer"])
                )
        first = buffers[min(contents)] | {"byteLength": len(joined)}
        first.pop("uri", None)
        self.json["buffers"] = [first, *(buffers[number] for number in others)]
        return bytes(joined)


def _chunks(content: bytes) -> list[tuple[bytes, bytes]]:
    """The type and the content of each chunk of a .glb."""
    (total,) = struct.unpack_from("<I", content, 8)
    if total > len(content):
        raise OSError("it is cut short")
    chunks, start = [], 12
    while start < total:
        length, kind = struct.unpack_from("<I4s", content, start)
        chunks.append((kind, content[start + 8 : start + 8 + length]))
        start += 8 + length
    return chunks
