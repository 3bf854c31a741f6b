"""One job through all four tools, from Blender's start-up file, in the order that the docs give."""

import os

import bpy
import numpy as np

from tests.building import edit, material, press_assign, shown
from tests.looking import picture
from tests.window.driver import (
    FOLDER,
    in_view,
    look,
    move_to,
    operate,
    press,
    screenshot,
    settle,
    show_tab,
    until,
)
from tests.window.surface_scripts import button


def new_file():
    operate("wm.read_homefile", use_factory_startup=True)
    yield
    if not os.environ.get("TEXASSIST_EEVEE"):
        bpy.context.scene.render.engine = "BLENDER_WORKBENCH"
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    look((0, 0, 1), (11, -15, 8))
    yield from show_tab()
    yield from move_to((0, 0, 0))


def add(primitive, name, **properties):
    operate(f"mesh.primitive_{primitive}_add", **properties)
    bpy.context.view_layer.objects.active.name = name
    return bpy.data.objects[name]


def blockout(places):
    return [add("cube", f"Hut {x}", location=(x, y, 1.2), scale=(1.3, 1, 1.2)) for x, y in places]


def a_whole_job():
    yield from new_file()
    huts = blockout([(0, 0), (4, 1), (-4, 2)])
    material("Plaster", (0.7, 0.6, 0.45)), material("Slate", (0.1, 0.12, 0.2))
    huts[0].data.materials.append(None)
    for faces, name in (([0, 1], "Plaster"), ([5], "Slate")):
        with in_view():
            edit(huts[0], faces=faces)
            press_assign(huts[0], name)
    operate("object.editmode_toggle")
    yield from button("propagate")
    assert shown(huts[1])[5] == "Slate"
    yield from button("save_style", filepath=str(FOLDER / "village style.blend"))

    yield from new_file()
    blockout([(-3, -1), (1, 2)])
    yield from button("transfer", filepath=str(FOLDER / "village style.blend"))
    assert shown(bpy.data.objects["Hut 1"])[::5] == ["Plaster", "Slate"]

    land = add("grid", "Land", size=40, x_subdivisions=80, y_subdivisions=80)
    for vertex in land.data.vertices:
        x, y, _ = vertex.co
        vertex.co.z = max(np.hypot(x, y + 5) - 11, 0) * (0.4 + 0.2 * np.sin(x / 2) * np.cos(y / 3))
    operate("object.shade_smooth")
    yield from show_tab("LAYERS")
    yield from button("add_terrain")
    yield from screenshot("job_terrain")

    hut = bpy.context.view_layer.objects.active = bpy.data.objects["Hut -3"]
    land.select_set(False), hut.select_set(True)
    bpy.context.scene.cursor.location = (-1.7, -2, 0.3)
    yield from button("add_spread", preset="MOSS")
    assert shown(hut)[::5] == ["Plaster + Spread", "Slate + Spread"]
    yield from screenshot("job_moss")

    creature = add("uv_sphere", "Creature", location=(3, -3, 1))
    operate("object.shade_smooth")
    y, x = (np.mgrid[:512, :512] + 0.5) / np.reshape((64, 32), (2, 1, 1)) % 1 - 0.5
    mask, skin = picture("Scales", 1.0 * (np.hypot(x, y) < 0.3)), material("Skin", (0, 0, 0))
    texture = skin.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = creature.texassist.stretch.mask = mask
    skin.node_tree.links.new(texture.outputs[0], skin.node_tree.nodes["Principled BSDF"].inputs[0])
    creature.data.materials.append(skin)
    operate("object.modifier_add", type="SIMPLE_DEFORM")
    creature.modifiers[0].deform_method, creature.modifiers[0].deform_axis = "STRETCH", "Z"
    creature.modifiers[0].factor, bpy.context.scene.frame_end = 0.5, 2
    operate("wm.save_as_mainfile", filepath=str(FOLDER / "village.blend"))
    yield from show_tab("STRETCH")
    yield from button("bake_stretch")
    assert shown(creature)[0] == "Skin + Rigid"

    land = bpy.context.view_layer.objects.active = bpy.data.objects["Land"]
    creature.select_set(False), land.select_set(True)
    bpy.context.window_manager.operator_properties_last("texassist.bake").size = 128
    yield from move_to((0, 0, 3))
    with in_view():
        bpy.ops.texassist.bake_dialog("INVOKE_DEFAULT")
    yield from screenshot("job_bake")
    yield from press("RET")
    yield from until((FOLDER / "bakes/Land_color.png").exists, 200)
    yield from settle()

    scene = bpy.context.scene
    scene.camera.location, scene.camera.rotation_euler = (9, -14, 5), (1.38, 0, 0.57)
    bpy.data.lights["Light"].type, bpy.data.lights["Light"].energy = "SUN", 4
    scene.render.resolution_percentage = int(os.environ.get("TEXASSIST_PERCENT", 8))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    scene.render.filepath = str(FOLDER / "with.png")
    operate("render.render", write_still=True)
    operate("wm.save_mainfile")
