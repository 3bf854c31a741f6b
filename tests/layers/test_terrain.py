"""Terrain layers, judged by what Cycles renders."""

from math import radians

import bpy
import numpy as np
import pytest

import blender_texassist
from blender_texassist import api
from blender_texassist.api import TerrainLayer, TexAssistError
from blender_texassist.blender_io.material_content import content, node_tree
from blender_texassist.blender_io.nodes.graph import Graph, Port, group_output, new_group
from blender_texassist.layers.editing import start_painting
from blender_texassist.layers.stack import slider_node
from tests.building import box, edit, give, guessed, link, material, reopen, save, shown, snapshot
from tests.looking import from_above, glowing, ground, picture, pixel_places, primaries

POST = ((-15, 20, 50), (20, 115, 175), (115, 175, 255))


def banded(bands=POST):
    return [TerrainLayer(x, height=band) for x, band in zip(primaries(), bands, strict=False)]


def formula(heights, bands):
    weights, misses = [], []
    optima = [band[1] for band in bands]
    for low, best, high in bands:
        rise = np.where(best == min(optima), 1, (heights - low) / max(best - low, 1e-9))
        fall = np.where(best == max(optima), 1, (high - heights) / max(high - best, 1e-9))
        weights.append(np.where(heights < best, rise, fall).clip(0, 1))
        misses.append(np.maximum(low - heights, heights - high))
    weights, nearest = np.stack(weights, -1), np.eye(len(bands))[np.argmin(misses, axis=0)]
    total = weights.sum(axis=-1, keepdims=True)
    return np.where(total > 0, weights / np.maximum(total, 1e-12), nearest)


def ramp(x, _y):
    return 120 + 160 * x


def hills(x, y):
    return 0.35 * np.sin(3 * x + 0.4) * np.cos(2.3 * y) + 0.25 * x


def layers_of(obj):
    return obj.texassist.stack.texassist.layers


def test_the_formula_gives_the_published_weights():
    found = formula(np.array([35.0, 145.0, 255.0]), POST)
    assert found == pytest.approx(np.array([[0.76, 0.24, 0], [0, 0.5, 0.5], [0, 0, 1]]), abs=0.005)


@pytest.mark.parametrize(
    "bands",
    [
        POST,
        POST[::-1],
        ((0, 10, 31), (100, 120, 140), (222, 240, 250)),  # gaps
        ((0, 0, 101), (61, 61, 200), (150, 222, 222)),  # sheer sides
    ],
)
def test_a_ramp_renders_as_the_formula(tmp_path, bands):
    api.add_terrain([ground(ramp)], banded(bands))
    expected = formula(ramp(*pixel_places()), bands)
    assert np.abs(from_above(tmp_path) - expected).max() < 0.005


def test_it_follows_sculpting_and_sliders_and_renders_without_the_add_on(tmp_path):
    obj = ground(uvs=False)
    api.add_terrain([obj], banded())
    slider_node(layers_of(obj)[0], "Height").inputs["Max"].default_value = 100
    save(tmp_path / "terrain.blend")
    blender_texassist.unregister()
    obj = reopen(tmp_path / "terrain.blend")["Ground"]
    for vertex in obj.data.vertices:
        vertex.co.z = ramp(*vertex.co.xy)
    expected = formula(ramp(*pixel_places()), ((-15, 20, 100), *POST[1:]))
    assert np.abs(from_above(tmp_path) - expected).max() < 0.005


def test_a_plain_at_exactly_a_sheer_side_is_even(tmp_path):
    api.add_terrain([ground(at=(0, 0, 20))], banded(((0, 0, 20), (20, 20, 40))))
    assert np.abs(from_above(tmp_path) - (0, 1, 0)).max() < 0.02


def dome(x, y):
    return -0.5 * (x**2 + y**2)


