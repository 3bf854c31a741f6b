"""The lines of an .obj, and what they say about its faces."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Bools, Floats, Ints

_NO_MATERIAL = (b"", b"(null)")
_LONGEST_KEYWORD = 6
_NO_DATA = re.compile(rb"#[^\r\n]*|\\\r?\n")  # comments, and breaks within a statement


class Lines:
    """A file's statements. One that ends in a backslash goes on, and counts as one line."""

    def __init__(self, text: bytes) -> None:
        self.all: list[bytes] = text.splitlines(keepends=True)
        if re.search(rb"\\\r?\n", text):
            self.all = re.split(rb"(?<=\n)(?<!\\\n)(?<!\\\r\n)", text)
        starts = np.array(list(map(bytes.lstrip, self.all)), f"S{_LONGEST_KEYWORD + 1}")
        self._starts = starts.view(np.uint8).reshape(-1, _LONGEST_KEYWORD + 1)

    def are(self, keyword: bytes) -> Bools:
        size = len(keyword)
        matches = (self._starts[:, :size] == np.frombuffer(keyword, np.uint8)).all(axis=1)
        found: Bools = matches & (self._starts[:, size] <= ord(" "))
        return found

    def data(self, keyword: bytes) -> bytes:
        """All the statements of one kind, each on a line."""
        chosen = [self.all[x] for x in np.flatnonzero(self.are(keyword)).tolist()]
        return _NO_DATA.sub(b" ", b"".join(chosen))

    def names(self, keyword: bytes) -> tuple[list[bytes], Ints]:
        """The names that a keyword gives, and the one that holds at each line. The first is b""."""
        is_naming, numbers = self.are(keyword), {b"": 0}
        given = (self.all[x].strip()[len(keyword) :].strip() for x in np.flatnonzero(is_naming))
        chosen = np.array([0, *(numbers.setdefault(name, len(numbers)) for name in given)])
        return list(numbers), chosen[np.cumsum(is_naming)]


class Faces(NamedTuple):
    """All are (F,)."""

    line: Ints
    size: Ints
    owner: Ints
    group: Ints
    material: Ints  # -1 for none


@dataclass
class Statements:
    lines: Lines
    points: Floats  # (V, 3)
    uvs: Floats  # (U, 2)
    faces: Faces
    corner_point: Ints
    corner_uv: Ints  # -1 for none
    owners: list[bytes]
    groups: list[bytes]
    materials: list[bytes]


def read_statements(text: bytes) -> Statements:
    lines = Lines(text)
    if not lines.are(b"v").any():
        raise ValueError("it has no vertices")
    points = np.loadtxt(lines.data(b"v").splitlines(), usecols=(1, 2, 3), ndmin=2)
    uvs = np.zeros((0, 2))
    if rows := lines.data(b"vt").splitlines():  # V may be left out
        uvs = np.loadtxt([row + b" 0" for row in rows], usecols=(1, 2), ndmin=2)

    line = np.flatnonzero(lines.are(b"f"))
    face, point, uv = _corners(lines.data(b"f"))
    (owners, owner), (groups, group), (names, name) = map(lines.names, (b"o", b"g", b"usemtl"))
    is_material = np.array([x not in _NO_MATERIAL for x in names])
    material = np.where(is_material, np.cumsum(is_material) - 1, -1)[name[line]]

    def from_zero(numbers: Ints, keyword: bytes) -> Ints:
        """A negative number counts back from the last one before its line."""
        return np.where(
            numbers < 0, numbers + np.cumsum(lines.are(keyword))[line[face]], numbers - 1
        )

    faces = Faces(line, np.bincount(face, minlength=len(line)), owner[line], group[line], material)
    materials = [x for x in names if x not in _NO_MATERIAL]
    corners = from_zero(point, b"v"), from_zero(uv, b"vt")
    return Statements(lines, points, uvs, faces, *corners, owners, groups, materials)


def _corners(text: bytes) -> tuple[Ints, Ints, Ints]:
    """Of each corner in some `f` lines: its face, and its numbers for a vertex and a UV, or 0."""
    if text.translate(None, b"f0123456789/-+ \t\r\n"):
        raise ValueError("a face has something other than numbers")
    text = b" " + text.replace(b"//", b"/0/")
    letters = np.frombuffer(text, np.uint8)
    is_gap = (letters <= ord(" ")) | (letters == ord("/"))
    starts = np.flatnonzero(is_gap[:-1] & ~is_gap[1:]) + 1
    spaced = text.translate(bytes.maketrans(b"f/", b"0 ")) + b" 0"
    numbers = np.fromstring(spaced, np.int64, sep=" ")
    is_keyword, follows_slash = letters[starts] == ord("f"), letters[starts - 1] == ord("/")
    points = np.flatnonzero(~is_keyword & ~follows_slash)
    has_uv = np.append(follows_slash, False)[points + 1]
    return np.cumsum(is_keyword)[points] - 1, numbers[points], numbers[points + 1] * has_uv
