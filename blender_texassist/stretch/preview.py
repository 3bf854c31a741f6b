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
from ..runtime.state import state
from .mask_tiles import RigidMask
from .offset_wiring import stretch_settings, wire
from .rest_pose import RestPose, check_not_empty


class _Preview(NamedTuple):
    rest: RestPose
    solvers: dict[int, Solver]
    pixels: Floats


class _Prepared(dict[int, _Preview]):
    """A part of the state: each object's preview, by its session_uid."""


Strains = tuple[float, float]  # the mean over the features, before and after compensation


def start_preview(obj: bpy.types.Object) -> Steps[Strains]:
    """Prepare the preview from the mask, the mesh and the settings, and show the present pose."""
    settings = stretch_settings(obj)
    state.of(_Prepared).pop(obj.session_uid, None)
    editable_meshes([obj])
    if settings.mask is None:
        raise TexAssistError(
            "Choose a mask to preview: an image that is white where the texture is rigid."
        )
    rest = RestPose(obj, settings.mask, settings.chosen_rest_frame())
    if rest.layout.atlas[-1]:
        raise TexAssistError("There are too many tiles to preview. Bake a frame instead.")
    mask = RigidMask(settings.mask)
    solvers = {}
    for number in range(len(rest.layout.pages)):
        yield Progress("Tracing the features", number / len(rest.layout.pages))
        if solver := rest.solver(number, mask)[0]:
            solvers[number] = solver
    check_not_empty(solvers, obj, settings.mask)
    width, height = rest.layout.atlas_size.tolist()
    image = new_image(f"{obj.name} preview", width, height, "FLOAT")
    rest.describe(obj, {0: image}, stored.PREVIEW_PAGE)
    wire(obj, preview=image)
    state.of(_Prepared)[obj.session_uid] = _Preview(rest, solvers, rest.blank_atlas())
    return (yield from follow_pose(obj))


def follow_pose(obj: bpy.types.Object) -> Steps[Strains]:
    """Solve the present pose, and show it in the preview's image."""
    settings = obj.texassist.stretch
    if obj.session_uid not in state.of(_Prepared) or settings.preview_image is None:
        return (yield from start_preview(obj))
    rest, solvers, pixels = state.of(_Prepared)[obj.session_uid]
    pose = rest.pose(obj)
    before = 0.0
    after = 0.0
    weight = 0.0
    for number, solver in solvers.items():
        solution = solver.solve(pose)
        before, after, weight = solver.strain_sums(solution) + (before, after, weight)
        if settings.preview == "BEFORE":
            solution = solution._replace(
                moves=0 * solution.moves, after=solution.before, twist=0 * solution.twist
            )
        draw(solver, solution, rest.layout, number, pixels)
    show_pixels(settings.preview_image, pixels)
    return before / weight, after / weight
