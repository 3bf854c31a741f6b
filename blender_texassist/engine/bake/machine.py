"""Runs a program on a tile of texels at a time, so that each step is one vector loop."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import inlined, lean_kernel, parallel_kernel, prange, thread_count
from ..geometry.raster import barycentric, point
from .formulas import Op, Program
from .noise import perlin

TILE = 16
_LANES = TILE * TILE
ON_CORNERS, ON_VERTICES, ON_TRIANGLES = range(3)
_real: Any = np.float32


class Textures(NamedTuple):
    texels: Floats  # RGBA of all of them, flat
    layout: Ints  # (N, 5) first number, width, height, whether it repeats, whether it is blocky


class Columns(NamedTuple):
    """What varies over a mesh."""

    values: Floats  # of all the columns, flat
    layout: Ints  # (K, 3) first number, stride, and what it is on
    corners: Ints  # (T, 3)
    vertices: Ints  # (T, 3)


def _fitted(power: float, low: float) -> tuple[Any, ...]:
    x = np.linspace(low, 1.0, 200)
    return tuple(map(_real, np.polyfit(x, x**power, 4)))


# Polynomials in a root of x are within 1e-4 of sRGB's powers, and run as vector loops.
_DECODING, _ENCODING = _fitted(0.8, 0.3), _fitted(4 / 2.4, 0.23)


@inlined
def _polynomial(terms: tuple[Any, ...], x: float) -> float:
    return (((terms[0] * x + terms[1]) * x + terms[2]) * x + terms[3]) * x + terms[4]


@inlined
def _from_srgb(value: float) -> float:
    x = value * _real(1 / 1.055) + _real(0.055 / 1.055)
    curved = x * x * _polynomial(_DECODING, np.sqrt(abs(x)))
    return curved if value > _real(0.04045) else value * _real(1 / 12.92)


@inlined
def _to_srgb(value: float) -> float:
    curved = _real(1.055) * _polynomial(_ENCODING, np.sqrt(np.sqrt(abs(value)))) - _real(0.055)
    return curved if value > _real(0.0031308) else value * _real(12.92)


@inlined
def _arccosine(value: float) -> float:
    """Abramowitz and Stegun's 4.4.45, within 1e-4. As in Blender, 0 for a value out of range."""
    x = abs(value)
    terms = _real(0), _real(-0.0187293), _real(0.074261), _real(-0.2121144), _real(1.5707288)
    angle = np.sqrt(max(_real(1) - x, _real(0))) * _polynomial(terms, x)
    return angle if value >= 0 else _real(math.pi) - angle


@inlined
def _taps(place: float, size: int, repeats: bool, blocky: bool) -> tuple[int, int, float]:
    """The two texels around a coordinate, and the share of the second."""
    place = place - np.floor(place) if repeats else place
    place = (min(place, _real(1)) if place > 0 else _real(0)) * _real(size) - _real(0.5)
    low = np.floor(place)
    share, first, second = place - low, np.int32(low), np.int32(low + _real(1))
    first = first if first >= 0 else np.int32(size - 1 if repeats else 0)
    second = second if second < size else np.int32(0 if repeats else size - 1)
    return first, second, (_real(share >= 0.5) if blocky else share)  # type: ignore[return-value]


@inlined
def _sample(
    r: Floats, out: int, u: int, v: int, textures: Textures, number: int, taps: Ints
) -> None:
    texels, layout = textures
    start, width, height = layout[number, 0], layout[number, 1], layout[number, 2]
    repeats, blocky = layout[number, 3] != 0, layout[number, 4] != 0
    for i in range(_LANES):
        taps[0, i], taps[1, i], r[out, i] = _taps(r[u, i], width, repeats, blocky)
    for i in range(_LANES):
        taps[2, i], taps[3, i], r[out + 1, i] = _taps(r[v, i], height, repeats, blocky)
    for i in range(_LANES):
        across, up = r[out, i], r[out + 1, i]
        low, high = start + 4 * width * taps[2, i], start + 4 * width * taps[3, i]
        left, right = 4 * taps[0, i], 4 * taps[1, i]
        for k in range(3):
            a, b = texels[np.uint64(low + left + k)], texels[np.uint64(low + right + k)]
            c, d = texels[np.uint64(high + left + k)], texels[np.uint64(high + right + k)]
            a, c = a + (b - a) * across, c + (d - c) * across
            r[np.uint64(out + k), i] = a + (c - a) * up


