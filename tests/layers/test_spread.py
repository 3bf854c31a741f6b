"""Distance along the surface, and the spreads that show it."""

from math import pi

import bpy
import bmesh
import numpy as np
import pytest
from mathutils import Matrix

import blender_texassist
from blender_texassist import api
from blender_texassist.api import TerrainLayer, TexAssistError
from blender_texassist.blender_io.material_content import content
from blender_texassist.blender_io.meshes.mesh_values import (
    evaluated,
    read_values,
    world_positions,
    write_values,
)
from blender_texassist.blender_io.meshes.shapes import indexed_mesh
from blender_texassist.layers.spread.presets import PRESETS
from blender_texassist.layers.stack import slider_node
from tests.building import (
    HOUSE,
    box,
    edit,
    from_bmesh,
    give,
    house,
    link,
    material,
    reopen,
    save,
    shown,
    snapshot,
)
from tests.looking import from_above, glowing, ground, pixel_places, primaries, read


def places(obj):
    return world_positions(evaluated(obj))


def field_of(obj):
    return obj.texassist.stack.texassist.fields[0]


def stored_distances(obj, spread):
    return read_values(evaluated(obj).data, spread.distance)[:, 0]


def plain(obj, sources, look, reach, **options):
    """With a crisp and even front."""
    spread = api.add_spread(
        [obj] if not isinstance(obj, list) else obj, sources, look, reach=reach, **options
    )
    nodes = spread.reach[0].id_data.nodes
    nodes[spread.reach[0].node.name.replace("Spread", "Noise")].inputs["Amount"].default_value = 0
    spread.reach[0].node.inputs["Softness"].default_value = 0
    return spread


def assert_shows_front(seen, distance, reach, slack=0.01):
    assert seen[distance < reach - slack].min() > 0.99
    assert seen[distance > reach + slack].max() < 0.01


def floor(count=2, **options):
    obj = ground(count=count, **options)
    obj.data.materials.append(glowing("Dark", (0, 0, 0)))
    return obj


def test_scale_and_several_points_inside_faces():
    obj = ground(count=12)
    obj.scale, obj.location = (3, -0.5, 7), (100, 0, 5)
    points = np.array([(101.03, 0.21, 5.0), (98.4, -0.33, 5.0)])
    distance = api.surface_distance(obj, points + (0, 0, 2))
    expected = np.linalg.norm(places(obj)[:, None] - points, axis=-1).min(axis=1)
    assert distance == pytest.approx(expected, rel=3e-3)


@pytest.mark.parametrize("is_split", [False, True])
def test_a_cube_unfolds(is_split):
    mesh = bmesh.new()
    bmesh.ops.create_cube(mesh, size=1)
    if is_split:
        bmesh.ops.split_edges(mesh, edges=mesh.edges)
        bmesh.ops.reverse_faces(mesh, faces=mesh.faces[:3])
    obj = from_bmesh("Cube", mesh)
    edit(obj)
    distance = api.surface_distance(obj, [(-0.5, -0.5, -0.5)])
    assert bpy.context.mode == "EDIT_MESH"
    bpy.ops.object.mode_set(mode="OBJECT")
    steps = (places(obj) > 0).sum(axis=1)
    assert distance == pytest.approx(np.sqrt([0, 1, 2, 5])[steps], abs=1e-6)


def test_a_cylinder_with_ngon_caps():
    mesh = bmesh.new()
    bmesh.ops.create_cone(mesh, cap_ends=True, segments=96, radius1=1, radius2=1, depth=12)
    bmesh.ops.subdivide_edges(mesh, edges=[x for x in mesh.edges if x.calc_length() > 11], cuts=59)
    obj = from_bmesh("Cylinder", mesh)
    x, y, z = places(obj).T
    around = np.abs(np.arctan2(x, y)) * 96 * np.sin(pi / 96) / pi
    distance = api.surface_distance(obj, (0, 1, 0))
    assert distance[np.abs(z) < 3] == pytest.approx(
        np.hypot(around, z)[np.abs(z) < 3], rel=2e-3, abs=1e-5
    )


