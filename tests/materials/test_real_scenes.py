"""Scenes as artists really have them, under default settings."""

import bpy
import bmesh
import numpy as np
import pytest

import blender_texassist
from blender_texassist import api
from blender_texassist.blender_io import stored
from blender_texassist.materials.current import current_session
from blender_texassist.materials.display import Display
from blender_texassist.materials.faces import placements
from blender_texassist.materials.summary import publish_summary
from blender_texassist.runtime.state import state
from tests.building import (
    BLANK,
    HOUSE,
    box,
    drawn,
    edit,
    from_bmesh,
    give,
    guessed,
    house,
    link,
    material,
    new_file,
    reopen,
    save,
    shown,
    snapshot,
    textured,
)


def test_empty_slots_are_targets_and_an_index_past_the_end_is_an_example():
    house()
    mixed, past = box(at=(9, 0, 0)), box(at=(18, 0, 0))
    for name in (None, "Brick", None):
        mixed.data.materials.append(name and material(name))
    for face, index in zip(mixed.data.polygons, (0, 1, 2, 7, 0, 2), strict=True):
        face.material_index = index
    give(past, [0], "Gold").data.polygons[1].material_index = 9
    api.propagate()
    assert shown(mixed)[4:] == ["Tile", "Tile"]
    assert guessed(mixed) == [True, False, True, True, True, True]
    assert shown(past)[:2] == ["Gold", "Gold"]


def test_the_default_material_is_a_placeholder_until_it_is_touched():
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    cube = bpy.data.objects["Cube"]
    give(box(at=(9, 0, 0)), range(6), "Brick")
    before = snapshot()
    api.propagate()
    assert shown(cube) == ["Brick"] * 6
    api.clear_guesses()
    assert snapshot() == before
    material("Material", (1, 0, 0))
    api.propagate()
    assert shown(cube) == ["Material"] * 6


def test_a_blockout_material_is_offered_as_a_placeholder():
    house(), (grey := give(box(at=(30, 0, 0), size=(20, 20, 30)), range(6), "Grey"))
    api.propagate()
    publish_summary(current_session())
    bpy.ops.texassist.mark_placeholder(material=state.of(Display).summary.lone_material)
    api.propagate()
    assert "Grey" not in shown(grey)
    api.clear_guesses()
    assert shown(grey) == ["Grey"] * 6


def object_linked(obj, slot, name):
    obj.material_slots[slot].link = "OBJECT"
    obj.material_slots[slot].material = material(name)


def test_an_object_linked_slot_is_the_example():
    object_linked(give(box(), range(6), "Red"), 1, "Blue")
    blank = box(at=(9, 0, 0))
    api.propagate()
    assert shown(blank) == ["Blue"] * 6


def test_linked_duplicates_stay_linked_and_alike():
    house(), give(box(at=(0, 60, 0), size=(6, 6, 9)), range(6), "Gold")
    first = box(at=(9, 0, 0))
    second = link("Copy", first.data, (20, 60, 0))
    second.scale = (3, 3, 3)
    api.propagate()
    assert first.data == second.data
    assert shown(first) == shown(second)
    bpy.context.scene.texassist.vary_copies = True
    api.propagate()
    assert (first.data == second.data, shown(first), shown(second)) == (True, HOUSE, ["Gold"] * 6)
    assert guessed(first) == guessed(second) == [True] * 6


def test_copies_with_different_examples_differ():
    first = give(box(), [0], "Red")
    first.data.attributes.new(stored.SURFACE, "INT", "FACE")
    object_linked(second := link("Copy", first.data, (9, 0, 0)), 1, "Blue")
    before = snapshot()
    api.propagate()
    assert (shown(first), shown(second)) == (["Red"] * 6, ["Blue"] * 6)
    api.clear_guesses()
    assert snapshot() == before


def test_one_copys_example_is_not_taken_for_the_others_guess():
    first = box()
    first.data.materials.append(None)
    object_linked(second := link("Copy", first.data, (9, 0, 0)), 0, "Blue")
    api.propagate()
    assert (shown(first), guessed(first), guessed(second)) == (
        ["Blue"] * 6,
        [True] * 6,
        [False] * 6,
    )
    api.clear_guesses()
    assert (shown(first), shown(second)) == (BLANK, ["Blue"] * 6)


