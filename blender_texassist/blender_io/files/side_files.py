"""The files that an .obj or a .gltf cannot do without. Does not import bpy."""

import json
import os
import re
from pathlib import Path
from urllib.parse import unquote


def side_files(path: Path) -> list[Path]:
    """List the material libraries that an .obj names, or the buffers and images of a .gltf.

    Other types have none. Nor has a file that cannot be read, which its importer will report.
    """
    readers = {".obj": obj_libraries, ".gltf": _gltf_resources}
    if path.suffix.lower() not in readers:
        return []
    try:
        return readers[path.suffix.lower()](path)
    except (OSError, ValueError, TypeError, AttributeError):
        return []


def obj_libraries(path: Path) -> list[Path]:
    """As Blender does, it also counts the one that is named after the file, if that exists."""
    libraries = []
    for line in re.findall(
        rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*mtllib[ \t]([^\r\n]*)", path.read_bytes()
    ):
        text = os.fsdecode(line.strip().strip(b'"')).replace("\\", "/")
        # A line names one file with spaces in its name, or several.
        names = [text] if (path.parent / text).is_file() else text.split()
        libraries += [path.parent / name for name in names]
    if path.with_suffix(".mtl").is_file():
        libraries.append(path.with_suffix(".mtl"))
    return list(dict.fromkeys(libraries))


def _gltf_resources(path: Path) -> list[Path]:
    document = json.loads(path.read_bytes())
    resources = document.get("buffers", []) + document.get("images", [])
    addresses = [resource["uri"] for resource in resources if "uri" in resource]
    return [path.parent / unquote(x) for x in addresses if not x.startswith("data:")]
