"""Making the flat colours that an import came with into placeholders."""

import bpy
import numpy as np

from ..blender_io.material_content import is_flat_colour
from ..engine.errors import TexAssistError
from .decisions import fresh_session
from .faces.writing import meshes_of
from .propagation import Objects


def make_placeholders(objects: Objects) -> list[bpy.types.Material]:
    """Mark the flat-coloured materials of these objects as placeholders, and return them."""
    survey = fresh_session().survey
    scope = survey.faces_in(objects) & ~survey.locked
    # One that has taken a placeholder's place is the artist's choice, however plain it is.
    chosen = survey.code[survey.placeholders() != 0]
    codes = np.setdiff1d(survey.code[scope & ~survey.guess], chosen)
    shown = (survey.codes.material(code) for code in codes.tolist())
    flat = [x for x in shown if x and not survey.codes.is_blank(survey.codes.of(x)) and _is_open(x)]
    if not flat:
        raise TexAssistError("These objects show no flat-coloured material to make a placeholder.")
    for material in flat:
        material.texassist.role = "PLACEHOLDER"
    # Noted now, since an Assign leaves no trace of what a face had.
    survey.refresh()
    for mesh in meshes_of(survey, scope):
        survey.writer(mesh).keep_placeholders()
        survey.sync(mesh)
    return flat


def _is_open(material: bpy.types.Material) -> bool:
    """Say whether a material is plain, and nothing marks it as more than an import's colour."""
    marks = material.texassist
    is_marked = (
        material.library or material.asset_data or marks.library_key or marks.role != "NORMAL"
    )
    return not is_marked and is_flat_colour(material)
