"""Random work under Live, with what Blender draws checked after every step."""

import random

import bpy
import pytest

from blender_texassist import api
from blender_texassist.materials.current import forget_sessions
from tests.building import box, edit, material, press_assign, shown
from tests.walking import CHANGES, check_what_is_drawn, examples, meshes


@pytest.mark.parametrize("seed", range(4))
def test_examples_stay_and_what_is_drawn_is_what_was_given(settings, seed):
    rng = random.Random(seed)
    palette = [material(name) for name in ("Brick", "Tile", "Gold")]
    grey = material("Grey")
    grey.texassist.role = "PLACEHOLDER"
    for number in range(6):
        obj = box(at=(4 * number, 0, 0), size=(2, 2, 1 + number))
        if number % 2:
            obj.data.materials.append(grey)
    settings.live = True
    bpy.context.view_layer.update()
    expected, done = {}, []
    for _ in range(25):
        obj = rng.choice(meshes())
        kind = rng.choice([*CHANGES, "assign", "assign", "apply", "apply"]) if expected else "apply"
        done.append((kind, obj.name))
        if kind in CHANGES:
            CHANGES[kind](obj, rng)
        else:
            face, given = rng.choice(obj.data.polygons), rng.choice(palette)
            if kind == "assign" and shown(obj)[face.index] == given.name:
                continue  # from a script, that Assign leaves no trace
            expected[(obj.matrix_world @ face.center).to_tuple(3)] = given
            edit(obj, faces=[face.index])
            if kind == "assign":
                press_assign(obj, given.name)
            else:
                bpy.ops.texassist.apply_material(material=given.name)
            bpy.ops.object.mode_set(mode="OBJECT")
        bpy.context.view_layer.update()
        assert examples() == expected, done
        check_what_is_drawn()
    forget_sessions()
    assert api.propagate().changed == 0
    api.clear_guesses()
    # The boxes stand 4 apart, and every second one began with the placeholder.
    for obj in meshes():
        for face, name in zip(obj.data.polygons, shown(obj), strict=True):
            place = (obj.matrix_world @ face.center).to_tuple(3)
            had = expected.get(place) or (grey if round(place[0] / 4) % 2 else None)
            assert name == (had and had.name), done
