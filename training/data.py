"""Reading the training scenes, each in several forms."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.levels import Level, load_level
from benchmarks.object_scenes import ObjectScene, load_object_scene, scene_paths
from blender_texassist.engine.arrays import Ints
from blender_texassist.engine.assign.cues import Cues
from blender_texassist.engine.assign.layout import Layout, Soup, lay_out
from blender_texassist.engine.assign.learned.description.descriptors import describe
from blender_texassist.engine.assign.learned.description.parts import describe_parts
from blender_texassist.engine.assign.scale import shared_unit
from blender_texassist.engine.geometry.groups import intersected, renumbered
from blender_texassist.engine.progress import drain

from . import cue_forms
from .blockouts import generate_blockout
from .samples import KITS, LEVELS, Pieces, Sample
from .variants import Rule, cut_out, some_objects

# Never read here. buildings_pack_3 holds the buildings that transfer is measured on.
UNSEEN_KITS = (
    "buildings_pack_3",
    "modular_medieval_buildings_pack",
    "platformer_game_pack",
    "street_pack",
)
_REMAKES = (
    *("am_galmevish", "am_lava", "hydronex", "island", "oa_bases3", "oa_ctf2", "ps37ctf"),
    *("ifc_postle", "ifc_openingdesign", "kicad", "robot_kit"),
)
_SHARE_MODELS = ("interior_kitchen", "blendswap_01", "blendswap_05", "blendswap_15")
# How many smaller scenes are cut from each. The fields with few scenes get more.
_CUTS = {"buildings": 4, "machines": 5, "vehicles": 2, "kits": 3, "rooms": 2}
_BLOCKOUTS = 900


def family(name: str) -> str:
    """Scenes that share models or a maker's habits share a family."""
    if name in _SHARE_MODELS:
        return _SHARE_MODELS[0]
    return next((stem for stem in _REMAKES if name.startswith(stem)), name)


def lay_out_level(level: Level, *, bare: bool) -> Layout:
    count = len(level.triangles)
    given = np.full(count, -1) if bare else level.surface
    soup = Soup(level.corners, np.arange(count), np.zeros(count, np.int32), given)
    if isinstance(level, ObjectScene):
        soup = replace(
            soup, owner=level.owner, names=cue_forms.as_blender_names(level.object_names)
        )
    return drain(lay_out(soup))


def _sample(level: Level, layout: Layout, field: str, form: str) -> Sample:
    _, first, piece = np.unique(level.surface[layout.face], True, True)
    triangle = layout.face[first]
    cover = csr_array((layout.shell.area, (piece, layout.shell.surface)))
    weight = cover.sum(axis=1)
    selections: list[Ints] = [np.arange(len(first))]
    if isinstance(level, ObjectScene):
        weight, selections = np.sqrt(weight), [labels[triangle] for labels in level.selections]
    pieces = Pieces(cover, renumbered(level.material[triangle]), weight, selections)
    descriptors = drain(describe(layout))
    parts = describe_parts(descriptors, layout.cues)
    return Sample(family(level.name), field, form, descriptors, parts, pieces)


def _with_cues(sample: Sample, cues: Cues, form: str) -> Sample:
    return replace(sample, parts=describe_parts(sample.descriptors, cues), form=form)


def _with_placeholders(sample: Sample, cues: Cues, rng: np.random.Generator) -> Sample:
    cues = cue_forms.imported(cues, sample.truth, rng)
    if rng.random() < 0.5:
        # An Assign before TexAssist has seen the scene leaves no trace of the placeholder.
        first = rng.choice(len(weight := sample.pieces.weight), p=weight / weight.sum())
        cues.placeholder[sample.pieces.cover[[first]].indices] = 0
        sample = replace(sample, first_click=int(first))
    return _with_cues(sample, cues, "placeholders")


def _rescaled(layout: Layout, rng: np.random.Generator) -> Layout:
    """The unit is a guess from the scene, and need not be a good one."""
    return layout.with_unit(layout.unit * np.exp(rng.choice([-1, 1]) * rng.uniform(0.25, 0.7)))


def _as_objects(sample: Sample, cues: Cues, rng: np.random.Generator) -> Sample:
    """A level or kit as an artist may have divided it, with no regard for materials."""
    cells = np.floor(sample.plan / np.ptp(sample.plan).clip(1e-3) * rng.uniform(2, 20))
    ways = (sample.descriptors.regions.assembly, cues.part, intersected(*cells.T))
    odds = (0.3, 0.3, 0.4) if sample.field == LEVELS and sample.is_whole else (0.5, 0.5, 0.0)
    return _with_cues(sample, cue_forms.separated(cues, ways[rng.choice(3, p=odds)]), sample.form)


