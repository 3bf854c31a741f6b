import numpy as np
import pytest

from blender_texassist.engine.assign.layout import Soup, lay_out
from blender_texassist.engine.assign.learned import model, networks, pairs, part_pairs
from blender_texassist.engine.assign.learned.columns import Columns
from blender_texassist.engine.assign.learned.description.contacts import find_contacts
from blender_texassist.engine.assign.learned.description.descriptors import FEATURES
from blender_texassist.engine.assign.learned.evidence import pair_scores
from blender_texassist.engine.assign.learned.ranker import LearnedRanker
from blender_texassist.engine.assign.learned.scene import relate_parts
from blender_texassist.engine.assign.ranking import Examples
from blender_texassist.engine.errors import TexAssistError
from blender_texassist.engine.geometry.wide_tree import build_wide_tree
from blender_texassist.engine.progress import drain
from tests.engine.soups import cuboid, layout_of, learned_scene, quad, town


def scene_of(pieces):
    return learned_scene(layout_of(pieces))


def rank(ranker, examples):
    surfaces = np.array(sorted(examples))
    labels = np.unique([examples[s] for s in surfaces], return_inverse=True)[1]
    return drain(
        ranker.rank(Examples(surfaces, labels, ranker.scene.area[surfaces]), labels.max() + 1)
    )


def test_the_weights_are_under_a_megabyte():
    assert model.WEIGHTS_FILE.stat().st_size < 1e6


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("new", *FEATURES.names), 'they have "rise" where it has "new"'),
        ((*FEATURES.names, "new"), 'they have "None" where it has "new"'),
        (FEATURES.names[::-1], 'they have "rise" where'),
    ],
)
def test_weights_for_other_columns_are_refused(monkeypatch, names, message):
    monkeypatch.setitem(model._TABLES, "surface_features", Columns(*names))
    with pytest.raises(TexAssistError, match=message):
        model.load_weights(model.WEIGHTS_FILE)


def test_contacts_are_exact_and_know_their_kind():
    floor, wall = quad((0, 0, 0), (9, 0, 0), (0, 9, 0)), quad((2, 4, 0), (4, 0, 0), (0, 0, 3))
    ledge, apart = quad((2, 4, 3), (4, 0, 0), (0, 1, 0)), quad((20, 0, 0), (1, 0, 0), (0, 1, 0))
    layout = layout_of([floor, wall, ledge, apart])
    contacts = drain(find_contacts(layout, build_wide_tree(layout.shell.corners)))
    of_wall = {int(contacts.other[1, i]): [x[1, i] for x in contacts[1:]] for i in range(2)}
    assert of_wall[0] == pytest.approx([4 / layout.unit, 0, 1, -1, 0], abs=0.01)
    assert of_wall[2] == pytest.approx([4 / layout.unit, 0, -1, 1, 1], abs=0.01)
    assert not contacts.length[3].any()


def test_quick_exp_is_close_to_exp():
    for value in np.linspace(-20, 20, 401, dtype=np.float32):
        assert networks.quick_exp(value) == pytest.approx(np.exp(value), rel=2e-4)


def test_the_pair_kernel_equals_plain_matrix_products():
    scene, example = scene_of(town(0)), 7
    keys, key = scene.key_blocks[0], scene.keys[example]
    head = model.pair_head(scene.weights, "near")
    inputs = np.empty((len(pairs.PAIR_INPUTS), networks.BLOCK), np.float32)
    inputs[: pairs.EMBEDDING] = np.abs(keys - key[:, None])[: pairs.EMBEDDING]
    (relations,) = relate_parts(scene, scene, scene.parts.part[[example]])
    inputs[pairs.EMBEDDING : pairs.SHAPE_IN] = relations[scene.part_blocks[0]].T
    pairs.shape_inputs(keys, key, inputs)
    pairs.place_inputs(keys, key, inputs)
    hidden = (
        head.weights @ inputs
        + scene.target_bias["near"][0]
        + scene.example_bias["near"][example, :, None]
    )
    expected = scene.weights["mix"] @ (head.readout @ np.maximum(hidden, 0) + head.bias[:, None])
    assert pair_scores(scene, example)[: networks.BLOCK] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_clicks_does_not_show(seed):
    rng, scene = np.random.default_rng(seed), scene_of(town(seed))
    ranker, examples = LearnedRanker(scene), {0: 3}
    for surface in rng.integers(1, len(scene.area), 60).tolist():
        if examples.pop(surface, None) is None:
            examples[surface] = int(rng.integers(7))
        clicked = rank(ranker, examples)
    fresh = rank(LearnedRanker(scene), examples)
    assert np.array_equal(clicked.material, fresh.material)
    assert clicked.confidence == pytest.approx(fresh.confidence, abs=1e-6)


def test_an_abandoned_ranking_leaves_no_trace():
    scene, examples = scene_of(town(0)), {s: s % 3 for s in range(30)}
    ranker = LearnedRanker(scene)
    steps = ranker.rank(Examples(np.arange(40), np.arange(40) % 3, scene.area[:40]), 3)
    next(steps), next(steps)
    assert np.array_equal(
        rank(ranker, examples).material, rank(LearnedRanker(scene), examples).material
    )


@pytest.mark.parametrize(
    ("scale", "degrees", "shift"), [(1000, 0, 0), (0.0254, 37, 0), (1, 90, 5e5), (3, 211, -40)]
)
def test_scale_turn_and_place_do_not_matter(scale, degrees, shift):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    moved = [
        piece @ np.array([[c, s, 0], [-s, c, 0], [0, 0, 1]]) * scale + shift for piece in town(3)
    ]
    examples = {s: s % 4 for s in range(0, 150, 7)}
    before, after = (rank(LearnedRanker(scene_of(x)), examples) for x in (town(3), moved))
    assert np.array_equal(before.material[:, 0], after.material[:, 0])
    assert before.confidence == pytest.approx(after.confidence, abs=0.01)


@pytest.mark.parametrize("same_scene", [True, False])
def test_parts_are_compared_by_name_and_place(same_scene):
    boxes = [
        cuboid((0, 0, 0), (1, 1, 1)),
        cuboid((4, 0, 2), (1, 1, 1)),
        cuboid((9, 0, 0), (2, 2, 2)),
    ]
    corners, owner = np.concatenate(np.concatenate(boxes)), np.repeat(np.arange(3), 12)
    soup = Soup(corners, np.arange(36), owner, np.full(36, -1), ("Leg.001", "Leg.005", "Top"))
    layout = drain(lay_out(soup))
    parts = learned_scene(layout).parts
    targets = np.resize(np.argsort(parts.owner), networks.BLOCK)
    table = part_pairs.part_table(
        parts, targets, np.zeros((len(targets), part_pairs.PART_EMBEDDING))
    )
    (alike,) = part_pairs.name_likeness(parts, targets, parts, targets[:1])
    inputs = np.empty((len(part_pairs.PART_PAIR_INPUTS), networks.BLOCK), np.float32)
    part_pairs.part_inputs(table.T.copy(), table[0], alike, 0, same_scene, inputs)
    found = part_pairs.PART_PAIR_INPUTS.split(inputs.T[:3])
    assert found["numbers_near"].tolist() == [0, 0.5, 0]
    assert (found["stem.same"] > 0).tolist() == [True, True, False]
    assert found["same_object"].tolist() == [same_scene, 0, 0]
    for name, metres in (("gap", 10**0.5), ("plan_distance", 4), ("distance", 20**0.5), ("top", 2)):
        expected = np.log2(metres / layout.unit) / 4 if same_scene else 0
        assert found[name][1] == pytest.approx(expected, abs=0.025)
