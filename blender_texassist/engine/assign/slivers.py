"""Faces with too little area to be ranked. Each takes the material of a face that it touches."""

from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..geometry.triangles import weld_corners
from .faces import Choice
from .layout import Layout, Soup


class Slivers(NamedTuple):
    """Both are editable faces."""

    face: Ints
    neighbour: Ints

    def follow(self, choice: Choice) -> None:
        """Give each sliver the choice that was made for its neighbour."""
        for values in choice:
            values[self.face] = values[self.neighbour]


def find_slivers(soup: Soup, layout: Layout, source: Ints) -> Slivers:
    """`source` is the editable face of each Soup.face, or -1."""
    # One more place at the end, for the -1.
    is_ranked = np.zeros(int(source.max()) + 2, np.bool_)
    is_ranked[source[layout.face]] = True
    is_ranked[-1] = False
    face = source[soup.face]
    is_sliver = (face >= 0) & ~is_ranked[face]
    if not is_sliver.any():
        return Slivers(face[:0], face[:0])

    concerned = np.flatnonzero(np.isin(soup.owner, soup.owner[is_sliver], kind="table"))
    face, owner, is_sliver = face[concerned], soup.owner[concerned], is_sliver[concerned]
    vertex = weld_corners(soup.corners.take(concerned, axis=0), owner).reshape(-1, 3)
    ranked = np.flatnonzero(is_ranked[face])
    at_vertex, of_owner = np.full(vertex.size, -1), np.full(int(owner.max()) + 1, -1)
    at_vertex[vertex[ranked]] = face[ranked, None]
    of_owner[owner[ranked]] = face[ranked]
    touching = at_vertex[vertex[is_sliver]].max(axis=1)
    neighbour = np.where(touching >= 0, touching, of_owner[owner[is_sliver]])
    return Slivers(face[is_sliver][neighbour >= 0], neighbour[neighbour >= 0])
