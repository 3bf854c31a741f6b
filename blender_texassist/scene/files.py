"""Opening and saving scene files through Blender's own importers and exporters."""

import filecmp
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any

import bpy

from ..engine.errors import TexAssistError
from . import stored
from .formats import EXPORTERS, IMPORTERS, WITH_LOOSE_IMAGES, check_readable


@contextmanager
def naming_the_cause(problem: str) -> Iterator[None]:
    """Blender reports a failed operator as a RuntimeError, at times with a whole traceback."""
    try:
        yield
    except TexAssistError:
        raise
    except (RuntimeError, OSError) as error:
        lines = [x for x in str(error).strip().splitlines() if not x.startswith("Location:")]
        raise TexAssistError(f"{problem}: {lines[-1].removeprefix('Error: ')}") from error


def file_stem(name: str) -> str:
    """An artist's name for something, without what a file's name cannot hold or Blender expands."""
    return re.sub(r"[^\w -]", "_", name).strip() or "_"


def _run(operator: str, path: Path, options: dict[str, Any]) -> None:
    if attrgetter(operator)(bpy.ops)(filepath=str(path), **options) != {"FINISHED"}:
        raise RuntimeError("Blender gave up on it")


def import_file(path: Path) -> None:
    """Into the context's scene; any readable type but .blend."""
    operator, options = IMPORTERS[path.suffix.lower()]
    with naming_the_cause(f"{path} cannot be read"):
        _run(operator, path, options)


def start_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)


def open_file(path: Path) -> None:
    """Replace the open file, running none of the new one's Python."""
    check_readable(path)
    if path.suffix.lower() == ".blend":
        with naming_the_cause(f"{path} cannot be read"):
            _run("wm.open_mainfile", path, {"use_scripts": False})
    else:
        start_empty()
        import_file(path)


def save_file(path: Path) -> None:
    """Write the open file, so that `path` appears whole or not at all.

    Side files are named after it. Exporting changes the open file, so it is the last step.
    """
    suffix = path.suffix.lower()
    operator, options = EXPORTERS[suffix]
    with naming_the_cause(f"{path} cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        if suffix == ".blend":  # Blender renames a finished temporary file by itself
            _run(operator, path, options)
            return
        _drop_own_properties()
        if operator == "export_scene.gltf":  # applying loses shape keys, so only where it is needed
            modifiers = (modifier for obj in bpy.data.objects for modifier in obj.modifiers)
            options = options | {"export_apply": any(x.type != "ARMATURE" for x in modifiers)}
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".texassist-") as folder:
            draft = Path(folder, path.stem + suffix)
            images = draft.with_name(f"{path.name}_textures")
            if suffix in WITH_LOOSE_IMAGES:
                _gather_images(images)
            elif suffix == ".gltf":
                options = options | {"export_texture_dir": images.name}
            _run(operator, draft, options)
            _check_room(Path(folder))
            _move_side_files(draft, path)
            draft.replace(path)


def _drop_own_properties() -> None:
    """The artist's custom properties are exported. TexAssist's would mean nothing there."""
    data = bpy.data
    for block in (*data.scenes, *data.collections, *data.objects, *data.meshes, *data.materials):
        if hasattr(block, "texassist"):
            block.property_unset("texassist")
        for name in (stored.MESH_RECORD, stored.OWN_STAMPS):
            block.pop(name, None)


def _check_room(folder: Path) -> None:
    """Some exporters report success on a full disk. Then their files cannot grow either."""
    for file in (x for x in folder.rglob("*") if x.is_file()):
        size = file.stat().st_size
        with file.open("ab") as stream:
            stream.write(bytes(1 << 16))
        os.truncate(file, size)


def _move_side_files(draft: Path, path: Path) -> None:
    side_files = (x for x in draft.parent.rglob("*") if x.is_file() and x != draft)
    moves = {x: path.parent / x.relative_to(draft.parent) for x in side_files}
    for new, old in moves.items():
        if old.exists() and not path.exists() and not filecmp.cmp(new, old, shallow=False):
            raise TexAssistError(
                f"{path} needs {old.name} beside it, and another file has that name."
            )
    for new, old in moves.items():
        old.parent.mkdir(exist_ok=True)
        new.replace(old)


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
