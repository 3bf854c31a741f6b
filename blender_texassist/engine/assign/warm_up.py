"""Calling every kernel once, on a cube, so that it is compiled or loaded ahead of time."""

import numpy as np

from ..geometry import uv
from ..geometry.rays import CasterFactory
from ..geometry.unrolling import unroll
from ..progress import drain
from .analysis import Method, analyse
from .face_tables import area_of_each, look_up, occurring
from .faces import choose, find_examples
from .layout import Soup
from .paper.probes import ProbeSettings
from .paper.ranker import MatchSettings

_QUADS = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def warm_up(caster: CasterFactory) -> None:
    points = np.array(list(np.ndindex(2, 2, 2)), np.float64)
    triangles = np.array(_QUADS)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    faces = np.arange(6, dtype=np.int32)
    soup = Soup(points[triangles], np.repeat(faces, 2), np.zeros(12, np.int32), np.full(12, -1))
    analysis = drain(analyse(soup, faces))
    label = np.array([0, -1, -1, -1, -1, 1], np.int32)
    examples = find_examples(analysis.faces, label, 2)
    for probes in (None, ProbeSettings()):
        drain(analysis.describe(Method(caster, probes)))
        ranking = drain(analysis.ranker(MatchSettings()).rank(examples, 2, []))
        choose(analysis.faces, label, examples, ranking, faces, {})

    polygons = uv.Polygons(np.arange(0, 25, 4, dtype=np.int32), points[np.ravel(_QUADS)])
    values, no = np.zeros((24, 2), np.float32), np.zeros(6, np.bool_)
    normals = uv.measure_polygons(polygons)[1]
    flat = unroll(polygons, np.zeros(24, np.int32), normals, no)[0]
    uv.project(polygons, normals, no, no, flat, np.arange(6), np.ones((6, 2)), no, values)
    uv.measure_uvs(polygons.start, values)
    uv.checksums(polygons.start, values, faces)
    uv.measure_stretch(polygons, values)
    look_up(no, faces)
    occurring(faces, no, 6)
    area_of_each(faces, no, np.zeros(6), 6)
