"""Files saved in format version 1, which every later version must open. Never save them again."""

from pathlib import Path

import bpy

from blender_texassist import api
from tests.building import BLANK, HOUSE, box, guessed, material, reopen, shown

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


def test_a_version_1_style_is_a_source():
    blank = box(at=(50, 0, 0))
    api.transfer(STORED / "style-1.blend")
    assert shown(blank) == HOUSE