def test_modifiers_count_and_the_result_is_for_the_meshs_own_vertices():
    obj = ground(count=5, at=(0, 0, 0))
    obj.data.transform(Matrix.Translation((1, 0, 0)))
    own = places(obj)
    obj.modifiers.new("", "MIRROR")
    obj.modifiers.new("", "SUBSURF").subdivision_type = "SIMPLE"
    before, source = snapshot(), np.array((-1.5, 0.2, 0))
    assert api.surface_distance(obj, [source]) == pytest.approx(
        np.linalg.norm(own - source, axis=1), rel=3e-3
    )
    everywhere = api.surface_distance(obj, [source], after_modifiers=True)
    assert everywhere == pytest.approx(np.linalg.norm(places(obj) - source, axis=1), rel=3e-3)
    assert snapshot() == before
    assert len(bpy.data.meshes) == 1


def test_loose_parts_are_unreached_unless_a_gap_bridges_them():
    obj = box(size=(2, 3.9, 1), copies=2)
    is_far = places(obj)[:, 1] > 2
    assert np.isinf(api.surface_distance(obj, [(0, -2, 1)])).tolist() == is_far.tolist()
    assert np.isinf(api.surface_distance(obj, [(0, -2, 1)], gap=0.05)[is_far]).all()
    bridged = api.surface_distance(obj, [(1, -1.95, 1)], gap=0.11)
    assert bridged[np.argmax(places(obj) @ (1, 1, 1))] == pytest.approx(7.9)


def test_a_front_does_not_jump_between_two_near_limbs(tmp_path):
    obj = floor(41)
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    slit = [
        x
        for x in mesh.faces
        if 0 < x.calc_center_median().x < 0.05 and x.calc_center_median().y > -0.5
    ]
    bmesh.ops.delete(mesh, geom=slit, context="FACES")
    mesh.to_mesh(obj.data)
    spread = plain(obj, [(-0.1, 0.9, 0)], primaries()[0], 1.0, gap=0.2)
    x, y = pixel_places()
    assert from_above(tmp_path)[x > 0.05, 0].max() == 0
    spread.reach[0].default_value = 2.0
    around = np.hypot(0.1, 1.4) + 0.05 + np.hypot(x - 0.05, y + 0.5)
    limb = (x > 0.06) & (y > -0.5)
    assert_shows_front(from_above(tmp_path)[limb, 0], around[limb], 2.0)


@pytest.mark.parametrize("count", [2, 7, 130])
def test_a_front_is_round_on_any_mesh_and_plays_without_the_add_on(tmp_path, count):
    obj = floor(count, uvs=False)
    before = places(obj)
    spread = plain(obj, [(0.2, -0.1, 0)], primaries()[0], 1.4)
    assert (field_of(obj).image is None) == (count == 130)
    assert np.array_equal(places(obj), before)
    assert not obj.data.uv_layers
    for frame, growth in ((1, 0.0), (3, 0.5)):
        spread.growth.default_value = growth
        spread.growth.keyframe_insert("default_value", frame=frame)
    api.refresh_layers()
    save(tmp_path / "spread.blend")
    blender_texassist.unregister()
    reopen(tmp_path / "spread.blend")
    x, y = pixel_places()
    assert from_above(tmp_path).max() == 0
    bpy.context.scene.frame_set(3)
    assert_shows_front(from_above(tmp_path)[..., 0], np.hypot(x - 0.2, y + 0.1), 0.7, 0.002)


def curve(points):
    data = bpy.data.curves.new("Path", "CURVE")
    data.dimensions, data.bevel_depth = "3D", 0.2
    spline = data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, points, strict=True):
        point.co = (*place, 1)
    obj = link("Path", data)
    obj.hide_render = True
    return obj


def test_each_kind_of_source(tmp_path):
    x, y = pixel_places()
    obj, red = floor(5), primaries()[0]
    post = box("Post", (0.5, 0.5, -1), (0.3, 0.3, 2))
    post.hide_render = True
    give(obj, [0], glowing("Bolt", (0, 0, 0)))
    stud = give(box("Stud", (-0.5, 0.5, 0), (0.2, 0.2, 0.1)), range(6), "Bolt")
    stud.hide_render = True
    edit(obj, faces=[15])

    def from_square(cx, cy, half):
        return np.hypot((np.abs(x - cx) - half).clip(0), (np.abs(y - cy) - half).clip(0))

    for source, distance in (
        ("SELECTION", from_square(0.75, 0.75, 0.25)),
        (link("Empty", None, (0.3, 0.4, 1)), np.hypot(x - 0.3, y - 0.4)),
        (curve([(-0.5, 0.1, 0.3), (0.5, 0.1, 0.3)]), np.hypot((np.abs(x) - 0.5).clip(0), y - 0.1)),
        (post, from_square(0.5, 0.5, 0.15)),
        (
            material("Bolt"),
            np.minimum(from_square(-0.75, -0.75, 0.25), from_square(-0.5, 0.5, 0.1)),
        ),
    ):
        plain(obj, [source], red, 0.4)
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        assert_shows_front(from_above(tmp_path)[..., 0], distance, 0.4)
        api.remove_layers([obj])


