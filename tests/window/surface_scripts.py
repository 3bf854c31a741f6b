"""Terrain, spread and stretch in the window."""

import os

import bpy
import numpy as np

from tests.building import box, shown
from tests.looking import from_above, glowing, ground, picture, primaries
from tests.window.driver import (
    FOLDER,
    in_view,
    look,
    move_to,
    operate,
    part,
    press,
    press_button,
    screenshot,
    settle,
    show_tab,
    state_of,
    undo,
    until,
)


def alone(make, tool):
    """Returns the name of the object, since undo leaves references dead."""
    with in_view():
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.scene.texassist.live = False
    bpy.data.batch_remove(
        [*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.node_groups]
    )
    obj = bpy.context.view_layer.objects.active = make()
    obj.select_set(True)
    # EEVEE in software takes many seconds for each shader.
    bpy.context.scene.render.engine = (
        "BLENDER_EEVEE" if os.environ.get("TEXASSIST_EEVEE") else "BLENDER_WORKBENCH"
    )
    look((0.4, 0, 0), (0.4, -3, 3.5))
    yield from show_tab(tool)
    yield from move_to((0, 0, 0))
    operate("ed.undo_push")
    return obj.name


def button(name, seconds=200, **properties):
    press_button(name, **properties)
    yield from settle(seconds)


def hills(x, y):
    return 0.3 * np.sin(3 * x + 0.4) * np.cos(2.3 * y)


def terrain_is_one_undo_step_and_its_panel_draws():
    name = yield from alone(lambda: ground(hills), "LAYERS")
    operate("object.editmode_toggle")
    yield from button("add_terrain")
    assert shown(bpy.data.objects[name])[0] == "Terrain"
    for kind in ("Facing", "Curvature"):
        yield from button("add_mask", kind=kind)
    yield from screenshot("terrain")
    for _ in range(3):
        yield from undo()
    assert shown(bpy.data.objects[name])[0] is None
    yield from undo(redo=True)
    assert shown(bpy.data.objects[name])[0] == "Terrain"
    yield from button("bake", directory=str(FOLDER / "bakes"), size=64, kinds={"COLOR", "SPLAT"})
    assert len(list(FOLDER.glob("bakes/*.png"))) == 2
    yield from button("paint_layer")
    assert bpy.context.mode == "PAINT_VERTEX"


def a_dragged_source_is_followed_and_then_solved_precisely():
    name = yield from alone(lambda: ground(count=9), "LAYERS")
    bpy.context.scene.cursor.location = (0, 0, 0)
    yield from button("add_spread", preset="RUST")
    yield from screenshot("spread")
    bpy.data.node_groups["Spread"].texassist.fields[
        0
    ].show_isolines = True  # so all of it is solved

    def field():
        return bpy.data.objects[name].texassist.stack.texassist.fields[0]

    def error():
        """Of the vertices, and of the largest distance in the image."""
        obj, source = bpy.data.objects[name], field().sources[0].object.matrix_world.translation
        expected = np.array([(vertex.co.xy - source.xy).length for vertex in obj.data.vertices])
        found = [x.value for x in obj.data.attributes[f"texassist_distance_{field().number}"].data]
        return max(
            np.abs(found - expected).max(),
            abs(max(field().image.pixels[:][3::4]) - expected.max()) - 0.04,
        )

    yield from move_to((0, 0, 0))
    yield from press("G")
    yield from press("Z", shift=True)
    for x in (0.2, 0.4, 0.6):
        yield from move_to((x, 0.1, 0))
        yield from until(lambda x=x: abs(bpy.data.objects["Source"].location.x - x) < 0.08)
        yield from until(lambda: error() < 0.02)
        assert field().solved_for == ""  # the live solver's
    yield from press("LEFTMOUSE")
    yield from settle()
    assert field().solved_for
    assert error() < 0.003
    yield from undo()
    assert bpy.data.objects["Source"].location.x == 0
    assert error() < 0.003
    yield from undo(redo=True)
    assert error() < 0.003
    operate("object.delete")
    yield from settle()
    assert "not in the scene" in field().problem
    yield from screenshot("no_source")


def spotted_sheet():
    y, x = (np.mgrid[:256, :256] + 0.5) / 64 % 1 - 0.5
    obj, mask = ground(count=9), picture("Discs", 1.0 * (np.hypot(x, y) < 0.3))
    obj.data.materials.append(glowing("Scales", mask))
    obj.shape_key_add()
    for point in obj.shape_key_add().data:
        point.co.x *= 1.5
    obj.data.shape_keys.key_blocks[1].value = 0.0
    obj.texassist.stretch.mask = mask
    return obj


def the_stretch_preview_follows_a_pose_and_a_bake_can_be_stopped():
    name = yield from alone(spotted_sheet, "STRETCH")
    previews, obj = state_of("stretch.watcher", "Previews"), bpy.data.objects[name]
    obj.texassist.stretch.preview = "AFTER"
    yield from settle(200)
    obj.data.shape_keys.key_blocks[1].value = 1.0
    yield from until(lambda: previews.strains[obj.session_uid][0] > 0.49)
    assert previews.strains[obj.session_uid][1] < 0.005
    yield from screenshot("stretch")
    obj.texassist.stretch.preview = "OFF"
    yield from settle()
    press_button("bake_stretch", frame_end=5000, directory=str(FOLDER / "stretch"))
    yield from until(lambda: len(list(FOLDER.glob("stretch/*.exr"))) > 3)
    yield from press("ESC")
    yield from settle()
    assert (shown(obj)[0], bpy.context.scene.frame_current) == ("Scales", 1)
    yield from button("bake_stretch", frame_end=3, directory=str(FOLDER / "stretch"))
    assert shown(obj)[0] == "Scales + Rigid"


def eevee_renders_as_cycles_does():
    """One picture of all three tools: every mask, a front in an image, and offsets."""
    name = yield from alone(spotted_sheet, "STRETCH")
    api, sheet, (red, green, blue) = part("api"), bpy.data.objects[name], primaries()
    sheet.data.shape_keys.key_blocks[1].value, sheet.location.y = 1.0, 1
    land, crate = ground(hills, size=1.9, at=(-1, -1, 0)), box(at=(1, -1, 0), size=(1.9, 1.9, 1))
    crate.data.materials.append(blue)
    with in_view():
        api.compensate_stretch(sheet, sheet.texassist.stretch.mask, [1], folder=FOLDER / "eevee")
        layers = [
            api.TerrainLayer(red, (-1, -0.2, 0.1), noise=0.4),
            api.TerrainLayer(green, (-0.2, 0.1, 1), facing=(0, 0, 1), curvature=(-0.5, 1)),
            api.TerrainLayer(blue, slope=(35, 90), cover=True),
        ]
        api.add_terrain([land], layers)
        api.add_spread([crate], [(1, -1, 1)], red, reach=0.6)
        cycles, eevee = (from_above(FOLDER, 4, 128, engine=x) for x in ("CYCLES", "BLENDER_EEVEE"))
    assert cycles.std(axis=(0, 1)).min() > 0.2
    assert np.quantile(np.abs(cycles - eevee).max(axis=-1), 0.95) < 0.05
    assert np.abs(cycles - eevee).mean() < 0.01