def _cut_pair(level: Level, models: Ints | None, rng: np.random.Generator) -> list[Sample]:
    """A small scene with a partner; nothing if either came out too small or of one material."""
    bare, in_objects = rng.random(2) < 0.5
    pair, layouts, truths = [], [], []
    for _ in range(2):
        if models is None:
            cut = cut_out(level, level.surface, int(np.exp(rng.uniform(1.8, 6.5))), rng)
        else:
            cut = cut_out(level, models, int(rng.integers(1, 5)), rng)
        layouts.append(layout := lay_out_level(cut, bare=bare))
        if layout.count < 6:
            return []
        layout = layout.with_unit(shared_unit(layout, layouts[0]))
        sample = replace(
            _sample(cut, layout, LEVELS if models is None else KITS, "cut"), is_whole=False
        )
        pair.append(_as_objects(sample, layout.cues, rng) if in_objects else sample)
        truths.append(np.unique(cut.material[layout.face])[sample.pieces.truth])
    if rng.random() < 0.6:
        rule = Rule(pair[0].descriptors, rng)
        traits = (x.descriptors.traits[x.pieces.cover.argmax(axis=1)] for x in pair)
        truths = list(map(rule.deal, traits, truths))
    materials = np.unique(np.concatenate(truths))
    partner, sample = (
        replace(x, pieces=replace(x.pieces, truth=np.searchsorted(materials, truth)))
        for x, truth in zip(pair, truths, strict=True)
    )
    return [replace(sample, partner=partner)] if len(np.unique(sample.truth)) > 1 else []


def _kit_as_scene(kit: Level, models: Ints) -> ObjectScene:
    names = ("Object",) * (int(models.max()) + 1)
    return ObjectScene(
        kit.name, kit.vertices, kit.triangles, kit.surface, kit.material, models, names, "kits"
    )


def level_samples(level: Level, field: str, rng: np.random.Generator) -> list[Sample]:
    layout, bare = lay_out_level(level, bare=False), lay_out_level(level, bare=True)
    rescaled = _rescaled(layout if rng.random() < 0.5 else bare, rng)
    odd = _sample(level, rescaled, field, "rescaled")
    if field == KITS or rng.random() < 0.4:
        odd = _as_objects(odd, rescaled.cues, rng)
    samples = [_sample(level, layout, field, "given"), _sample(level, bare, field, "bare"), odd]
    models = None
    if field == KITS:
        models = np.zeros(len(level.triangles), np.int64)
        models[layout.face] = samples[0].descriptors.regions.assembly[layout.shell.surface]
        samples += scene_samples(_kit_as_scene(level, renumbered(models)), rng)
    cuts = 40 if field == KITS else 4
    return samples + [x for _ in range(cuts) for x in _cut_pair(level, models, rng)]


def scene_samples(scene: ObjectScene, rng: np.random.Generator) -> list[Sample]:
    layout = lay_out_level(scene, bare=True)
    named, cues = _sample(scene, layout, scene.field, "named"), layout.cues
    samples = [
        named,
        _with_cues(named, cue_forms.nameless(cues, rng), "nameless"),
        _with_cues(named, cue_forms.joined(cues), "joined"),
        _with_placeholders(named, cues, rng),
    ]
    for _ in range(_CUTS.get(scene.field, 2)):
        cut = some_objects(scene, rng)
        layout = lay_out_level(cut, bare=True)
        if layout.count < 20 or np.ptp(cut.material) == 0:
            continue
        layout = _rescaled(layout, rng) if rng.random() < 0.6 else layout
        named = replace(_sample(cut, layout, scene.field, "named"), is_whole=False)
        cues = cue_forms.nameless(layout.cues, rng)
        samples += [named, _with_cues(named, cues, "nameless")]
        samples.append(_with_placeholders(named, cues if rng.random() < 0.4 else layout.cues, rng))
    return samples


def blockout_samples(count: int, rng: np.random.Generator) -> list[Sample]:
    samples = []
    for scene in (generate_blockout(number, rng) for number in range(count)):
        if np.ptp(scene.material):
            layout = lay_out_level(scene, bare=True)
            named = replace(_sample(scene, layout, scene.field, "named"), is_whole=False)
            has_colours = rng.random() < 0.15
            samples.append(_with_placeholders(named, layout.cues, rng) if has_colours else named)
    return samples


def load_samples(levels: Path, scenes: Path, rng: np.random.Generator) -> list[Sample]:
    """From the subfolders train/ and kits/ of `levels`, and train/ of `scenes`, alone."""
    samples = []
    for folder, field in (("train", LEVELS), ("kits", KITS)):
        if not (paths := sorted((levels / folder).glob("*.npz"))):
            raise SystemExit(f"There are no levels in {levels / folder}.")
        for path in paths:
            if path.stem not in UNSEEN_KITS:
                samples += level_samples(load_level(path), field, rng)
    for path in scene_paths(scenes / "train"):
        samples += scene_samples(load_object_scene(path), rng)
    return samples + blockout_samples(_BLOCKOUTS, rng)