@pytest.mark.parametrize("where", ["scope", "scene", "hidden"])
def test_another_user_of_the_mesh_looks_as_it_did(where):
    house(), (inside := box(at=(9, 0, 0)))
    outside = link("Outside", inside.data, (18, 0, 0))
    if where == "scene":
        bpy.context.scene.collection.objects.unlink(outside)
        bpy.data.scenes.new("Other").collection.objects.link(outside)
    outside.hide_viewport = where == "hidden"
    before = snapshot()
    api.propagate([inside] if where == "scope" else None)
    assert (shown(inside), shown(outside)) == (HOUSE, BLANK)
    api.clear_guesses()
    assert snapshot() == before


def test_only_equal_materials_that_are_kin_vote_as_one(tmp_path):
    materials = [
        material("Brick", (1, 0, 0)),
        material("Brick").copy(),
        material("Brick.002", (0, 1, 0)),
    ]
    materials += [material("Wood"), material("Stone"), textured("Slot A", tmp_path / "a.png")]
    materials.append(materials[-1].copy())
    materials[-1].name = "Slot B"
    for number, each in enumerate(materials):
        give(box(at=(5 * number, 0, 0)), range(6), each)
    names = {m.name for m, _ in api.rank(box(at=(0, 9, 0)), 0)}
    assert names == {"Brick", "Brick.002", "Wood", "Stone", "Slot A"}


def rebuilt(obj, change):
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    change(mesh)
    mesh.to_mesh(obj.data)
    mesh.free()


def by_direction(obj):
    """The materials on the walls, and on the level faces."""
    names = np.array(shown(obj))
    level = np.array([abs(face.normal.z) > 0.5 for face in obj.data.polygons])
    return set(names[~level]), set(names[level])


def test_flipped_faces_rank_as_the_clean_ones_and_are_not_repaired():
    model = give(give(give(box(), range(4), "Brick"), [4], "Soil"), [5], "Tile")
    blank = box(at=(9, 0, 0))
    for obj, flipped in ((model, (0, 4)), (blank, (1, 5))):
        rebuilt(
            obj, lambda mesh, flipped=flipped: [list(mesh.faces)[i].normal_flip() for i in flipped]
        )
        obj.data.shade_smooth()
    api.propagate()
    assert shown(blank) == shown(model)
    assert blank.data.polygons[5].normal.z == pytest.approx(-1)


def test_loose_triangles_are_welded_and_touching_shells_stay_apart():
    def loosen(mesh):
        bmesh.ops.translate(mesh, vec=(2, -2, 3), verts=list(mesh.verts)[8:])
        bmesh.ops.triangulate(mesh, faces=mesh.faces)
        bmesh.ops.split_edges(mesh, edges=mesh.edges)

    house(), rebuilt(blank := box(at=(9, 0, 0), copies=2), loosen)
    assert api.analyze() == 18
    api.propagate()
    assert by_direction(blank) == ({"Brick"}, {"Tile"})


def test_negative_and_uneven_scale_through_a_parent():
    give(give(give(box(), range(4), "Brick"), [4], "Soil"), [5], "Tile")
    blank, parent = box(size=(1, 4, 1)), link("Parent", None, (9, 0, 3))
    blank.parent, parent.scale = parent, (2, 0.5, -3)
    api.propagate()
    assert shown(blank) == ["Brick"] * 4 + ["Tile", "Soil"]


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
@pytest.mark.parametrize("kind", ["MIRROR", "ARRAY", "BEVEL", "SOLIDIFY", "SUBSURF", "BOOLEAN"])
def test_modifiers_are_ranked_as_seen_and_written_to_the_source(kind, mode):
    objects = house(), box(at=(9, 0, 0))
    cutters = (
        [box("Cutter", (obj.location.x + 1, 1, 2.5), (0.5, 0.5, 1)) for obj in objects]
        if kind == "BOOLEAN"
        else []
    )
    for number, obj in enumerate(objects):
        modifier = obj.modifiers.new(kind, kind)
        if cutters:
            modifier.object, modifier.show_in_editmode = cutters[number], True
    if mode == "EDIT":
        edit(objects[1])
    api.propagate()
    assert shown(objects[1]) == HOUSE
    assert None not in drawn(objects[1])
    assert not [a.name for obj in objects for a in obj.data.attributes if "number" in a.name]


