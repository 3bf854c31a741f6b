"""How much one click of the Assign tool takes, around the face under the pointer."""

import re
from collections.abc import Callable

import bpy
import numpy as np

from ..engine.arrays import Bools
from .selection import surface_around, with_copies
from .session import Session

_NUMBER = re.compile(r"[\s._-]*[\d.]+$")


def faces_around(session: Session, face: int, extent: str) -> Bools:
    """`extent` is a value of the scene's setting `extent`."""
    survey = session.survey
    faces = _EXTENTS[extent](session, face) & ~survey.read_only & ~survey.ignored
    return with_copies(survey, faces)


def _part(session: Session, face: int) -> Bools:
    assert session.analysis is not None
    entries = session.analysis.faces
    part = session.analysis.layout.cues.part[entries.surface]
    faces = np.zeros(len(session.survey.code), np.bool_)
    faces[entries.face[np.isin(part, part[entries.face == face])]] = True
    slivers = session.analysis.slivers
    faces[slivers.face] = faces[slivers.neighbour]
    faces[face] = True
    return faces


def _objects_at(session: Session, face: int) -> list[bpy.types.Object]:
    """The object that has this face or, for a cut face, those that it is cut into."""
    survey = session.survey
    uids = survey.owners_of(np.array([face]))
    hosts = [x.host for x in survey.cuts if x.cutter in uids and face in survey.faces_of_cut(x)]
    return [survey.objects[uid] for uid in hosts or uids]


def _whole(session: Session, face: int, trait: Callable[[bpy.types.Object], object]) -> Bools:
    """All that is seen of the objects that have the same trait as the one at this face."""
    survey = session.survey
    wanted = [trait(obj) for obj in _objects_at(session, face)]
    cutters = {cut.cutter for cut in survey.cuts}
    objects = (survey.objects[uid] for uid in survey.owners if uid not in cutters)
    faces = survey.faces_in(obj for obj in objects if trait(obj) in wanted)
    is_seen = np.ones_like(faces)
    for cut in survey.cuts:
        is_seen[survey.owners[cut.cutter].faces] = False
    for cut in survey.cuts:
        is_seen[survey.faces_of_cut(cut)] = True
    return faces & is_seen


def _object(session: Session, face: int) -> Bools:
    return _whole(session, face, lambda obj: obj)


def _copies(session: Session, face: int) -> Bools:
    """Linked duplicates, and objects whose faces are of the same sizes, however they were made."""
    assert session.analysis is not None
    survey = session.survey
    area = session.analysis.face_areas(len(survey.code))
    model = survey.owners[_objects_at(session, face)[0].session_uid]
    sizes = np.sort(area[model.faces])

    def is_copy(obj: bpy.types.Object) -> bool:
        mesh, faces = survey.owners[obj.session_uid]
        if mesh == model.mesh or len(area[faces]) != len(sizes):
            return mesh == model.mesh
        return bool(np.abs(np.sort(area[faces]) - sizes).sum() <= 1e-3 * sizes.sum())

    return _whole(session, face, is_copy)


def _namesakes(session: Session, face: int) -> Bools:
    return _whole(session, face, lambda obj: _NUMBER.sub("", obj.name).casefold() or obj.name)


_EXTENTS = {
    "SURFACE": surface_around,
    "PART": _part,
    "OBJECT": _object,
    "COPIES": _copies,
    "NAMESAKES": _namesakes,
}
