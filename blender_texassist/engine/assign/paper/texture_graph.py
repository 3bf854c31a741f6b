"""Which materials border on which, and over what length (section 3.2)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...arrays import Floats, Ints
from ...compiling import parallel_kernel, prange

# The paper's weight is 0 for every candidate beside a pair of materials that the examples
# never show together. With this added, the probes decide there.
UNSEEN_WEIGHT = 0.001


class TextureGraph(NamedTuple):
    """All (M, M)."""

    borders: Floats
    mean: Floats
    deviation: Floats


def build_graph(
    scenes: list[tuple[csr_array, Ints]], materials: int, least_deviation: float
) -> TextureGraph:
    """From the borders and the example materials (-1 for none) of each scene's surfaces."""
    moments = np.zeros((3, materials * materials))
    for borders, material in scenes:
        pairs = borders.tocoo()
        a, b = material[pairs.row], material[pairs.col]
        known = (a >= 0) & (b >= 0)
        edge, length = a[known] * materials + b[known], pairs.data[known]
        moments += [np.bincount(edge, length**power, materials**2) for power in range(3)]
    count, total, squares = moments.reshape(3, materials, materials)
    mean = total / np.maximum(count, 1)
    variance = squares / np.maximum(count, 1) - mean**2
    # One border has no variance, and lengths are known only to a voxel.
    return TextureGraph(count, mean, np.sqrt(np.maximum(variance, least_deviation**2)))


def reweigh(score: Floats, borders: csr_array, assigned: Ints, graph: TextureGraph) -> Floats:
    """Probe scores (S, M) times how well each candidate fits the neighbours' materials."""
    return _reweigh(score, borders.indptr, borders.indices, borders.data, assigned, graph)


@parallel_kernel
def _reweigh(
    score: Floats, start: Ints, neighbour: Ints, length: Floats, assigned: Ints, graph: TextureGraph
) -> Floats:
    result = np.zeros_like(score)
    for t in prange(len(score)):
        for c in range(score.shape[1]):
            if score[t, c] == 0.0:
                continue
            total, neighbours = 0.0, 0
            for link in range(start[t], start[t + 1]):
                n = assigned[neighbour[link]]
                neighbours += n >= 0
                if n >= 0 and graph.borders[c, n]:
                    deviation = graph.deviation[c, n]
                    z = (length[link] - graph.mean[c, n]) / deviation
                    total += np.exp(-0.5 * z * z) / (deviation * np.sqrt(2.0 * np.pi))
            result[t, c] = score[t, c] * (total / max(neighbours, 1) + UNSEEN_WEIGHT)
    return result
