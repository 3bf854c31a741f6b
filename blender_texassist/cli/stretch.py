"""`texassist stretch`: bake offsets that keep features rigid."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from .. import register
from ..engine.errors import TexAssistError
from ..engine.progress import drain
from .arguments import Commands, add_file_command, frame_range
from .terminal import say

if TYPE_CHECKING:
    import bpy


def add_command(commands: Commands) -> None:
    add = add_file_command(commands, "stretch", "bake offsets that keep scales and scars rigid")
    add(
        "--mask",
        metavar="IMAGE",
        help="a file, or an image in the scene file (default: the object's own mask)",
    )
    add(
        "--frames",
        type=frame_range,
        metavar="1-100",
        help="1-100x4 takes every fourth (default: the scene's range)",
    )
    add("--rest-frame", type=int, metavar="FRAME", help="default: the undeformed mesh")


def run(options: argparse.Namespace) -> int:

    register()
    from ..blender_io.files.scene_files import open_file, write_scene
    from .single_file import output_blend, working_on_open_file

    blend = output_blend(options)
    open_file(options.file.absolute())
    with working_on_open_file(options, "exists already. Use --overwrite to replace it.") as outputs:
        _bake(options, blend.parent)
        is_kept = blend.exists() and not options.overwrite
        if not is_kept:
            # The machines of a farm share one .blend. If two write it at once, either will do.
            write_scene(outputs, blend, replace=True)
    if is_kept:
        say(f"Kept {blend}. Use --overwrite if the mesh, its UVs or its materials have changed.")
    else:
        say(f"Wrote {blend}")
    return 0


def _meshes_to_bake(options: argparse.Namespace) -> "list[bpy.types.Object]":
    """Return the named meshes, or else those that have a mask, or else the only one."""
    from .single_file import chosen_objects

    objects = chosen_objects(options)
    if options.object:
        return objects
    if masked := [obj for obj in objects if obj.texassist.stretch.mask]:
        return masked
    if len(objects) != 1:
        names = ", ".join(f'"{x.name}"' for x in objects[:12]) or "none"
        raise TexAssistError(f"Say which mesh with --object. The file has {names}.")
    return objects


def _bake(options: argparse.Namespace, folder: Path) -> None:
    import bpy

    from ..stretch.baking import compensate_stretch, own_folder
    from .single_file import find_image

    objects = _meshes_to_bake(options)
    scene = bpy.context.scene
    frames = options.frames or range(scene.frame_start, scene.frame_end + 1)
    given_mask = find_image(options.mask) if options.mask else None
    for obj in objects:
        settings = obj.texassist.stretch
        mask = given_mask or settings.mask
        if mask is None:
            raise TexAssistError(f'"{obj.name}" has no mask. Give one with --mask.')
        own_rest = settings.chosen_rest_frame()
        rest_frame = own_rest if options.rest_frame is None else options.rest_frame
        place = own_folder(folder / f"{options.file.stem}_stretch", obj)
        steps = compensate_stretch(
            obj, mask, frames, rest_frame, place, source=options.file, overwrite=options.overwrite
        )
        say(drain(steps, lambda progress: say(progress.stage)))
