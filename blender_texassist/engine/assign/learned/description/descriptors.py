"""Everything that the network is told about each surface's own geometry."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ....arrays import Bools, Floats, Ints
from ....compiling import kernel
from ....geometry.tree_caster import TreeCaster
from ....geometry.vectors import dot, row
from ....geometry.wide_tree import build_wide_tree
from ....progress import Progress, Steps
from ...layout import Extent, Layout
from ..columns import Columns, Measures, each, xyz
from .contacts import Contacts, find_contacts
from .regions import Regions, describe_region, find_copies, find_regions, runs, symmetry_centre
from .sight import DOWN, FAN, RAYS, REACH, UP, Sight, look_around

_SHAPE = (
    *("rise", "levelness", "flatness", "diagonality", "area", "width", "length", "height"),
    *("breadth", "thin", "middle", "long", "fill", "uprightness", "edges", "triangles"),
)
# The aimed rays are in the order of sight.py.
_VIEW = Columns(
    *("shade_0", "shade_1", "shade_2", "shade_3", "hits", "depth", "depth_spread", "sees_backs"),
    *("sees_itself", "up", "down", "ahead", "behind", *xyz("room"), "floor", "ceiling"),
)
_SHADE, _HITS, _DEPTH = _VIEW["shade_0"], _VIEW["hits"], _VIEW["depth"]
_DEPTH_SPREAD, _SEES_BACKS = _VIEW["depth_spread"], _VIEW["sees_backs"]
_SEES_ITSELF, _AIMED, _ROOM = _VIEW["sees_itself"], _VIEW["up"], _VIEW["room.x"]
_FLOOR, _CEILING, _VIEW_VALUES = _VIEW["floor"], _VIEW["ceiling"], len(_VIEW)
_NEIGHBOURS = ("any", "flat", "concave", "convex", "above", "below")
_CONTACT_KINDS = (*_NEIGHBOURS, "gentle", "opposed", "welded")
_OF_A_REGION = ("area", "count", "height", "breadth", "level")
# What is averaged over a surface's neighbours, and over what it sees.
_POOLED = Columns(
    *("rise", "levelness", "flatness", "diagonality", "area", "width", "length", "height"),
    *("shade_1", "shade_3", "depth", "border.flat", "border.concave", "border.convex"),
)

# What the embedding is made from.
FEATURES = Columns(
    *_SHAPE,
    *_VIEW.names[:_ROOM],
    *each(["border"], [*_CONTACT_KINDS, "carried"]),
    *("rank.height", "rank.radius", "rank.area", "copies", "storey"),
    *each(Regions._fields, _OF_A_REGION),
    *each([*_NEIGHBOURS, "seen"], _POOLED.names),
)
# What a pair of surfaces compares one by one: in any scenes, and only within one.
SHAPE_KEYS = Columns(
    *("rise", "area", "width", "length", "height", "plane.area", "solid.area", "welded.area"),
    *("any.area", "ahead", "behind", "assembly.above"),
)
HEIGHT_KEYS = ("altitude", "bottom", "top", "folded.radius", "floor", "ceiling")
PLACE_KEYS = Columns(
    *(*xyz("centre"), *xyz("low"), *xyz("high"), *xyz("normal"), *xyz("room")),
    *("folded.x", "folded.y", *HEIGHT_KEYS, *Regions._fields),
)
# Plain measures, to compare with a material's usual ones. Each has its weight.
_TRAIT_WEIGHTS = {
    "rise": 1.0,
    "levelness": 1.0,
    "width": 0.4,
    "length": 0.4,
    "height": 0.4,
    "depth": 0.4,
    "welded.area": 0.2,
    "elevation": 1.0,
}
TRAITS = Columns(*_TRAIT_WEIGHTS)


@dataclass(frozen=True, eq=False)
class Descriptors:
    features: Floats  # (S, FEATURES)
    shape_keys: Floats  # (S, SHAPE_KEYS)
    place_keys: Floats  # (S, PLACE_KEYS)
    traits: Floats  # (S, TRAITS)
    contacts: Contacts
    regions: Regions
    copies: Ints  # (S,) surfaces of one shape and tilt share a number
    extent: Extent
    triangles: Ints  # (S,) how many it has

    @property
    def area(self) -> Floats:
        return self.extent.area


def log_of(values: Floats | Ints, floor: float = 0.003) -> Floats:
    return np.log(values.astype(np.float32) + np.float32(floor))


def describe(layout: Layout) -> Steps[Descriptors]:
    extent, shell = layout.extent, layout.shell
    yield Progress("Finding neighbours")
    tree = build_wide_tree(shell.corners)
    contacts = yield from find_contacts(layout, tree)
    yield Progress("Casting rays")
    variance, axes = np.linalg.eigh(extent.spread)
    deviation = np.sqrt(np.maximum(variance, 0.0))
    roots = (axes * deviation[:, None, :]) @ axes.transpose(0, 2, 1)
    sight = yield from look_around(layout, roots, TreeCaster(shell.corners, tree))

    yield Progress("Describing surfaces")
    regions, copies = find_regions(extent, contacts), find_copies(extent)
    kinds = _contact_kinds(contacts)
    measures = _VIEW.split(_summarise_views(sight, shell.normal, shell.surface, regions.welded))
    measures |= _shape(layout, deviation)
    measures |= _borders(extent, contacts, kinds)
    measures |= _standing(extent, copies)
    measures |= _region_sizes(extent, regions)
    measures |= _place(extent, copies)
    measures |= {name: region.astype(np.float32) for name, region in regions._asdict().items()}

    yield Progress("Describing surfaces", 0.5)
    pooled = _POOLED.stack(measures)
    for kind in _NEIGHBOURS:
        mean = _pooled(pooled, contacts.other, contacts.length * kinds[kind])
        measures |= _POOLED.split(mean, prefix=f"{kind}.")
    hit = sight.triangle[:, :FAN]
    in_view = _pooled(pooled, shell.surface[hit], hit >= 0, sight.start * FAN)
    measures |= _POOLED.split(in_view, prefix="seen.")
    return Descriptors(
        FEATURES.stack(measures),
        SHAPE_KEYS.stack(measures),
        PLACE_KEYS.stack(measures),
        TRAITS.stack(measures) * np.array(list(_TRAIT_WEIGHTS.values()), np.float32),
        contacts,
        regions,
        copies,
        extent,
        np.diff(shell.start),
    )


def _shape(layout: Layout, deviation: Floats) -> Measures:
    area, perimeter, _, normal, spread, box = layout.extent
    # The sides of the rectangle that has this area and perimeter.
    length = np.maximum(perimeter / 4 + np.sqrt(np.maximum(perimeter**2 / 16 - area, 0)), area**0.5)
    edges = np.bincount(layout.shell.surface, (layout.shell.border > 0) @ np.ones(3))
    thin, middle, long = deviation.T
    return {
        "rise": normal[:, 2],
        "levelness": np.abs(normal[:, 2]),
        "flatness": np.linalg.norm(normal, axis=1),
        "diagonality": 2.0 * np.abs(normal[:, 0] * normal[:, 1]),
        "area": log_of(area, 1e-5),
        "width": log_of(area / length),
        "length": log_of(length),
        "height": log_of(box[:, 5] - box[:, 2]),
        "breadth": log_of(np.sqrt(spread[:, 0, 0] + spread[:, 1, 1])),
        "thin": log_of(thin),
        "middle": log_of(middle),
        "long": log_of(long),
        "fill": log_of(area / (12.0 * middle * long + 1e-12)),
        "uprightness": spread[:, 2, 2] / np.trace(spread, axis1=1, axis2=2),
        "edges": log_of(np.minimum(edges, 64.0), 1.0),
        "triangles": log_of(np.minimum(np.diff(layout.shell.start), 64.0), 0.0),
    }


def _contact_kinds(contacts: Contacts) -> Measures:
    """For each kind, how much each contact is of it: all (S, CONTACTS)."""
    flat = contacts.facing > 0.998
    kinds = {
        "any": contacts.length > 0,
        "flat": flat,
        "concave": contacts.folding > 0.063,
        "convex": contacts.folding < -0.063,
        "above": contacts.rise > 0.47,
        "below": contacts.rise < -0.47,
        "gentle": ~flat & (contacts.facing > 0.81),
        "opposed": contacts.facing < -0.93,
    }
    return {name: x.astype(np.float32) for name, x in kinds.items()} | {"welded": contacts.welded}


def _borders(extent: Extent, contacts: Contacts, kinds: Measures) -> Measures:
    """The share of the border in each kind of contact, and how much of others' it carries."""
    share = contacts.length / (extent.perimeter[:, None] + 1e-9).astype(np.float32)
    measures = {
        f"border.{name}": np.minimum(np.einsum("ij,ij->i", share, kind), 2.0)
        for name, kind in kinds.items()
    }
    carried = np.bincount(contacts.other.ravel(), contacts.length.ravel(), len(share))
    measures["border.carried"] = log_of((carried + 0.01) / (extent.perimeter + 0.01), 0.1)
    return measures


