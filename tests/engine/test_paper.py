"""The paper's formulas, and its figures 9 to 11."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from blender_texassist.engine.assign.paper import similarity, texture_graph
from blender_texassist.engine.assign.paper.probes import ProbeSettings, sample_probes
from blender_texassist.engine.assign.paper.ranker import MatchSettings, PaperRanker
from blender_texassist.engine.assign.ranking import Examples
from blender_texassist.engine.errors import TexAssistError
from blender_texassist.engine.geometry.rays import EmbreeCaster
from blender_texassist.engine.progress import drain
from tests.engine.soups import cuboid, layout_of, quad, sheet, sphere


def probes_of(pieces, **settings):
    layout = layout_of(pieces)
    return layout, drain(sample_probes(layout, ProbeSettings(**settings), EmbreeCaster))


def best(probes, examples, **settings):
    surfaces, materials = (np.array(x) for x in zip(*sorted(examples.items()), strict=True))
    ranker = PaperRanker(probes, MatchSettings(**settings))
    ranking = drain(
        ranker.rank(Examples(surfaces, materials, np.ones(len(surfaces))), materials.max() + 1)
    )
    return ranking.material[:, 0].tolist(), ranker


def attribute(probes, surface, column):
    return probes.attributes[probes.start[surface] : probes.start[surface + 1], column]


@pytest.mark.parametrize("seed", range(5))
def test_the_score_equals_a_brute_force_one(seed):
    rng = np.random.default_rng(seed)
    start = np.cumsum([0, *rng.integers(1, 12, 30)])
    values = rng.random((start[-1], 7), np.float32) + np.repeat(
        rng.random((30, 7), np.float32), np.diff(start), 0
    )
    sets, limit = np.split(values, start[1:-1]), rng.uniform(0.4, 1.0, 7)

    def brute(s, t):
        match = (np.abs(s[:, None] - t[None]) <= limit).all(axis=2)
        return match.any(axis=1).mean() * match.any(axis=0).mean()

    examples = similarity.probe_sets(start[:6], values[: start[5]])
    expected = [sum(brute(s, t) ** 2 for s in sets[:5]) for t in sets]
    assert similarity.material_score(
        similarity.probe_sets(start, values), examples, limit
    ) == pytest.approx(expected)
    assert len(np.unique(expected)) > 15


def test_each_attribute_tells_what_it_should():
    floor, strip = quad((0, 0, 0), (8, 0, 0), (0, 8, 0)), quad((20, 0, 0), (8, 0, 0), (0, 0.2, 0))
    room = np.concatenate(cuboid((40, 0, 0), (2, 2, 2)))[:, ::-1]
    layout, probes = probes_of(
        [floor, strip, sphere(24) + (0, 20, 0), room], disc_radius=0.5, reach=5.0, voxel_size=0.1
    )
    anisotropy, curvature, edge, open_share = range(4)
    assert np.median(attribute(probes, 0, anisotropy)) == 0
    assert np.median(attribute(probes, 1, anisotropy)) > 0.6
    assert attribute(probes, 0, curvature).max() < 1e-5
    # A rim point lies sqrt(1 + r^2) - 1 off a unit sphere.
    assert np.median(attribute(probes, 2, curvature)) == pytest.approx(
        (1.25**0.5 - 1) / 0.5, rel=0.1
    )
    place = layout.to_world(probes.position[: probes.start[1]])[:, :2]
    assert attribute(probes, 0, edge) * layout.unit == pytest.approx(
        np.minimum(place, 8 - place).min(axis=1), abs=0.15
    )
    assert (attribute(probes, 0, open_share) == 1).all()
    assert (attribute(probes, 3, open_share) == 0).all()
    assert probes.attributes[0, 4:] == pytest.approx((0, 0, 1))


def test_a_border_is_measured_across_a_t_junction():
    layout, probes = probes_of(
        [quad((0, 0, 0), (9, 0, 0), (0, 9, 0)), quad((2, 4, 0), (4, 0, 0), (0, 0, 3))],
        voxel_size=0.1,
    )
    assert probes.borders[0, 1] * layout.unit == pytest.approx(4, abs=0.2)


def test_too_fine_a_voxel_size_is_refused():
    with pytest.raises(TexAssistError, match="past the limit of 20,000,000 voxels"):
        probes_of([quad((0, 0, 0), (9, 0, 0), (0, 9, 0))], voxel_size=1e-4)


@pytest.fixture(scope="module")
def curved_stairs():
    """Surface 0 is the floor, and 1 to 12 the risers, which turn through a quarter circle."""
    pieces = [quad((-9, -9, 0), (18, 0, 0), (0, 18, 0))]
    angles = np.linspace(0, np.pi / 2, 13)
    out = np.stack([np.cos(angles), np.sin(angles), np.zeros(13)], axis=1)
    pieces += [quad(3 * out[i] + (0, 0, 0.3 * i), 3 * out[i], (0, 0, 0.3)) for i in range(12)]
    pieces += [
        sheet(np.array([3 * out[i : i + 2], 6 * out[i : i + 2]]) + (0, 0, 0.3 * i + 0.3))
        for i in range(12)
    ]
    return probes_of(pieces)[1]


def test_figure_9_gamma_widens_the_match_around_one_step(curved_stairs):
    def assigned(gamma):
        return set(
            np.flatnonzero(np.equal(best(curved_stairs, {6: 0}, gamma=gamma, tau=0)[0], 0)).tolist()
        )

    assert assigned(0) == {6}
    assert {5, 6, 7} <= assigned(1) < set(range(1, 13))
    assert assigned(2) > assigned(1)
    assert len(assigned(8)) == 25


def test_figure_9_tau_fills_in_between_two_steps_and_spares_the_floor(curved_stairs):
    def assigned(tau):
        return set(
            np.flatnonzero(
                np.equal(best(curved_stairs, {2: 0, 11: 0}, gamma=0, tau=tau)[0], 0)
            ).tolist()
        )

    assert assigned(0) == {2, 11}
    assert len(assigned(1) & set(range(2, 12))) >= 8
    assert set(range(2, 12)) <= assigned(1.5) <= set(range(1, 13))


def test_figure_10_neighbours_mend_a_wrong_guess():
    def room(x):
        return [quad((x, 0, 0), (4, 0, 0), (0, 4, 0)), quad((x, 4, 0), (4, 0, 0), (0, 0, 3))]

    _, probes = probes_of([piece for x in (0, 20, 40, 60) for piece in room(x)])
    wood, plaster, tile, brick = range(4)
    examples = {0: wood, 1: plaster, 2: wood, 3: plaster, 4: tile, 5: brick, 7: brick}
    assert best(probes, examples, gamma=1, rounds=0)[0][6] == wood
    assert best(probes, examples, gamma=1, rounds=3)[0][6] == tile


def test_figure_11_noise_lowers_the_score_until_nothing_matches():
    def noisy(amount, x):
        ball = sphere(10)
        return ball * (1 + amount * np.sin(ball @ (37.1, 51.7, 23.3)))[..., None] + (x, 0, 0)

    _, probes = probes_of(
        [noisy(a, 10 * i) for i, a in enumerate((0, 0, 0.05, 0.1, 0.5))], most_per_surface=400
    )
    materials, ranker = best(probes, {0: 0}, gamma=0.5)
    score = ranker.probe_score[1:, 0]
    assert (np.diff(score) < 0).all()
    assert score[-1] < 1e-3 * score[0]
    assert materials[:4] == [0] * 4


def test_what_matches_nothing_stays_unassigned():
    _, probes = probes_of(
        [quad((0, 0, 0), (4, 0, 0), (0, 4, 0)), quad((20, 0, 0), (4, 0, 0), (0, 0, 4))]
    )
    assert best(probes, {0: 0})[0] == [0, -1]


def test_the_neighbour_weight_is_the_papers_gaussian():
    lengths = np.zeros((6, 6))
    lengths[0, 1], lengths[2, 3], lengths[4, 5] = 2, 4, 3.5
    borders, known = csr_array(lengths + lengths.T), np.array([0, 1, 0, 1, -1, 1])
    graph = texture_graph.build_graph([(borders, known)], 2, 0.1)
    assert (graph.mean[0, 1], graph.deviation[0, 1]) == (3, 1)
    weight = (
        texture_graph.reweigh(np.ones((6, 2)), borders, known, graph)[4]
        - texture_graph.UNSEEN_WEIGHT
    )
    assert weight == pytest.approx([np.exp(-0.125) / np.sqrt(2 * np.pi), 0])
