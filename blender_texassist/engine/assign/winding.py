"""Working out which way faces look in meshes whose winding is mixed up, as SketchUp's often is."""

import numpy as np
from scipy.sparse import coo_array

from ..arrays import Bools, Floats, Ints
from ..geometry.groups import components, renumbered, sorted_by
from ..geometry.tree_caster import TreeCaster
from ..geometry.triangles import cosines
from ..progress import Steps, batches

_MIXED_UP = 0.08  # the share of an object's edges whose two triangles disagree
_RAYS_PER_REGION = 16
_EDGE_VOTE = 4.0  # a shared edge is worth this many rays


def find_flipped(
    corners: Floats,
    area: Floats,
    normal: Floats,
    twin: Ints,
    owner: Ints,
) -> Steps[Bools]:
    """Smooth regions are made consistent. Then each is turned to agree with those that it joins
    and sees, since fronts see fronts, and with most of its own triangles."""
    edge = np.flatnonzero(twin > np.arange(len(twin)))
    a, b, points = edge // 3, twin[edge] // 3, corners.reshape(-1, 3)
    clash = _same_rows(points.take(edge, axis=0), points.take(twin[edge], axis=0))
    owners = int(owner.max()) + 1
    suspect = (
        np.bincount(owner[a], clash, owners) > _MIXED_UP * np.bincount(owner[a], minlength=owners)
    )[owner]
    if not suspect.any():
        return suspect

    count, agreement = len(area), np.where(clash, -1.0, 1.0)
    smooth = cosines(normal, a, b) * agreement > 0.8
    # Each triangle twice, as it is and flipped: a region then appears as two mirror components.
    near, far = a[smooth], b[smooth] + count * clash[smooth]
    ends = np.concatenate([near, near + count]), np.concatenate([far, (far + count) % (2 * count)])
    as_is, flipped = components(2 * count, *ends).reshape(2, -1)
    region = renumbered(np.minimum(as_is, flipped))
    sign = np.where(as_is <= flipped, 1.0, -1.0)

    looker, seen, fronts_meet = yield from _look(corners, area, normal, region, suspect)
    i, j = np.concatenate([a[~smooth], looker]), np.concatenate([b[~smooth], seen])
    vote = np.concatenate([_EDGE_VOTE * agreement[~smooth], fronts_meet]) * sign[i] * sign[j]
    regions = int(region.max()) + 1
    links = coo_array(
        (vote * (region[i] != region[j]), (region[i], region[j])), (regions,) * 2
    ).tocsr()
    links += links.T
    own = np.bincount(region, sign * np.where(suspect, 0.7, 100.0))
    belief = np.tanh(own / 2.0)
    for _ in range(20):
        belief += 0.5 * (np.tanh((own + 0.5 * (links @ belief)) / 2.0) - belief)
    return suspect & (belief[region] * sign < 0)


def _same_rows(a: Floats, b: Floats) -> Bools:
    return (a[:, 0] == b[:, 0]) & (a[:, 1] == b[:, 1]) & (a[:, 2] == b[:, 2])


def _look(
    corners: Floats,
    area: Floats,
    normal: Floats,
    region: Ints,
    suspect: Bools,
) -> Steps[tuple[Ints, Ints, Floats]]:
    """Rays from both sides: the triangle each leaves, the one it hits, and +1 for like sides."""
    rng, order = np.random.default_rng(0), sorted_by(region)
    total = np.bincount(region, area)
    chosen = np.repeat(np.unique(region[suspect]), _RAYS_PER_REGION)
    reached = np.cumsum(total)[chosen] - total[chosen] * rng.uniform(0.01, 0.99, len(chosen))
    looker = order[np.minimum(np.searchsorted(np.cumsum(area[order]), reached), len(order) - 1)]
    side = np.resize([1.0, -1.0], len(looker))
    scatter = rng.normal(size=(len(looker), 3))
    direction = normal[looker] * side[:, None] + 0.9 * scatter / np.linalg.norm(
        scatter, axis=1, keepdims=True
    )
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    size = np.sqrt(np.median(total))
    middle = np.median(corners[looker, 0], axis=0)
    origin = (corners[looker].mean(axis=1) - middle) / size + 0.002 * side[:, None] * normal[looker]
    caster = TreeCaster((corners - middle) / size)
    hit = np.empty(len(looker), np.int64)
    for progress, part in batches("Finding which way faces look", len(looker), caster.batch_size):
        yield progress
        hit[part] = caster.cast(
            origin[part].astype(np.float32), direction[part].astype(np.float32), 1e4
        )[1]
    meet = -side * np.sign(np.einsum("ij,ij->i", normal[hit], direction))
    return looker[hit >= 0], hit[hit >= 0], meet[hit >= 0]
