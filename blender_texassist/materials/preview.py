"""Showing materials on a surface for a moment."""

import bpy

from ..engine.arrays import Bools
from .decisions import assign
from .faces.writing import meshes_of, write_faces
from .session import Session


class Preview:
    """The scene must not be edited until end()."""

    def __init__(self, session: Session, faces: Bools) -> None:
        self._session = session
        self._faces = faces
        self._code = session.survey.code.copy()
        self._guess = session.survey.guess.copy()

    def show(self, material: bpy.types.Material) -> None:
        assign(self._session, self._faces, material, as_guess=True)

    def end(self) -> None:
        survey = self._session.survey
        write_faces(survey, self._code, self._guess, meshes_of(survey, self._faces))