@pytest.mark.parametrize("is_turned_over", [False, True])
def test_slope_and_facing(tmp_path, is_turned_over):
    red, green, blue = primaries()
    obj = ground(dome, 65)
    if is_turned_over:
        obj.data.flip_normals()
    steep = TerrainLayer(green, slope=(30, 90))
    north = TerrainLayer(blue, facing=(0, 1, 0), cover=True)
    api.add_terrain([obj], [TerrainLayer(red, slope=(0, 30)), steep, north])
    seen, (x, y) = from_above(tmp_path), pixel_places()
    slope = np.degrees(np.arctan(np.hypot(x, y)))
    from_north = np.degrees(np.arccos(y / np.sqrt(1 + x**2 + y**2)))
    assert seen.sum(axis=-1) == pytest.approx(1, abs=1e-4)
    assert seen[(slope < 25) & (from_north > 89), 0].min() > 0.99
    assert seen[(slope > 35) & (from_north > 89), 1].min() > 0.99
    assert seen[from_north < 71, 2].min() > 0.99


def test_curvature_finds_ridges_as_they_are_sculpted(tmp_path):
    red, green, _ = primaries()
    obj = ground(lambda x, y: 0.1 * np.cos(2 * np.pi * x), 65)
    api.add_terrain([obj], [TerrainLayer(red), TerrainLayer(green, curvature=(0.3, 1), cover=True)])
    wave = np.cos(2 * np.pi * pixel_places()[0])
    for sign in (1, -1):
        seen = from_above(tmp_path)[..., 1]
        assert seen[sign * wave > 0.8].min() > 0.95
        assert seen[sign * wave < 0].max() < 0.05
        for vertex in obj.data.vertices:
            vertex.co.z *= -1


def test_paint_overrides_every_mask_and_noise_keeps_the_sum(tmp_path):
    obj = ground(ramp)
    api.add_terrain([obj], [TerrainLayer(x.material, x.height, noise=0.6) for x in banded()])
    name = start_painting(layers_of(obj)[0])
    for vertex, paint in zip(obj.data.vertices, obj.data.attributes[name].data, strict=True):
        paint.color = (float(vertex.co.y > 0.4),) * 3 + (1,)
    seen, (x, y) = from_above(tmp_path), pixel_places()
    assert seen.sum(axis=-1) == pytest.approx(1, abs=1e-4)
    assert seen[y > 0.5, 0].min() > 0.99
    assert 0.02 < np.abs(seen - formula(ramp(x, y), POST))[y < 0.3].mean() < 0.3


@pytest.mark.parametrize("is_subdivided", [False, True])
def test_tiles_share_a_range_and_show_no_seam(tmp_path, is_subdivided):
    red, green, blue = primaries()
    tiles = [ground(hills, 9, at=(x, 0, 0)) for x in (-1, 1)]
    for tile in tiles if is_subdivided else ():
        modifier = tile.modifiers.new("", "SUBSURF")
        modifier.boundary_smooth, modifier.render_levels = "PRESERVE_CORNERS", 1
    hollows = TerrainLayer(blue, curvature=(-1, 0), cover=True)
    api.add_terrain(
        tiles, [TerrainLayer(red), TerrainLayer(green, slope=(35, 90), cover=True), hollows]
    )
    assert tiles[0].active_material == tiles[1].active_material
    for y in (-0.6, -0.3, 0.0, 0.2, 0.35, 0.8):
        west, east = from_above(tmp_path, 0.001, 4, (0, y))[1, [0, 3]]
        assert east == pytest.approx(west, abs=0.03)


def test_triplanar_does_not_smear_a_cliff_of_a_turned_object(tmp_path):
    stripes = glowing(
        "Stripes", picture("stripes", np.arange(64)[:, None] / 63.0 * np.ones(64), is_data=True)
    )
    obj = ground(uvs=False)
    obj.rotation_euler = (radians(80), 0, 0)
    api.add_terrain([obj], [TerrainLayer(stripes)])
    assert layers_of(obj)[0].mapping == "TRIPLANAR"
    heights = pixel_places(0.3)[1] * np.tan(radians(80))
    away_from_the_wrap = np.abs(heights) > 0.05
    seen = from_above(tmp_path, 0.3)[..., 0]
    assert np.abs(seen - heights / 2 % 1)[away_from_the_wrap].max() < 0.02