@lean_kernel
def _run(steps: Ints, r: Floats, textures: Textures, taps: Ints) -> None:
    at = 0
    while at < len(steps):
        op, detail = steps[at, 0], steps[at, 5]
        out, a = np.uint32(steps[at, 1]), np.uint32(steps[at, 2])
        b, c = np.uint32(steps[at, 3]), np.uint32(steps[at, 4])
        at += 1
        if op == Op.MULTIPLY:
            for i in range(_LANES):
                r[out, i] = r[a, i] * r[b, i]
        elif op == Op.ADD:
            for i in range(_LANES):
                r[out, i] = r[a, i] + r[b, i]
        elif op == Op.SUBTRACT:
            for i in range(_LANES):
                r[out, i] = r[a, i] - r[b, i]
        elif op == Op.MAXIMUM:
            for i in range(_LANES):
                r[out, i] = r[a, i] if r[a, i] > r[b, i] else r[b, i]
        elif op == Op.MINIMUM:
            for i in range(_LANES):
                r[out, i] = r[a, i] if r[a, i] < r[b, i] else r[b, i]
        elif op == Op.MIX:
            for i in range(_LANES):
                share, low, high = r[a, i], r[b, i], r[c, i]
                mixed = low + (high - low) * share
                r[out, i] = low if share == 0 else (high if share == 1 else mixed)
        elif op == Op.SKIP_IF_ALL:
            differs = False
            for i in range(_LANES):
                differs |= r[a, i] != _real(detail)
            at = at if differs else int(out)
        elif op == Op.DIVIDE:
            for i in range(_LANES):
                ratio = r[a, i] / r[b, i]
                r[out, i] = ratio if r[b, i] != 0 else _real(0)
        elif op == Op.LESS_THAN:
            for i in range(_LANES):
                r[out, i] = _real(r[a, i] < r[b, i])
        elif op == Op.FLOOR:
            for i in range(_LANES):
                r[out, i] = np.floor(r[a, i])
        elif op == Op.ABSOLUTE:
            for i in range(_LANES):
                r[out, i] = abs(r[a, i])
        elif op == Op.SQRT:
            for i in range(_LANES):
                r[out, i] = np.sqrt(max(r[a, i], _real(0)))
        elif op == Op.ARCCOSINE:
            for i in range(_LANES):
                r[out, i] = _arccosine(r[a, i])
        elif op == Op.SINE:
            for i in range(_LANES):
                r[out, i] = np.sin(r[a, i])
        elif op == Op.POWER:
            for i in range(_LANES):
                power = r[a, i] ** r[b, i]
                r[out, i] = power if np.isfinite(power) else _real(0)
        elif op == Op.FROM_SRGB:
            for i in range(_LANES):
                r[out, i] = _from_srgb(r[a, i])
        elif op == Op.TO_SRGB:
            for i in range(_LANES):
                r[out, i] = _to_srgb(r[a, i])
        elif op == Op.PERLIN:
            for i in range(_LANES):
                r[out, i] = perlin(r[a, i], r[b, i], r[c, i])
        else:
            _sample(r, int(out), int(a), int(b), textures, detail, taps)


