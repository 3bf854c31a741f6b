"""The table of masks. Each is a node group whose inputs are its sliders.

A layer's masks form a chain, along a vector of (weight, miss, jitter). `miss` says how far a point
is outside the bands, so that the nearest layer can fill a gap. `jitter` is the border noise.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import pi, radians

import bpy

from ..blender_io import stored
from ..blender_io.nodes.graph import Graph, GroupBuilder, Port, Value, shared_group
from .model import Layer, members
from .relief import Relief, curvature_radius

_CHAIN = Port("Mask", "Vector", (1.0, 0.0, 0.0))
# Misses in height count in metres. Any other counts for more, so a cliff finds a cliff's layer.
_OTHER_MISS = 1e4
_SLOPE_JITTER = radians(25)


Sliders = dict[str, float | Sequence[float]]  # values, by the slider's name


@dataclass(frozen=True)
class Mask:
    """All that the stack, the operators and the panel know about a kind of mask."""

    name: str  # saved files find its node and its group by this, so it never changes
    description: str
    build: GroupBuilder
    ports: tuple[Port, ...]  # those with a description are the sliders
    suit: Callable[[Layer, Relief], Sliders] | None = None  # first values that suit the meshes
    ascending: tuple[str, ...] = ()  # sliders that must each be at least the one before
    reads_normal: bool = False  # through ground_normal(), so that the seams of tiles need closing
    reads_curvature: bool = False  # so that the objects need the modifier that measures it
    sets_borders: bool = True  # rather than only disturbing those of other masks
    is_optional: bool = True  # the artist may add and remove it

    def group(self) -> bpy.types.NodeTree:
        """Find its node group in the open file, or make it."""
        return shared_group(self.name, _CHAIN, *self.ports)(self.build)()


def _length(name: str, default: float, description: str, least: float = -1e9) -> Port:
    return Port(name, "Float", default, description, "DISTANCE", (least, 1e9))


def _angle(name: str, degrees: float, description: str) -> Port:
    return Port(name, "Float", radians(degrees), description, "ANGLE", (0.0, pi))


def _chained(given: Value, weight: Value, miss: Value | float) -> dict[str, Value]:
    """Multiply the chain's weight by `weight`, and add to its miss."""
    g = given.graph
    return {"Mask": given["Mask"] * g.vector(weight, 1.0, 1.0) + g.vector(0.0, miss, 0.0)}


def _jitter(given: Value) -> Value:
    return given["Mask"].parts()[2]


def _within(given: Value, outside: Value, softness: Value) -> dict[str, Value]:
    """Chain a soft range. Half the weight is left at its border, where `outside` is 0."""
    g = given.graph
    half = g.math("MAXIMUM", softness * 0.5, 1e-5)
    weight = 1.0 - g.smoothstep(outside, half * -1.0, half)
    return _chained(given, weight, g.math("MAXIMUM", outside, 0.0) * _OTHER_MISS)


def _outside(value: Value, low: Value, high: Value, ends: tuple[float, float]) -> Value:
    """Say how far a value is outside a range, which has no border at an end of the scale."""
    below = low - value - (low < ends[0] + 1e-4) * 100.0
    above = value - high - (high > ends[1] - 1e-4) * 100.0
    return value.graph.math("MAXIMUM", below, above)


def ground_normal(g: Graph) -> Value:
    """The normal, as if neighbouring tiles were one mesh."""
    return g.math("NORMALIZE", g.geometry("Normal") + g.attribute(stored.SEAM_NORMAL)["Vector"])


def _noise(g: Graph, given: Value) -> dict[str, Value]:
    place = given["Position"] / given["Size"] + given["Seed"] * (7.31, 3.17, 5.03)
    jitter = (g.noise(place, 1.0, 4, 0.72) - 0.5) * (given["Amount"] * 4.5)
    return {"Mask": given["Mask"] + g.vector(0.0, 0.0, jitter), "Shift": jitter * given["Size"]}


def _suit_noise(layer: Layer, relief: Relief) -> Sliders:
    return {"Size": relief.size / 60, "Seed": layer.number}


NOISE = Mask(
    "Noise",
    "Roughens the borders of the other masks",
    _noise,
    (
        Port("Position", "Vector"),
        Port("Amount", "Float", 0.5, "How far the borders wander", "", (0.0, 10.0)),
        _length("Size", 1.0, "The width of the largest bays", 1e-6),
        Port("Seed", "Float", 0.0, "Picks another pattern"),
    ),
    suit=_suit_noise,
    sets_borders=False,
)


def _height(g: Graph, given: Value) -> dict[str, Value]:
    best = given["Optimal"]
    # A sheer side gets a hair's width, or rounding would speckle a plain at exactly that height.
    hair = abs(best) * 2e-5 + 1e-4
    below = g.math("MAXIMUM", best - given["Min"], hair)
    above = g.math("MAXIMUM", given["Max"] - best, hair)
    rise = g.geometry("Position").parts()[2] + _jitter(given) * ((below + above) * 0.5) - best
    under, over = rise * (given["Hold Below"] - 1.0), rise * (1.0 - given["Hold Above"])
    weight = (1.0 - g.math("MAXIMUM", under / below, over / above)).clamped()
    miss = g.math("MAXIMUM", g.math("MAXIMUM", under - below, over - above), 0.0)
    return _chained(given, weight, miss)


