"""Compensating the pose that is in the viewport, as it changes."""

from typing import NamedTuple

import bpy

from ..blender_io import stored
from ..blender_io.images import new_image, show_pixels
from ..blender_io.meshes.mesh_values import editable_meshes
from ..engine.arrays import Floats
from ..engine.errors import TexAssistError
from ..engine.progress import Progress, Steps
from ..engine.stretch.drawing import draw
from ..engine.stretch.solver import Solver
from ..materials.display import display
from ..materials.live.changes import caches
from .mask_tiles import Mask
from .offset_wiring import stretch_settings, wire
from .rest_pose import Rest, check_not_empty


class _Preview(NamedTuple):
    rest: Rest
    solvers: dict[int, Solver]
    pixels: Floats


_previews: dict[int, _Preview] = {}  # by the object's session_uid
caches.append(_previews)


def start_preview(obj: bpy.types.Object) -> Steps[None]:
    """Also after a change to the mask, the mesh or the settings."""
    settings = stretch_settings(obj)
    _previews.pop(obj.session_uid, None)
    editable_meshes([obj])
    if settings.mask is None:
        raise TexAssistError(
            "Choose a mask to preview: an image that is white where the texture is rigid."
        )
    rest = Rest(obj, settings.mask, settings.chosen_rest_frame())
    if rest.layout.book[-1]:
        raise TexAssistError("There are too many tiles to preview. Bake a frame instead.")
    mask, solvers = Mask(settings.mask), {}
    for number in range(len(rest.layout.pages)):
        yield Progress("Tracing the features", number / len(rest.layout.pages))
        if solver := rest.solver(number, mask)[0]:
            solvers[number] = solver
    check_not_empty(solvers, obj, settings.mask)
    width, height = rest.layout.book_size.tolist()
    image = new_image(f"{obj.name} preview", width, height, "FLOAT")
    rest.describe(obj, {0: image}, stored.PREVIEW_PAGE)
    wire(obj, preview=image)
    _previews[obj.session_uid] = _Preview(rest, solvers, rest.blank_book())
    yield from follow_pose(obj)


def follow_pose(obj: bpy.types.Object) -> Steps[None]:
    settings = obj.texassist.stretch
    if obj.session_uid not in _previews or settings.preview_image is None:
        yield from start_preview(obj)
        return
    rest, solvers, pixels = _previews[obj.session_uid]
    pose, before, after, weight = rest.pose(obj), 0.0, 0.0, 0.0
    for number, solver in solvers.items():
        solution = solver.solve(pose)
        before, after, weight = solver.strain_sums(solution) + (before, after, weight)
        if settings.preview == "BEFORE":
            solution = solution._replace(
                moves=0 * solution.moves, after=solution.before, twist=0 * solution.twist
            )
        draw(solver, solution, rest.layout, number, pixels)
    show_pixels(settings.preview_image, pixels)
    display.strains[obj.session_uid] = before / weight, after / weight
