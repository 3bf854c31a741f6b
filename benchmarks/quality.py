"""Click and half-to-half scores on any folder of levels, through the public API.

python -m benchmarks.quality FOLDER [--method PAPER] [--bare] [--artist questions] ...
"""

import argparse
import resource
import time
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import numpy as np

from blender_texassist import api
from blender_texassist.engine.arrays import Bools
from blender_texassist.properties.preferences import preferences

from .calibration import print_calibration
from .levels import Level, load_levels
from .scenes import FORMS, Blockout, empty_scene

CHECKPOINTS = (10, 25, 50, 100)
ARTISTS = ("mistakes", "questions", "random")


@dataclass
class Run:
    right: list[float] = field(default_factory=list)  # share of the area, after each click
    seconds: list[float] = field(default_factory=list)
    sampled: list[tuple[float, bool]] = field(default_factory=list)  # confidence, and if right


def _next_click(
    scene: Blockout, artist: str, clicked: Bools, rng: np.random.Generator
) -> Bools | None:
    level = scene.level
    if artist == "questions":
        question = api.next_question()
        return None if question is None else np.equal(level.surface, level.surface[question[1][0]])
    wanted = (~scene.right() if artist == "mistakes" else ~clicked) & (level.area > 0)
    return level.draw(wanted, rng) if wanted.any() else None


def play(
    scene: Blockout, artist: str = "mistakes", seed: int = 0, clicks: int = 100, samples: int = 0
) -> Run:
    """`samples` guesses, drawn by area, are checked against their confidence at each checkpoint."""
    level, run, rng = scene.level, Run(), np.random.default_rng(seed)
    clicked = np.zeros(len(level.area), np.bool_)
    for click in range(1, clicks + 1):
        if (faces := _next_click(scene, artist, clicked, rng)) is not None:
            clicked |= faces
            scene.assign(faces)
            if artist != "mistakes":  # an answer may be that the guess was right
                api.confirm([scene.obj], np.flatnonzero(faces).tolist())
            start = time.perf_counter()
            api.propagate()
            run.seconds.append(time.perf_counter() - start)
        run.right.append(level.share(scene.right()))
        if samples and click in CHECKPOINTS and (odds := level.area * ~clicked).any():
            for face in np.random.default_rng(click).choice(
                len(odds), samples, p=odds / odds.sum()
            ):
                for material, confidence in api.rank(scene.obj, int(face))[:1]:
                    run.sampled.append(
                        (confidence, material == scene.materials[level.material[face]])
                    )
    return run


def half_to_half(scene: Blockout, samples: int = 400) -> tuple[float, float]:
    """The share of area whose first choice is right; and, from a sample, one of the first three."""
    level = scene.level
    lower = level.lower_half()
    scene.assign(lower)
    api.propagate()
    scored = ~lower & np.isin(level.material, level.material[lower])
    first = level.share(scene.right(), scored)
    missed = np.cumsum(level.area * (scored & ~scene.right()))
    faces = np.searchsorted(missed, (np.arange(samples) + 0.5) / samples * missed[-1])
    distinct, counts = np.unique(faces, return_counts=True)
    saved = [
        scene.materials[level.material[face]] in [m for m, _ in api.rank(scene.obj, face)[:3]]
        for face in distinct.tolist()
    ]
    return first, first + (1.0 - first) * float(np.average(saved, weights=counts))


def _measure(
    level: Level, options: argparse.Namespace, sampled: list[tuple[float, bool]]
) -> list[float]:
    def blockout() -> Blockout:
        empty_scene(options.method)
        preferences().rays = options.rays
        return Blockout(level, given_surfaces=not options.bare, form=options.form)

    runs, scene = [], blockout()
    start = time.perf_counter()
    surfaces = api.analyze()
    analysis = time.perf_counter() - start
    halves = half_to_half(scene)
    for seed in range(options.seeds):
        runs.append(play(blockout(), options.artist, seed, samples=options.samples))
        sampled += runs[-1].sampled
    right = np.mean([run.right for run in runs], axis=0)[np.subtract(CHECKPOINTS, 1)]
    click = float(np.median([seconds for run in runs for seconds in run.seconds]))
    return [
        *(100 * right),
        *(100 * share for share in halves),
        surfaces,
        1e3 * analysis,
        1e3 * click,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="LEVEL", help="names of the levels to use")
    parser.add_argument("--method", choices=("LEARNED", "PAPER"), default="LEARNED")
    parser.add_argument("--rays", choices=("EMBREE", "BVHTREE"), default="EMBREE", help="for PAPER")
    parser.add_argument("--bare", action="store_true", help="give no texassist_surface attribute")
    parser.add_argument(
        "--artist", choices=ARTISTS, default="mistakes", help="what is clicked next"
    )
    parser.add_argument("--form", choices=("clean", *FORMS), default="clean")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument(
        "--samples", type=int, default=0, help="guesses a checkpoint, for calibration"
    )
    options = parser.parse_args()
    levels = [x for x in load_levels(options.folder) if not options.only or x.name in options.only]

    empty_scene(options.method)
    play(Blockout(levels[0], given_surfaces=not options.bare), clicks=2)  # load the kernels
    heads = (
        *(f"{n} clicks" for n in CHECKPOINTS),
        "half 1st",
        "half top3",
        "surfaces",
        "analyse ms",
        "click ms",
    )
    print(f"{'Blender ' + bpy.app.version_string:32}" + "".join(f"{head:>11}" for head in heads))
    sampled: list[tuple[float, bool]] = []
    rows = []
    for level in levels:
        rows.append(_measure(level, options, sampled))
        print(f"{level.name:32}" + "".join(f"{value:11.1f}" for value in rows[-1]), flush=True)
    print(f"{'mean':32}" + "".join(f"{value:11.1f}" for value in np.mean(rows, axis=0)))
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    print_calibration(sampled)


if __name__ == "__main__":
    main()