def test_a_projected_normal_map_tilts_the_right_way(tmp_path):
    leaning = picture("leaning", np.full((4, 4, 3), (0.8, 0.5, 0.9)), is_data=True)
    shows_normal = glowing(
        "N", lambda g: g.node("NormalMap", {"Color": g.node("TexImage", image=leaning)})
    )
    api.add_terrain([ground(uvs=False)], [TerrainLayer(shows_normal)])
    assert from_above(tmp_path, pixels=4)[1, 1] == pytest.approx((0.6, 0, 0.8), abs=0.01)


def elaborate():
    """Ramps, curves, a frame, a reroute, a muted node, a group, a keyframe and a driver."""

    def colour(g):
        inner = bpy.data.node_groups.new("Inner", "ShaderNodeTree")
        inner.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketFloat")
        checker = Graph(inner).node("TexChecker", {"Vector": Graph(inner).node("UVMap")})["Fac"]
        inner.links.new(checker.socket, inner.nodes.new("NodeGroupOutput").inputs[0])
        waves = g.node("TexWave", {"Scale": 0.7}, bands_direction="Y")["Fac"]
        waves.node.parent = g.tree.nodes.new("NodeFrame")
        gain = g.node("Value")
        for frame, value in ((0, 0.2), (2, 0.8)):
            gain.socket.default_value = value
            gain.socket.keyframe_insert("default_value", frame=frame)
        gain.socket.default_value = 0.0
        muted = g.node("NodeReroute", {0: waves * gain}) + 5.0
        muted.node.mute = True
        ramp = g.ramp(muted, {0.05: (1, 0, 0), 0.1: (0, 1, 0), 0.3: (0, 0, 1), 0.4: (1, 1, 0)})
        ramp.node.color_ramp.interpolation = "EASE"
        curved = g.node("RGBCurve", {"Color": ramp})
        curved.node.mapping.curves[3].points.new(0.3, 0.7)
        curved.node.mapping.update()
        mixed = g.mix(g.group(inner), curved, (0.2, 0.3, 0.4), "RGBA")
        mixed.node.inputs[7].driver_add("default_value", 0).driver.expression = "0.9"
        return mixed

    return glowing("Elaborate", colour)


def test_any_material_looks_the_same_as_a_layer_and_is_untouched(tmp_path):
    obj, own = ground(), elaborate()
    obj.data.materials.append(own)
    alone, before = from_above(tmp_path), content(own)
    api.add_terrain([obj], [TerrainLayer(own, (0, 1, 2))])
    assert obj.active_material != own
    assert np.abs(from_above(tmp_path) - alone).max() < 1e-4
    api.add_terrain([obj], [TerrainLayer(own, (0, 1, 2), mapping="TOP")])
    assert content(own) == before


def test_refresh_takes_up_a_changed_material_and_keeps_the_sliders(tmp_path):
    obj, layers = ground(), banded()
    blended = api.add_terrain([obj], layers)
    slider = slider_node(layers_of(obj)[1], "Height").inputs["Min"]
    slider.default_value = -115
    slider.keyframe_insert("default_value")
    layers[0].material.node_tree.nodes["Emission"].inputs[0].default_value = (0, 0, 1, 1)
    groups = len(bpy.data.node_groups)
    api.refresh_layers()
    assert obj.active_material == blended
    assert from_above(tmp_path, pixels=4)[1, 1] == pytest.approx((0, 1 / 3, 2 / 3), abs=1e-3)
    assert len(bpy.data.node_groups) == groups