def _suit_height(_layer: Layer, relief: Relief) -> Sliders:
    return {"Min": relief.level(0.2), "Optimal": relief.level(0.5), "Max": relief.level(0.8)}


HEIGHT = Mask(
    "Height",
    "A band of world heights",
    _height,
    (
        _length("Min", 0.0, "The world Z at which the layer starts"),
        _length("Optimal", 1.0, "The world Z at which it is strongest"),
        _length("Max", 2.0, "The world Z at which it ends"),
        Port("Hold Below", "Bool", False, "Stay at full strength below the optimum"),
        Port("Hold Above", "Bool", False, "Stay at full strength above the optimum"),
    ),
    suit=_suit_height,
    ascending=("Min", "Optimal", "Max"),
)


def _slope(g: Graph, given: Value) -> dict[str, Value]:
    angle = g.math("ARCCOSINE", ground_normal(g).parts()[2]) + _jitter(given) * _SLOPE_JITTER
    return _within(given, _outside(angle, given["From"], given["To"], (0, pi)), given["Softness"])


SLOPE = Mask(
    "Slope",
    "A range of steepness",
    _slope,
    (
        _angle("From", 35, "The gentlest slope that the layer lies on"),
        _angle("To", 180, "The steepest slope; past 90 degrees it is an overhang"),
        _angle("Softness", 8, "The width of the border"),
    ),
    ascending=("From", "To"),
    reads_normal=True,
)


def _facing(g: Graph, given: Value) -> dict[str, Value]:
    cosine = g.math("DOT_PRODUCT", ground_normal(g), g.math("NORMALIZE", given["Direction"]))
    angle = g.math("ARCCOSINE", g.math("MAXIMUM", g.math("MINIMUM", cosine, 1.0), -1.0))
    outside = angle + _jitter(given) * _SLOPE_JITTER - given["Within"]
    return _within(given, outside, given["Softness"])


FACING = Mask(
    "Facing",
    "Ground that faces one way, such as north",
    _facing,
    (
        Port("Direction", "Vector", (0.0, 1.0, 0.0), "The world direction that the ground faces"),
        _angle("Within", 80, "How far from that direction it may face"),
        _angle("Softness", 15, "The width of the border"),
    ),
    reads_normal=True,
)


def _curvature(g: Graph, given: Value) -> dict[str, Value]:
    bend = g.attribute(stored.CURVATURE)["Fac"] * given["Radius"] + _jitter(given) * 0.5
    return _within(given, _outside(bend, given["From"], given["To"], (-1, 1)), given["Softness"])


def _suit_curvature(layer: Layer, relief: Relief) -> Sliders:
    return {"Radius": curvature_radius(members(layer.id_data), relief)}


CURVATURE = Mask(
    "Curvature",
    "Ridges or hollows",
    _curvature,
    (
        Port(
            "From", "Float", 0.3, "-1 is a deep hollow, 0 is even, 1 a sharp ridge", "", (-1.0, 1.0)
        ),
        Port(
            "To", "Float", 1.0, "-1 is a deep hollow, 0 is even, 1 a sharp ridge", "", (-1.0, 1.0)
        ),
        Port("Softness", "Float", 0.3, "The width of the border", "", (0.0, 2.0)),
        _length("Radius", 1.0, "The radius of a ridge that counts as 1", 1e-6),
    ),
    suit=_suit_curvature,
    ascending=("From", "To"),
    reads_normal=True,
    reads_curvature=True,
)


def _spread(g: Graph, given: Value) -> dict[str, Value]:
    # The noise and the softness grow with the front, so that a reach of 0 shows nothing.
    reach = given["Reach"] * given["Growth"]
    shift = g.math("MAXIMUM", given["Shift"], reach * -1.0)
    softness = g.math("MINIMUM", given["Softness"], reach)
    outside = given["Distance"] + shift - reach + (reach < 1e-9) * 1.0
    return _within(given, outside, softness)


SPREAD = Mask(
    "Spread",
    "Within reach of a field's sources",
    _spread,
    (
        Port("Distance"),
        Port("Shift"),
        Port("Growth", "Float", 1.0),
        _length("Reach", 1.0, "How far the front is from its sources, along the surface"),
        _length("Softness", 0.05, "The width of the front", 0.0),
    ),
    is_optional=False,
)


# In the order of the chain. Noise comes first, since the others read its jitter.
MASKS = (NOISE, HEIGHT, SLOPE, FACING, CURVATURE, SPREAD)


def as_listed(masks: Iterable[Mask]) -> list[Mask]:
    """Sort masks as the interface shows them: those that set borders come first."""
    return sorted(masks, key=lambda mask: not mask.sets_borders)


def mask_named(name: str) -> Mask:
    return next(mask for mask in MASKS if mask.name == name)