def test_a_modifier_changes_what_is_ranked():
    house(), give(box(at=(0, 9, 0), size=(0.2, 0.2, 0.2)), range(6), "Bolt")
    blank = box(at=(9, 0, 0), size=(0.2, 0.2, 0.2))
    assert api.rank(blank, 0)[0][0].name == "Bolt"
    tree = node_modifier(blank, "GeometryNodeTransform")
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], tree.nodes[0].inputs[0])
    tree.nodes[0].inputs["Scale"].default_value = (10, 10, 15)
    assert api.rank(blank, 0)[0][0].name == "Brick"


def node_modifier(obj, kind, output=0):
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    tree.links.new(
        tree.nodes.new(kind).outputs[output], tree.nodes.new("NodeGroupOutput").inputs[0]
    )
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return tree


@pytest.mark.parametrize("kind", ["collection", "nodes"])
def test_the_source_of_instances_gets_materials(kind):
    house(), (source := box())
    bpy.context.scene.collection.objects.unlink(source)
    if kind == "collection":
        instancer = link("Instance", None, (9, 0, 0))
        instancer.instance_type = "COLLECTION"
        instancer.instance_collection = bpy.data.collections.new("Kit")
        instancer.instance_collection.objects.link(source)
    else:
        info = node_modifier(box(at=(9, 0, 0)), "GeometryNodeObjectInfo", "Geometry").nodes[0]
        info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = source, True
    assert api.analyze() == 12
    api.propagate()
    assert shown(source) == HOUSE


def test_what_cannot_hold_materials_is_listed_with_the_reason():
    house(), (blank := box(at=(9, 0, 0)))
    box("Remeshed", at=(18, 0, 0)).modifiers.new("Remesh", "REMESH").mode = "BLOCKS"
    node_modifier(box("Generated", at=(27, 0, 0)), "GeometryNodeMeshCube")
    link("Words", bpy.data.curves.new("Words", "FONT")).data.body = "Hi"
    link("Empty", None)
    skipped = dict(api.propagate().skipped)
    assert shown(blank) == HOUSE
    assert sorted(skipped) == ["Generated", "Remeshed", "Words"]
    assert "modifiers" in skipped["Remeshed"]
    assert "not a mesh" in skipped["Words"]


@pytest.mark.parametrize("override", [False, True])
def test_library_data_teaches_and_is_not_written(tmp_path, override):
    house("Model"), box("Linked", at=(9, 0, 0))
    library = save(tmp_path / "library.blend")
    new_file()
    with bpy.data.libraries.load(str(library), link=True) as (_, loaded):
        loaded.objects = ["Model", "Linked"]
    for obj in loaded.objects:
        bpy.context.scene.collection.objects.link(obj)
        if override:
            obj.override_create(remap_local_usages=True)
    assert all(bool(obj.override_library) == override for obj in bpy.context.scene.objects)
    box("Local", at=(18, 0, 0))
    assert "library" in dict(api.propagate().skipped)["Linked"]
    objects = reopen(save(tmp_path / "scene.blend"))
    assert (shown(objects["Local"]), shown(objects["Linked"])) == (HOUSE, BLANK)


def test_hidden_objects_and_faces_are_untouched():
    house()
    hidden, partly = box(at=(9, 0, 0)), box(at=(18, 0, 0))
    hidden.hide_set(True)
    partly.data.polygons[5].hide = True
    api.propagate()
    assert (shown(hidden), shown(partly)) == (BLANK, [*HOUSE[:5], None])


def test_broken_geometry_leaves_the_rest_as_it_was(method):
    house(), (blank := box(at=(9, 0, 0)))
    nan, flat = float("nan"), [(0, 0, 0), (1, 0, 0), (2, 0, 0)]
    concave = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (2, 1, 0), (0, 4, 0)]
    fins = [(0, 0, 0), (0, 0, 1), (1, 0, 0), (0, 1, 0), (-1, 0, 0)]
    for points, faces in (
        ([], []),
        (flat, []),
        (flat, [(0, 1, 2)]),
        ([(nan, 0, 0), (1, 0, 0), (0, float("inf"), 0)], [(0, 1, 2)]),
        (concave, [range(5)]),
        (fins, [(0, 1, 2), (0, 1, 3), (0, 1, 4)]),
    ):
        link("Broken", bpy.data.meshes.new("Broken"), (0, 40, 0)).data.from_pydata(
            points, [], faces
        )
    box(at=(0, -20, 0)).scale = (0, 0, 0)
    api.propagate()
    assert shown(blank) == HOUSE