def _standing(extent: Extent, copies: Ints) -> Measures:
    """Where each surface stands among the others: how high, how far out, how often repeated."""
    area, centre = extent.area, extent.centre
    weight = np.minimum(area, 30.0) / np.minimum(area, 30.0).sum()

    def rank(values: Floats) -> Floats:
        run = runs(values, 1.1e-4)
        shares = np.bincount(run, weight)
        return (np.cumsum(shares) - shares / 2)[run]

    storey = runs(centre[:, 2], 1.1e-4)
    return {
        "rank.height": rank(centre[:, 2]),
        "rank.radius": rank(np.hypot(centre[:, 0], centre[:, 1])),
        "rank.area": rank(np.log(area)),
        "copies": log_of(np.bincount(copies)[copies]),
        "storey": log_of(np.bincount(storey, area)[storey]),
    }


def _region_sizes(extent: Extent, regions: Regions) -> Measures:
    measures: Measures = {}
    for name, region in regions._asdict().items():
        area, count, height, breadth, above = describe_region(extent, region)
        measures |= {
            f"{name}.area": log_of(area),
            f"{name}.count": log_of(count),
            f"{name}.height": log_of(height),
            f"{name}.breadth": log_of(breadth),
            f"{name}.above": above,
            f"{name}.level": above / (height + 0.003),
        }
    return measures


