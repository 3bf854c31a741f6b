"""Random runs of the layer and stretch operators: none may fail, or leave anything behind."""

import os
import random

import bpy
import pytest

from benchmarks.cloths import discs
from blender_texassist import api
from blender_texassist.blender_io.material_content import content
from blender_texassist.layers.spread.presets import PRESETS
from blender_texassist.operators.layers.stack import MASK_KINDS
from blender_texassist.properties.layers import SOURCE_KINDS
from tests.building import give, link, material, reopen, save, snapshot
from tests.layers.test_terrain import hills
from tests.looking import glowing, ground, picture
from tests.stretch.test_stretch import deform

MESHES = ("Bare", "Two", "Twin", "Smooth")


def build():
    mask = picture("Mask", discs(64, 2))
    scales = glowing("Scales", mask)
    ground(hills, 5, name="Bare", uvs=False)
    two = give(give(ground(hills, 5, at=(2, 0, 0), name="Two"), range(16), scales), [0, 15], "Road")
    twin = link("Twin", two.data, (4, 0, 0))
    twin.material_slots[2].link, twin.material_slots[2].material = "OBJECT", material("Gold")
    smooth = deform(give(ground(hills, 3, at=(0, 2, 0), name="Smooth"), [1], scales))
    smooth.modifiers.new("Subdivision", "SUBSURF")
    for name in MESHES:
        bpy.data.objects[name].texassist.stretch.mask = mask


def state():
    materials = {
        x.name: content(x) for x in bpy.data.materials if x.name in ("Scales", "Road", "Gold")
    }
    return snapshot(), materials, {x.name: x.modifiers.keys() for x in bpy.data.objects}


def act(rng, folder):
    ops, obj = bpy.ops.texassist, bpy.data.objects[rng.choice(MESHES)]
    for other in bpy.context.scene.objects:
        other.select_set(other == obj or (other.type == "MESH" and rng.random() < 0.2))
    bpy.context.view_layer.objects.active = obj
    settings = obj.texassist.stack and obj.texassist.stack.texassist
    choices = [
        ops.add_terrain,
        ops.fit_terrain,
        ops.remove_layers,
        ops.remove_stretch,
        lambda: ops.add_spread(preset=rng.choice(list(PRESETS))),
        lambda: ops.bake_stretch(frame_end=1),
        lambda: setattr(obj.texassist.stretch, "preview", rng.choice(["OFF", "TEXTURE", "AFTER"])),
        lambda: reopen(save(folder / "walk.blend")),
    ]
    if settings and settings.layers:
        settings.active_layer = rng.randrange(len(settings.layers))
        layer, mask = settings.active(), rng.choice(MASK_KINDS)[0]
        choices += [
            *(
                ops.add_layer,
                ops.remove_layer,
                ops.refresh_layers,
                ops.paint_layer,
                ops.paint_speed,
            ),
            lambda: ops.add_mask(kind=mask),
            lambda: ops.remove_mask(kind=mask),
            lambda: ops.move_layer(by=rng.choice([-1, 1])),
            lambda: ops.add_source(kind=rng.choice(SOURCE_KINDS)[0]),
            lambda: ops.remove_source(index=0),
            lambda: ops.add_front(holes=True),
            lambda: ops.bake(kinds={"SPLAT"}, size=8),
            lambda: setattr(layer, "material", material(rng.choice(["Scales", "Gold"]))),
            lambda: setattr(layer, "show", not layer.show),
            lambda: setattr(layer, "flows", not layer.flows),
            lambda: setattr(layer, "blend", rng.choice(["SHARE", "COVER"])),
            lambda: setattr(layer, "mapping", rng.choice(["OWN", "TOP", "TRIPLANAR"])),
        ]
    try:
        rng.choice(choices)()
    except RuntimeError as refusal:
        assert "Traceback" not in str(refusal)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEXASSIST_WALKS", 3))))
def test_whatever_was_done_comes_off_again(tmp_path, capfd, seed):
    build()
    reopen(save(tmp_path / "walk.blend"))
    before, rng = state(), random.Random(seed)
    for _ in range(40):
        act(rng, tmp_path)
    api.remove_stretch()
    api.remove_layers()
    assert "Traceback" not in capfd.readouterr().err
    assert state()[0] == before[0]
    assert state() == before
    assert not [
        x.name
        for x in bpy.data.materials
        if x.users and (x.texassist.is_stand_in or "edited" in x.name)
    ]