def test_the_artists_faces_and_other_users_keep_their_materials_and_removal_restores_all():
    obj = give(give(ground(hills, 5), range(16), "Clay"), [3], "Road")
    twin = link("Twin", obj.data)
    layers, before = banded(), snapshot()
    blended = api.add_terrain([obj], layers)
    assert shown(obj) == [blended.name] * 3 + ["Road"] + [blended.name] * 12
    assert snapshot()["Twin"] == before["Twin"]
    assert twin.texassist.stack is None
    assert api.remove_layers([obj]) == 1
    assert snapshot() == before
    assert not bpy.data.node_groups


def test_new_layers_on_one_tile_leave_the_other_as_it_was(tmp_path):
    tiles = [ground(at=(x, 0, 0)) for x in (-1, 1)]
    red, green, _ = primaries()
    api.add_terrain(tiles, [TerrainLayer(red)])
    api.add_terrain(tiles[1:], [TerrainLayer(green)])
    assert from_above(tmp_path, pixels=4)[1, [0, 3]] == pytest.approx(np.eye(3)[:2])


def test_propagate_does_not_hand_out_the_terrain():
    api.add_terrain([ground(hills, 5)])
    give(ground(hills, 3, at=(5, 0, 0)), [0], "Brick")
    bare = ground(hills, 5, at=(9, 0, 0))
    api.propagate()
    assert set(shown(bare)) == {"Brick"}


def test_sixteen_full_materials_render_and_seventeen_are_refused(tmp_path):
    obj = ground(lambda x, y: 7.5 + 8 * x)
    layers = [
        TerrainLayer(material(f"M{i}"), (i - 1, i, i + 1), (0, 90), noise=0.01) for i in range(17)
    ]
    for number, layer in enumerate(layers):
        inputs = node_tree(layer.material).nodes["Principled BSDF"].inputs
        inputs["Emission Color"].default_value = (number / 16, 1, 0, 1)
        inputs["Emission Strength"].default_value = 1
    with pytest.raises(TexAssistError, match="limit of 16"):
        api.add_terrain([obj], layers)
    api.add_terrain([obj], layers[:16])
    expected = (7.5 + 8 * pixel_places()[0]).clip(0, 15) / 16
    assert np.abs(from_above(tmp_path)[..., 0] - expected).max() < 0.02


@pytest.mark.parametrize("height", [hills, lambda x, y: 0 * x])
def test_one_click_fits_the_mesh(height):
    obj = ground(height)
    edit(obj)
    assert bpy.ops.texassist.add_terrain() == {"FINISHED"}
    assert [x.material.name for x in layers_of(obj)] == ["Grass", "Rock", "Snow", "Rock"]
    snow_line = slider_node(layers_of(obj)[2], "Height").inputs["Min"].default_value
    snowy = np.mean([vertex.co.z > snow_line for vertex in obj.data.vertices])
    assert 0.05 < snowy < 0.3 if height is hills else snowy == 0


def true_layer(height, slope):
    return np.where(slope > 38, 1, np.where(height > 0.12, 2, 0))


def test_known_bands_are_recovered_from_twenty_faces(tmp_path):
    materials, scores, lines, cliffs = primaries(), [], [], []
    for seed in range(8):
        bpy.data.batch_remove([x for x in bpy.data.objects if x.type == "MESH"])
        obj = ground(hills, 65)
        heights = np.array([face.center.z for face in obj.data.polygons])
        truth = true_layer(heights, np.degrees(np.arccos([x.normal.z for x in obj.data.polygons])))
        for label, count in enumerate((7, 7, 6)):
            faces = np.random.default_rng(seed).choice(np.flatnonzero(truth == label), count, False)
            give(obj, faces, materials[label])
        own = [face.material_index for face in obj.data.polygons]
        fitted = api.fit_terrain([obj])
        assert own == [face.material_index for face in obj.data.polygons]
        scores.append((from_above(tmp_path).argmax(axis=-1).ravel() == truth).mean())
        by_name = {layer.material.name: layer for layer in fitted}
        low, best, _ = by_name["B"].height
        lines.append(low + 0.2 * (best - low))
        cliffs.append(by_name["G"].slope[0])
    assert np.mean(scores) > 0.9
    assert np.median(np.abs(np.array(lines) - 0.12)) < 0.05  # of a range of 1.1
    assert np.median(np.abs(np.array(cliffs) - 38)) < 2