def test_a_huge_ground_plane_beside_tiny_bolts():
    mesh = bmesh.new()
    bmesh.ops.create_grid(mesh, x_segments=1, y_segments=1, size=1e4)
    give(from_bmesh("Ground", mesh), [0], "Grass")
    house(), give(box(at=(3, 0, 0), size=(0.01,) * 3), range(6), "Steel")
    blank, bolts = box(at=(9, 0, 0)), box(at=(5, 0, 0), size=(0.01,) * 3, copies=20)
    api.propagate()
    assert (shown(blank), set(shown(bolts))) == (HOUSE, {"Steel"})


@pytest.mark.parametrize("change", ["extrude", "subdivide", "join", "separate", "duplicate"])
def test_modelling_keeps_examples_and_guesses_apart(change):
    model, blank = house(), give(box(at=(9, 0, 0)), [5], "Gold")
    api.propagate()
    edit(blank, faces=[0, 5])
    if change == "extrude":
        bpy.ops.mesh.extrude_faces_indiv()
    elif change == "subdivide":
        bpy.ops.mesh.subdivide()
    elif change == "separate":
        bpy.ops.mesh.separate()
    bpy.ops.object.mode_set(mode="OBJECT")
    if change == "duplicate":
        bpy.ops.object.duplicate()
    elif change == "join":
        model.select_set(True)
        bpy.context.view_layer.objects.active = model
        bpy.ops.object.join()
    api.clear_guesses()
    left = [name for obj in bpy.data.objects for name in shown(obj) if name]
    assert [name for name in left if name != "Gold"] == HOUSE
    assert "Gold" in left


def test_edits_made_without_the_add_on_count_as_examples(tmp_path):
    house(), box("Blank", at=(9, 0, 0))
    api.propagate()
    path = save(tmp_path / "scene.blend")
    blender_texassist.unregister()
    blank = reopen(path)["Blank"]
    assert shown(blank) == HOUSE
    give(blank, [0], "Tile")
    save(path)
    blender_texassist.register()
    assert guessed(reopen(path)["Blank"]) == [False] + [True] * 5


def test_data_from_a_newer_version_is_refused():
    house(), (blank := box(at=(9, 0, 0)))
    api.propagate()
    blank.data[stored.MESH_RECORD]["version"] += 1
    with pytest.raises(api.TexAssistError, match="newer TexAssist"):
        api.propagate()


def test_too_many_triangles_are_refused(monkeypatch):
    monkeypatch.setattr(placements, "MOST_TRIANGLES", 20)
    link("Copy", house().data)
    with pytest.raises(api.TexAssistError, match="past the limit of 20 triangles"):
        api.propagate()


def random_scene(rng):
    names, objects = [None, "A", "B", "C"], [house()]
    for number in range(8):
        if rng.random() < 0.3:
            obj = link("Copy", objects[rng.integers(len(objects))].data)
            if obj.material_slots and rng.random() < 0.5:
                object_linked(obj, int(rng.integers(len(obj.material_slots))), "C")
        else:
            obj = box(size=rng.uniform(0.5, 3, 3))
            for pick in rng.integers(0, 7, rng.integers(4)):
                obj.data.materials.append(material(names[pick]) if 0 < pick < 4 else None)
            for face in obj.data.polygons:
                face.material_index = int(rng.integers(max(len(obj.material_slots), 1)))
                face.hide = rng.random() < 0.1
            if rng.random() < 0.3:
                obj.data.uv_layers.new().uv.foreach_set(
                    "vector", np.repeat(rng.random((4, 2)), [12, 4, 4, 4], 0).ravel()
                )
        obj.location = (4 * number + 4, rng.uniform(-3, 3), 0)
        objects.append(obj)
    return objects


@pytest.mark.parametrize("seed", range(25))
def test_the_promises_hold_on_random_scenes(seed, settings):
    rng = np.random.default_rng(seed)
    objects = random_scene(rng)
    settings.method = rng.choice(["LEARNED", "PAPER"])
    settings.vary_copies = bool(rng.random() < 0.3)
    scope = [obj for obj in objects if rng.random() < 0.7] or objects
    untouched, before = snapshot(), {obj: shown(obj) for obj in objects}
    api.propagate(scope)
    for obj in objects:
        for face, old, new in zip(obj.data.polygons, before[obj], shown(obj), strict=True):
            assert new == old or (old is None and obj in scope and not face.hide)
    once = snapshot()
    assert api.propagate(scope).changed == 0
    assert snapshot() == once
    api.propagate()
    api.clear_guesses()
    assert snapshot() == untouched
