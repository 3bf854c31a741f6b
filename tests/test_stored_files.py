"""Files saved in format version 1, which every later version must open. Never save them again."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

from blender_texassist import api
from tests.building import (
    BLANK,
    HOUSE,
    box,
    drawn,
    guessed,
    material,
    move_slot,
    reopen,
    shown,
    slot_names,
)
from tests.layers.test_spread import assert_shows_front
from tests.looking import from_above, pixel_places
from tests.stretch.test_stretch import aspects

STORED = Path(__file__).with_name("stored")


def test_a_version_1_scene_opens_whole():
    objects = reopen(STORED / "scene-1.blend")
    settings, marked = bpy.context.scene.texassist, objects["Marked"]
    assert (settings.version, settings.gamma, material("Brick").texassist.tile_size) == (1, 0.25, 4)
    assert (guessed(objects["Model"]), guessed(objects["Guessed"])) == ([False] * 6, [True] * 6)
    assert api.propagate().changed == 0
    # Face 0 is ignored, face 1 frozen as Gold, and face 5 has rejected Tile.
    assert shown(marked) == [None, "Gold", "Brick", "Brick", "Tile", "Brick"]
    assert shown(objects["Ignored"]) == BLANK
    api.clear_guesses()
    assert (shown(objects["Guessed"]), shown(objects["Model"])) == (["Grey"] * 6, HOUSE)
    assert not objects["Guessed"].data.uv_layers


def test_a_version_1_scene_loses_the_slots_that_live_mode_doubled():
    objects = reopen(STORED / "live-1.blend")
    wall, blockout = objects["Wall"], objects["Blockout"]
    assert slot_names(wall).count("Brick") == 2
    examples = [name for name, guess in zip(shown(wall), guessed(wall), strict=True) if not guess]
    move_slot(blockout, 0, "DOWN")
    api.propagate()
    assert sorted(slot_names(wall)) == sorted(set(drawn(wall)))
    assert set(slot_names(blockout)) == {"Grey", *shown(blockout)}
    api.clear_guesses()
    assert list(filter(None, shown(wall))) == examples
    assert (shown(blockout), slot_names(blockout)) == (["Grey"] * 6, ["Grey"])


def test_a_version_1_style_is_a_source():
    blank = box(at=(50, 0, 0))
    api.transfer(STORED / "style-1.blend")
    assert shown(blank) == HOUSE


def test_version_1_layers_fields_and_offsets_render_and_stay_editable(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    objects = reopen(tmp_path / "surfaces-1.blend")
    x, y = pixel_places()
    for _ in ("as saved", "made again"):
        land, yard = (from_above(tmp_path, centre=(at, 0)) for at in (0, 5))
        assert land[y < 0, 1] == pytest.approx((x[y < 0] + 0.5).clip(0, 1), abs=0.005)
        assert land[y > 0.5, 0].min() > 0.99  # painted
        assert_shows_front(yard[..., 2], np.hypot(x, y), 0.5)
        assert aspects(tmp_path, 3, centre=(10, 0)).mean() < 1.03
        api.refresh_layers()
        api.compensate_stretch(objects["Skin"], objects["Skin"].texassist.stretch.mask, [3])
    assert (api.remove_layers(), api.remove_stretch()) == (2, 1)
    assert [shown(objects[x])[0] for x in ("Land", "Yard", "Skin")] == [None, "R", "Scales"]


def test_layers_from_a_later_version_are_refused():
    land = reopen(STORED / "surfaces-1.blend")["Land"]
    land.texassist.stack.texassist.version += 1
    with pytest.raises(api.TexAssistError, match="newer TexAssist"):
        api.refresh_layers([land])
