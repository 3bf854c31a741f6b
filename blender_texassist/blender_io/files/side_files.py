"""The files that an .obj or a .gltf cannot do without. Does not import bpy."""

import json
import os
from pathlib import Path
from urllib.parse import unquote


def side_files(path: Path) -> list[Path]:
    """List the material libraries that an .obj names, or the buffers and images of a .gltf.

    Other types have none. Nor has a file that cannot be read, which its importer will report.
    """
    readers = {".obj": _obj_libraries, ".gltf": _gltf_resources}
    if path.suffix.lower() not in readers:
        return []
    try:
        return [path.parent / name for name in readers[path.suffix.lower()](path)]
    except (OSError, ValueError, TypeError, AttributeError):
        return []


def _obj_libraries(path: Path) -> list[str]:
    with path.open("rb") as lines:
        names = [line[len(b"mtllib") :] for line in lines if line.startswith(b"mtllib")]
    return [os.fsdecode(name.strip().strip(b'"')) for name in names]


def _gltf_resources(path: Path) -> list[str]:
    document = json.loads(path.read_bytes())
    resources = document.get("buffers", []) + document.get("images", [])
    addresses = [resource["uri"] for resource in resources if "uri" in resource]
    return [unquote(address) for address in addresses if not address.startswith("data:")]