def _place(extent: Extent, copies: Ints) -> Measures:
    _, _, centre, normal, _, box = extent
    vectors = {"centre": centre, "normal": normal, "low": box[:, :3], "high": box[:, 3:]}
    measures: Measures = {}
    for name, values in vectors.items():
        measures |= zip(xyz(name), values.T, strict=True)
    # Folded about the centre of symmetry, so that mirror images come together.
    folded_x, folded_y = np.abs(centre[:, :2] - symmetry_centre(extent, copies)).T
    return measures | {
        "folded.x": folded_x,
        "folded.y": folded_y,
        "folded.radius": np.hypot(folded_x, folded_y),
        "altitude": centre[:, 2],
        "elevation": np.arcsinh(centre[:, 2]),
        "bottom": box[:, 2],
        "top": box[:, 5],
    }


def _pooled(
    values: Floats, other: Ints, weight: Floats | Bools, start: Ints | None = None
) -> Floats:
    """The weighted mean of `values` over each surface's `other`s; its own where it has none."""
    rows = np.arange(len(other) + 1) * other.shape[1] if start is None else start
    shape = (len(values), len(values))
    links = csr_array((weight.ravel().astype(np.float32), other.ravel(), rows), shape)
    total = links @ np.ones((len(values), 1), np.float32)
    mean: Floats = (links @ values + 1e-6 * values) / (total + 1e-6)
    return mean


@kernel
def _summarise_views(sight: Sight, normals: Floats, surface: Ints, part: Ints) -> Floats:
    """(S, _VIEW): what each surface's rays meet, and where the room is that it faces."""
    start, position, direction, distances, triangle = sight
    result = np.zeros((len(part), _VIEW_VALUES))
    for s in range(len(part)):
        out, weight = result[s], 1.0 / (start[s + 1] - start[s])
        for p in range(start[s], start[s + 1]):
            for r in range(RAYS):
                distance, hit = distances[p, r], triangle[p, r]
                log = np.log(distance + np.float32(0.01))
                if r >= FAN:
                    out[_AIMED + r - FAN] += weight * log
                    continue
                share = weight / FAN
                for i, radius in enumerate((0.05, 0.25, 1.0, 4.0)):
                    out[_SHADE + i] += share * radius**2 / (radius**2 + distance**2)
                out[_DEPTH] += share * log
                out[_DEPTH_SPREAD] += share * log * log
                if hit >= 0:
                    out[_HITS] += share
                    out[_SEES_BACKS] += share * (dot(row(normals, hit), row(direction[p], r)) > 0.0)
                    out[_SEES_ITSELF] += share * (part[surface[hit]] == part[s])
                for axis in range(3):
                    reached = position[p, axis] + direction[p, r, axis] * min(distance, 8.0)
                    out[_ROOM + axis] += share * reached
            out[_FLOOR] += weight * (position[p, 2] - min(distances[p, DOWN], REACH / 4))
            out[_CEILING] += weight * (position[p, 2] + min(distances[p, UP], REACH / 4))
        out[_DEPTH_SPREAD] = np.sqrt(max(out[_DEPTH_SPREAD] - out[_DEPTH] ** 2, 0.0) + 0.01)
    return result
