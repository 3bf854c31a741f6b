import bpy
import bmesh
import numpy as np
import pytest

from blender_texassist import api
from blender_texassist.api import TexAssistError
from blender_texassist.blender_io.meshes.bvh import BvhCaster
from blender_texassist.engine.geometry.rays import EmbreeCaster
from blender_texassist.engine.geometry.tree_caster import TreeCaster
from blender_texassist.materials import options
from blender_texassist.materials.current import current_session
from blender_texassist.properties.preferences import preferences
from tests.building import (
    BLANK,
    HOUSE,
    box,
    edit,
    from_bmesh,
    give,
    guessed,
    house,
    material,
    press_assign,
    reopen,
    save,
    shown,
    snapshot,
)


def test_a_blank_copy_gets_the_materials_of_its_model(method):
    model, blank = house(), box(at=(9, 0, 0))
    report = api.propagate()
    assert (shown(model), shown(blank)) == (HOUSE, HOUSE)
    assert (guessed(model), guessed(blank)) == ([False] * 6, [True] * 6)
    assert (report.examples, report.guessed, report.changed, report.unassigned) == (6, 6, 6, 0)
    assert report.materials == {"Brick": 4, "Tile": 2}
    assert [slot.name for slot in blank.material_slots] == ["Brick", "Tile"]


def test_rank_lists_every_material_best_first_and_changes_nothing():
    model, blank = house(), box(at=(9, 0, 0))
    for number in range(6):
        give(box(at=(0, 9 + 3 * number, 0), size=(0.3, 0.3, 0.3)), [0], f"Extra {number}")
    before = snapshot()
    ranked = api.rank(blank, 5)
    confidences = [confidence for _, confidence in ranked]
    assert ranked[0][0].name == "Tile"
    assert len({m for m, _ in ranked}) == 8
    assert confidences == sorted(confidences, reverse=True)
    assert 0.5 < sum(confidences) <= 1 + 1e-6
    assert api.rank(model, 0)[0] == (material("Brick"), 1.0)
    assert snapshot() == before
    with pytest.raises(TexAssistError, match="has no face 6"):
        api.rank(blank, 6)


def test_a_changed_guess_becomes_an_example_and_stays_one():
    house(), (blank := box(at=(9, 0, 0)))
    api.propagate()
    give(blank, [5], "Gold")
    api.propagate()
    give(blank, [5], "Tile")
    api.propagate()
    assert (shown(blank)[5], guessed(blank)[5]) == ("Tile", False)


def test_guesses_are_not_examples():
    model, blank = house(), box(at=(9, 0, 0))
    api.propagate()
    give(model, range(6), "Gold")
    api.propagate()
    assert shown(blank) == ["Gold"] * 6


def test_guesses_survive_saving_and_renaming(tmp_path):
    house(), box("Blank", at=(9, 0, 0))
    api.propagate()
    material("Brick").name = "Wall"
    blank = reopen(save(tmp_path / "scene.blend"))["Blank"]
    assert guessed(blank) == [True] * 6
    assert api.clear_guesses() == 6
    assert shown(blank) == BLANK


def test_a_material_change_reuses_the_analysis_and_a_move_does_not(method):
    house(), (blank := box(at=(9, 0, 0)))
    assert api.analyze() == 12
    analysis = current_session().analysis
    ranker = analysis.ranker(options.options_of(bpy.context.scene).matching)
    api.propagate()
    give(blank, [0], "Gold")
    api.propagate()
    assert current_session().solution.ranker is ranker
    blank.data.vertices[0].co.z -= 1
    api.propagate()
    assert current_session().analysis is not analysis


def test_only_the_objects_in_scope_change(settings):
    house()
    chosen, other = box(at=(9, 0, 0)), box(at=(18, 0, 0))
    api.propagate([chosen])
    assert (shown(chosen), shown(other)) == (HOUSE, BLANK)
    api.clear_guesses()
    settings.scope = "SELECTION"
    other.select_set(True)
    bpy.ops.texassist.propagate()
    assert (shown(chosen), shown(other)) == (BLANK, HOUSE)


def test_the_operators_work_in_edit_mode():
    model, blank, other = house(), box(at=(9, 0, 0)), box(at=(18, 0, 0))
    edit(blank, model, faces=[5])
    bpy.ops.texassist.propagate()
    assert shown(blank) == shown(other) == HOUSE
    press_assign(blank, "Gold")
    assert api.rank(blank, 5)[0][0].name == "Gold"
    edit(blank, faces=[0])
    bpy.ops.texassist.confirm()
    bpy.ops.texassist.clear_guesses()
    assert bpy.context.mode == "EDIT_MESH"
    bpy.ops.object.mode_set(mode="OBJECT")
    assert shown(blank) == ["Brick", None, None, None, None, "Gold"]
    assert (shown(model), shown(other)) == (HOUSE, BLANK)


