"""Scores on scenes that are made of objects, through the public API, beside stock Blender's.

python -m benchmarks.scene_quality FOLDER [--artist gestures] [--form nameless] [--commit OLD] ...
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import bpy
import numpy as np

from blender_texassist import api
from blender_texassist.engine.arrays import Floats, Ints

from .baseline import export, run_with
from .calibration import Guesses, print_calibration
from .object_scenes import (
    ObjectScene,
    largest_right_selection,
    load_object_scene,
    patchy_share,
    scene_paths,
)
from .staging import FORMS, Stage, start_empty

ARTISTS = ("clicks", "gestures", "stock", "transfer")
CHECKPOINTS = (10, 25, 50)
PATCHY_AT = 25


def correct_mistakes(
    scene: ObjectScene, mend: Callable[[int, Ints], Ints], shown: Ints, seed: int
) -> Iterator[Ints]:
    """What is shown after each click. `mend` gets a wrong face and what is shown before."""
    rng = np.random.default_rng(seed)
    while True:
        odds = scene.weight * (shown != scene.material)
        if odds.any():
            shown = mend(int(rng.choice(len(odds), p=odds / odds.sum())), shown)
        yield shown


def with_stock_blender(scene: ObjectScene, seed: int) -> Iterator[Ints]:
    """The selection that mends the most is assigned, even if it paints over right faces."""

    def mend(face: int, shown: Ints) -> Ints:
        material = scene.material[face]
        gain = scene.weight * (1.0 * (scene.material == material) - (shown == scene.material))
        offered = (labels == labels[face] for labels in scene.selections)
        return np.where(max(offered, key=lambda chosen: gain @ chosen), material, shown)

    return correct_mistakes(scene, mend, np.full(len(scene.material), -1), seed)


def with_texassist(stage: Stage, seed: int, *, gestures: bool = False) -> Iterator[Ints]:
    scene = stage.scene

    def mend(face: int, _: Ints) -> Ints:
        offered = scene.selections if gestures else scene.selections[:1]
        chosen = largest_right_selection(offered, face, scene.material, scene.weight)
        stage.assign(chosen, scene.material[face])
        stage.confirm(chosen)
        api.propagate()
        return stage.shown()

    return correct_mistakes(scene, mend, stage.shown(), seed)


def _sample_guesses(stage: Stage, count: int, rng: np.random.Generator) -> Guesses:
    scene, guesses = stage.scene, []
    for face in rng.choice(len(scene.weight), count, p=scene.weight / scene.weight.sum()):
        for material, confidence in stage.ranked(face)[:1]:
            guesses.append((confidence, material == stage.materials[scene.material[face]]))
    return guesses


def click_scores(
    scene: ObjectScene, options: argparse.Namespace, seed: int, guesses: Guesses
) -> list[float]:
    """The share right at each of CHECKPOINTS, and the patchy share."""
    stage = None if options.artist == "stock" else Stage(scene, options.form)
    if stage is None:
        clicks = with_stock_blender(scene, seed)
    else:
        clicks = with_texassist(stage, seed, gestures=options.artist == "gestures")
    right, patchy = [], np.nan
    for click, shown in zip(range(1, CHECKPOINTS[-1] + 1), clicks, strict=False):
        if click in CHECKPOINTS:
            right.append(scene.right(shown))
            if stage is not None:
                guesses += _sample_guesses(stage, options.samples, np.random.default_rng(click))
        if click == PATCHY_AT:
            patchy = patchy_share(scene.owner, scene.material, shown)
    return [*right, patchy]


def transfer_scores(scene: ObjectScene, form: str, seed: int) -> list[float]:
    """From a file with a random half of the objects, finished, to a file with the others.

    Gives the share right, less the materials that the first half lacks, and the patchy share.
    """
    count = len(scene.object_names)
    in_source = np.random.default_rng(seed).permutation(count) < count / 2
    if in_source.all():
        return [np.nan, np.nan]
    source = Stage(scene.only(in_source), form)
    materials = np.unique(source.scene.material)
    for number in materials:
        source.assign(source.scene.material == number, number)
        if number == materials[0]:
            api.propagate()  # as an artist would, so that the placeholders are remembered
    source.confirm(np.ones(len(source.scene.material), np.bool_))
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=(path := f"{folder}/half.blend"), copy=True)
        target = Stage(scene.only(~in_source), form)
        bpy.data.batch_remove(target.materials)
        api.transfer([path])
    half, shown = target.scene, target.shown()
    weight = half.weight * np.isin(half.material, materials)
    right = weight @ (shown == half.material) / weight.sum() if weight.any() else np.nan
    return [right, patchy_share(half.owner, half.material, shown)]


def _print_row(name: str, shares: Floats) -> None:
    print(f"{name:12}" + "".join(f"{share:10.1%}" for share in shares), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has a subfolder for each field")
    parser.add_argument("--artist", choices=ARTISTS, default="clicks")
    parser.add_argument("--form", choices=FORMS, default="named")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--samples", type=int, default=0, help="guesses checked at a checkpoint")
    parser.add_argument("--commit", help="score the add-on as it was at this commit")
    options = parser.parse_args()
    if options.commit:
        print(run_with(export(options.commit), __spec__.name, *sys.argv[1:], "--commit="), end="")
        return

    start_empty()  # also for the stock artist: bpy can hang on exit if it never read a file
    heads = ["right"] if options.artist == "transfer" else [f"{x} clicks" for x in CHECKPOINTS]
    print(" " * 12 + "".join(f"{head:>10}" for head in (*heads, "patchy")))
    rows: dict[str, list[list[float]]] = {}
    guesses: Guesses = []
    for scene in map(load_object_scene, scene_paths(options.folder)):
        for seed in range(options.seeds):
            if options.artist == "transfer":
                scores = transfer_scores(scene, options.form, seed)
            else:
                scores = click_scores(scene, options, seed, guesses)
            rows.setdefault(scene.field, []).append(scores)
    means = {field: np.nanmean(scores, axis=0) for field, scores in rows.items()}
    for field, shares in (means | {"mean": np.nanmean(list(means.values()), axis=0)}).items():
        _print_row(field, shares)
    print_calibration(guesses)


if __name__ == "__main__":
    main()
