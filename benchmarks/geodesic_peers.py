"""One peer's distances, for benchmarks/spread.py: PEER FOLDER. Prints its seconds a source."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import potpourri3d
from pygeodesic.geodesic import PyGeodesicAlgorithmExact


def solver(peer: str, points: Any, triangles: Any) -> Callable[[int], Any]:
    """pygeodesic is timed with its set-up, and the others without theirs."""
    if peer == "pygeodesic":
        return lambda x: PyGeodesicAlgorithmExact(points, triangles).geodesicDistances(
            np.array([x])
        )[0]
    if peer == "heat":
        return potpourri3d.MeshHeatMethodDistanceSolver(points, triangles).compute_distance
    marching = potpourri3d.MeshFastMarchingDistanceSolver(points, triangles)
    return lambda x: marching.compute_distance([[(x, [])]], sign=False)


def main() -> None:
    peer, folder = sys.argv[1], Path(sys.argv[2])
    given = np.load(folder / "given.npz")
    solve, times, found = solver(peer, given["points"], given["triangles"]), [], []
    for source in given["sources"].tolist():
        repeats = []
        for _ in range(1 if len(given["triangles"]) > 100_000 else 5):
            start = time.perf_counter()
            distances = solve(source)
            repeats.append(time.perf_counter() - start)
        times.append(np.median(repeats))
        found.append(distances)
    np.save(folder / "found.npy", np.array(found, np.float64))
    print(float(np.mean(times)))


if __name__ == "__main__":
    main()
