"""Deciding which faces get new UVs, and which get their old ones back."""

import bpy
import numpy as np

from ..blender_io.material_content import is_tiling
from ..engine.arrays import Bools
from ..engine.assign.face_tables import look_up
from .faces.writing import unshared
from .session import Session, Solution

_LARGEST_PICTURE = 2.0  # tiles


def update_uvs(session: Session, solution: Solution, scope: Bools) -> None:
    """Bring the UVs in scope up to date with the materials that the faces show."""
    if not bpy.context.scene.texassist.make_uvs:
        return
    survey = session.survey
    scene_uvs = session.scene_uvs()
    scope = unshared(survey, scope) & ~(survey.read_only | survey.ignored | survey.uncut)
    replaced = _stock_to_replace(session, solution, scope & scene_uvs.stock)
    is_open = (scene_uvs.free | scene_uvs.edited) & ~scene_uvs.stock
    project_uvs(session, solution, scope & is_open | replaced)
    unassigned = solution.target & (solution.choice.material < 0) & ~survey.guess
    scene_uvs.restore(scope & (unassigned | scene_uvs.stock & ~replaced))


def _stock_to_replace(session: Session, solution: Solution, stock: Bools) -> Bools:
    """Of faces with a primitive's own UVs, find those that TexAssist gave a tiling material."""
    if not stock.any():
        return stock
    survey = session.survey
    scene_uvs = session.scene_uvs()
    is_ranked = solution.palette.label >= 0
    materials = map(survey.codes.material, range(len(is_ranked)))
    tiles = np.array(
        [bool(x and m and is_tiling(m)) for x, m in zip(is_ranked, materials, strict=True)]
    )
    tiling = stock & look_up(tiles, survey.code)
    ours = survey.guess | survey.given
    for uid in survey.owners_of_any(tiling & ~survey.guess & ~scene_uvs.made | tiling & ~ours):
        mesh, faces = survey.owners[uid]
        code = survey.code[faces]
        material = survey.codes.material(int(code[0]))
        if (
            material
            and scene_uvs.width_of_plane(mesh) <= _LARGEST_PICTURE * material.texassist.tile_size
        ):
            ours[faces] = False
        else:  # a wall's one example must not have other bricks than the rest of that wall
            ours[faces] = np.isin(code, code[ours[faces]])
    return tiling & ours | stock & survey.given & scene_uvs.made


def project_uvs(session: Session, solution: Solution, faces: Bools) -> None:
    assert session.analysis is not None
    if not faces.any():
        return
    scene_uvs = session.scene_uvs()
    turn = bpy.context.scene.texassist.turn_uvs
    scales = scene_uvs.scales(solution.palette, solution.label, solution.borrowed_densities)
    scene_uvs.project(faces, scales, session.analysis.layout, solution.choice.surface, turn=turn)
