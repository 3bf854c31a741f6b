"""Faces that a Boolean cuts. They take their material from the cutter's faces.

Blender draws such a face with the cutter's material if the cut object lists that too. Otherwise
it draws the cut object's slot of the same number, or its first.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ...blender_io.meshes.shapes import Shape
from ...engine.arrays import Bools, Ints
from .mesh_state import MeshState
from .placements import Placement, ShapeKey, booleans_of, operands_of


class Cut(NamedTuple):
    """The objects are given by session_uid."""

    host: int  # the object with the modifier
    cutter: int
    faces: Ints  # those of the cutter that show in the host
    transfers: bool  # the modifier brings the cutter's materials along by itself
    is_hole: bool  # and so shows the back of the cutter's faces


def find_cuts(
    placements: Iterable[Placement],
    shapes: Mapping[ShapeKey, Shape],
    objects: Mapping[int, bpy.types.Object],
) -> list[Cut]:
    cuts = []
    for placement in {x.owner: x for x in placements if x.cutters}.values():
        shape = shapes[placement.shape]
        modifier_of = {
            operand.session_uid: modifier
            for modifier in booleans_of(objects[placement.owner])
            for operand in operands_of(modifier)
        }
        for cutter, mesh in zip(placement.cutters, placement.shape.cutters, strict=True):
            # Linked duplicates cannot be told apart, so each stands for all.
            faces = np.unique(shape.source[shape.cutter == placement.shape.cutters.index(mesh)])
            modifier = modifier_of[cutter]
            is_exact = modifier.solver in {"EXACT", "MANIFOLD"}
            transfers = is_exact and modifier.material_mode == "TRANSFER"
            is_hole = modifier.operation == "DIFFERENCE"
            cuts.append(Cut(placement.owner, cutter, faces, transfers, is_hole))
    return cuts


def overruled_faces(cut: Cut, cutter: MeshState, host: MeshState) -> Bools:
    """Say for each of the cut's faces whether the artist has decided it in some other way.

    That is so if it draws one of the host's own slots in place of its own material, or if the
    cutter has a material there that is not drawn.
    """
    is_blank = cutter.record.ledger.codes.is_blank
    listed = host.looks[cut.host].slots
    is_overruled = []
    for slot, code in enumerate(cutter.looks[cut.cutter].slots or (0,)):
        drawn = slot if slot < len(listed) and not cut.transfers else 0
        if code and (cut.transfers or code in listed):
            is_overruled.append(False)
        else:
            is_hosts_own = bool(listed) and not host.is_added[drawn] and not is_blank(listed[drawn])
            is_overruled.append(is_hosts_own or not is_blank(code))
    return np.array(is_overruled)[cutter.slot[cut.faces]]
