"""The gradient noise that Blender's Noise Texture is made of, to the same values."""

import numpy as np

from ..compiling import inlined, real, unsigned, whole

_SEED = (0xDEADBEEF + (3 << 2) + 13) & 0xFFFFFFFF
_RANGE = real(0.982)


@inlined
def _stir(into: np.uint32, by: np.uint32, turn: int) -> np.uint32:
    return unsigned(
        unsigned(into ^ by) - unsigned(unsigned(by << turn) | unsigned(by >> (32 - turn)))
    )


@inlined
def _gradient(i: int, j: int, k: int, x: float, y: float, z: float) -> float:
    """Jenkins's lookup3 hash of a lattice point picks the direction to an edge of a cube."""
    a, b, c = unsigned(_SEED + i), unsigned(_SEED + j), unsigned(_SEED + k)
    c = _stir(c, b, 14)
    a = _stir(a, c, 11)
    b = _stir(b, a, 25)
    c = _stir(c, b, 16)
    a = _stir(a, c, 4)
    b = _stir(b, a, 14)
    pick = unsigned(_stir(c, b, 24) & 15)
    first = x if pick < 8 else y
    second = y if pick < 4 else (x if unsigned(pick | 2) == 14 else z)
    return (-first if pick & 1 else first) + (-second if pick & 2 else second)


@inlined
def _between(a: float, b: float, share: float) -> float:
    return a + (b - a) * share


@inlined
def _eased(t: float) -> float:
    return t * t * t * (t * (t * real(6) - real(15)) + real(10))


@inlined
def _edge(i: int, j: int, k: int, x: float, y: float, z: float) -> float:
    beyond = _gradient(i + 1, j, k, x - real(1), y, z)
    return _between(_gradient(i, j, k, x, y, z), beyond, _eased(x))


@inlined
def _face(i: int, j: int, k: int, x: float, y: float, z: float) -> float:
    beyond = _edge(i, j + 1, k, x, y - real(1), z)
    return _between(_edge(i, j, k, x, y, z), beyond, _eased(y))


@inlined
def perlin(x: float, y: float, z: float) -> float:
    """Return Perlin noise, between -1 and 1."""
    low = np.floor(x), np.floor(y), np.floor(z)
    i, j, k = whole(low[0]), whole(low[1]), whole(low[2])
    x, y, z = x - low[0], y - low[1], z - low[2]
    beyond = _face(i, j, k + 1, x, y, z - real(1))
    return _RANGE * _between(_face(i, j, k, x, y, z), beyond, _eased(z))
