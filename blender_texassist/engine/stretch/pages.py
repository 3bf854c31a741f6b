"""Dividing a UV map into pages: pieces of texture space in which no two faces overlap.

Each page is solved by itself, and has a place of its own in an offset image, called an atlas. So
mirrored or stacked islands get offsets of their own, and a UDIM tile is worked on at a time.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import TexAssistError
from ..geometry.groups import components
from ..geometry.packing import pack
from ..geometry.raster import rasterise
from ..geometry.triangles import find_twins, first_alike

MOST_PAGES = 256
LARGEST_PAGE = 8192  # pixels of the mask, along a side
_ATLAS_SIDE = 8192
_ATLAS_TEXELS = 1 << 25
_TEST_SIDE = 1024


class UvMesh(NamedTuple):
    uv: Floats  # (T, 3, 2)
    vertices: Ints  # (T, 3)
    face: Ints  # (T,)


class Page(NamedTuple):
    triangles: Ints
    twins: Ints  # (3 * len(triangles),) the half-edge across each, in the page; -1 at a seam
    tile: tuple[int, int]  # column and row
    origin: Ints  # (2,) in pixels of the mask, from UV (0, 0)
    size: Ints  # (2,)


class PageLayout(NamedTuple):
    pages: list[Page]
    density: Ints  # (2,) pixels of the mask in one UV square
    shrink: int  # pixels of the mask in one texel of the offsets
    atlas: Ints  # (P,) of each page
    corner: Ints  # (P, 2) its place there, in texels
    atlas_size: Ints  # (2,)

    def scale(self) -> Floats:
        """Return the scale of a UV. With its page's shift added, that is its place in the atlas."""
        return self.density / self.shrink / self.atlas_size

    def shifts(self, mesh: UvMesh, faces: int) -> Floats:
        """Return each face's shift, with Z 0 for one on no page. Atlases lie in a row, 2 apart."""
        shifts = np.zeros((faces, 3), np.float32)
        for page, atlas, corner in zip(self.pages, self.atlas, self.corner, strict=True):
            shift = (corner - page.origin / self.shrink) / self.atlas_size + (2 * atlas, 0)
            shifts[mesh.face[page.triangles]] = *shift, 1.0
        return shifts


def lay_out(mesh: UvMesh, rest: Floats, mask_size: tuple[int, ...], *, is_udim: bool) -> PageLayout:
    enlargement = math.ceil(512 / max(mask_size))  # a small mask is still a sharp one
    density = np.array(mask_size) * enlargement
    shrink = 2 if density.max() > 1024 else 1
    sides = mesh.uv[:, 1:] - mesh.uv[:, :1]
    area = (sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 2
    turn = np.sign(np.bincount(mesh.face, np.nan_to_num(area)))[mesh.face]
    has_area = area * turn > 1e-6 * np.einsum("tkd,tkd->t", sides, sides)
    kept = np.flatnonzero(has_area & np.isfinite(rest[mesh.vertices]).all(axis=(1, 2)))
    if not len(kept):
        raise TexAssistError("The UV map has no area. Unwrap the mesh first.")
    uv = mesh.uv[kept]
    face = mesh.face[kept]
    area = np.abs(area[kept])
    middle = (
        np.column_stack([np.bincount(face, x) for x in uv.mean(axis=1).T])[face]
        / np.bincount(face)[face, None]
    )
    tile = np.floor(middle).astype(np.int64)

    # A fold in the UVs, as down the middle of a mirrored model, is a seam too.
    side = (turn[kept] > 0) + 2 * is_udim * (tile[:, 0] + 1000 * tile[:, 1])
    welded = first_alike(rest, np.zeros(len(rest), np.int32))[mesh.vertices[kept]]
    twins = find_twins(np.dstack([uv, welded]), side.astype(np.int32))
    joined, same_face = np.flatnonzero(twins >= 0), np.flatnonzero(face[1:] == face[:-1])
    island = components(
        len(kept), np.r_[joined // 3, same_face], np.r_[twins[joined] // 3, same_face + 1]
    )
    tile = tile[np.unique(island, return_index=True)[1]][island]

    pages: list[Page] = []
    places, group = np.unique(tile, axis=0, return_inverse=True)
    for number, place in enumerate(places):
        for members in _sheets(np.flatnonzero(group.ravel() == number), uv, island, area):
            low = uv[members].min(axis=(0, 1))
            high = uv[members].max(axis=(0, 1))
            if is_udim:
                low = np.maximum(low, place)
                high = np.minimum(high, place + 1)
            origin = np.floor(low * density / shrink).astype(np.int64) * shrink
            size = (np.ceil((high * density - origin) / shrink).astype(np.int64) * shrink).clip(
                shrink
            )
            if size.max() > LARGEST_PAGE or len(pages) == MOST_PAGES:
                raise TexAssistError(
                    f"The UV map is past the limits: an island may cover {LARGEST_PAGE:,} pixels "
                    f"of the mask across, in at most {MOST_PAGES} tiles and overlapping layers."
                )
            across = twins.reshape(-1, 3)[members].ravel()
            own = np.where(across < 0, -1, 3 * np.searchsorted(members, across // 3) + across % 3)
            pages.append(
                Page(kept[members], own.astype(np.int32), tuple(place.tolist()), origin, size)
            )
    return PageLayout(
        pages, density, shrink, *_pack_pages(np.array([x.size // shrink for x in pages]))
    )


def _sheets(members: Ints, uv: Floats, island: Ints, area: Floats) -> Iterator[Ints]:
    """Sets of whole islands that do not overlap. The larger of two stays on the earlier sheet."""
    low = uv[members].min(axis=(0, 1))
    scale = _TEST_SIDE / (uv[members].max(axis=(0, 1)) - low).max()
    size = np.bincount(island, area)
    while len(members):
        sheet = members[np.lexsort((island[members], size[island[members]]))]
        while True:
            top, bottom = both_ways((uv[sheet] - low) * scale, _TEST_SIDE, _TEST_SIDE)
            over, under = island[sheet[top[top != bottom]]], island[sheet[bottom[top != bottom]]]
            is_moved: Bools = np.isin(island[sheet], under[under != over])
            if not is_moved.any():
                break
            sheet = sheet[~is_moved]
        yield np.sort(sheet)
        members = np.setdiff1d(members, sheet)


def both_ways(corners: Floats, width: int, height: int) -> tuple[Ints, Ints]:
    """The last and the first of the (T, 3, 2) triangles that cover each texel."""
    points = corners.reshape(-1, 2)
    triangles = np.arange(len(points)).reshape(-1, 3)
    last, first = (rasterise(points, x, width, height) for x in (triangles, triangles[::-1]))
    return last, np.subtract(len(triangles) - 1, first, out=first, where=first >= 0)


def _pack_pages(sizes: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each page's atlas and its corner there, and the size that all atlases have."""
    texels = sizes.prod(axis=1)
    atlas = np.zeros(len(sizes), np.int64)
    count = 1
    filled = 0
    for page, needed in enumerate(texels):
        if filled > 0 and filled + needed > _ATLAS_TEXELS:
            count += 1
            filled = 0
        atlas[page] = count - 1
        filled += needed
    widest = sizes[:, 0].max()
    across = np.ceil(np.sqrt(np.bincount(atlas, texels).max()) / widest)
    if count > 1:
        across += 1
    width = int(min(across * widest, _ATLAS_SIDE))
    corner = np.zeros_like(sizes)
    for number in range(count):
        corner[atlas == number], _ = pack(sizes[atlas == number], width)
    return atlas, corner, (corner + sizes).max(axis=0)
