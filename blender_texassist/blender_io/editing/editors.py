"""Which files can be edited, and by which editor."""

import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ...engine.errors import TexAssistError
from ..errors import naming_the_cause
from ..files.formats import family_of
from ..files.outputs import Outputs
from ..files.scene_files import drafting, is_binary_fbx, start_empty
from .companions import Companions
from .fbx.editor import FbxEditor
from .gltf.editor import GltfEditor
from .model import Editor
from .obj.editor import ObjEditor
from .staging import Staged

_EDITORS: dict[str, Callable[[Path], Editor]] = {
    "glTF": GltfEditor,
    "OBJ": ObjEditor,
    "FBX": FbxEditor,
}
# What a reader runs into where a file is not what its format says.
_MALFORMED = (
    *(LookupError, TypeError, ValueError, AttributeError, AssertionError),
    *(struct.error, zlib.error, zipfile.BadZipFile),
)


def can_be_edited(path: Path, result: Path) -> bool:
    family = family_of(path)
    if family != family_of(result) or family == "blend":
        return False
    return family != "FBX" or is_binary_fbx(path)


class EditedFile:
    """A model file whose meshes stand in the open scene, to be given materials there."""

    def __init__(self, path: Path, scratch: Path) -> None:
        start_empty()
        with _reading(path):
            self._editor = editor = _editor(path, scratch)
            try:
                materials = editor.import_materials(scratch)
            except TexAssistError as error:  # it names the specimens, which mean nothing to a user
                cause = str(error).partition("cannot be read: ")[2]
                raise OSError(f"Blender cannot import its materials. {cause}") from error
        self.files, self.skipped = editor.files, editor.skipped
        self.has_only_materials = bool(materials) and not editor.meshes
        self._staged = Staged(editor.meshes, materials)

    def write(self, outputs: Outputs, result: Path, *, replace: bool) -> list[str]:
        """Add the file to `outputs`, with the scene's materials. This empties the scene.

        Return what is left out of it, which is nothing.
        """
        changes, new = self._staged.changes()
        with drafting(outputs, result, replace=replace) as (draft, is_part_of_earlier):

            def may_replace(file: Path) -> bool:
                return is_part_of_earlier(file) and file not in outputs.inputs

            companions = Companions(self._editor.path, draft, result, may_replace)
            self._editor.write(changes, new, companions)
        return []


@contextmanager
def editing(path: Path) -> Iterator[EditedFile]:
    with tempfile.TemporaryDirectory(prefix="texassist-", ignore_cleanup_errors=True) as scratch:
        yield EditedFile(path.parent.resolve() / path.name, Path(scratch))


def _editor(path: Path, scratch: Path) -> Editor:
    family = family_of(path)
    if family != "USD":
        return _EDITORS[family](path)
    bpy.utils.expose_bundled_modules()
    try:
        from .usd.editor import UsdEditor
    except ImportError as error:
        raise TexAssistError(
            f"{path} cannot be edited: this Blender has no pxr, the Python module of USD. "
            "The builds from blender.org have it."
        ) from error
    return UsdEditor(path, scratch)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    with naming_the_cause(f"{path} cannot be read"):
        try:
            yield
        except _MALFORMED as error:
            cause = str(error) if type(error) is ValueError else repr(error)
            raise OSError(f"it is damaged, or is no {family_of(path)} file ({cause})") from error
