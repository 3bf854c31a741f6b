"""A material that is dropped on a guess is meant for that surface.

Blender gives it to the face's whole slot, and so also to any examples in there. A slot that is
given another material while the pointer is elsewhere is meant whole.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...runtime.state import state
from ...stand_ins.making import has_effects, update_stand_ins
from ..decisions import assign
from ..faces.survey import Survey
from ..selection import surface_around, with_copies
from ..session import Session
from .pointing import Spot


class Drop(NamedTuple):
    owner: int  # the object whose slot Blender changed
    slot: int
    before: int  # both are codes
    after: int


@dataclass
class _Aims:
    """Where each drop was aimed, for redo."""

    spots: dict[tuple[Drop, ...], Spot | None] = field(default_factory=dict)


def find_drop(survey: Survey, aim: Callable[[], Spot | None] | None) -> tuple[Drop, Spot] | None:
    """Find a slot that was just changed by a drop on a guess. Without `aim`, a remembered one."""
    drops = tuple(
        Drop(uid, slot, before, look.slots[slot])
        for mesh in sorted(survey.unsettled)
        for slot, before in survey.states[mesh].replaced_slots().items()
        for uid, look in survey.states[mesh].looks.items()
        if look.slots[slot]
    )
    if not drops:
        return None
    aims = state.of(_Aims).spots
    if aim is not None:
        aims[drops] = aim()
    spot = aims.get(drops)
    if spot is None or spot[0] not in survey.owners:
        return None
    uid, face = spot
    faces = survey.owners[uid].faces
    if faces.start + face >= faces.stop:
        return None
    drawn_in = {uid, *(cut.host for cut in survey.cuts if cut.cutter == uid)}
    # Any slot of that object counts, since Blender does not always find the one under the pointer.
    drop = next((drop for drop in drops if drop.owner in drawn_in), None)
    return (drop, spot) if drop and survey.guess[faces.start + face] else None


def redirect_drop(session: Session, drop: Drop, spot: Spot) -> None:
    """Give the slot its material back, and the dropped one to the surface that was aimed at."""
    survey = session.survey
    obj = survey.objects[drop.owner]
    obj.material_slots[drop.slot].material = survey.codes.material(drop.before)
    if has_effects(obj):
        update_stand_ins([obj])
    survey.reread(survey.owners[drop.owner].mesh)
    survey.sync_cuts()
    surface = surface_around(session, survey.face_number(survey.objects[spot[0]], spot[1]))
    faces = with_copies(survey, surface & survey.guess)
    assign(session, faces, survey.codes.material(drop.after))