@inlined
def _find_lanes(
    covering: Ints,
    left: int,
    bottom: int,
    points: Floats,
    corners: Ints,
    lanes: Ints,
    shares: Floats,
) -> bool:
    """Each lane's triangle and place in it. Bare lanes repeat a covered one, to allow skips."""
    height, width = covering.shape
    covered = -1
    for i in range(_LANES):
        x, y = min(left + i % TILE, width - 1), min(bottom + i // TILE, height - 1)
        t = lanes[i] = covering[np.uint64(y), np.uint64(x)]
        if t >= 0:
            u = np.uint32(t)
            a = point(points, np.uint32(corners[u, 0]))  # type: ignore[arg-type]
            b = point(points, np.uint32(corners[u, 1]))  # type: ignore[arg-type]
            c = point(points, np.uint32(corners[u, 2]))  # type: ignore[arg-type]
            shares[0, i], shares[1, i] = barycentric(a, b, c, x, y)
            covered = i
    for i in range(_LANES if covered >= 0 else 0):
        if lanes[i] < 0:
            lanes[i], shares[0, i], shares[1, i] = (
                lanes[covered],
                shares[0, covered],
                shares[1, covered],
            )
    return covered >= 0


@inlined
def _interpolate(
    r: Floats, register: int, columns: Columns, column: int, lanes: Ints, shares: Floats
) -> None:
    values, first, stride = columns.values, columns.layout[column, 0], columns.layout[column, 1]
    if columns.layout[column, 2] == ON_TRIANGLES:
        for i in range(_LANES):
            r[np.uint32(register), i] = values[np.uint64(first + stride * lanes[i])]
        return
    items = columns.vertices if columns.layout[column, 2] == ON_VERTICES else columns.corners
    for i in range(_LANES):
        t = np.uint32(lanes[i])
        a = values[np.uint64(first + stride * items[t, 0])]
        b = values[np.uint64(first + stride * items[t, 1])]
        c = values[np.uint64(first + stride * items[t, 2])]
        r[np.uint32(register), i] = a + (b - a) * shares[0, i] + (c - a) * shares[1, i]


def shade(
    program: Program,
    textures: Textures,
    columns: Columns,
    points: Floats,
    covering: Ints,
    out: Floats,
) -> None:
    """Fill the covered texels of `out` (H, W, 4). `points` places each corner, in texels."""
    _shade(program, textures, columns, points, covering, out, thread_count())


@parallel_kernel
def _shade(
    program: Program,
    textures: Textures,
    columns: Columns,
    points: Floats,
    covering: Ints,
    out: Floats,
    threads: int,
) -> None:
    for thread in prange(threads):
        scratch = (
            np.empty((len(program.constants), _LANES), np.float32),
            np.empty(_LANES, np.int32),
            np.empty((2, _LANES), np.float32),
            np.empty((4, _LANES), np.int32),
        )
        _shade_rows(
            program, textures, columns, points, covering, out, scratch, np.int64(thread), threads
        )


@lean_kernel
def _shade_rows(
    program: Program,
    textures: Textures,
    columns: Columns,
    points: Floats,
    covering: Ints,
    out: Floats,
    scratch: tuple[Floats, Ints, Floats, Ints],
    first: int,
    every: int,
) -> None:
    height, width = covering.shape
    r, lanes, shares, taps = scratch
    for register in range(len(r)):
        for i in range(_LANES):
            r[register, i] = program.constants[register]
    _run(program.once, r, textures, taps)
    varyings, results = program.varyings, program.results
    for bottom in range(first * TILE, height, every * TILE):
        for left in range(0, width, TILE):
            if not _find_lanes(covering, left, bottom, points, columns.corners, lanes, shares):
                continue
            for k in range(len(varyings)):
                _interpolate(r, varyings[k, 0], columns, varyings[k, 1], lanes, shares)
            _run(program.steps, r, textures, taps)
            for y in range(min(TILE, height - bottom)):
                for x in range(min(TILE, width - left)):
                    row, place = np.uint32(bottom + y), np.uint32(left + x)
                    if covering[row, place] >= 0:
                        for k in range(4):
                            out[row, place, k] = r[np.uint32(results[k]), np.uint32(y * TILE + x)]
