"""Writing a user's files: whole or not at all, and never over an input. Does not import bpy.

Every file that TexAssist makes for a user goes through Outputs:

    with Outputs(inputs=FileSet([source])) as outputs:
        with outputs.draft(picture, replace=False) as draft:
            image.save(filepath=str(draft))
        outputs.write_json(note, {"version": 1}, replace=False)

Each is first a hidden draft beside its place. When the block ends, they all move into place; when
it fails, none does. Drafts are made without `tempfile`, whose files and folders only their owner
can read: on Windows they stay so after a move.
"""

import filecmp
import json
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from ...engine.errors import TexAssistError
from ..errors import naming_the_cause

_SPARE_BYTES = 1 << 16


class FileSet:
    """Existing files, recognised under any name: through a link, or in another letter case."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._identities = {_identity(path) for path in paths} - {None}

    def __contains__(self, path: Path) -> bool:
        return _identity(path) in self._identities

    def __or__(self, other: "FileSet") -> "FileSet":
        both = FileSet()
        both._identities = self._identities | other._identities
        return both


def _identity(path: Path) -> tuple[int, int] | str | None:
    try:
        status = path.stat()
    except OSError:
        return None
    if not status.st_ino:  # some network drives on Windows do not number their files
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


class _Draft(NamedTuple):
    file: Path
    replace: bool
    is_shared: bool = False  # other results may need the very same file


class Outputs:
    """Files that appear together, when the `with` block ends without an error.

    With each file, `replace` says whether one that is already in its place may go: because it is
    an earlier output of the same job, or because the user asked. An input never goes.
    """

    def __init__(self, inputs: FileSet | None = None, refusal: str = "exists already.") -> None:
        """`refusal` follows the path of a file that is in the way, and tells what to do."""
        self.inputs = inputs or FileSet()
        self._refusal = refusal
        self._drafts: dict[Path, _Draft] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            if error_type is None:
                self._move_into_place()

    def check(self, path: Path, *, replace: bool) -> None:
        """Raise if `path` may not be written. Call it to refuse before long work."""
        if path in self.inputs:
            raise TexAssistError(
                f"{path} is an input, and is never overwritten. Choose another place to write to."
            )
        with naming_the_cause(f"{path} cannot be written"):
            if path.is_dir():
                raise IsADirectoryError("it is a folder")
        if os.path.lexists(path) and not replace:
            raise TexAssistError(f"{path} {self._refusal}")

    @contextmanager
    def draft(self, path: Path, *, replace: bool) -> Iterator[Path]:
        """Give the block a file to write in place of `path`.

        It is in the same folder, so that relative paths hold. It has no suffix, so that nothing
        that watches the folder takes it for a result.
        """
        self.check(path, replace=replace)
        draft = _hidden_name(path.parent)
        with naming_the_cause(f"{path} cannot be written"):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._cleanup.callback(_discard, draft)
            yield draft
            _check_room(draft)
        self._add(path, _Draft(draft, replace))

    @contextmanager
    def draft_with_side_files(
        self, path: Path, *, replace: bool, replace_side_file: Callable[[Path], bool]
    ) -> Iterator[Path]:
        """As draft(), for an exporter that writes further files and names them after the first.

        The draft has the name of `path`, in a folder of its own. All that the block leaves there
        goes beside `path`.
        """
        self.check(path, replace=replace)
        folder = _hidden_name(path.parent)
        draft = folder / (path.stem + path.suffix.lower())
        with naming_the_cause(f"{path} cannot be written"):
            folder.mkdir(parents=True)
            self._cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            yield draft
            _check_room(draft)
            for file in sorted(x for x in folder.rglob("*") if x.is_file() and x != draft):
                _check_room(file)
                place = path.parent / file.relative_to(folder)
                if _is_there(file, place):
                    continue
                if os.path.lexists(place) and not replace_side_file(place):
                    raise TexAssistError(
                        f"{path} needs {place.name} beside it, and another file has that name."
                    )
                self._add(place, _Draft(file, replace_side_file(place), is_shared=True))
        self._add(path, _Draft(draft, replace))

    def write_bytes(self, path: Path, content: bytes, *, replace: bool) -> None:
        with self.draft(path, replace=replace) as draft:
            draft.write_bytes(content)

    def write_json(self, path: Path, content: dict[str, Any], *, replace: bool) -> None:
        self.write_bytes(path, json.dumps(content, indent=2, default=str).encode(), replace=replace)

    def checksum(self, path: Path) -> int:
        """Return the checksum() that `path` will have, once its draft is in place."""
        return checksum(self._drafts[path].file)

    def move_last(self, path: Path) -> None:
        """Have a drafted file appear last, so that even after a kill it vouches for the rest."""
        self._drafts[path] = self._drafts.pop(path)

    def _add(self, path: Path, draft: _Draft) -> None:
        if path in self._drafts:
            raise TexAssistError(f"Two of the results would both be {path}.")
        self._drafts[path] = draft

    def _move_into_place(self) -> None:
        """Move the drafts, in the order in which they were made. If one fails, undo the others."""
        for path, draft in list(self._drafts.items()):  # a file may have come since
            if draft.is_shared and _is_there(draft.file, path):
                del self._drafts[path]
            else:
                self.check(path, replace=draft.replace)
        set_aside = []
        with ExitStack() as undo:
            for number, (path, draft) in enumerate(self._drafts.items(), 1):
                with naming_the_cause(f"{path} cannot be written"):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    # Nothing can fail after the last move, so a lone file is never missing.
                    if os.path.lexists(path) and number < len(self._drafts):
                        earlier = path.replace(_hidden_name(path.parent))
                        set_aside.append(earlier)
                        undo.callback(earlier.replace, path)
                    draft.file.replace(path)
                    undo.callback(_discard, path)
            undo.pop_all()
        for earlier in set_aside:
            _discard(earlier)


def _is_there(draft: Path, place: Path) -> bool:
    return place.is_file() and filecmp.cmp(draft, place, shallow=False)


def _hidden_name(folder: Path) -> Path:
    return folder / f".texassist-{uuid.uuid4().hex[:12]}"


def _discard(file: Path) -> None:
    with suppress(OSError):  # a leftover must not hide the outcome
        file.unlink()


def _check_room(file: Path) -> None:
    """Raise if a file may have been cut short, and otherwise make sure that it is on the disk.

    Some of Blender's writers report success on a full disk. Then their files cannot grow either.
    """
    with file.open("r+b") as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.write(bytes(_SPARE_BYTES))
        stream.truncate(size)
        os.fsync(stream.fileno())


def check_writable(folder: Path) -> None:
    """Make `folder`, and raise if it takes no files. Call it to refuse before long work."""
    with naming_the_cause(f"{folder} cannot be written"):
        folder.mkdir(parents=True, exist_ok=True)
        probe = _hidden_name(folder)
        probe.touch()
        probe.unlink()


def checksum(path: Path) -> int:
    """Return the CRC-32 of a file. A note keeps it, to tell later whether the file was edited."""
    with naming_the_cause(f"{path} cannot be read"):
        return zlib.crc32(path.read_bytes())


def read_note(path: Path, *keys: str) -> dict[str, Any]:
    """Read a JSON file that TexAssist wrote, which is known by having `version` and `keys`.

    For a missing, damaged or foreign file, the result is empty.
    """
    try:
        note = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    if isinstance(note, dict) and isinstance(note.get("version"), int) and note.keys() >= {*keys}:
        return note
    return {}
