"""Bringing another file's data into the open one, for a moment or for good."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import bpy

from ...engine.errors import TexAssistError
from .. import stored
from ..errors import naming_the_cause
from ..material_content import content, image_identity, stem
from .formats import check_readable
from .inputs import file_of
from .scene_files import check_not_newer, check_whole_blend, import_file


def _all_data() -> set[bpy.types.ID]:
    names = (p.identifier for p in bpy.data.bl_rna.properties if p.type == "COLLECTION")
    return {block for name in names if name != "all_ids" for block in getattr(bpy.data, name)}


@contextmanager
def leaving_no_trace() -> Iterator[None]:
    before = {block.session_uid for block in _all_data()}
    try:
        yield
    finally:
        bpy.data.batch_remove([block for block in _all_data() if block.session_uid not in before])


@contextmanager
def _default_name_free() -> Iterator[None]:
    """Set our own "Material" aside for a while.

    Another file's default material is known by that name, so it must not become .001.
    """
    ours = bpy.data.materials.get(("Material", None))
    if ours is not None:
        ours.name = "Material (set aside)"
    try:
        yield
    finally:
        if ours is not None:
            ours.rename("Material", mode="ALWAYS")


@contextmanager
def visiting(path: Path) -> Iterator[dict[int, str]]:
    """Make the scene of another file the context's.

    Blender numbers the newcomers whose names are taken, so this gives their own, by session_uid.
    """
    check_readable(path)
    if bpy.data.filepath and path.resolve() == Path(bpy.data.filepath).resolve():
        raise TexAssistError(f"{path} is the file that is open. Use Propagate instead.")
    with _default_name_free(), leaving_no_trace():
        is_blend = path.suffix.lower() == ".blend"
        if is_blend:
            scene, saved_names = _append_main_scene(path)
        else:
            scene, saved_names = bpy.data.scenes.new("TexAssist source"), {}
        layer = scene.view_layers[0]
        with bpy.context.temp_override(
            scene=scene,
            view_layer=layer,
            collection=scene.collection,
            layer_collection=layer.layer_collection,
            **dict.fromkeys(("active_object", "object", "edit_object")),
        ):
            if not is_blend:
                taken = set(bpy.data.objects.keys())
                import_file(path)
                saved_names = _names_before_numbering(scene, taken)
            yield saved_names


def _names_before_numbering(scene: bpy.types.Scene, taken: set[str]) -> dict[int, str]:
    """Importers do not tell, but an object alone with a taken stem was named just that."""
    namesakes = Counter(map(stem, scene.objects))
    clashing = (x for x in scene.objects if stem(x) in taken and namesakes[stem(x)] == 1)
    return {obj.session_uid: stem(obj) for obj in clashing}


def _append_main_scene(path: Path) -> tuple[bpy.types.Scene, dict[int, str]]:
    with (
        naming_the_cause(f"{path} cannot be read"),
        bpy.data.libraries.load(str(path)) as (theirs, ours),
    ):
        names = [*theirs.objects, *theirs.collections]
        ours.scenes = theirs.scenes
        ours.objects = theirs.objects
        ours.collections = theirs.collections
    for library in bpy.data.libraries:
        if file_of(library) == Path(os.path.normpath(path)):
            check_not_newer(path, library.version)
    scenes = [scene for scene in ours.scenes if scene is not None]
    if not scenes:
        raise TexAssistError(f"{path} has no scene in it, or is damaged.")
    scene = max(scenes, key=lambda scene: len(scene.objects))
    if stored.STYLE in scene:
        stored.check_version(scene[stored.STYLE], str(path))
    appended = zip([*ours.objects, *ours.collections], names, strict=True)
    return scene, {block.session_uid: name for block, name in appended if block}


def write_library(path: Path, blocks: Sequence[bpy.types.ID], paths: str) -> None:
    """Write data-blocks as a .blend. `paths` is ABSOLUTE or RELATIVE: how it finds its images."""
    bpy.data.libraries.write(str(path), set(blocks), path_remap=paths, compress=True)
    check_whole_blend(path)


def adopt_materials(library: Path, names: Sequence[str]) -> list[bpy.types.Material]:
    """Append materials. Where the open file has one of them already, that one is used."""
    before = _all_data()
    with bpy.data.libraries.load(str(library)) as (_, loaded):
        loaded.materials = list(names)
    new = _all_data() - before
    old = [
        x
        for x in before
        if isinstance(x, bpy.types.Material | bpy.types.Image | bpy.types.NodeTree)
    ]
    old.sort(key=lambda block: block.name_full)
    twins = {}
    for block in new:
        namesakes = [x for x in old if type(x) is type(block) and stem(x) == stem(block)]
        identity = image_identity if isinstance(block, bpy.types.Image) else content
        if (
            twin := next((x for x in namesakes if identity(x) == identity(block)), None)
        ) is not None:
            twins[block] = twin
    materials = [twins.get(material, material) for material in loaded.materials]
    for block, twin in twins.items():
        block.user_remap(twin)
    bpy.data.batch_remove(
        [*twins, *(x for x in new if isinstance(x, bpy.types.Library) and not x.users_id)]
    )
    return materials
