"""Making values agree where terrain tiles meet."""

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Ints
from ..geometry.groups import components


def meeting_points(points: Floats, tile: Ints) -> Ints:
    """Numbers the border points of all tiles, with one number for those that coincide."""
    # Tiles far from the origin agree only as well as single precision lets them.
    near = 1e-6 * np.abs(points).max() + 1e-6 * np.ptp(points, axis=0).max()
    a, b = cKDTree(points).query_pairs(near, output_type="ndarray").T
    return components(len(points), a[tile[a] != tile[b]], b[tile[a] != tile[b]])


def to_the_mean(values: Floats, meeting: Ints) -> Floats:
    """What to add to each of the (N, D) values to make it the mean of those that it meets."""
    totals = np.column_stack([np.bincount(meeting, column) for column in values.T])
    return (totals / np.bincount(meeting)[:, None])[meeting] - values
