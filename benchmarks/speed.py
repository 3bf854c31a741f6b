"""Speed and memory, each as a ratio to a baseline in the same run.

    python -m benchmarks.speed FOLDER [analysis] [bvhtree] [click] [transfer] [scale]

The scenes are put together from the levels in FOLDER, side by side.
"""

import argparse
import resource
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

import bpy
import numba
import numpy as np

from blender_texassist import api
from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.assign.paper.probes import Probes, ProbeSettings, sample_probes
from blender_texassist.engine.geometry.rays import CasterFactory, EmbreeCaster
from blender_texassist.engine.progress import drain
from blender_texassist.materials.current import current_session, forget_sessions

from .baseline import seconds
from .levels import Level, load_levels
from .quality import play
from .scenes import Blockout, empty_scene

RECIPE_PROBES = 44


@contextmanager
def one_thread() -> Iterator[None]:
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        yield
    finally:
        numba.set_num_threads(threads)


def assemble(levels: list[Level], surfaces: int, triangles: int = 0) -> Level:
    """Levels in a grid, up to this many surfaces. Triangles are cut up to that number."""
    corners, surface, material, count = [], [], [], 0
    apart = 1.2 * max(np.ptp(level.vertices, axis=0).max() for level in levels)
    for number, level in enumerate(cycle(levels)):
        if count >= surfaces:
            break
        place = np.bincount(level.surface, level.corners[:, 0, 0]) / np.maximum(
            np.bincount(level.surface), 1
        )
        rank = np.argsort(np.argsort(place))[level.surface]
        kept = rank < surfaces - count
        # Each at a size of its own, or a repeated level would be a row of exact copies.
        size = 1.0 + 0.013 * (number // len(levels))
        corners.append(
            level.corners[kept] * size + (apart * (number % 8), apart * (number // 8), 0.0)
        )
        surface.append(rank[kept] + count)
        material.append(level.material[kept])
        count = int(surface[-1].max()) + 1
    points, labels = np.concatenate(corners), [np.concatenate(surface), np.concatenate(material)]
    if (cut := max(triangles - len(points), 0) // 2) > 0:
        middle = np.broadcast_to(points[:cut].mean(axis=1)[:, None], points[:cut].shape)
        thirds = np.stack([points[:cut], np.roll(points[:cut], -1, axis=1), middle], axis=2)
        points = np.concatenate([thirds.reshape(-1, 3, 3), points[cut:]])
        labels = [np.concatenate([np.repeat(x[:cut], 3), x[cut:]]) for x in labels]
    vertices, indices = np.unique(
        points.reshape(-1, 3).astype(np.float32), axis=0, return_inverse=True
    )
    return Level(
        f"{count:,} surfaces, {len(points):,} triangles",
        vertices,
        indices.reshape(-1, 3),
        *labels,
    )


def analyse_afresh() -> None:
    forget_sessions()
    api.analyze()


def papers_recipe(caster: CasterFactory) -> Callable[[], Probes]:
    """Probes at a voxel size that gives each surface 44 on average, and 64 rays from each."""
    analysed = current_session().analysis
    assert analysed is not None
    layout = analysed.layout
    settings = ProbeSettings(voxel_size=0.2 * layout.unit, most_per_surface=10**6)
    for _ in range(3):
        count = len(drain(sample_probes(layout, settings, _NoRays)).position) / layout.count
        settings = replace(
            settings, voxel_size=settings.voxel_size * (count / RECIPE_PROBES) ** 0.6
        )
    return lambda: drain(sample_probes(layout, settings, caster))


class _NoRays:
    batch_size = 1 << 20

    def __init__(self, _corners: object) -> None:
        pass

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Ints]:
        return origins[:, 0], np.zeros(len(origins), np.int32)


def report(what: str, ours: float, baseline: float, against: str) -> None:
    ratio = f"{baseline / ours:.1f}x as fast as {against} ({baseline * 1e3:.0f} ms)"
    print(f"{what}: {ours * 1e3:.1f} ms, {ratio}", flush=True)


def analysis(levels: list[Level]) -> None:
    for level in (assemble(levels, 8000), assemble(levels, 16_000, 160_000)):
        empty_scene()
        Blockout(level)
        ours = seconds(analyse_afresh, 5)
        recipe = papers_recipe(EmbreeCaster)
        with one_thread():
            report(f"Analysis, {level.name}", ours, seconds(recipe), "the paper's recipe on Embree")


def click(levels: list[Level]) -> None:
    level, times = assemble(levels, 8000), []
    for method in ("LEARNED", "PAPER"):
        empty_scene(method)
        with one_thread() if method == "PAPER" else nullcontext():
            times.append(float(np.median(play(Blockout(level), clicks=120).seconds[80:])))
    report(f"A click, {level.name}", times[0], times[1], "the paper's method on one thread")


def transfer(levels: list[Level]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        times = []
        for method in ("LEARNED", "PAPER"):
            empty_scene()
            source = Blockout(assemble(levels, 6500))
            source.assign(source.level.area >= 0)
            bpy.ops.wm.save_as_mainfile(filepath=(path := f"{folder}/{method}.blend"))
            empty_scene(method)
            Blockout(assemble(levels[::-1], 7000))
            times.append(seconds(partial(api.transfer, path)))
    report(
        "Transfer from 6,500 to 7,000 surfaces, all included",
        times[0],
        times[1],
        "the paper's method",
    )


def _whole_job(level: Level) -> tuple[float, float, float]:
    """Seconds to analyse and propagate 100 examples, and for one more click; and the peak in GB."""
    empty_scene()
    scene, rng = Blockout(level), np.random.default_rng(0)
    clicked = np.isin(level.surface, rng.choice(level.surface, 100))
    scene.assign(clicked)
    first = seconds(api.propagate)
    scene.assign(level.draw(~scene.right(), rng))
    return first, seconds(api.propagate), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def scale(levels: list[Level]) -> None:
    """The peak is the whole process's, so run this one alone."""
    small = assemble(levels, 16_000, 160_000)
    large = assemble([small], 200_000)
    results = [_whole_job(level) for level in (small, small, small, large)]
    base, (first, again, memory) = np.median(results[:3], axis=0), results[3]
    print(f"{large.name}, against {small.name}:")
    print(f"  the first Propagate {first:.1f} s, {first / base[0]:.1f}x")
    print(f"  a click {again * 1e3:.0f} ms, {again / base[1]:.1f}x; peak memory {memory:.2f} GB")


BENCHMARKS = {work.__name__: work for work in (analysis, click, transfer, scale)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("which", nargs="*", default=list(BENCHMARKS), help=", ".join(BENCHMARKS))
    options = parser.parse_args()
    levels = load_levels(options.folder)
    for method in ("LEARNED", "PAPER"):  # load the kernels
        empty_scene(method)
        play(Blockout(assemble(levels, 500)), clicks=2)
    print(f"Blender {bpy.app.version_string}, {numba.get_num_threads()} threads")
    for name in options.which:
        BENCHMARKS[name](levels)


if __name__ == "__main__":
    main()
