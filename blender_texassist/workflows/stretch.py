"""Baking the offsets that keep features rigid, and wiring them into an object's materials."""

import json
import uuid
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..engine.errors import TexAssistError
from ..engine.progress import Progress, Steps
from ..engine.stretch.drawing import draw
from ..engine.stretch.solver import Solver
from ..nodes.offsets import LAST_FRAME
from ..scene import stored
from ..scene.files import file_stem, naming_the_cause
from ..scene.images import check_writable, load_image, save_pixels
from ..scene.mask_tiles import Mask
from ..scene.mesh_values import editable_meshes
from ..scene.poses import deformed_as_rendered, frame_kept
from .offset_wiring import stretch_settings, wire
from .rest_pose import Rest, check_not_empty

_METHOD = 1  # raise it when the solver's results change, so that a resumed bake is all of one kind
_Record = tuple[int, bool, list[float]]  # a frame, whether it was baked now, and its strain sums


@dataclass(frozen=True)
class StretchReport:
    folder: Path
    baked: int  # frames
    reused: int  # frames that an earlier bake had finished
    strain_before: float  # the mean over the features and the frames, as a share of length
    strain_after: float

    def __str__(self) -> str:
        kept = f" and kept {self.reused}" if self.reused else ""
        return (
            f"Baked {self.baked} frame{'s' * (self.baked != 1)}{kept} in {self.folder}. "
            f"Strain went from {self.strain_before:.1%} to {self.strain_after:.1%}"
        )


def _frame_list(frames: Iterable[int] | int) -> list[int]:
    listed = list(frames) if isinstance(frames, Iterable) else [frames]
    if not listed:
        raise TexAssistError("There are no frames to bake.")
    for frame in listed:
        if not isinstance(frame, Integral) or not 0 <= int(frame) <= LAST_FRAME:
            raise TexAssistError(
                f"A frame is a whole number from 0 to {LAST_FRAME:,}, not {frame!r}."
            )
    return sorted(set(map(int, listed)))


def own_folder(parent: Path, obj: bpy.types.Object) -> Path:
    stem = file_stem(obj.name)
    is_plain = (
        stem == obj.name
        and sum(x.name.casefold() == stem.casefold() for x in bpy.data.objects) == 1
    )
    return parent / (stem if is_plain else f"{stem}_{zlib.crc32(obj.name.encode()):08x}")


def _default_folder(obj: bpy.types.Object) -> Path:
    if bpy.data.filepath:
        blend = Path(bpy.data.filepath)
        return own_folder(blend.with_name(f"{blend.stem}_stretch"), obj)
    # Not a temporary folder: the file may be saved later, and must still find its frames.
    root = Path(bpy.utils.user_resource("DATAFILES", path="texassist_stretch"))
    earlier = Path(obj.texassist.stretch.folder)
    return own_folder(
        earlier.parent if earlier.is_relative_to(root) else root / uuid.uuid4().hex[:12], obj
    )


def compensate_stretch(
    obj: bpy.types.Object,
    mask: bpy.types.Image,
    frames: Iterable[int] | int,
    rest_frame: int | None,
    folder: Path | None,
) -> Steps[StretchReport]:
    """The materials change only after the last step. Finished frames are not baked again."""
    with deformed_as_rendered(obj):
        return (yield from _bake(obj, mask, frames, rest_frame, folder))


def _bake(
    obj: bpy.types.Object,
    mask: bpy.types.Image,
    frames: Iterable[int] | int,
    rest_frame: int | None,
    folder: Path | None,
) -> Steps[StretchReport]:
    editable_meshes([obj])
    settings, listed = stretch_settings(obj), _frame_list(frames)
    yield Progress("Reading the rest pose")
    rest, folder = Rest(obj, mask, rest_frame), folder or _default_folder(obj)
    books: dict[int, Path] = {}
    records: list[_Record] = []
    with frame_kept():
        for book in range(rest.layout.book[-1] + 1):
            stem = folder / f"offsets_{rest.arrangement:08x}_{book}"
            if found := (yield from _bake_book(obj, mask, rest, book, listed, stem)):
                books[book], records = _frame_path(stem, listed[0]), records + found
    check_not_empty(books, obj, mask)

    images = {book: _sequence(path) for book, path in books.items()}
    rest.describe(obj, images, stored.PAGE)
    settings.mask = mask
    settings.folder = str(folder)
    settings.use_rest_frame = rest_frame is not None
    settings.rest_frame = settings.rest_frame if rest_frame is None else rest_frame
    wire(obj, baked=list(images.values()))
    fresh = {frame for frame, is_fresh, _ in records if is_fresh}
    before, after, weight = np.sum([sums for _, _, sums in records], axis=0)
    return StretchReport(
        folder, len(fresh), len(listed) - len(fresh), float(before / weight), float(after / weight)
    )


def _frame_path(stem: Path, frame: int) -> Path:
    return stem.with_name(f"{stem.name}.{frame:04}.exr")


def _bake_book(
    obj: bpy.types.Object,
    image: bpy.types.Image,
    rest: Rest,
    book: int,
    frames: Sequence[int],
    stem: Path,
) -> Steps[list[_Record]]:
    layout, mask, key = rest.layout, Mask(image), rest.key
    solvers: dict[int, Solver] = {}
    books = layout.book[-1] + 1
    for number in np.flatnonzero(layout.book == book).tolist():
        yield Progress("Tracing the features", book / books)
        solver, checksum = rest.solver(number, mask)
        key = zlib.crc32(str(checksum).encode(), key)
        solvers |= {number: solver} if solver else {}
    if not solvers:
        return []
    check_writable(notes := stem.with_name("finished"))
    pixels, records = rest.blank_book(), []
    for done, frame in enumerate(frames):
        yield Progress(f"Baking frame {frame}", (book + done / len(frames)) / books)
        bpy.context.scene.frame_set(frame)
        pose, path = rest.pose(obj), _frame_path(stem, frame)
        # A file for each frame, so that the machines of a farm never write to the same one.
        note = notes / path.with_suffix(".json").name
        made_from = {
            "version": stored.VERSION,
            "method": _METHOD,
            "inputs": zlib.crc32(pose.data, key),
        }
        earlier = _read_note(note) if path.exists() else {}
        if made_from.items() <= earlier.items():
            records.append((frame, False, earlier["strain"]))
            continue
        sums = np.zeros(3)
        for number, solver in solvers.items():
            draw(solver, solution := solver.solve(pose), layout, number, pixels)
            sums += solver.strain_sums(solution)
        with naming_the_cause(f"{note} cannot be written"):
            note.unlink(missing_ok=True)
            save_pixels(pixels, path, "HALF")
            note.write_text(json.dumps(made_from | {"strain": sums.tolist()}))
        records.append((frame, True, sums.tolist()))
    return records


def _read_note(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _sequence(first: Path) -> bpy.types.Image:
    image = load_image(first, is_data=True)
    image.source, image.alpha_mode = "SEQUENCE", "NONE"
    if bpy.data.filepath and first.anchor == Path(bpy.data.filepath).anchor:
        image.filepath = bpy.path.relpath(str(first))
    return image
