"""The terrain, spread and stretch commands: open one file, work on it, and write the results."""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

import bpy
from mathutils import Color

from ..blender_io.files.inputs import files_in_use
from ..blender_io.files.outputs import FileSet, Outputs, check_writable
from ..blender_io.files.scene_files import open_file, write_scene
from ..blender_io.images import check_side, load_image
from ..blender_io.meshes.mesh_values import visible_meshes
from ..engine.errors import TexAssistError
from ..engine.progress import Progress, drain
from ..layers import editing as layers
from ..layers.bake.baking import NOT_OURS, Bake, bake_into
from ..layers.looks import plain_material
from ..layers.terrain import height_maps
from ..runtime.state import suppress_updates


def run_job(options: Namespace) -> None:
    source, folder = options.file.absolute(), options.output.absolute()
    blend = folder / f"{source.stem}.blend"
    if blend in FileSet([source]):
        raise TexAssistError(f"{blend} is the input. Choose another output folder.")
    is_stretch = options.command == "stretch"
    if not is_stretch:
        if blend.exists() and not options.overwrite:
            raise TexAssistError(f"{blend} exists. Use --overwrite to replace it.")
        check_side(options.size, "The bake")
    if (
        options.command == "terrain"
        and source.suffix.lower() in height_maps.ARRAYS + height_maps.PICTURES
    ):
        cell = height_maps.open_height_map(source, options.cell, options.z_scale)
        print(f"A cell is {cell:g} wide.")
    else:
        open_file(source)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    check_writable(folder)
    with suppress_updates(), Outputs(FileSet([source, *files_in_use()]), NOT_OURS) as outputs:
        outputs.check(blend, replace=True)  # it may be a library that the scene links
        written = []
        if is_stretch:
            _stretch(options, folder)
        else:
            objects = _terrain(options) if options.command == "terrain" else _spread(options)
            if options.bake:
                bake = Bake(
                    options.bake, folder, options.size, overwrite=options.overwrite, source=source
                )
                written += drain(bake_into(outputs, objects, bake))
        # The machines of a farm share one .blend. If two write it at once, either will do.
        if is_stretch and blend.exists() and not options.overwrite:
            print(
                f"Kept {blend}. Use --overwrite if the mesh, its UVs or its materials have changed."
            )
        else:
            write_scene(outputs, blend, replace=options.overwrite or is_stretch)
            written.append(blend)
    for path in written:
        print(f"Wrote {path}")


def _named(blocks: Any, name: str, noun: str) -> Any:
    if name not in blocks:
        known = ", ".join(f'"{x}"' for x in blocks.keys()[:12]) or "none"
        raise TexAssistError(f'There is no {noun} "{name}". The file has {known}.')
    return blocks[name]


def _objects(options: Namespace) -> list[bpy.types.Object]:
    return [
        _named(bpy.context.scene.objects, x, "object") for x in options.object
    ] or visible_meshes()


def _image(name: str) -> bpy.types.Image:
    return (
        load_image(Path(name), is_data=False)
        if Path(name).is_file()
        else _named(bpy.data.images, name, "file or image")
    )


def _material(name: str) -> bpy.types.Material:
    """One of the file's, an image file, or a colour as #rrggbb."""
    if name not in bpy.data.materials:
        if re.fullmatch("#[0-9a-fA-F]{6}", name):
            return plain_material(
                name,
                Color([x / 255 for x in bytes.fromhex(name[1:])]).from_srgb_to_scene_linear()[:],
            )
        if Path(name).is_file():
            return plain_material(Path(name).stem, _image(name))
    return _named(bpy.data.materials, name, "image file or material")


def _terrain(options: Namespace) -> list[bpy.types.Object]:
    """Add, fit or refresh the terrain, and return the objects that have it."""
    from ..layers.terrain.terrains import TerrainLayer, add_terrain, fit_terrain

    objects = _objects(options)
    given = [
        TerrainLayer(_material(name), band, noise=options.noise) for name, band in options.layer
    ]
    for name, (slope,) in options.cliff:
        given.append(
            TerrainLayer(
                _material(name),
                slope=(slope, 180.0),
                noise=options.noise,
                cover=True,
                mapping="TRIPLANAR",
            )
        )
    if options.fit:
        fit_terrain(objects)
    elif given or not (layered := [x for x in objects if x.texassist.stack]):
        add_terrain(objects, given or None)
    else:
        objects = layered
        for stack in {layers.stack_of(x) for x in objects}:
            drain(layers.refresh(stack))
    return objects


def _spread(options: Namespace) -> list[bpy.types.Object]:
    """Add a spread or solve the file's own, and return the objects that have one."""
    from ..layers.spread.spreads import add_spread

    sources = [
        *options.point,
        *(_named(bpy.context.scene.objects, x, "object") for x in options.source),
    ]
    sources += [_named(bpy.data.materials, x, "material") for x in options.source_material]
    objects = [x for x in _objects(options) if x not in sources]
    if sources:
        add_spread(
            objects,
            sources,
            _material(options.material) if options.material else options.preset,
            options.reach,
            options.gap,
        )
        return objects
    objects = [x for x in objects if x.texassist.stack and x.texassist.stack.texassist.fields]
    if not objects:
        raise TexAssistError(
            "The file has no spread, and no source was given. "
            "Use --point, --source or --source-material."
        )
    for stack in {layers.stack_of(x) for x in objects}:
        drain(layers.refresh(stack))
        for problem in filter(None, (x.problem for x in stack.texassist.fields)):
            raise TexAssistError(problem)
    return objects


def _stretch(options: Namespace, folder: Path) -> None:
    from ..stretch.baking import compensate_stretch, own_folder

    objects, scene = _objects(options), bpy.context.scene
    if not options.object:
        objects = [x for x in objects if x.texassist.stretch.mask] or objects
        if not objects or (len(objects) > 1 and not objects[0].texassist.stretch.mask):
            names = ", ".join(f'"{x.name}"' for x in objects[:12]) or "none"
            raise TexAssistError(f"Say which mesh with --object. The file has {names}.")
    frames = options.frames or range(scene.frame_start, scene.frame_end + 1)
    mask = options.mask and _image(options.mask)
    for obj in objects:
        settings = obj.texassist.stretch
        if not (mask or settings.mask):
            raise TexAssistError(f'"{obj.name}" has no mask. Give one with --mask.')
        own_rest = settings.chosen_rest_frame()
        rest_frame = own_rest if options.rest_frame is None else options.rest_frame
        place = own_folder(folder / f"{options.file.stem}_stretch", obj)
        steps = compensate_stretch(
            obj,
            mask or settings.mask,
            frames,
            rest_frame,
            place,
            source=options.file,
            overwrite=options.overwrite,
        )
        print(drain(steps, _announce))


def _announce(progress: Progress) -> None:
    print(progress.stage, flush=True)
