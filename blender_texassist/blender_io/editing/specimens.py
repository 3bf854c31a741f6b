"""Materials on their way between a file and Blender, each on a triangle of its own.

A specimen's name has its material's number in it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..files.scene_files import export_file, import_file
from ..meshes.shapes import indexed_mesh

TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)


def specimen_name(number: int) -> str:
    return f"Specimen{number}"


def import_specimens(path: Path, count: int) -> list[bpy.types.Material]:
    """Keep only the materials of a file of specimens. The scene must be empty."""
    import_file(path)
    objects = [bpy.data.objects[specimen_name(number)] for number in range(count)]
    materials = [x.active_material or bpy.data.materials.new("Unreadable") for x in objects]
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    return materials


def export_specimens(
    materials: Sequence[bpy.types.Material], path: Path, images: Path, **options: Any
) -> None:
    """Put specimens in place of the scene, and export them. Loose images go in `images`."""
    data = bpy.data
    data.batch_remove([*data.objects, *data.meshes, *set(data.materials).difference(materials)])
    for number, material in enumerate(materials):
        mesh = indexed_mesh(specimen_name(number), TRIANGLE, np.array([[0, 1, 2]]))
        mesh.uv_layers.new()
        mesh.materials.append(material)
        bpy.context.scene.collection.objects.link(data.objects.new(mesh.name, mesh))
    export_file(path, images, **options)
