"""Everything that the network is told about each surface. Materials play no part here."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...arrays import Floats, Ints
from ...compiling import kernel
from ...geometry.rays import CasterFactory
from ...geometry.vectors import dot, row
from ...progress import Progress, Steps
from ..layout import Layout
from .contacts import Contacts, find_contacts
from .regions import Regions, describe_region, find_copies, find_regions, runs, symmetry_centre
from .sight import AHEAD, BEHIND, DOWN, FAN, RAYS, REACH, UP, Sight, look_around


@dataclass(frozen=True)
class Descriptors:
    features: Floats  # (S, F) what the embedding is made from
    shape_keys: Floats  # (K, S) values that a pair compares one by one
    place_keys: Floats  # (L, S) the same, meaningful only within one scene: see pairs.py
    contacts: Contacts
    regions: Regions
    copies: Ints  # (S,)
    area: Floats  # (S,)
    traits: Floats  # (S, 8) plain measures, to compare with a material's usual ones


def _log(values: Floats, floor: float = 0.003) -> Floats:
    return np.log(values.astype(np.float32) + np.float32(floor))


def describe(layout: Layout, make_caster: CasterFactory) -> Steps[Descriptors]:
    extent, shell = layout.extent, layout.shell
    contacts = yield from find_contacts(layout)
    yield Progress("Casting rays")
    variance, axes = np.linalg.eigh(extent.spread)
    deviation = np.sqrt(np.maximum(variance, 0.0))
    roots = (axes * deviation[:, None, :]) @ axes.transpose(0, 2, 1)
    sight = yield from look_around(layout, roots, make_caster(shell.corners))

    yield Progress("Describing surfaces")
    regions, copies = find_regions(extent, contacts), find_copies(extent)
    views = _summarise_views(sight, shell.normal, shell.surface, regions.part).T
    view, aimed, room = views[:9], views[9:13], views[13:]
    shape = _shape(layout, deviation)
    kinds = _contact_kinds(contacts)
    share = contacts.length / (extent.perimeter[:, None] + 1e-9).astype(np.float32)
    borders = [np.minimum(np.einsum("ij,ij->i", share, kind), 2.0) for kind in kinds]
    carried = np.bincount(contacts.other.ravel(), contacts.length.ravel(), layout.count)
    borders.append(_log((carried + 0.01) / (extent.perimeter + 0.01), 0.1))
    wholes = [describe_region(extent, region) for region in regions]

    yield Progress("Describing surfaces", 0.5)
    core = np.array([*shape[:8], view[1], view[3], view[5], *borders[1:4]], np.float32).T.copy()
    around = [_pooled(core, contacts.other, contacts.length * kind) for kind in kinds[:6]]
    seen = np.where(sight.triangle[:, :FAN] < 0, -1, shell.surface[sight.triangle[:, :FAN]])
    in_view = _pooled(core, np.maximum(seen, 0), seen >= 0, sight.start * FAN)
    columns = [*shape, *view, *aimed, *borders, *_standing(layout, copies)]
    for area, count, height, breadth, above in wholes:
        columns += [_log(area), _log(count), _log(height), _log(breadth), above / (height + 0.003)]
    features = np.concatenate([np.array(columns, np.float32).T, *around, in_view], axis=1)

    plane, _, solid, _, part, assembly = wholes
    shape_keys = [
        *(shape[i] for i in (0, 4, 5, 6, 7)),
        *(_log(whole[0]) for whole in (plane, solid, part)),
        *(around[0][:, 4], aimed[AHEAD - FAN], aimed[BEHIND - FAN], assembly[4]),
    ]
    place_keys = _place_keys(layout, regions, copies, room)
    sizes = (0.4 * values for values in (shape[5], shape[6], shape[7], view[5], _log(part[0]) / 2))
    traits = [shape[0], shape[1], *sizes, np.arcsinh(extent.centre[:, 2])]
    return Descriptors(
        features,
        np.array(shape_keys, np.float32),
        np.array(place_keys, np.float32),
        contacts,
        regions,
        copies,
        extent.area,
        np.array(traits, np.float32).T.copy(),
    )


def _shape(layout: Layout, deviation: Floats) -> list[Floats]:
    area, perimeter, _, normal, spread, box = layout.extent
    # The sides of the rectangle that has this area and perimeter.
    length = np.maximum(perimeter / 4 + np.sqrt(np.maximum(perimeter**2 / 16 - area, 0)), area**0.5)
    edges = np.bincount(layout.shell.surface, (layout.shell.border > 0) @ np.ones(3))
    total = np.trace(spread, axis1=1, axis2=2)
    return [
        normal[:, 2],
        np.abs(normal[:, 2]),
        np.linalg.norm(normal, axis=1),
        2.0 * np.abs(normal[:, 0] * normal[:, 1]),
        _log(area, 1e-5),
        _log(area / length),
        _log(length),
        _log(box[:, 5] - box[:, 2]),
        _log(np.sqrt(spread[:, 0, 0] + spread[:, 1, 1])),
        *_log(deviation.T),
        _log(area / (12.0 * deviation[:, 1] * deviation[:, 2] + 1e-12)),
        spread[:, 2, 2] / total,
        _log(np.minimum(edges, 64.0), 1.0),
        _log(np.minimum(np.diff(layout.shell.start), 64.0), 0.0),
    ]


def _contact_kinds(contacts: Contacts) -> list[Floats]:
    """Masks of the contacts: any, flat, concave, convex, above, below, gentle, opposed, welded."""
    flat = contacts.facing > 0.998
    kinds = (
        contacts.length > 0,
        flat,
        contacts.folding > 0.063,
        contacts.folding < -0.063,
        contacts.rise > 0.47,
        contacts.rise < -0.47,
        ~flat & (contacts.facing > 0.81),
        contacts.facing < -0.93,
        contacts.welded,
    )
    return [kind.astype(np.float32) for kind in kinds]


def _standing(layout: Layout, copies: Ints) -> list[Floats]:
    """Where each surface stands among the others: how high, how far out, how often repeated."""
    area, centre = layout.extent.area, layout.extent.centre
    weight = np.minimum(area, 30.0) / np.minimum(area, 30.0).sum()
    ranks = []
    for values in (centre[:, 2], np.hypot(centre[:, 0], centre[:, 1]), np.log(area)):
        run = runs(values, 1.1e-4)
        shares = np.bincount(run, weight)
        ranks.append((np.cumsum(shares) - shares / 2)[run])
    storey = runs(centre[:, 2], 1.1e-4)
    return [*ranks, _log(np.bincount(copies)[copies]), _log(np.bincount(storey, area)[storey])]


def _place_keys(layout: Layout, regions: Regions, copies: Ints, room: Floats) -> list[Floats]:
    """In the order of the row names in pairs.py."""
    _, _, centre, normal, _, box = layout.extent
    folded = np.abs(centre[:, :2] - symmetry_centre(layout.extent, copies))
    return [
        *centre.T,
        *box.T,
        *normal.T,
        *room[:3],
        *folded.T,
        *(centre[:, 2], box[:, 2], box[:, 5], np.hypot(*folded.T), room[3], room[4]),
        *(region.astype(np.float32) for region in regions),
    ]


def _pooled(values: Floats, other: Ints, weight: Floats, start: Ints | None = None) -> Floats:
    """The weighted mean of `values` over each surface's `other`s; its own where it has none."""
    rows = np.arange(len(other) + 1) * other.shape[1] if start is None else start
    shape = (len(values), len(values))
    links = csr_array((weight.ravel().astype(np.float32), other.ravel(), rows), shape)
    total = links @ np.ones((len(values), 1), np.float32)
    mean: Floats = (links @ values + 1e-6 * values) / (total + 1e-6)
    return mean


