"""Runs a program on a tile of texels at a time, so that each step is one vector loop."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiling import (
    inlined,
    lean_kernel,
    parallel_kernel,
    prange,
    real,
    thread_count,
    unsigned,
    whole,
)
from ..geometry.raster import point
from .formulas import Op, Program
from .noise import perlin
from .textures import LANES, TILE, Textures, sample

ON_CORNERS, ON_VERTICES, ON_TRIANGLES = range(3)


class Columns(NamedTuple):
    """What varies over a mesh."""

    values: Floats  # of all the columns, flat
    layout: Ints  # (K, 3) first number, stride, and what it is on
    corners: Ints  # (T, 3)
    vertices: Ints  # (T, 3)


def _fitted(power: float, low: float) -> tuple[Any, ...]:
    x = np.linspace(low, 1.0, 200)
    return tuple(map(real, np.polyfit(x, x**power, 4)))


# Polynomials in a root of x are within 1e-4 of sRGB's powers, and run as vector loops.
_DECODING, _ENCODING = _fitted(0.8, 0.3), _fitted(4 / 2.4, 0.23)


@inlined
def _polynomial(terms: tuple[Any, ...], x: float) -> float:
    return (((terms[0] * x + terms[1]) * x + terms[2]) * x + terms[3]) * x + terms[4]


@inlined
def _from_srgb(value: float) -> float:
    x = value * real(1 / 1.055) + real(0.055 / 1.055)
    curved = x * x * _polynomial(_DECODING, np.sqrt(abs(x)))
    return curved if value > real(0.04045) else value * real(1 / 12.92)


@inlined
def _to_srgb(value: float) -> float:
    curved = real(1.055) * _polynomial(_ENCODING, np.sqrt(np.sqrt(abs(value)))) - real(0.055)
    return curved if value > real(0.0031308) else value * real(12.92)


@inlined
def _arccosine(value: float) -> float:
    """Abramowitz and Stegun's 4.4.45, within 1e-4. As in Blender, 0 for a value out of range."""
    x = abs(value)
    terms = real(0), real(-0.0187293), real(0.074261), real(-0.2121144), real(1.5707288)
    angle = np.sqrt(max(real(1) - x, real(0))) * _polynomial(terms, x)
    return angle if value >= 0 else real(math.pi) - angle


@lean_kernel
def _run(steps: Ints, r: Floats, textures: Textures, taps: Ints) -> None:
    at = 0
    while at < len(steps):
        op, detail = steps[at, 0], steps[at, 5]
        out, a = unsigned(steps[at, 1]), unsigned(steps[at, 2])
        b, c = unsigned(steps[at, 3]), unsigned(steps[at, 4])
        at += 1
        if op == Op.MULTIPLY:
            for i in range(LANES):
                r[out, i] = r[a, i] * r[b, i]
        elif op == Op.ADD:
            for i in range(LANES):
                r[out, i] = r[a, i] + r[b, i]
        elif op == Op.SUBTRACT:
            for i in range(LANES):
                r[out, i] = r[a, i] - r[b, i]
        elif op == Op.MAXIMUM:
            for i in range(LANES):
                r[out, i] = r[a, i] if r[a, i] > r[b, i] else r[b, i]
        elif op == Op.MINIMUM:
            for i in range(LANES):
                r[out, i] = r[a, i] if r[a, i] < r[b, i] else r[b, i]
        elif op == Op.MIX:
            for i in range(LANES):
                share, low, high = r[a, i], r[b, i], r[c, i]
                mixed = low + (high - low) * share
                r[out, i] = low if share == 0 else (high if share == 1 else mixed)
        elif op == Op.SKIP_IF_ALL:
            differs = False
            for i in range(LANES):
                differs |= r[a, i] != real(detail)
            at = at if differs else int(out)
        elif op == Op.DIVIDE:
            for i in range(LANES):
                ratio = r[a, i] / r[b, i]
                r[out, i] = ratio if r[b, i] != 0 else real(0)
        elif op == Op.LESS_THAN:
            for i in range(LANES):
                r[out, i] = real(r[a, i] < r[b, i])
        elif op == Op.FLOOR:
            for i in range(LANES):
                r[out, i] = np.floor(r[a, i])
        elif op == Op.ABSOLUTE:
            for i in range(LANES):
                r[out, i] = abs(r[a, i])
        elif op == Op.SQRT:
            for i in range(LANES):
                r[out, i] = np.sqrt(max(r[a, i], real(0)))
        elif op == Op.ARCCOSINE:
            for i in range(LANES):
                r[out, i] = _arccosine(r[a, i])
        elif op == Op.SINE:
            for i in range(LANES):
                r[out, i] = np.sin(r[a, i])
        elif op == Op.POWER:
            for i in range(LANES):
                power = r[a, i] ** r[b, i]
                r[out, i] = power if np.isfinite(power) else real(0)
        elif op == Op.FROM_SRGB:
            for i in range(LANES):
                r[out, i] = _from_srgb(r[a, i])
        elif op == Op.TO_SRGB:
            for i in range(LANES):
                r[out, i] = _to_srgb(r[a, i])
        elif op == Op.PERLIN:
            for i in range(LANES):
                r[out, i] = perlin(r[a, i], r[b, i], r[c, i])
        else:
            sample(r, int(out), int(a), int(b), textures, detail, taps)


