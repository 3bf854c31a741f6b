"""The faces that a Boolean cuts, checked as Blender evaluates them."""

import bpy
import pytest
from mathutils import Vector

from blender_texassist import api
from blender_texassist.engine.progress import drain
from blender_texassist.materials.decisions import assign_to_surface, fresh_session
from blender_texassist.materials.live.pointing import first_face
from tests.building import (
    apply,
    box,
    cut_window,
    drawn,
    give,
    house,
    link,
    material,
    slot_names,
    snapshot,
)

BACK, FRONT, SILL, TOP = 1, 3, 4, 5


def wall_with_window(x=0):
    wall = box("Wall", (x, 0, 0), (6, 0.3, 3))
    return wall, cut_window(wall, (x, 0, 1))


def drawn_at(obj, point):
    seen = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return drawn(obj)[seen.closest_point_on_mesh(Vector(point) - obj.location)[3]]


def give_sill(cutter, name):
    drain(assign_to_surface(cutter, SILL, material(name)))


@pytest.mark.parametrize("mode", ["INDEX", "TRANSFER"])
@pytest.mark.parametrize("solver", ["EXACT", "MANIFOLD", "FAST"])
def test_each_face_draws_what_it_was_given_and_none_stays_blank(settings, solver, mode):
    wall, cutter = wall_with_window()
    wall.modifiers[0].solver = "FLOAT" if solver == "FAST" and bpy.app.version >= (5, 0) else solver
    wall.modifiers[0].material_mode = mode
    settings.live = True
    for face, name in ((FRONT, "Brick"), (BACK, "Plaster"), (TOP, "Wood")):
        apply(wall, [face], name)
    give_sill(cutter, "Stone")
    places = (2, -0.15, 1), (2, 0.15, 1), (2, 0, 3), (0, 0, 1)
    assert [drawn_at(wall, x) for x in places] == ["Brick", "Plaster", "Wood", "Stone"]
    assert None not in drawn(wall)
    assert sorted(slot_names(wall)) == sorted(set(drawn(wall)))


@pytest.mark.parametrize("kind", ["plain", "hidden", "linked", "collection", "array"])
def test_one_sill_teaches_the_others(kind):
    (model, model_cutter), (wall, cutter) = wall_with_window(), wall_with_window(9)
    sills = [9]
    if kind == "hidden":
        cutter.hide_viewport = True
    elif kind == "array":
        cutter.modifiers.new("Array", "ARRAY").relative_offset_displace[0] = 2
        sills.append(11)
    elif kind != "plain":
        copy = link("Copy", cutter.data, (11, 0, 1))
        boolean = wall.modifiers.new("Second", "BOOLEAN")
        boolean.object = copy
        if kind == "collection":
            boolean.operand_type = "COLLECTION"
            boolean.collection = bpy.data.collections.new("Cutters")
            boolean.collection.objects.link(copy)
        sills.append(11)
    before = snapshot()
    apply(model, range(6), "Brick")
    give_sill(model_cutter, "Stone")
    for face in (0, 2, 5):
        drain(assign_to_surface(model_cutter, face, material("Brick")))
    report = api.propagate()
    assert (report.unassigned, report.skipped) == (0, [])
    assert {drawn_at(wall, (x, 0, 1)) for x in sills} == {"Stone"}
    assert drawn_at(wall, (7, -0.15, 1)) == "Brick"
    api.clear_guesses()
    assert all(snapshot()[x.name] == before[x.name] for x in (wall, cutter))
    assert drawn_at(model, (0, 0, 1)) == "Stone"


def test_cut_faces_are_blank_again_after_clearing():
    wall, _ = wall_with_window()
    apply(wall, [FRONT], "Brick")
    api.propagate()
    assert (set(drawn(wall)), slot_names(wall)) == ({"Brick"}, ["Brick"])
    api.clear_guesses()
    assert drawn_at(wall, (0, 0, 1)) is None


@pytest.mark.parametrize("cutter_material", [None, "Red"])
def test_a_finished_wall_and_its_cutter_stay_as_they_are(cutter_material):
    house(at=(0, 9, 0))
    wall, cutter = wall_with_window()
    wall.data.materials.append(material("Paint"))
    if cutter_material:
        cutter.data.materials.append(material(cutter_material))
    blank = box(at=(9, 0, 0), size=(1, 1, 1))
    api.propagate()
    assert (set(drawn(wall)), slot_names(wall)) == ({"Paint"}, ["Paint"])
    assert slot_names(cutter) == ([cutter_material] if cutter_material else [])
    assert "Red" not in [x.name for x, _ in api.rank(blank, 0)]
    give_sill(cutter, "Stone")
    assert (drawn_at(wall, (0, 0, 1)), drawn(wall).count("Stone")) == ("Stone", 1)


def test_a_wall_out_of_scope_looks_as_it_did_though_it_shares_the_cutter():
    wall, cutter = wall_with_window()
    other = give(box("Other", (0, 0.3, 0), (6, 0.3, 3)), [TOP], "Brick")
    other.modifiers.new("Window", "BOOLEAN").object = cutter
    before = drawn(other)
    api.propagate([wall])
    assert (drawn(other), drawn_at(wall, (2, 0, 3))) == (before, "Brick")


def test_a_boolean_that_only_renders_keeps_its_slots():
    wall, cutter = wall_with_window()
    apply(wall, [FRONT], "Brick")
    give_sill(cutter, "Stone")
    wall.modifiers[0].show_viewport = False
    api.propagate()
    wall.modifiers[0].show_viewport = True
    assert drawn_at(wall, (0, 0, 1)) == "Stone"


def test_a_click_finds_the_cut_face_and_never_what_is_behind():
    wall, cutter = wall_with_window()
    ground = box("Ground", (0, 0, -1), (30, 30, 1))
    box("Remeshed", (5, -3, 0)).modifiers.new("Remesh", "REMESH").mode = "BLOCKS"
    words = link("Words", bpy.data.curves.new("Words", "FONT"), (-5, -3, 1))
    words.data.body, words.data.size = "I", 9
    survey = fresh_session().survey

    def clicked(point, eye=(0, -5, 6)):
        return first_face(survey, Vector(eye), Vector(point) - Vector(eye))

    assert clicked((0, 0, 1)) == (cutter.session_uid, SILL)
    assert clicked((0.55, -0.15, 1)) == (wall.session_uid, FRONT)  # through the wire cutter
    assert clicked((0, -3, 0)) == (ground.session_uid, TOP)
    assert clicked((5, -3, 2)) is None
    assert clicked(words.matrix_world @ (sum(map(Vector, words.bound_box), Vector()) / 8)) is None