@kernel
def _summarise_views(sight: Sight, normals: Floats, surface: Ints, part: Ints) -> Floats:
    """Per surface: 9 values on its view, 4 aimed distances, and the middle, floor and ceiling
    of the room that it faces."""
    start, position, direction, distances, triangle = sight
    result = np.zeros((len(part), 18))
    for s in range(len(part)):
        out, weight = result[s], 1.0 / (start[s + 1] - start[s])
        for p in range(start[s], start[s + 1]):
            for r in range(RAYS):
                distance, hit = distances[p, r], triangle[p, r]
                log = np.log(distance + np.float32(0.01))
                if r >= FAN:
                    out[9 + r - FAN] += weight * log
                    continue
                share = weight / FAN
                for i, radius in enumerate((0.05, 0.25, 1.0, 4.0)):
                    out[i] += share * radius**2 / (radius**2 + distance**2)
                out[5] += share * log
                out[6] += share * log * log
                if hit >= 0:
                    out[4] += share
                    out[7] += share * (dot(row(normals, hit), row(direction[p], r)) > 0.0)
                    out[8] += share * (part[surface[hit]] == part[s])
                for axis in range(3):
                    reached = position[p, axis] + direction[p, r, axis] * min(distance, 8.0)
                    out[13 + axis] += share * reached
            out[16] += weight * (position[p, 2] - min(distances[p, DOWN], REACH / 4))
            out[17] += weight * (position[p, 2] + min(distances[p, UP], REACH / 4))
        out[6] = np.sqrt(max(out[6] - out[5] ** 2, 0.0) + 0.01)
    return result
