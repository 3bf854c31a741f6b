"""The first pass, which needs no example."""

import bpy
import pytest

from blender_texassist import api
from blender_texassist.blender_io.material_content import node_tree
from blender_texassist.engine.assign.kinds.matching import judge_materials
from blender_texassist.engine.assign.kinds.vocabulary import KINDS, SUBSTANCES, THINGS
from blender_texassist.engine.assign.kinds.words import Traits
from tests.building import BLANK, box, give, guessed, material, reopen, save, shown, snapshot
from tests.libraries import write_set

NAMES = ("Glass", "Steel", "Oak", "Plaster", "Linen", "Concrete034", "Bricks076")


@pytest.fixture
def library():
    return list(map(material, NAMES))


def room():
    """Three walls, a window and a table."""
    walls = [box("Wall", (0, 4 * number, 0), (5, 0.2, 2.7)) for number in range(3)]
    pane = box("Glazing", (4, 0, 1), (1.2, 0.01, 1.3))
    return walls, pane, box("Table", (0, 2, 0.7), (1.6, 0.8, 0.04))


def test_each_part_gets_its_kind_as_an_unsure_guess(library, method):
    walls, pane, table = room()
    report = api.suggest(library)
    assert [set(shown(x)) for x in (*walls, pane, table)] == [{"Plaster"}] * 3 + [
        {"Glass"},
        {"Oak"},
    ]
    assert all(guessed(pane))
    assert (report.examples, report.guessed) == (0, 30)
    assert 0.2 < report.confidence < 0.5
    ranked = api.rank(table, 0)
    assert ranked[0][0].name == "Oak"
    assert len(ranked) == 4
    assert ranked[0][1] > ranked[1][1]


def test_a_blockout_goes_by_its_names():
    sizes = {"Ground": (24, 24, 0.2), "Roof": (9, 7, 0.2), "Sofa": (2, 1, 0.8), "Tree": (2, 2, 5)}
    things = [box(name, (30 * x, 0, 0), size) for x, (name, size) in enumerate(sizes.items())]
    api.suggest(map(material, ("Grass", "Slate", *NAMES)))
    assert [shown(x)[0] for x in things] == ["Grass", "Slate", "Linen", "Grass"]


def test_shape_alone_tells_a_wall_from_a_cupboard_door_in_any_unit(library):
    for scale in (1, 100):
        bpy.context.scene.unit_settings.scale_length = 1 / scale
        bpy.data.batch_remove(bpy.data.objects)
        wall = box(size=(6 * scale, 0.25 * scale, 2.8 * scale))
        door = box(at=(0, 2 * scale, 0), size=(0.4 * scale, 0.018 * scale, 0.7 * scale))
        api.suggest(library)
        assert (shown(wall)[0], shown(door)[0]) == ("Plaster", "Oak")


@pytest.mark.parametrize(
    ("placeholder", "expected"),
    [
        ("Concrete - Cast in Place", "Concrete034"),
        ("Masonry - Brick", "Bricks076"),
        ("Metal - Steel - 345 MPa", "Steel"),
        ("Holzbalken", "Oak"),
    ],
)
def test_a_placeholders_name_outweighs_shape_and_object(library, placeholder, expected):
    material(placeholder).texassist.role = "PLACEHOLDER"
    wall = give(box("Wall", size=(5, 0.2, 2.7)), range(6), placeholder)
    api.suggest(library)
    assert shown(wall) == [expected] * 6
    assert api.propagate().changed == 0
    api.clear_guesses()
    assert shown(wall) == [placeholder] * 6


@pytest.mark.parametrize(
    ("traits", "kind"),
    [
        (Traits("WoodFloor051"), "wood"),
        (Traits("red_brick_wall"), "mineral"),
        (Traits("MetalRoof"), "metal"),
        (Traits("Béton ciré"), "mineral"),
        (Traits("xk2a", tags=("sofa", "leather")), "fabric"),
        (Traits("Oak", tags=("wall", "floor", "stone")), "wood"),
    ],
)
def test_a_material_is_judged_by_name_and_tags(traits, kind):
    assert judge_materials([traits]).kind[0] == KINDS[kind]


def test_a_material_is_judged_by_its_shader():
    for name, socket in (("A", "Metallic"), ("B", "Transmission Weight")):
        node_tree(material(name)).nodes["Principled BSDF"].inputs[socket].default_value = 1
    pane, beam = box("Glass"), box("Steel beam", (4, 0, 0))
    api.suggest(map(material, "ABC"))
    assert (shown(pane)[0], shown(beam)[0]) == ("B", "A")


def test_no_word_has_two_meanings():
    words = " ".join([*THINGS, *(x.words for x in SUBSTANCES.values())]).split()
    assert len(words) == len(set(words))


def test_an_example_takes_over_its_like_and_no_more_also_after_reopening(library, tmp_path):
    room()
    api.suggest(library)
    objects = reopen(save(tmp_path / "room.blend"))
    give(objects["Wall"], range(6), "Mine")
    api.propagate()
    assert [set(shown(x)) for x in objects] == [{"Glass"}, {"Oak"}] + [{"Mine"}] * 3


def test_examples_and_all_out_of_scope_stay_and_clearing_leaves_nothing(library):
    walls, pane, table = room()
    give(table, range(6), "Mine")
    before = snapshot()
    api.suggest(library, [pane, table])
    assert [shown(x) for x in (walls[0], pane, table)] == [BLANK, ["Glass"] * 6, ["Mine"] * 6]
    api.clear_guesses()
    assert snapshot() == before
    assert not any(x.users for x in library)


def test_a_surface_like_no_example_is_offered_its_kinds(tmp_path):
    for name in NAMES:
        write_set(tmp_path, name + "_{}.png", Color=9)
    api.load_library(tmp_path)
    walls, pane, _ = room()
    assert api.rank(pane, 0)[0][0].name == "Glass"
    give(walls[0], range(6), "Mine")
    assert "Glass" in [x.name for x, _ in api.rank(pane, 0)[:2]]
    assert [x.name for x, _ in api.rank(walls[0], 0)] == ["Mine"]


@pytest.mark.parametrize("given", [[], ["Oak"], "Oak", [None]])
def test_anything_but_materials_is_refused(given):
    box()
    with pytest.raises(api.TexAssistError, match=r"nothing to suggest|Expected Blender materials"):
        api.suggest(given)
