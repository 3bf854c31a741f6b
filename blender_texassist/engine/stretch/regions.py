"""Which pixels of a page are features, and which must stay where they are."""

import math

import numpy as np
from scipy import ndimage

from ..arrays import Floats, Ints
from ..compiling import inlined, lean_kernel, parallel_kernel, prange

FREE, BAND, SEAM = 0, 1, 2  # no offset may reach a SEAM pixel; the BAND beside it is held still
CORE = 128  # from this grey up, pixels make up the features that are told apart


def held_pixels(corners: Floats, twins: Ints, is_unusable: Ints, shrink: int) -> Ints:
    """FREE, BAND or SEAM. `corners` (T, 3, 2) are in pixels; the page's own edge is a seam too."""
    held = is_unusable.astype(np.uint8) * np.uint8(SEAM)
    height, width = held.shape
    edges = np.flatnonzero(twins < 0)
    ends = corners.reshape(-1, 2)[np.column_stack([edges, edges - edges % 3 + (edges + 1) % 3])]
    rim = np.array([(0, 0), (width, 0), (width, height), (0, height)]) - 0.5
    seams = np.concatenate([ends, np.stack([rim, np.roll(rim, 1, axis=0)], axis=1)])
    _hold_near(held, seams, float(shrink))
    return held


@lean_kernel
def _hold_near(held: Ints, seams: Floats, near: float) -> None:
    height, width = held.shape
    reach = near + 1.5
    for s in range(len(seams)):
        ax, ay = seams[s, 0, 0], seams[s, 0, 1]
        dx, dy = seams[s, 1, 0] - ax, seams[s, 1, 1] - ay
        steps, around = int(math.hypot(dx, dy) / 2) + 1, int(reach) + 2
        for step in range(steps + 1):
            cx, cy = round(ax + dx * step / steps), round(ay + dy * step / steps)
            for y in range(max(cy - around, 0), min(cy + around + 1, height)):
                for x in range(max(cx - around, 0), min(cx + around + 1, width)):
                    share = ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy + 1e-30)
                    share = min(max(share, 0.0), 1.0)
                    squared = (x - ax - share * dx) ** 2 + (y - ay - share * dy) ** 2
                    if squared <= reach * reach:
                        held[y, x] = max(held[y, x], SEAM if squared <= near * near else BAND)


def find_features(greys: Ints, held: Ints, shrink: int) -> tuple[Ints, Ints]:
    """The greys and the numbers of the features, each grown where that leaves room between them.

    Blending between the texels of the offsets then falls outside a feature's visible edge.
    """
    greys = np.where(held == FREE, greys, np.uint8(0))
    labels = ndimage.label(greys >= CORE)[0].astype(np.int32, copy=False)
    for ring in range(1, shrink + 2):
        grown = greys.copy(), labels.copy()
        _grow(greys, labels, held, *grown, ring)
        greys, labels = grown
    return greys, labels


@inlined
def _is_crowded(labels: Ints, held: Ints, x: int, y: int, own: int, reach: int) -> bool:
    height, width = labels.shape
    for j in range(max(y - reach, 0), min(y + reach + 1, height)):
        for i in range(max(x - reach, 0), min(x + reach + 1, width)):
            if held[j, i] != FREE or (labels[j, i] != 0 and labels[j, i] != own):
                return True
    return False


@parallel_kernel
def _grow(
    greys: Ints, labels: Ints, held: Ints, new_greys: Ints, new_labels: Ints, ring: int
) -> None:
    for row in prange(max(len(greys) - 2, 0)):
        y = int(np.int64(row)) + 1
        for x in range(1, greys.shape[1] - 1):
            around = max(greys[y, x - 1], greys[y, x + 1], greys[y - 1, x], greys[y + 1, x])
            if ring == 2:  # sides and corners in turn keep a disc round
                around = max(
                    around,
                    greys[y - 1, x - 1],
                    greys[y - 1, x + 1],
                    greys[y + 1, x - 1],
                    greys[y + 1, x + 1],
                )
            if around < CORE or around <= greys[y, x] or held[y, x] != FREE:
                continue
            own = labels[y, x] or labels[y - 1 : y + 2, x - 1 : x + 2].max()
            if labels[y, x] or not _is_crowded(labels, held, x, y, own, ring + 1):
                new_greys[y, x], new_labels[y, x] = around, own
