"""The files of a stretch bake: an image sequence, and a note on each of its frames."""

import glob
import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..blender_io import stored
from ..blender_io.files.inputs import file_of, files_in_use, files_of
from ..blender_io.files.outputs import FileSet, Outputs, checksum, read_note
from ..blender_io.images import save_pixels
from ..engine.arrays import Floats

_REFUSAL = "is not from an earlier bake. Move it away, or choose another folder."


@dataclass(frozen=True)
class FrameFiles:
    """The frames `<stem>.<frame>.exr`, with their notes in `finished/`.

    Each frame has its own note, so that the machines of a farm never write to the same file.
    """

    stem: Path

    @property
    def notes_folder(self) -> Path:
        return self.stem.with_name("finished")

    def image(self, frame: int) -> Path:
        return self.stem.with_name(f"{self.stem.name}.{frame:04}.exr")

    def note(self, frame: int) -> Path:
        return self.notes_folder / self.image(frame).with_suffix(".json").name

    def read_note(self, frame: int) -> dict[str, Any]:
        return read_note(self.note(frame), "inputs", "strain")

    def noted_frames(self) -> list[int]:
        notes = self.notes_folder.glob(f"{glob.escape(self.stem.name)}.*.json")
        numbers = (note.suffixes[-2].lstrip(".") for note in notes)
        return [int(number) for number in numbers if number.isdecimal()]

    def owners(self) -> set[str]:
        """Return whom the notes name. Those of 0.2.0 name nobody."""
        notes = map(self.read_note, self.noted_frames())
        return {note["owner"] for note in notes if "owner" in note}

    def is_shown_by(self, obj: bpy.types.Object) -> bool:
        return any(
            shown.stem.name == self.stem.name and self.stem.parent in FileSet([shown.stem.parent])
            for shown in _shown_sequences(obj)
        )


def _shown_sequences(obj: bpy.types.Object) -> list[FrameFiles]:
    first_frames = [file_of(x.image) for x in obj.texassist.stretch.baked if x.image]
    return [FrameFiles(path.with_suffix("").with_suffix("")) for path in first_frames]


class FrameWriter:
    """Writes an object's frames to a sequence that no other object shows or has baked."""

    def __init__(self, obj: bpy.types.Object, owner: str, stem: Path, *, overwrite: bool) -> None:
        """Choose the sequence: `stem`, with a number added if need be.

        With `overwrite`, files without a note are replaced.
        """
        self._owner = owner
        in_folder = (FrameFiles(stem.with_name(x.stem.name)) for x in _shown_sequences(obj))
        shown = [
            files
            for files in in_folder
            if re.fullmatch(rf"{stem.name}(_\d+)?", files.stem.name) and files.is_shown_by(obj)
        ]
        numbered = (FrameFiles(stem.with_name(f"{stem.name}_{x}")) for x in itertools.count(2))
        candidates = itertools.chain(shown, [FrameFiles(stem)], numbered)
        self.files = next(files for files in candidates if self._is_free(files, obj))
        self._replace_all = overwrite or self.files in shown
        offsets = FileSet(files_of(x for x in bpy.data.images if stored.OFFSETS in x))
        self._inputs = FileSet(path for path in files_in_use() if path not in offsets)
        if shown and self.files not in shown:  # it shared them with a duplicate of itself
            self._copy_from(shown[0])

    def _is_free(self, files: FrameFiles, obj: bpy.types.Object) -> bool:
        others = (other for other in bpy.data.objects if other != obj)
        return files.owners() <= {self._owner} and not any(map(files.is_shown_by, others))

    def _copy_from(self, shared: FrameFiles) -> None:
        """Take the frames along, so that baking some of them again does not lose the rest."""
        for frame in shared.noted_frames():
            note = shared.read_note(frame) | {"owner": self._owner}
            if shared.image(frame).is_file():
                with Outputs(self._inputs, _REFUSAL) as outputs:
                    replace = self._may_replace(frame)
                    outputs.write_json(self.files.note(frame), note, replace=replace)
                    with outputs.draft(self.files.image(frame), replace=replace) as draft:
                        draft.write_bytes(shared.image(frame).read_bytes())

    def _may_replace(self, frame: int) -> bool:
        # Where there is nothing yet, only another machine of the farm can put this frame.
        is_new = not (self.files.image(frame).exists() or self.files.note(frame).exists())
        return is_new or self._replace_all or bool(self.files.read_note(frame))

    def finished(self, frame: int, made_from: dict[str, Any]) -> dict[str, Any]:
        """Return the note of a frame that is whole and was made from the same; else nothing."""
        note = self.files.read_note(frame)
        image = self.files.image(frame)
        if not (image.is_file() and made_from.items() <= note.items()):
            return {}
        is_damaged = "checksum" in note and note["checksum"] != checksum(image)
        return {} if is_damaged else note

    def write(self, frame: int, pixels: Floats, note: dict[str, Any]) -> None:
        """Write a frame and its note together."""
        image = self.files.image(frame)
        with Outputs(self._inputs, _REFUSAL) as outputs:
            replace = self._may_replace(frame)
            with outputs.draft(image, replace=replace) as draft:
                save_pixels(pixels, draft, "HALF")
            note = note | {"owner": self._owner, "checksum": outputs.checksum(image)}
            outputs.write_json(self.files.note(frame), note, replace=replace)
