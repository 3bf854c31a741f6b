"""Drawing over the viewport: the standing of each face, the highlighted surfaces, and probes."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

import bpy
import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...engine.arrays import Bools, Floats
from ...materials.current import solved_session
from ...materials.display import Display, is_assign_tool_active
from ...runtime.state import state
from . import colours, swatch_bar
from .hatching import hatching_shader

if TYPE_CHECKING:
    from ...materials.session import Session

Shape = tuple[str, Floats, Floats]  # primitive, positions, colours

_handles: list[Any] = []


class _Batches(dict[str, tuple[Hashable, Any]]):
    """A part of the state: what was last drawn under each name, and the key that it was for."""


def _draw(name: str, key: Hashable, build: Callable[[], Shape], shader_name: str = "") -> None:
    """Draw with one of Blender's shaders, or else in stripes."""
    shader = gpu.shader.from_builtin(shader_name) if shader_name else hatching_shader()
    scale = bpy.context.preferences.system.ui_scale
    batches = state.of(_Batches)
    if name not in batches or batches[name][0] != key:
        primitive, positions, colour = build()
        content = {
            "pos": np.ascontiguousarray(positions, np.float32),
            "color": np.ascontiguousarray(colour, np.float32),
        }
        batches[name] = (
            key,
            batch_for_shader(shader, primitive, content) if len(positions) else None,
        )
    if (batch := batches[name][1]) is not None:
        shader.bind()
        if shader_name.startswith("POLYLINE"):
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", (3.0 if name == "picked" else 1.2) * scale)
        elif not shader_name:
            matrix = gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix()
            shader.uniform_float("view_projection", matrix)
            shader.uniform_float("period", round((10 if name == "hovered" else 18) * scale))
        batch.draw(shader)


def _corners(session: "Session", faces: Bools) -> tuple[Floats, Any, Bools]:
    """These faces' triangles in the world, the face of each, and which edges are borders."""
    assert session.analysis is not None
    layout = session.analysis.layout
    face = session.analysis.source_face[layout.face]
    chosen = np.flatnonzero(np.append(faces, False)[face])
    return (
        layout.to_world(layout.shell.corners[chosen].reshape(-1, 3)),
        face[chosen],
        layout.shell.border[chosen] > 0,
    )


def _filled(session: "Session", faces: Bools, colour: Floats) -> Shape:
    points, face, _ = _corners(session, faces)
    return "TRIS", points, np.repeat(np.broadcast_to(colour, (len(faces), 4))[face], 3, axis=0)


def _outlined(session: "Session", faces: Bools, colour: tuple[float, ...]) -> Shape:
    points, _, border = _corners(session, faces)
    edge = np.flatnonzero(border)
    ends = points[np.column_stack([edge, edge - edge % 3 + (edge + 1) % 3]).ravel()]
    return "LINES", ends, np.tile(colour, (len(ends), 1))


def _standing(session: "Session") -> Shape:
    assert session.solution is not None
    survey = session.survey
    solution = session.solution
    colour = colours.by_confidence(solution.choice.confidence)
    colour[~survey.guess] = colours.LEFT_ALONE
    colour[~survey.guess & np.isin(survey.code, np.flatnonzero(solution.palette.blank))] = (
        colours.UNASSIGNED
    )
    colour[solution.label >= 0] = colours.EXAMPLE
    colour[survey.ignored | survey.frozen | survey.uncut] = colours.LEFT_ALONE
    return _filled(session, ~survey.read_only, colour)


def _surface(session: "Session", spot: tuple[int, int], extent: str = "SURFACE") -> Bools:
    from ...materials.extents import faces_around

    owner = session.survey.owners.get(spot[0])
    if owner is None or owner.faces.start + spot[1] >= owner.faces.stop:
        return np.zeros(len(session.survey.code), np.bool_)
    return faces_around(session, owner.faces.start + spot[1], extent)


def _draw_surfaces(context: bpy.types.Context, session: "Session") -> None:
    key = (id(session), session.revision)
    lines = "POLYLINE_FLAT_COLOR"
    if context.scene.texassist.overlay:
        _draw("standing", key, lambda: _standing(session))
        if len(session.last_changed) == len(session.survey.code):
            _draw(
                "changed",
                key,
                lambda: _outlined(session, session.last_changed, colours.CHANGED),
                lines,
            )
    if (hovered := state.of(Display).hovered) is not None and is_assign_tool_active(
        context.workspace
    ):
        extent = state.of(Display).held_extent or context.scene.texassist.extent
        _draw(
            "hovered",
            (key, hovered, extent),
            lambda: _filled(session, _surface(session, hovered, extent), np.array(colours.HOVERED)),
        )
    if (
        context.mode == "OBJECT"
        and state.of(Display).focus(context)
        and (picked := state.of(Display).picked)
    ):
        _draw(
            "picked",
            (key, picked),
            lambda: _outlined(session, _surface(session, picked), colours.PICKED),
            lines,
        )


def _draw_scene() -> None:
    context = bpy.context
    session = solved_session(context.scene)
    if session is None or not context.space_data.overlay.show_overlays:
        return
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(False)
    gpu.state.face_culling_set(
        "BACK" if context.space_data.shading.show_backface_culling else "NONE"
    )
    with gpu.matrix.push_pop_projection():
        # A little toward the eye, or the colours would fight with the faces they lie on.
        nearer = gpu.matrix.get_projection_matrix()
        nearer[2][3] -= abs(nearer[2][3]) * 0.002 if context.region_data.is_perspective else 2e-5
        gpu.matrix.load_projection_matrix(nearer)
        _draw_surfaces(context, session)
        gpu.state.face_culling_set("NONE")
        if (probes := state.of(Display).probes) is not None:
            attribute = context.scene.texassist.probe_attribute
            gpu.state.point_size_set(5.0)
            _draw(
                "probes",
                (id(probes), attribute),
                lambda: ("POINTS", probes[0], colours.by_attribute(probes[1], attribute)),
                "POINT_FLAT_COLOR",
            )
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def _draw_legend() -> None:
    context = bpy.context
    if not (
        context.scene.texassist.overlay
        and solved_session(context.scene)
        and context.space_data.overlay.show_overlays
    ):
        return
    scale = context.preferences.system.ui_scale
    blf.size(0, 12 * scale)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0.0, 0.0, 0.0, 0.9)
    for line, (colour, text) in enumerate(reversed(colours.LEGEND)):
        for x, shade, part in ((70, colour[:3], "■"), (86, (1.0, 1.0, 1.0), text)):
            blf.color(0, *shade, 1.0)
            blf.position(0, x * scale, (swatch_bar.TOP + 6 + 17 * line) * scale, 0)
            blf.draw(0, part)
    blf.disable(0, blf.SHADOW)


def register() -> None:
    for draw, kind in (
        (_draw_scene, "POST_VIEW"),
        (_draw_legend, "POST_PIXEL"),
        (swatch_bar.draw, "POST_PIXEL"),
    ):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", kind))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
