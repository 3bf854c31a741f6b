"""Training scenes: each level several times over, through the product's own analysis."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.levels import Level, load_level
from blender_texassist.engine.arrays import Floats, Ints
from blender_texassist.engine.assign.layout import Layout, Soup, lay_out
from blender_texassist.engine.assign.learned.descriptors import Descriptors, describe
from blender_texassist.engine.assign.ranking import Examples
from blender_texassist.engine.assign.scale import shared_unit
from blender_texassist.engine.geometry.rays import EmbreeCaster
from blender_texassist.engine.progress import drain

from .variants import Rule, cut_out

# Never read here. buildings_pack_3 holds the buildings that transfer is measured on.
UNSEEN_KITS = (
    "buildings_pack_3",
    "modular_medieval_buildings_pack",
    "platformer_game_pack",
    "street_pack",
)
# For tuning: levels with no near copy among the rest, and two kits.
VALIDATION = (
    *("aggressor", "blitzkrieg3", "czest1tourney", "delta", "mlca1", "oa_dm2", "oa_dm5"),
    *("oa_shine", "oacmpdm3", "oacmpdm7", "pul1ctf", "sleekgrinder", "slimefac", "suspended"),
    *("modular_sci_fi", "rpg_items_pack"),
)


_REMAKES = ("am_galmevish", "am_lava", "hydronex", "island", "oa_bases3", "oa_ctf2", "ps37ctf")


def family(name: str) -> str:
    """Versions of one level share a family."""
    return next((stem for stem in _REMAKES if name.startswith(stem)), name)


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    is_kit: bool
    form: str  # "given", "bare", "rescaled" or "cut"
    descriptors: Descriptors
    centre: Floats  # (S, 3)
    clicks: csr_array  # (clickable surfaces, S) the area that each click covers of each surface
    click_truth: Ints
    materials: int
    partner: "Sample | None" = None  # another scene with the same materials, analysed apart

    @property
    def area(self) -> Floats:
        return self.descriptors.area

    @cached_property
    def truth(self) -> Ints:
        """(S,) the material of the click that covers most of each surface."""
        cover, truth = self.clicks.tocoo(), np.zeros(len(self.area), np.int64)
        order = np.argsort(cover.data)
        truth[cover.col[order]] = self.click_truth[cover.row[order]]
        return truth

    def examples(self, clicked: Ints) -> Examples:
        covered = self.clicks[clicked].tocoo()
        pair = (
            covered.col.astype(np.int64) * self.materials + self.click_truth[clicked][covered.row]
        )
        pairs, which = np.unique(pair, return_inverse=True)
        return Examples(
            pairs // self.materials, pairs % self.materials, np.bincount(which, covered.data)
        )

    def truthfully(self, surfaces: Ints) -> Examples:
        surfaces = np.unique(surfaces)
        return Examples(surfaces, self.truth[surfaces], self.area[surfaces])


def _lay_out(level: Level, *, bare: bool) -> Layout:
    count = len(level.triangles)
    given = np.full(count, -1) if bare else level.surface
    soup = Soup(level.corners, np.arange(count), np.zeros(count, np.int32), given)
    return drain(lay_out(soup, EmbreeCaster))


def _sample(level: Level, layout: Layout, is_kit: bool, form: str) -> Sample:
    click = np.unique(level.surface[layout.face], return_inverse=True)[1]
    click_truth = np.zeros(click.max() + 1, np.int64)
    click_truth[click] = level.material[layout.face]
    descriptors = drain(describe(layout, EmbreeCaster))
    centre = layout.extent.centre @ layout.turn.T
    clicks = csr_array((layout.shell.area, (click, layout.shell.surface)))
    return Sample(
        level.name,
        is_kit,
        form,
        descriptors,
        centre,
        clicks,
        click_truth,
        int(click_truth.max()) + 1,
    )


def _cut_pair(level: Level, models: Ints | None, rng: np.random.Generator) -> list[Sample]:
    """A small scene with a partner; nothing if either came out too small or of one material."""
    bare, pair, layouts = rng.random() < 0.5, [], []
    for _ in range(2):
        if models is None:
            cut = cut_out(level, level.surface, int(np.exp(rng.uniform(1.8, 6.5))), rng)
        else:
            cut = cut_out(level, models, int(rng.integers(1, 5)), rng)
        layouts.append(layout := _lay_out(cut, bare=bare))
        if layout.count < 6:
            return []
        pair.append(
            _sample(
                cut, layout.with_unit(shared_unit(layout, layouts[0])), models is not None, "cut"
            )
        )
    truths = [sample.click_truth for sample in pair]
    if rng.random() < 0.6:
        rule = Rule(pair[0].descriptors, rng)
        truths = [
            rule.deal(x.descriptors.traits[x.clicks.argmax(axis=1)], x.click_truth) for x in pair
        ]
    materials = np.unique(np.concatenate(truths))
    partner, sample = (
        replace(x, click_truth=np.searchsorted(materials, truth), materials=len(materials))
        for x, truth in zip(pair, truths, strict=True)
    )
    return [replace(sample, partner=partner)] if len(np.unique(sample.truth)) > 1 else []


def _samples_of(level: Level, is_kit: bool, rng: np.random.Generator) -> list[Sample]:
    layout = _lay_out(level, bare=False)
    # The unit is a guess from the scene, and need not be a good one.
    rescaled = layout.with_unit(layout.unit * np.exp(rng.choice([-1, 1]) * rng.uniform(0.25, 0.7)))
    samples = [
        _sample(level, layout, is_kit, "given"),
        _sample(level, rescaled, is_kit, "rescaled"),
    ]
    models = None
    if is_kit:
        models = np.zeros(len(level.triangles), np.int64)
        models[layout.face] = samples[0].descriptors.regions.assembly[layout.shell.surface]
    else:
        samples.append(_sample(level, _lay_out(level, bare=True), is_kit, "bare"))
    return samples + [x for _ in range(50 if is_kit else 6) for x in _cut_pair(level, models, rng)]


def load_samples(folder: Path, rng: np.random.Generator) -> list[Sample]:
    """From the train/ and kits/ subfolders alone."""
    paths = [path for part in ("train", "kits") for path in sorted((folder / part).glob("*.npz"))]
    if not paths:
        raise SystemExit(f"There are no levels in {folder / 'train'}.")
    return [
        sample
        for path in paths
        if path.stem not in UNSEEN_KITS
        for sample in _samples_of(load_level(path), path.parent.name == "kits", rng)
    ]