def test_selected_edges_do_not_fill_the_face_between_them(tmp_path):
    obj = floor()
    for items in (obj.data.polygons, obj.data.edges, obj.data.vertices):
        items.foreach_set("select", [False] * len(items))
    for edge in (x for x in obj.data.edges if 0 in x.vertices):
        edge.select = obj.data.vertices[edge.vertices[0]].select = obj.data.vertices[
            edge.vertices[1]
        ].select = True
    plain(obj, ["SELECTION"], primaries()[0], 0.3)
    assert_shows_front(from_above(tmp_path)[..., 0], np.minimum(*pixel_places()) + 1, 0.3)


def test_two_fields_drive_two_materials_over_a_terrain(tmp_path):
    obj, (red, green, blue) = ground(count=9), primaries()
    api.add_terrain([obj], [TerrainLayer(blue)])
    plain(obj, [(-0.5, 0, 0), (0.5, 0.8, 0)], red, 0.5)
    plain(obj, [(0.1, 0, 0)], green, 0.3)
    seen, (x, y) = from_above(tmp_path), pixel_places()
    assert seen.sum(axis=-1) == pytest.approx(1, abs=1e-4)
    assert_shows_front(seen[..., 1], np.hypot(x - 0.1, y), 0.3)
    uncovered = np.hypot(x - 0.1, y) > 0.31
    assert_shows_front(
        seen[uncovered, 0],
        np.minimum(np.hypot(x + 0.5, y), np.hypot(x - 0.5, y - 0.8))[uncovered],
        0.5,
    )


def test_a_gap_carries_a_front_across_objects_that_share_a_mesh(tmp_path):
    left = floor(5, size=1.0, at=(-0.52, 0, 0))
    right = link("Right", left.data, (0.52, 0, 0))
    spread = plain([left, right], [(-0.3, 0, 0)], primaries()[0], 0.6)
    x, y = pixel_places()
    assert from_above(tmp_path)[x > 0, 0].max() == 0
    field_of(left).gap = 0.05
    on_them = (np.abs(x) > 0.03) & (np.abs(y) < 0.5)
    assert_shows_front(from_above(tmp_path)[on_them, 0], np.hypot(x + 0.3, y)[on_them], 0.6, 0.02)
    assert spread.distance not in left.data.attributes


@pytest.mark.parametrize("is_mirrored_first", [True, False])
def test_a_mirrored_posed_mesh_that_renders_at_another_subdivision(tmp_path, is_mirrored_first):
    obj = floor(17, size=1.0)
    obj.data.transform(Matrix.Translation((0.5, 0, 0)))
    obj.modifiers.new("", "MIRROR")
    hook = obj.modifiers.new("", "HOOK")
    hook.object = link("Hook", None)
    obj.vertex_groups.new(name="All").add(range(17**2), 1.0, "ADD")
    hook.vertex_group = "All"
    obj.modifiers.move(obj.modifiers.find(hook.name), int(is_mirrored_first))
    subsurf = obj.modifiers.new("", "SUBSURF")
    subsurf.subdivision_type, subsurf.levels, subsurf.render_levels = "SIMPLE", 1, 2
    before = snapshot(), [x.name for x in obj.modifiers]
    plain(obj, [(-0.5, 0, 0)], primaries()[0], 0.35)
    hook.object.location.y = moved = 0.4 * is_mirrored_first
    x, y = pixel_places()
    assert_shows_front(from_above(tmp_path)[..., 0], np.hypot(x + 0.5, y - moved), 0.35)
    api.remove_layers([obj])
    assert (snapshot(), [x.name for x in obj.modifiers]) == before
    assert set(bpy.data.objects.keys()) == {"Ground", "Hook", "Camera"}
    assert not bpy.data.node_groups
    assert not [x for x in bpy.data.images if "field" in x.name]


