"""What the commands that work on one file share."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..blender_io.files.inputs import files_in_use
from ..blender_io.files.outputs import FileSet, Outputs, check_writable
from ..blender_io.images import load_image
from ..blender_io.meshes.mesh_values import visible_meshes
from ..engine.errors import TexAssistError
from ..runtime.state import suppress_updates


def output_blend(options: Namespace) -> Path:
    """Return the .blend that the command writes. Raise if that is its input."""
    blend = options.output.absolute() / f"{options.file.stem}.blend"
    if blend in FileSet([options.file]):
        raise TexAssistError(f"{blend} is the input. Choose another output folder.")
    return blend


@contextmanager
def working_on_open_file(options: Namespace, refusal: str) -> Iterator[Outputs]:
    """Put the file in Object Mode, and give the Outputs that spare it and all that it reads."""
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    check_writable(options.output.absolute())
    inputs = FileSet([options.file, *files_in_use()])
    with suppress_updates(), Outputs(inputs, refusal) as outputs:
        outputs.check(output_blend(options), replace=True)  # it may be a library of the scene
        yield outputs


def find_named(blocks: bpy.types.bpy_prop_collection, name: str, noun: str) -> bpy.types.ID:
    if name not in blocks:
        known = ", ".join(f'"{x}"' for x in blocks.keys()[:12]) or "none"
        raise TexAssistError(f'There is no {noun} "{name}". The file has {known}.')
    return blocks[name]


def chosen_objects(options: Namespace) -> list[bpy.types.Object]:
    """Return the objects that --object names, or else all visible meshes."""
    named = [find_named(bpy.context.scene.objects, name, "object") for name in options.object]
    return named or visible_meshes()


def find_image(name: str) -> bpy.types.Image:
    """Load an image file, or else return the scene file's image of that name."""
    if Path(name).is_file():
        return load_image(Path(name), is_data=False)
    return find_named(bpy.data.images, name, "file or image")