@inlined
def _fit_planes(
    columns: Columns,
    varyings: Ints,
    points: Floats,
    t: int,
    left: int,
    bottom: int,
    planes: Floats,
    slot: int,
) -> None:
    """Each varying over one triangle: its value at the corner of the tile, and its two slopes."""
    values, layout, corners, vertices = columns
    a, b = point(points, unsigned(corners[t, 0])), point(points, unsigned(corners[t, 1]))
    c = point(points, unsigned(corners[t, 2]))
    bx, by, cx, cy = b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]
    scale = 1.0 / (bx * cy - by * cx) if bx * cy != by * cx else 0.0
    for k in range(len(varyings)):
        column = unsigned(varyings[k, 1])
        first, stride, on = layout[column, 0], layout[column, 1], layout[column, 2]
        if on == ON_TRIANGLES:
            i = j = n = whole(t)
        elif on == ON_VERTICES:
            i, j, n = vertices[t, 0], vertices[t, 1], vertices[t, 2]
        else:
            i, j, n = corners[t, 0], corners[t, 1], corners[t, 2]
        start = values[np.uint64(first + stride * i)]
        to_b = (values[np.uint64(first + stride * j)] - start) * scale
        to_c = (values[np.uint64(first + stride * n)] - start) * scale
        across, up = to_b * cy - to_c * by, to_c * bx - to_b * cx
        planes[slot, k, 0] = start + across * (left - a[0]) + up * (bottom - a[1])
        planes[slot, k, 1], planes[slot, k, 2] = across, up


@inlined
def _load_tile(
    covering: Ints,
    left: int,
    bottom: int,
    columns: Columns,
    varyings: Ints,
    points: Floats,
    scratch: "_Scratch",
) -> bool:
    """Fill the registers that vary. A bare lane repeats a covered one, which allows skips."""
    r, fitted, planes, _ = scratch
    height, width = covering.shape
    covered, is_whole = -1, True
    for slot in range(LANES):
        fitted[slot] = -1
    for y in range(TILE):
        for x in range(TILE):
            t = covering[
                np.uint64(min(bottom + y, height - 1)), np.uint64(min(left + x, width - 1))
            ]
            if t < 0:
                is_whole = False
                continue
            slot, covered = unsigned(t * 40503 >> 8 & (LANES - 1)), y * TILE + x
            if fitted[slot] != t:
                fitted[slot] = t
                _fit_planes(columns, varyings, points, unsigned(t), left, bottom, planes, slot)
            for k in range(len(varyings)):
                value = (
                    planes[slot, k, 0] + planes[slot, k, 1] * real(x) + planes[slot, k, 2] * real(y)
                )
                r[unsigned(varyings[k, 0]), unsigned(y * TILE + x)] = value
    for i in range(0 if is_whole or covered < 0 else LANES):
        if covering[min(bottom + i // TILE, height - 1), min(left + i % TILE, width - 1)] < 0:
            for k in range(len(varyings)):
                r[varyings[k, 0], i] = r[varyings[k, 0], covered]
    return covered >= 0


_Scratch = tuple[Floats, Ints, Floats, Ints]  # registers; each slot's triangle, and planes; taps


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
            np.empty((len(program.constants), LANES), np.float32),
            np.empty(LANES, np.int32),
            np.empty((LANES, len(program.varyings), 3), np.float32),
            np.empty((4, LANES), np.int32),
        )
        _shade_rows(
            program, textures, columns, points, covering, out, scratch, whole(thread), threads
        )


@lean_kernel
def _shade_rows(
    program: Program,
    textures: Textures,
    columns: Columns,
    points: Floats,
    covering: Ints,
    out: Floats,
    scratch: _Scratch,
    first: int,
    every: int,
) -> None:
    height, width = covering.shape
    r, _, _, taps = scratch
    for register in range(len(r)):
        for i in range(LANES):
            r[register, i] = program.constants[register]
    _run(program.once, r, textures, taps)
    varyings, results = program.varyings, program.results
    red, green, blue, alpha = r[results[0]], r[results[1]], r[results[2]], r[results[3]]
    for bottom in range(first * TILE, height, every * TILE):
        for left in range(0, width, TILE):
            if not _load_tile(covering, left, bottom, columns, varyings, points, scratch):
                continue
            _run(program.steps, r, textures, taps)
            for y in range(min(TILE, height - bottom)):
                for x in range(min(TILE, width - left)):
                    row, place = unsigned(bottom + y), unsigned(left + x)
                    if covering[row, place] >= 0:
                        i = unsigned(y * TILE + x)
                        texel = red[i], green[i], blue[i], alpha[i]
                        (
                            out[row, place, 0],
                            out[row, place, 1],
                            out[row, place, 2],
                            out[row, place, 3],
                        ) = texel
