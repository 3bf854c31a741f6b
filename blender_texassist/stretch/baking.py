"""Baking the offsets that keep features rigid, and wiring them into an object's materials."""

import uuid
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

import bpy
import numpy as np

from ..blender_io import stored
from ..blender_io.files.bake_owners import bake_owner
from ..blender_io.files.outputs import check_writable
from ..blender_io.files.scene_files import file_stem
from ..blender_io.images import load_image
from ..blender_io.meshes.mesh_values import editable_meshes
from ..blender_io.meshes.poses import deformed_as_rendered, frame_kept
from ..engine.errors import TexAssistError
from ..engine.progress import Progress, Steps
from ..engine.stretch.drawing import draw
from ..engine.stretch.solver import Solver
from .mask_tiles import RigidMask
from .offset_files import FrameWriter
from .offset_nodes import LAST_FRAME
from .offset_wiring import stretch_settings, wire
from .rest_pose import RestPose, check_not_empty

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
        frames = "frame" if self.baked == 1 else "frames"
        kept = f" and kept {self.reused}" if self.reused else ""
        return (
            f"Baked {self.baked} {frames}{kept} in {self.folder}. "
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
    *,
    source: Path | None = None,
    overwrite: bool = False,
) -> Steps[StretchReport]:
    """Bake the frames that are not finished yet. The materials change only after the last step.

    `source` is the file that a command opened or imported. With `overwrite`, a file that has a
    frame's name and is no bake is replaced.
    """
    with deformed_as_rendered(obj):
        return (yield from _bake(obj, mask, frames, rest_frame, folder, source, overwrite))


def _bake(
    obj: bpy.types.Object,
    mask: bpy.types.Image,
    frames: Iterable[int] | int,
    rest_frame: int | None,
    folder: Path | None,
    source: Path | None,
    overwrite: bool,
) -> Steps[StretchReport]:
    editable_meshes([obj])
    settings = stretch_settings(obj)
    listed = _frame_list(frames)
    yield Progress("Reading the rest pose")
    rest = RestPose(obj, mask, rest_frame)
    folder = folder or _default_folder(obj)
    owner = bake_owner(obj, source)
    atlases: dict[int, Path] = {}
    records: list[_Record] = []
    with frame_kept():
        for atlas in range(rest.layout.atlas[-1] + 1):
            stem = folder / f"offsets_{rest.arrangement:08x}_{atlas}"
            writer = FrameWriter(obj, owner, stem, overwrite=overwrite)
            if found := (yield from _bake_atlas(obj, mask, rest, atlas, listed, writer)):
                atlases[atlas] = writer.files.image(listed[0])
                records += found
    check_not_empty(atlases, obj, mask)

    images = {atlas: _sequence(path) for atlas, path in atlases.items()}
    rest.describe(obj, images, stored.PAGE)
    obj.texassist.bake_owner = owner
    settings.mask = mask
    settings.folder = str(folder)
    settings.use_rest_frame = rest_frame is not None
    if rest_frame is not None:
        settings.rest_frame = rest_frame
    wire(obj, baked=list(images.values()))
    fresh = {frame for frame, is_fresh, _ in records if is_fresh}
    before, after, weight = np.sum([sums for _, _, sums in records], axis=0)
    return StretchReport(
        folder, len(fresh), len(listed) - len(fresh), float(before / weight), float(after / weight)
    )


def _bake_atlas(
    obj: bpy.types.Object,
    image: bpy.types.Image,
    rest: RestPose,
    atlas: int,
    frames: Sequence[int],
    writer: FrameWriter,
) -> Steps[list[_Record]]:
    layout = rest.layout
    mask = RigidMask(image)
    key = rest.key
    solvers: dict[int, Solver] = {}
    atlases = layout.atlas[-1] + 1
    for number in np.flatnonzero(layout.atlas == atlas).tolist():
        yield Progress("Tracing the features", atlas / atlases)
        solver, checksum = rest.solver(number, mask)
        key = zlib.crc32(str(checksum).encode(), key)
        if solver is not None:
            solvers[number] = solver
    if not solvers:
        return []
    check_writable(writer.files.notes_folder)
    pixels = rest.blank_atlas()
    records = []
    for done, frame in enumerate(frames):
        yield Progress(f"Baking frame {frame}", (atlas + done / len(frames)) / atlases)
        bpy.context.scene.frame_set(frame)
        pose = rest.pose(obj)
        made_from = {
            "version": stored.VERSION,
            "method": _METHOD,
            "inputs": zlib.crc32(pose.data, key),
        }
        if earlier := writer.finished(frame, made_from):
            records.append((frame, False, earlier["strain"]))
            continue
        sums = np.zeros(3)
        for number, solver in solvers.items():
            draw(solver, solution := solver.solve(pose), layout, number, pixels)
            sums += solver.strain_sums(solution)
        writer.write(frame, pixels, made_from | {"strain": sums.tolist()})
        records.append((frame, True, sums.tolist()))
    return records


def _sequence(first: Path) -> bpy.types.Image:
    image = load_image(first, is_data=True)
    image.source = "SEQUENCE"
    image.alpha_mode = "NONE"
    if bpy.data.filepath and first.anchor == Path(bpy.data.filepath).anchor:
        image.filepath = bpy.path.relpath(str(first))
    return image
