"""Opening and saving scene files through Blender's own importers and exporters."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any

import bpy

from ...engine.errors import TexAssistError
from .. import stored
from ..errors import naming_the_cause
from ..meshes.attributes import remove_attribute
from .formats import (
    EXPORTERS,
    IMPORTERS,
    TEXT_FBX_IMPORTER,
    WITH_LOOSE_IMAGES,
    check_readable,
    family_of,
)
from .outputs import FileSet, Outputs
from .side_files import side_files


def file_stem(name: str) -> str:
    """An artist's name for something, without what a file's name cannot hold or Blender expands."""
    return re.sub(r"[^\w -]", "_", name).strip() or "_"


def _run(operator: str, path: Path, options: dict[str, Any]) -> None:
    group, name = operator.split(".")
    if name not in dir(getattr(bpy.ops, group)):
        raise RuntimeError(f"this Blender has no {operator}, which that type needs")
    if attrgetter(operator)(bpy.ops)(filepath=str(path), **options) != {"FINISHED"}:
        raise RuntimeError("Blender gave up on it")


def import_file(path: Path) -> None:
    """Import any readable type but .blend into the context's scene."""
    operator, options = IMPORTERS[path.suffix.lower()]
    with naming_the_cause(f"{path} cannot be read"):
        if family_of(path) == "FBX" and not is_binary_fbx(path):
            operator, options = TEXT_FBX_IMPORTER
        _run(operator, path, options)


def is_binary_fbx(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(18) == b"Kaydara FBX Binary"


def check_not_newer(path: Path, version: Sequence[int]) -> None:
    """Raise for a .blend of a later Blender. This one would drop the nodes that are new."""
    if tuple(version[:2]) > bpy.app.version[:2]:
        theirs, ours = (f"{x[0]}.{x[1]}" for x in (version, bpy.app.version))
        raise TexAssistError(
            f"{path} was saved by Blender {theirs}, which is newer than this {ours}, and parts "
            f"of it could be lost. Run TexAssist with Blender {theirs} or later."
        )


def start_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)


def open_file(path: Path) -> None:
    """Replace the open file, running none of the new one's Python."""
    check_readable(path)
    if path.suffix.lower() == ".blend":
        with naming_the_cause(f"{path} cannot be read"):
            _run("wm.open_mainfile", path, {"use_scripts": False})
        check_not_newer(path, bpy.data.version)
    else:
        start_empty()
        import_file(path)


def save_file(path: Path) -> None:
    """Write the open file as an output on its own, in place of any earlier one of that name."""
    with Outputs() as outputs:
        write_scene(outputs, path, replace=True)


def write_scene(outputs: Outputs, path: Path, *, replace: bool) -> None:
    """Add the open file to `outputs`, as the type that `path` names, with its side files."""
    if path.suffix.lower() == ".blend":
        with outputs.draft(path, replace=replace) as draft:
            operator, options = EXPORTERS[".blend"]
            _run(operator, draft, options)
            check_whole_blend(draft)
    else:
        with drafting(outputs, path, replace=replace) as (draft, _):
            export_file(draft, textures_folder(draft, path))


def textures_folder(draft: Path, result: Path) -> Path:
    return draft.with_name(f"{result.name}_textures")


@contextmanager
def drafting(
    outputs: Outputs, path: Path, *, replace: bool
) -> Iterator[tuple[Path, Callable[[Path], bool]]]:
    """Give a draft to write with its side files, and a test of which earlier ones may go."""
    has_earlier = replace and path.is_file()
    named_by_earlier = FileSet(side_files(path) if has_earlier else ())

    def is_part_of_earlier(file: Path) -> bool:
        is_texture = file.is_relative_to(textures_folder(path, path))
        return has_earlier and (is_texture or file in named_by_earlier)

    with outputs.draft_with_side_files(
        path, replace=replace, replace_side_file=is_part_of_earlier
    ) as draft:
        yield draft, is_part_of_earlier


def export_file(path: Path, images: Path, **options: Any) -> None:
    """Run Blender's exporter. `images` is a folder beside `path`, for those that are not embedded.

    Exporting changes the open file, so it is the last step.
    """
    operator, usual = EXPORTERS[path.suffix]
    _drop_own_properties()
    if family_of(path) == "glTF":  # applying loses shape keys, so only where it is needed
        modifiers = (modifier for obj in bpy.data.objects for modifier in obj.modifiers)
        usual = usual | {"export_apply": any(x.type != "ARMATURE" for x in modifiers)}
    if path.suffix in WITH_LOOSE_IMAGES:
        _gather_images(images)
    elif path.suffix == ".gltf":
        usual = usual | {"export_texture_dir": images.name}
    _run(operator, path, usual | options)
    if path.suffix == ".obj" and (library := path.with_suffix(".mtl")).exists():
        # Assimp, which many programs read with, gives up on a file that has these terms.
        library.write_bytes(re.sub(rb"(?m)^anisor? .*\n", b"", library.read_bytes()))


def check_whole_blend(path: Path) -> None:
    """Raise if a .blend does not read back. On a full disk, Blender may cut one short unawares."""
    try:
        with bpy.data.temp_data() as data, data.libraries.load(str(path)):
            pass
    except OSError as error:
        raise OSError("it was cut short. The disk may be full.") from error


def _drop_own_properties() -> None:
    """The artist's custom properties are exported. TexAssist's would mean nothing there."""
    data = bpy.data
    for block in (*data.scenes, *data.collections, *data.objects, *data.meshes, *data.materials):
        if hasattr(block, "texassist"):
            block.property_unset("texassist")
        for name in (stored.MESH_RECORD, stored.OWN_STAMPS):
            block.pop(name, None)
    for mesh in (x for x in data.meshes if x.is_editable):
        for name in (*stored.FACE_NOTES, stored.STEP, stored.OLD_UV):
            remove_attribute(mesh, name)


def _gather_images(folder: Path) -> None:
    for number, image in enumerate(x for x in bpy.data.images if x.users):
        original = Path(bpy.path.abspath(image.filepath, library=image.library))
        name = bpy.path.clean_name(original.stem or image.name)
        copy = folder / f"{number}_{name}{original.suffix or '.png'}"
        if not (image.packed_file or image.source == "GENERATED" or original.is_file()):
            continue
        folder.mkdir(exist_ok=True)
        if image.packed_file:
            copy.write_bytes(image.packed_file.data)
            image.unpack(method="REMOVE")
        elif image.source == "GENERATED":
            image.filepath_raw = str(copy)
            image.save()
        else:
            shutil.copyfile(original, copy)
        image.filepath_raw = str(copy)
