"""A scene as both methods see it: surfaces, in a frame that hides its scale, place and turn."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiling import kernel
from ..errors import TexAssistError
from ..geometry.groups import components, sorted_by, starts
from ..geometry.triangles import measure, pair_edges, weld_corners
from ..progress import Progress, Steps
from .cues import Cues, tells_apart
from .surfaces import find_surfaces, typical_size
from .winding import find_flipped

MOST_SURFACES = 2_000_000  # and so at most 18 million probes for the learned method


@dataclass(frozen=True)
class Soup:
    """The triangles of a whole scene."""

    corners: Floats  # (T, 3, 3) float64, world space, counter-clockwise
    face: Ints  # (T,) the polygon that each triangle is part of
    owner: Ints  # (T,) the object; found surfaces never span two
    given: Ints  # (T,) the surface that the artist fixed, or -1
    names: tuple[str, ...] = ()  # of the owners, each as "parent or collection/object"
    placeholder: Ints | None = None  # (T,) see cues.placeholder_stamp; 0 for none


class Shell(NamedTuple):
    """What kernels need of a layout. Triangles are sorted by surface."""

    corners: Floats  # (T, 3, 3)
    normal: Floats  # (T, 3)
    area: Floats  # (T,)
    border: Floats  # (T, 3) the length of each edge that bounds its surface, else 0
    surface: Ints  # (T,)
    start: Ints  # (S + 1,) surface s is triangles start[s]:start[s + 1]


class Extent(NamedTuple):
    """The size and place of each surface."""

    area: Floats  # (S,)
    perimeter: Floats  # (S,)
    centre: Floats  # (S, 3)
    normal: Floats  # (S, 3) the mean; shorter than 1 where the surface is curved
    spread: Floats  # (S, 3, 3) covariance of its points
    box: Floats  # (S, 6) low and high corner


@dataclass(frozen=True, eq=False)
class Layout:
    """Lengths are in units: world = (point * unit) @ turn.T + origin."""

    shell: Shell
    extent: Extent
    cues: Cues
    dense_region: Ints  # (S,) the smooth region that a surface is a patch of, or -1
    face: Ints  # (T,) Soup.face of each triangle
    unit: float  # about the side of a typical surface, in world units
    turn: Floats  # (3, 3)
    origin: Floats  # (3,)

    @property
    def count(self) -> int:
        return len(self.extent.area)

    def to_world(self, points: Floats) -> Floats:
        return points * self.unit @ self.turn.T + self.origin

    def as_seen(self, surface: int) -> Bools:
        """The surfaces that look like one with this one: a patch's border cannot be seen.

        A region that is nearly all of its part stays in patches, or a terrain or a sculpt could
        not be given two materials.
        """
        area, part = self.extent.area, self.cues.part == self.cues.part[surface]
        region: Bools = self.dense_region == self.dense_region[surface]
        if self.dense_region[surface] >= 0 and area[region].sum() < 0.9 * area[part].sum():
            return region
        alone: Bools = np.arange(self.count) == surface
        return alone

    def with_unit(self, unit: float) -> "Layout":
        k, shell = self.unit / unit, self.shell
        shell = shell._replace(
            corners=shell.corners * k, area=shell.area * k * k, border=shell.border * k
        )
        return replace(self, shell=shell, extent=Extent(*_extents(shell)), unit=unit)


def lay_out(soup: Soup) -> Steps[Layout]:
    yield Progress("Finding surfaces")
    area, normal, lengths = measure(soup.corners)
    # Also false for NaN. Such triangles cannot be seen, and their normals are noise.
    kept = np.flatnonzero(area > 1e-6 * np.einsum("ij,ij->i", lengths, lengths))
    if not len(kept):
        raise TexAssistError("The meshes have no faces with any area.")
    corners = soup.corners
    if len(kept) < len(area):
        corners, area, normal, lengths = (
            x.take(kept, axis=0) for x in (corners, area, normal, lengths)
        )
    owner = soup.owner[kept]
    vertex = weld_corners(corners, owner)
    twin = pair_edges(vertex)
    flipped = yield from find_flipped(corners, area, normal, twin, owner)
    if flipped.any():
        corners = corners.copy() if corners is soup.corners else corners
        corners[flipped] = corners[flipped, ::-1]
        area, normal, lengths = measure(corners)
        vertex.reshape(-1, 3)[flipped] = vertex.reshape(-1, 3)[flipped, ::-1]
        twin = pair_edges(vertex)
    yield Progress("Finding surfaces", 0.3)
    face = soup.face[kept]
    placeholder: Ints = np.zeros(len(face), np.int32)
    if soup.placeholder is not None and tells_apart(soup.placeholder):
        placeholder = soup.placeholder[kept]
    joining = twin
    if placeholder.any():
        joining = np.where(placeholder[twin // 3] == np.repeat(placeholder, 3), twin, -1)
    measures = area, normal, lengths
    surface, region = find_surfaces(corners, measures, joining, face, soup.given[kept])
    yield Progress("Finding surfaces", 0.7)
    if surface.max() >= MOST_SURFACES:
        raise TexAssistError(
            f"The scene has {surface.max() + 1:,} surfaces, past the limit of {MOST_SURFACES:,}. "
            "Hide some objects."
        )
    inner = (twin >= 0) & (surface[twin // 3] == np.repeat(surface, 3))
    border = np.where(inner.reshape(-1, 3), 0.0, lengths)

    size = np.sqrt(np.bincount(surface, area))
    unit, weight = typical_size(size)
    share = area * (weight / size**2)[surface] / weight.sum()
    centres = (corners[:, 0] + corners[:, 1] + corners[:, 2]) / 3.0
    origin = share @ centres
    turn = _main_axes(corners, border, (centres - origin) / unit, share)

    order = sorted_by(surface)
    corners = corners.take(order, axis=0).reshape(-1, 3)
    corners -= origin
    shell = Shell(
        corners=(corners @ (turn / unit)).reshape(-1, 3, 3),
        normal=normal.take(order, axis=0) @ turn,
        area=area[order] / unit**2,
        border=border.take(order, axis=0) / unit,
        surface=surface[order],
        start=starts(surface, len(size)),
    )
    first = order[shell.start[:-1]]
    # A vertex is numbered as one of its corners, so that corner's surface stands for it.
    part = components(len(size), np.repeat(surface, 3), surface[vertex // 3])
    names = soup.names or ("",) * (int(owner.max()) + 1)
    cues = Cues(part, owner[first], placeholder[first], names)
    extent = Extent(*_extents(shell))
    return Layout(shell, extent, cues, region[first], face[order], unit, turn, origin)


def _main_axes(corners: Floats, border: Floats, centres: Floats, share: Floats) -> Floats:
    """A turn about Z whose X and Y follow most of the surfaces' borders."""
    edges, points = np.flatnonzero(border), corners.reshape(-1, 3)
    step = points.take(edges - edges % 3 + (edges + 1) % 3, axis=0) - points.take(edges, axis=0)
    flat = step[:, 0] + 1j * step[:, 1]
    weight = np.abs(flat)
    # The fourth power takes four times the angle, so that square edges agree.
    turned = np.square(np.square(flat / np.maximum(weight, 1e-300)))
    cosine, sine = turned.real.copy(), turned.imag.copy()
    mode = 0.0
    for sharpness in (0.0, 2.0, 20.0, 200.0, 2000.0):
        closeness = sharpness * (cosine * np.cos(mode) + sine * np.sin(mode) - 1.0)
        pull = weight * np.exp(np.maximum(closeness, -50.0))
        mode = np.arctan2(pull @ sine, pull @ cosine)
    # Four quarter turns fit; take the one that points to the scene's heavier side.
    heavy = (share * np.hypot(centres[:, 0], centres[:, 1])) @ centres
    quarters = np.floor((np.arctan2(heavy[1], heavy[0]) - mode / 4.0) / (np.pi / 2.0) + 0.3)
    yaw = mode / 4.0 + quarters * np.pi / 2.0
    return np.array([[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])


@kernel
def _extents(shell: Shell) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats]:
    count, corners = len(shell.start) - 1, shell.corners
    area, perimeter = np.zeros(count), np.zeros(count)
    centre, normal = np.zeros((count, 3)), np.zeros((count, 3))
    spread, box = np.zeros((count, 3, 3)), np.empty((count, 6))
    for s in range(count):
        first, end = shell.start[s], shell.start[s + 1]
        for t in range(first, end):
            area[s] += shell.area[t]
            perimeter[s] += shell.border[t, 0] + shell.border[t, 1] + shell.border[t, 2]
        for i in range(3):
            box[s, i], box[s, i + 3] = np.inf, -np.inf
            for t in range(first, end):
                a, b, c = corners[t, 0, i], corners[t, 1, i], corners[t, 2, i]
                centre[s, i] += (a + b + c) / 3.0 * shell.area[t] / area[s]
                normal[s, i] += shell.normal[t, i] * shell.area[t] / area[s]
                box[s, i], box[s, i + 3] = min(box[s, i], a, b, c), max(box[s, i + 3], a, b, c)
        for t in range(first, end):
            for i in range(3):
                for j in range(3):
                    sum_i = sum_j = products = 0.0
                    for k in range(3):
                        x, y = corners[t, k, i] - centre[s, i], corners[t, k, j] - centre[s, j]
                        sum_i, sum_j, products = sum_i + x, sum_j + y, products + x * y
                    spread[s, i, j] += (sum_i * sum_j + products) / 12.0 * shell.area[t] / area[s]
    return area, perimeter, centre, normal, spread, box