def test_confirm_takes_the_selected_objects_or_else_everything():
    house()
    chosen, other = box(at=(9, 0, 0)), box(at=(18, 0, 0))
    api.propagate()
    chosen.select_set(True)
    bpy.ops.texassist.confirm()
    assert (any(guessed(chosen)), all(guessed(other))) == (False, True)
    chosen.select_set(False)
    bpy.ops.texassist.confirm()
    assert api.clear_guesses() == 0


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
@pytest.mark.parametrize("operator", ["propagate", "confirm", "clear_guesses"])
def test_each_operator_is_one_undo_step(mode, operator):
    def state():
        return [(shown(bpy.data.objects[x]), guessed(bpy.data.objects[x])) for x in "ABC"]

    house("A"), box("C", at=(18, 0, 0))
    blank = box("B", at=(9, 0, 0))
    if operator != "propagate":
        api.propagate()
    bpy.ops.ed.undo_push()
    if mode == "EDIT":
        edit(blank, faces=[0, 5])
    bpy.ops.ed.undo_push()
    before = state()
    getattr(bpy.ops.texassist, operator)()
    bpy.ops.ed.undo_push()  # as the window does after an operator
    after = state()
    assert after != before
    bpy.ops.ed.undo()
    assert state() == before
    bpy.ops.ed.redo()
    assert state() == after


@pytest.mark.parametrize(("build", "cause"), [(lambda: None, "no meshes"), (box, "no examples")])
def test_nothing_to_work_from_is_named_and_changes_nothing(build, cause):
    build()
    before = snapshot()
    with pytest.raises(TexAssistError, match=cause):
        api.propagate()
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.texassist.propagate()
    assert snapshot() == before


def strip(count):
    mesh = bmesh.new()
    bmesh.ops.create_grid(mesh, x_segments=count, y_segments=1, size=4)
    obj = from_bmesh("Strip", mesh)
    obj.data.attributes.new("texassist_surface", "INT", "FACE")
    return obj


def test_a_surface_follows_its_example_and_splits_between_two(method):
    obj = give(strip(10), [0], "Brick")
    assert api.analyze() == 1
    api.propagate()
    assert shown(obj) == ["Brick"] * 10
    give(obj, [9], "Tile")
    api.propagate()
    assert shown(obj) == ["Brick"] * 5 + ["Tile"] * 5


def test_a_surface_attribute_of_the_wrong_kind_is_named():
    house().data.attributes.new("texassist_surface", "FLOAT", "POINT")
    with pytest.raises(TexAssistError, match="must be an integer on faces"):
        api.propagate()


def test_faces_under_the_threshold_stay_unassigned(settings):
    house(), (blank := box(at=(9, 0, 0), size=(1, 5, 2)))
    api.propagate()
    sure = [api.rank(blank, face)[0][1] for face in range(6)]
    settings.threshold = (min(sure) + max(sure)) / 2
    report = api.propagate()
    assert [name is None for name in shown(blank)] == [x < settings.threshold for x in sure]
    assert 0 < report.unassigned < 6


def test_the_next_question_is_about_what_is_least_known():
    house(), box(at=(9, 0, 0))
    odd = box(at=(30, 0, 0), size=(12, 9, 0.4))
    assert api.next_question()[0] == odd
    api.propagate(), api.confirm()
    assert api.next_question() is None


@pytest.mark.parametrize("other", [BvhCaster, TreeCaster])
def test_all_ray_casters_find_the_same_hits(other):
    rng = np.random.default_rng(0)
    corners = rng.uniform(-5, 5, (300, 1, 3)) + rng.normal(size=(300, 3, 3))
    origins, directions = rng.uniform(-5, 5, (2, 5000, 3)).astype(np.float32)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    (near, hit), (near_too, hit_too) = (
        x(corners).cast(origins, directions, 4.0) for x in (EmbreeCaster, other)
    )
    assert 0.2 < (hit >= 0).mean() < 0.9
    assert np.array_equal(hit, hit_too)
    assert near == pytest.approx(near_too, abs=1e-3)


def test_bvhtree_is_used_by_preference_and_where_embree_is_missing(monkeypatch, method):
    house(), (blank := box(at=(9, 0, 0)))
    assert options.chosen_caster() is EmbreeCaster
    preferences().rays = "BVHTREE"
    assert options.chosen_caster() is BvhCaster
    preferences().rays = "EMBREE"
    monkeypatch.setattr(options, "embree_available", lambda: False)
    assert options.chosen_caster() is BvhCaster
    api.propagate()
    assert shown(blank) == HOUSE