def test_a_painted_map_speeds_and_slows_the_front():
    obj = floor(41)
    spread = plain(obj, [(0, 0, 0)], primaries()[0], 0.5)
    x, y, _ = places(obj).T
    write_values(obj.data, "Speed", "POINT", np.where(x < -0.01, 0.0, np.where(x > 0.01, 1.0, 0.5)))
    field_of(obj).speed_map = "Speed"
    row = stored_distances(obj, spread)[np.abs(y) < 1e-6]
    assert (row[0] - row[10], row[40] - row[30]) == pytest.approx((0.5 * 4, 0.5 / 4), rel=0.05)


def test_flow_points_away_from_the_source_and_carries_the_material(tmp_path):
    obj = floor(9)
    spread = plain(obj, [(-1, 0, 0)], glowing("Place", lambda g: g.geometry("Position")), 9.0)
    away = places(obj) - (-1, 0, 0)
    is_far = np.linalg.norm(away, axis=1) > 0.4
    flow = read_values(obj.data, spread.flow)[is_far]
    assert flow == pytest.approx(
        away[is_far] / np.linalg.norm(away[is_far], axis=1, keepdims=True), abs=0.04
    )
    layer = obj.texassist.stack.texassist.layers[0]
    layer.material = glowing("Stripe", lambda g: abs(g.geometry("Position").parts()[0] - 0.3) < 0.1)
    layer.flows = True
    slider_node(layer, "Mapping").inputs["Speed"].default_value = 0.8
    bpy.context.scene.frame_set(30)  # a quarter of a second after the first copy is at rest
    row, x = from_above(tmp_path)[32, :, 0], pixel_places()[0][32]
    assert x[row > 0.6].mean() == pytest.approx(0.5, abs=0.02)


def test_moving_a_source_solves_again_and_moving_the_object_does_not():
    obj = floor(130)
    spread = plain(obj, [(0, 0, 0)], primaries()[0], 0.5)
    spread.sources[0].location.x = 0.5
    bpy.context.view_layer.update()
    expected = np.linalg.norm(places(obj) - (0.5, 0, 0), axis=1)
    assert stored_distances(obj, spread) == pytest.approx(expected, rel=3e-3)
    write_values(obj.data, spread.distance, "POINT", 0 * expected)
    obj.location.z = 3
    bpy.context.view_layer.update()
    assert not stored_distances(obj, spread).any()


def test_each_material_of_the_object_shows_beneath_and_still_teaches_propagate():
    obj, bare = house(), box(at=(5, 0, 0))
    brick = content(material("Brick"))
    api.add_spread([obj], [(1, 0, 1)], "RUST")
    assert shown(obj) == [f"{name} + Spread" for name in HOUSE]
    api.propagate()
    assert shown(bare) == HOUSE
    assert content(material("Brick")) == brick
    api.remove_layers()
    assert shown(obj) == HOUSE


def test_work_on_a_stand_in_is_not_lost_by_a_refresh():
    obj = floor()
    api.add_spread([obj], [(0, 0, 0)])
    api.refresh_layers()
    assert not [x for x in bpy.data.materials if "edited" in x.name or ".0" in x.name]
    obj.active_material.node_tree.nodes["Emission"].inputs["Strength"].default_value = 7
    api.refresh_layers()
    assert bpy.data.materials["Dark + Spread (edited)"].use_fake_user


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_shows_near_its_source_and_not_far_from_it(tmp_path, preset):
    obj = ground(count=3)
    api.add_spread([obj], [(-1, -1, 0)], preset, reach=1.2)
    *images, _ = api.bake([obj], tmp_path, ["SPLAT"], size=32)
    weights = read(images[0])
    assert weights[0, 0, len(PRESETS[preset].fronts)] == 1
    assert weights[-1, -1, 0] == 1