def test_fitting_says_what_it_lacks():
    obj = give(give(ground(hills), range(1024), "Grass"), [5], "Rock")
    with pytest.raises(TexAssistError, match=r'two materials.*"Grass" covers nearly everything'):
        api.fit_terrain([obj])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"height": (50, 20, 100)}, 'height band of the layer "Sand" is out of order'),
        ({"height": (0, 1)}, r"must be \(min, optimal, max\)"),
        ({"height": (0, float("nan"), 1)}, "must be from"),
        ({"slope": (50, 20)}, "slope band .* out of order"),
        ({"slope": (0, 400)}, "from 0 to 180"),
        ({"mapping": "BOX"}, "OWN, TOP, TRIPLANAR"),
    ],
)
def test_bad_bands_are_named_and_change_nothing(options, cause):
    obj = ground()
    before = snapshot()
    with pytest.raises(TexAssistError, match=cause):
        api.add_terrain([obj], [*banded(), TerrainLayer(material("Sand"), **options)])
    assert snapshot() == before
    assert not bpy.data.node_groups


def test_other_bad_input_is_named():
    obj = ground()
    for objects, layers, cause in (
        ([obj], [], "at least one layer"),
        ([obj], [TerrainLayer("Sand")], "needs a Blender material"),
        ([link("Empty", None)], banded(), "no mesh"),
        ([link("Void", bpy.data.meshes.new("Void"))], banded(), '"Void" has no faces'),
    ):
        with pytest.raises(TexAssistError, match=cause):
            api.add_terrain(objects, layers)


def test_displacement_is_blended_too(tmp_path):
    raised = glowing("Raised", lambda g: g.geometry("Position"))
    g = Graph(raised.node_tree)
    g.feed(g.tree.get_output_node("ALL").inputs["Displacement"], g.vector(0.0, 0.0, 0.5))
    raised.displacement_method = "DISPLACEMENT"
    api.add_terrain([ground()], [TerrainLayer(raised)])
    assert from_above(tmp_path, pixels=4)[1, 1, 2] == pytest.approx(0.5)


def test_terrain_shows_on_what_geometry_nodes_make(tmp_path):
    obj = link("Generated", bpy.data.meshes.new("Nothing"))
    tree = new_group("Land", [], [Port("Geometry", "Geometry")], "Geometry")
    grid = Graph(tree).node("GeometryNodeMeshGrid", {0: 2.0, 1: 2.0})
    Graph(tree).feed(group_output(tree).inputs[0], grid)
    obj.modifiers.new("", "NODES").node_group = tree
    api.add_terrain([obj], banded())
    assert from_above(tmp_path, pixels=4)[1, 1] == pytest.approx((1, 0, 0))


def test_guesses_give_way_to_a_terrain_and_are_no_examples_for_a_fit(settings):
    red, _, blue = primaries()
    obj = give(give(ground(hills, 9), [0, 1], red), [62, 63], blue)
    give(box(at=(0, 0, -1), size=(9, 9, 0.1)), range(6), "Brick")
    settings.live = True
    api.propagate()
    assert None not in shown(obj)
    assert [x.material for x in api.fit_terrain([obj])] in ([red, blue], [blue, red])
    bpy.context.view_layer.update()
    assert settings.live
    assert set(shown(obj)) == {"Terrain"}
    assert not any(guessed(obj))
