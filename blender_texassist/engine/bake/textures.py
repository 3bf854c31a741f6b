"""Sampling images for a tile of texels."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import inlined, lean_kernel, real, unsigned, whole

TILE = 16
LANES = TILE * TILE


class Textures(NamedTuple):
    texels: Floats  # RGBA of all of them, flat
    words: Ints  # the same memory, where four bytes in one word take the place of four floats
    # (N, 7) first number, first channel, width, height; whether it is bytes, repeats, is blocky
    layout: Ints


@lean_kernel
def pack_bytes(texels: Floats, words: Ints) -> int:
    """Pack RGBA floats into words, and return the least alpha.

    Bytes take a quarter of the cache, and a third of the reads.
    """
    least = 255
    for i in range(len(words)):
        word = unsigned(0)
        for k in range(4):
            word |= unsigned(whole(texels[4 * i + k] * real(255) + real(0.5)) << 8 * k)
        words[i], least = word, min(least, int(word >> 24))
    return least


@inlined
def _taps(place: float, size: int, repeats: bool, blocky: bool) -> tuple[int, int, float]:
    """The two texels around a coordinate, and the share of the second."""
    place = place - np.floor(place) if repeats else place
    place = place if place > real(0) else real(0)
    place = (place if place < real(1) else real(1)) * real(size) - real(0.5)
    low = np.floor(place)
    share, first, second = place - low, whole(low), whole(low + real(1))
    first = first if first >= 0 else whole(size - 1 if repeats else 0)
    second = second if second < size else whole(0 if repeats else size - 1)
    return first, second, (real(share >= real(0.5)) if blocky else share)


@inlined
def _blend(a: float, b: float, c: float, d: float, across: float, up: float) -> float:
    a, c = a + (b - a) * across, c + (d - c) * across
    return a + (c - a) * up


@inlined
def _byte(word: int, shift: int) -> float:
    return real(whole(unsigned(word) >> unsigned(shift) & 255))


@inlined
def sample(
    r: Floats, out: int, u: int, v: int, textures: Textures, number: int, taps: Ints
) -> None:
    """Sample three channels of a texture into three registers."""
    texels, words, layout = textures
    start, channel = layout[number, 0], layout[number, 1]
    width, height = whole(layout[number, 2]), whole(layout[number, 3])
    repeats, blocky = layout[number, 5] != 0, layout[number, 6] != 0
    red, green, blue, across, up = r[out], r[out + 1], r[out + 2], r[-1], r[-2]
    for i in range(LANES):
        taps[0, i], taps[1, i], across[i] = _taps(r[u, i], width, repeats, blocky)
    for i in range(LANES):
        taps[2, i], taps[3, i], up[i] = _taps(r[v, i], height, repeats, blocky)
    if not layout[number, 4]:
        for i in range(LANES):
            low = start + channel + 4 * width * taps[2, i]
            high = start + channel + 4 * width * taps[3, i]
            left, right = 4 * taps[0, i], 4 * taps[1, i]
            for k in range(3):
                a, b = texels[np.uint64(low + left + k)], texels[np.uint64(low + right + k)]
                c, d = texels[np.uint64(high + left + k)], texels[np.uint64(high + right + k)]
                r[np.uint64(out + k), i] = _blend(a, b, c, d, across[i], up[i])
        return
    for i in range(LANES):
        low, high = whole(width * taps[2, i]), whole(width * taps[3, i])
        left, right = taps[0, i], taps[1, i]
        taps[0, i], taps[1, i], taps[2, i], taps[3, i] = (
            low + left,
            low + right,
            high + left,
            high + right,
        )
    for corner in range(4):
        for i in range(LANES):
            taps[corner, i] = words[np.uint64(start) + unsigned(taps[corner, i])]
    for k, result in enumerate((red, green, blue)):
        shift = whole(8 * (channel + k) & 31)
        for i in range(LANES):
            a, b = _byte(taps[0, i], shift), _byte(taps[1, i], shift)
            c, d = _byte(taps[2, i], shift), _byte(taps[3, i], shift)
            result[i] = _blend(a, b, c, d, across[i], up[i]) * real(1 / 255)