def test_holes_isolines_and_a_baked_field(tmp_path):
    obj = floor(3)
    obj.data.materials[0] = primaries()[2]
    plain(obj, [(0, 0, 0)], primaries()[0], 0.8)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.texassist.add_front(holes=True)
    seen = from_above(tmp_path)
    assert seen[[32, 32, 0], [32, 55, 0]] == pytest.approx(
        np.array([(0, 0, 0), (1, 0, 0), (0, 0, 1)]), abs=0.01
    )
    field_of(obj).show_isolines = True
    assert from_above(tmp_path).max() == 0  # it is lit, and there is no light
    field = read(api.bake([obj], tmp_path, "FIELDS", size=64)[0])
    x, y = pixel_places()
    assert field[..., 3] == pytest.approx(np.hypot(x, y), abs=0.01)
    assert field[32, 60, :3] == pytest.approx((1, 0, 0), abs=0.03)


def test_bad_sources_are_named_and_change_nothing():
    obj, far, unused = floor(3), box("Far", (9, 0, 0)), material("Unused")
    obj.data.vertices.foreach_set("select", [False] * 9)
    before = snapshot()
    for sources, cause in (
        ([], "needs a source"),
        ([(0, 0)], "three finite numbers"),
        ([(0, 0, 0), far], '"Far" does not touch the surface'),
        ([unused], 'no face has the material "Unused"'),
        (["SELECTION"], "No vertex is selected"),
        ([obj], "both the surface and a source"),
    ):
        with pytest.raises(TexAssistError, match=cause):
            api.add_spread([obj], sources)
        assert snapshot() == before
        assert (len(bpy.data.objects), len(bpy.data.node_groups)) == (2, 0)
    with pytest.raises(TexAssistError, match="no source to measure from"):
        api.surface_distance(obj, [])
    with pytest.raises(TexAssistError, match="no face with any area"):
        api.surface_distance(
            link("Line", indexed_mesh("Line", np.zeros((3, 3)), np.array([[0, 1, 2]]))), [(0, 0, 0)]
        )


def test_the_operators_add_and_remove_sources():
    obj = floor(5)
    bpy.context.view_layer.objects.active = obj
    bpy.context.scene.cursor.location = (0.5, 0, 3)
    bpy.ops.texassist.add_spread(preset="LAVA")
    assert bpy.context.active_object.matrix_world.translation[:] == pytest.approx((0.5, 0, 0))
    bpy.ops.texassist.add_source(kind="POINT")
    for _ in range(2):
        bpy.ops.texassist.remove_source(index=0)
    assert "has no source" in field_of(obj).problem
    assert bpy.data.objects.keys() == ["Ground"]
    for _ in range(2):
        bpy.ops.texassist.remove_layer()
    assert shown(obj)[0] == "Dark"


def test_faces_that_propagate_fills_later_get_the_spread_too():
    house()
    obj = box(at=(5, 0, 0))
    api.add_spread([obj], [(6, 0, 1)], primaries()[0])
    api.propagate()
    assert shown(obj) == [f"{name} + Spread" for name in HOUSE]
    api.clear_guesses()
    assert shown(obj) == ["Spread"] * 6


def test_a_duplicate_keeps_its_own_distances_and_a_disabled_object_is_named():
    obj = floor(5)
    obj.modifiers.new("", "SUBSURF")
    spread = plain(obj, [(0, 0, 0)], primaries()[0], 0.5)
    before, twin = stored_distances(obj, spread), obj.copy()
    twin.location.x = 9
    bpy.context.scene.collection.objects.link(twin)
    bpy.context.view_layer.update()
    assert stored_distances(twin, spread).min() > 1e8
    api.remove_layers([twin])
    assert stored_distances(obj, spread) == pytest.approx(before, abs=0.01)
    assert spread.sources[0].name in bpy.context.scene.objects
    twin.hide_viewport = True
    with pytest.raises(TexAssistError, match="disabled in viewports"):
        api.surface_distance(twin, [(0, 0, 0)])


def test_an_object_that_joins_a_stack_is_not_overrun_or_made_terrain(tmp_path):
    old, new = floor(size=1.0, at=(-0.5, 0, 0)), floor(size=0.9, at=(0.5, 0, 0))
    red, green, blue = primaries()
    plain(old, [(-0.5, 0, 0)], red, 0.2)
    api.add_terrain([old, new], [TerrainLayer(blue)])
    assert from_above(tmp_path)[32, [16, 48]] == pytest.approx(np.eye(3)[[0, 2]])
    with pytest.raises(TexAssistError, match="different layers"):
        api.add_spread([old, house()], [(0, 0, 0)], green)
