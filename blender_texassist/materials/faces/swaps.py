"""What the artist means by giving another material to a whole slot of guesses.

Blender does that when a material is dropped on a face, so it usually means one surface.
"""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Bools
from ...engine.assign.faces import FaceMap
from .survey import Survey

SMALL_PROP = 32  # surfaces


class Standing(NamedTuple):
    guess: Bools
    held: Bools  # guesses to freeze: they keep the artist's material, and teach nothing


def guesses_in_example_slots(survey: Survey) -> Bools:
    """The swapped guesses that share their slot with an example: they merely followed it."""
    followed = np.zeros(len(survey.guess), np.bool_)
    for uid in survey.owners_of_any(survey.swapped):
        mesh, faces = survey.owners[uid]
        slot = survey.states[mesh].slot
        followed[faces] = survey.swapped[faces] & np.isin(slot, slot[~survey.guess[faces]])
    return followed


def interpret_swaps(survey: Survey, faces: FaceMap) -> Standing:
    """Decide which swapped guesses become examples, without knowing where the pointer was.

    A small prop is meant whole. Of a larger object, its largest surface is meant.
    """
    guess = survey.guess.copy()
    held = np.zeros(len(survey.guess), np.bool_)
    if not survey.swapped.any():
        return Standing(guess, held)
    meant = survey.swapped & ~guesses_in_example_slots(survey)
    for uid in survey.owners_of_any(meant):
        span = survey.owners[uid].faces
        entries = np.arange(*np.searchsorted(faces.face, [span.start, span.stop]))
        entries = entries[meant[faces.face[entries]]]
        face = faces.face[entries]
        surface = faces.surface[entries]
        if len(np.unique(surface)) <= SMALL_PROP:
            guess[span] &= ~meant[span]
        else:
            held[span] = meant[span]
            guess[face[surface == np.bincount(surface, faces.area[entries]).argmax()]] = False
    # Copies of a mesh share its faces, so what holds for one holds for all.
    confirmed = np.zeros_like(guess)
    confirmed[survey.leader[meant & ~guess]] = True
    guess &= ~(meant & confirmed[survey.leader])
    return Standing(guess, held & guess)
