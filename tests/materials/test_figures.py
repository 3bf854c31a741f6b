"""The paper's figures 6 and 7, and the demo."""

import bpy
import numpy as np
import pytest

from blender_texassist import api
from blender_texassist.engine.progress import drain
from blender_texassist.materials.current import current_session
from blender_texassist.materials.decisions import assign_to_surface, release
from blender_texassist.materials.demo.buildings import build_rock_pile, build_temple
from blender_texassist.materials.demo.making import build_demo
from tests.building import material, shown

FIGURE_6 = {
    "pillar": "pillar",
    "wall": "wall",
    "floor": "floor",
    "ground": "floor",
    "tread": "stairs",
    "riser": "stairs",
}


def clicks_needed(faces, most):
    """Click the largest wrong face's surface until all `faces` (object, index, truth) are right."""
    for clicks in range(most + 1):
        looks = {obj: shown(obj) for obj in {face[0] for face in faces}}
        wrong = [face for face in faces if looks[face[0]][face[1]] != face[2]]
        if not wrong:
            return clicks
        obj, index, truth = max(wrong, key=lambda face: face[0].data.polygons[face[1]].area)
        drain(assign_to_surface(obj, index, material(truth)))
        api.propagate()
    return f"{len(wrong)} faces are still wrong: {[(f[0].name, *f[1:]) for f in wrong[:9]]}"


def as_one_surface(obj):
    return obj.data.attributes.new("texassist_surface", "INT", "FACE")


def test_figure_6_the_temple_takes_seven_clicks(method):
    faces = []
    for obj, roles in build_temple():
        if roles[0] == "trim":  # the figure's pillars are plain
            bpy.data.objects.remove(obj)
            continue
        # The paper's scenes come segmented.
        as_one_surface(obj).data.foreach_set("value", [role == "floor" for role in roles])
        faces += [(obj, index, FIGURE_6[role]) for index, role in enumerate(roles)]
    assert clicks_needed(faces, 7) in range(4, 8)


def test_figure_7_two_clicks_tell_outer_rocks_from_inner_ones(method, settings):
    settings.gamma = 0.3  # no two rocks are alike
    rocks = build_rock_pile((0, 0, 0), layers=6)
    for obj, _ in rocks:
        as_one_surface(obj)
    # The rocks of the lower slopes are half buried, and could be either.
    top = [obj for obj, _ in rocks[-14:]]
    inner = [obj for obj, roles in rocks if roles[0] == "inner rock"]
    top = [obj for obj in top if obj not in inner]
    drain(assign_to_surface(top[-2], 0, material("Outer")))
    api.propagate()
    assert {shown(obj)[0] for obj in top} == {"Outer"}
    assert np.mean([shown(obj)[0] == "Outer" for obj, _ in rocks]) > 0.9
    drain(assign_to_surface(inner[5], 0, material("Inner")))
    api.propagate()
    least = 0.9 if method == "PAPER" else 0.8
    assert np.mean([shown(obj)[0] == "Outer" for obj in top]) > least
    # Which rock is clicked moves this share between 70 and 100%, so several are tried.
    shares = []
    for clicked in inner[2::3]:
        session = current_session()
        release(session, session.survey.faces_in(inner))
        drain(assign_to_surface(clicked, 0, material("Inner")))
        api.propagate()
        shares.append(np.mean([shown(obj)[0] == "Inner" for obj in inner]))
    assert np.mean(shares) > 0.8


def test_the_demo_comes_out_as_designed():
    parts = build_demo()
    assert api.propagate().unassigned == 0
    names = {
        "ground": "Grass",
        "wall": "Sandstone",
        "floor": "Paving",
        "tread": "Pale Stone",
        "riser": "Blue Tile",
    }
    names |= {
        "pillar": "Marble",
        "trim": "Red Porphyry",
        "roof": "Roof Tile",
        "rock": "Granite",
        "inner rock": "Granite",
    }
    right = [
        name == names[role]
        for obj, roles in parts
        for name, role in zip(shown(obj), roles, strict=True)
    ]
    assert np.mean(right) == pytest.approx(1, abs=0.01)
