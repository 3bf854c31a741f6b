"""The lines of an .obj, and what they say about its faces."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Floats, Ints

NO_MATERIAL = (b"", b"(null)")


class Faces(NamedTuple):
    """All are (F,)."""

    line: Ints
    size: Ints
    owner: Ints
    group: Ints
    material: Ints  # -1 for none
    points_so_far: Ints  # which negative numbers count back from
    uvs_so_far: Ints


@dataclass
class Statements:
    lines: list[bytes]  # with their ends
    points: Floats  # (V, 3)
    uvs: Floats  # (U, 2)
    faces: Faces
    corner_point: Ints
    corner_uv: Ints  # -1 for none
    owners: list[bytes]  # the first is for the faces before any name, and likewise
    groups: list[bytes]
    materials: list[bytes]
    library_lines: list[int]


def split_lines(text: bytes) -> list[bytes]:
    """A line that ends in a backslash goes on in the next."""
    if re.search(rb"\\\r?\n", text):
        return re.split(rb"(?<=\n)(?<!\\\n)(?<!\\\r\n)", text)
    return text.splitlines(keepends=True)


def keyword_of(line: bytes) -> bytes:
    return next(iter(line.split(None, 1)), b"")


def read_statements(text: bytes) -> Statements:
    lines = split_lines(text)
    points: list[list[bytes]] = []
    uvs: list[list[bytes]] = []
    corners: list[bytes] = []
    faces, library_lines = [], []
    owners, groups, materials = {b"": 0}, {b"": 0}, dict[bytes, int]()
    owner, group, material = 0, 0, -1
    for number, line in enumerate(lines):
        keyword, *words = line.partition(b"#")[0].replace(b"\\", b" ").split() or [b""]
        if keyword == b"v":
            points.append(words[:3])
        elif keyword == b"vt":
            uvs.append([*words, b"0"][:2])
        elif keyword == b"f":
            corners += words
            faces.append((number, len(words), owner, group, material, len(points), len(uvs)))
        elif keyword in (b"o", b"g", b"usemtl"):
            name = line.strip()[len(keyword) :].strip()
            if keyword == b"o":
                owner = owners.setdefault(name, len(owners))
            elif keyword == b"g":
                group = groups.setdefault(name, len(groups))
            else:
                material = -1 if name in NO_MATERIAL else materials.setdefault(name, len(materials))
        elif keyword == b"mtllib":
            library_lines.append(number)
    if not points:
        raise ValueError("it has no vertices")

    table = Faces._make(np.array(faces, np.int64).reshape(-1, len(Faces._fields)).T)
    numbers = [(corner + b"/").split(b"/", 2) for corner in corners]
    return Statements(
        lines,
        np.array([list(map(float, x)) for x in points]).reshape(-1, 3),
        np.array([list(map(float, x)) for x in uvs]).reshape(-1, 2),
        table,
        _from_zero([int(x[0]) for x in numbers], np.repeat(table.points_so_far, table.size)),
        _from_zero([int(x[1] or 0) for x in numbers], np.repeat(table.uvs_so_far, table.size)),
        list(owners),
        list(groups),
        list(materials),
        library_lines,
    )


def _from_zero(numbers: list[int], so_far: Ints) -> Ints:
    given = np.array(numbers, np.int64)
    return np.where(given < 0, given + so_far, given - 1)
