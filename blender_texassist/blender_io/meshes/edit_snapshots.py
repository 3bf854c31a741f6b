"""Arrays read in bulk from a mesh in Edit Mode, which otherwise takes a Python loop for each.

A survey converts such a mesh anyway, to see whether its shape changed. What it finds stays
here until the next survey, or until TexAssist writes that attribute.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .. import stored

HIDDEN, SELECTED = ".hide_poly", ".select_poly"
_NUMBERS = (stored.SLOT, *stored.FACE_NOTES)

Snapshot = dict[str, NDArray[Any]]  # by attribute name: integers, flags or UVs
_snapshots: dict[int, Snapshot] = {}


def keep_snapshot(edited: bpy.types.Mesh, converted: bpy.types.Mesh) -> None:
    arrays: Snapshot = {}
    for name in (*_NUMBERS, HIDDEN, SELECTED):
        arrays[name] = np.zeros(len(converted.polygons), np.int32 if name in _NUMBERS else np.bool_)
        if name in converted.attributes:
            converted.attributes[name].data.foreach_get("value", arrays[name])
    for layer in converted.uv_layers:
        arrays[layer.name] = np.empty((len(converted.loops), 2), np.float32)
        converted.attributes[layer.name].data.foreach_get("vector", arrays[layer.name].ravel())
    _snapshots[edited.session_uid] = arrays


def snapshot_of(mesh: bpy.types.Mesh) -> Snapshot:
    return _snapshots.get(mesh.session_uid, {}) if mesh.is_editmode else {}


def forget_snapshots() -> None:
    _snapshots.clear()
