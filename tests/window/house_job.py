"""A house of scaled cubes with Boolean windows, by real clicks: to a .glb, and from a library."""

import bpy
import numpy as np
from mathutils import Vector

from tests.building import drawn, guessed, material, repeats, slot_names
from tests.looking import picture
from tests.window.driver import (
    FOLDER,
    area,
    in_view,
    look,
    move_to,
    operate,
    press,
    settle,
    state_of,
)
from tests.window.surface_scripts import button
from tests.window.whole_job import add, new_file

EYE = Vector((7, -16, 6))
COLOURS = {
    "Grass": (0.15, 0.35, 0.1),
    "Brick": (0.55, 0.12, 0.07),
    "Stone": (0.5, 0.5, 0.47),
    "Wood": (0.1, 0.05, 0.02),
    "Slate": (0.12, 0.14, 0.2),
}


def _tiling(name, colour):
    row, column = np.mgrid[:128, :128]
    is_joint = (row % 8 == 0) | ((column + row // 8 % 2 * 8) % 16 == 0)
    made = material(name, colour)
    texture = made.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = picture(name, np.where(is_joint[..., None], 0.6, 1.0) * np.sqrt(colour))
    made.node_tree.links.new(texture.outputs[0], made.node_tree.nodes["Principled BSDF"].inputs[0])
    made.node_tree.nodes.active = texture


def _cube(name, at, size):
    add("cube", name, location=at)
    obj = bpy.context.view_layer.objects.active
    obj.scale = Vector(size) / 2
    return obj


def _build():
    _cube("Ground", (0, 0, -0.1), (24, 24, 0.2))
    _cube("Roof", (0, 0, 3.1), (9, 7.6, 0.2))
    walls = [_cube("Wall", (0, y, 1.5), (8, 0.4, 3)) for y in (-2.8, 2.8)]
    walls += [_cube("Wall", (x, 0, 1.5), (0.4, 5.2, 3)) for x in (-3.8, 3.8)]
    for x in (-4.2, -1, 1, 4.2):
        _cube("Post", (x, -3.6, 1.5), (0.2, 0.2, 3))
    for wall, x in ((wall, x) for wall in walls[:2] for x in (-2.4, 2.4)):
        cutter = _cube("Window", (x, wall.location.y, 1.5), (1.4, 1, 1.2))
        cutter.display_type = "WIRE"
        wall.modifiers.new("Window", "BOOLEAN").object = cutter
    operate("object.select_all", action="DESELECT")


def _click(key, point, **held):
    yield from move_to(point)
    yield from press(key)
    yield from press("LEFTMOUSE", **held)
    yield from settle()


def _seen(points):
    """The material where rays towards these points first hit."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    solids = [x.evaluated_get(depsgraph) for x in bpy.context.scene.objects if _is_solid(x)]
    found = []
    for point in points:
        hits = []
        for obj in solids:
            to_local = obj.matrix_world.inverted()
            start = to_local @ EYE
            is_hit, place, _, face = obj.ray_cast(start, to_local @ Vector(point) - start)
            if is_hit:
                hits.append(((obj.matrix_world @ place - EYE).length, drawn(obj.original)[face]))
        found.append(min(hits)[1] if hits else "sky")
    return found


def _is_solid(obj):
    return obj.type == "MESH" and obj.display_type != "WIRE"


def a_house_from_an_empty_file():
    yield from new_file()
    _build()
    for name, colour in COLOURS.items():
        _tiling(name, colour)
    area().spaces.active.shading.color_type = "TEXTURE"
    look((1.5, 0, 1), EYE)
    with in_view():
        bpy.ops.wm.tool_set_by_id(name="texassist.assign")
    settings = bpy.context.scene.texassist
    settings.live = True
    yield from move_to((0, -7, 0))
    yield from settle(300)

    yield from _click("ONE", (0, -7, 0), shift=True, ctrl=True)
    yield from _click("TWO", (0, -3, 1), ctrl=True)
    yield from _click("THREE", (2.4, -2.8, 0.9))  # a sill, through its wire cutter
    yield from _click("FOUR", (1, -3.7, 1), alt=True)
    yield from _click("FIVE", (0, 0, 3.2), shift=True)
    assert state_of("materials.display", "Display").held_extent == "PART"

    places = [(0, -7, 0), (0, -3, 1), (2.4, -2.8, 0.9), (-4.2, -3.7, 1), (0, 0, 3.2)]
    assert _seen(places) == ["Grass", "Brick", "Stone", "Wood", "Slate"]
    assert all(guessed(bpy.data.objects["Wall.001"]))
    yield from button("finish")
    solids = list(filter(_is_solid, bpy.context.scene.objects))
    for obj in solids:
        assert sorted(slot_names(obj)) == sorted(set(drawn(obj))), obj.name

    grid = [(x, -2.7, z) for x in np.arange(-4.45, 4.5, 0.2) for z in np.arange(0.05, 3.2, 0.2)]
    in_viewport = _seen(grid)
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in solids)
    path = str(FOLDER / "house.glb")
    operate("export_scene.gltf", filepath=path, use_selection=True, export_apply=True)
    yield from new_file()
    operate("import_scene.gltf", filepath=path)
    assert _seen(grid) == in_viewport
    for obj in filter(_is_solid, bpy.context.scene.objects):
        assert np.allclose(repeats(obj), 0.5, atol=0.01), obj.name


def a_house_from_a_library():
    yield from new_file()
    _build()
    (library := FOLDER / "library").mkdir(exist_ok=True)
    for name, colour in COLOURS.items():
        image = picture(name, np.full((8, 8, 3), colour) ** 0.5)
        image.save(filepath=str(library / f"{name}_Color.png"))
        bpy.data.images.remove(image)
    look((1.5, 0, 1), EYE)
    bpy.context.scene.texassist.library = str(library)
    with in_view():
        bpy.ops.wm.tool_set_by_id(name="texassist.assign")
    yield from move_to((0, -7, 0))
    yield from button("suggest")
    assert _seen([(0, -7, 0), (0, -3, 1)]) == ["Grass", "Brick"]
    assert "Stone" not in bpy.data.materials
    yield from press("PAGE_DOWN")
    yield from _click("FOUR", (0, -3, 1), ctrl=True)
    assert _seen([(0, -3, 1)]) == ["Stone"]
