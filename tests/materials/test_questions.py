"""Next Question asks about what can be seen, from where it can be seen."""

import bpy
import pytest
from mathutils import Vector

from blender_texassist import api
from blender_texassist.engine.progress import drain
from blender_texassist.materials.current import current_session
from blender_texassist.materials.questions import next_question
from tests.building import box, give, primitive

BOTTOM, TOP = 4, 5


@pytest.fixture(params=["plane", "slab"])
def yard(request):
    """Boxes that stand on the ground, and against each other. One is buried in another."""
    if request.param == "plane":
        give(primitive("plane", (15, 15, 1), (0, 0, 0)), [0], "Grass")
    else:
        give(box("Slab", (0, 0, -2), (30, 30, 2)), range(6), "Grass")
    box("Sunk", (9, 0, -0.5), (2, 2, 3))
    box("Wall", (0, 0, 0), (6, 0.4, 3))
    box("Cupboard", (0, -0.7, 0), (2, 1, 2))
    box("Buried", (9, 0, 1), (1, 1, 1))


def all_questions():
    asked = []
    while (question := api.next_question(skip=True)) not in asked:
        asked.append(question)
    return {(obj.name, *faces) for obj, faces in asked}


def test_skipping_comes_round_to_all_that_can_be_seen_and_to_nothing_else(yard):
    seen = {(name, face) for name in ("Sunk", "Wall", "Cupboard") for face in (0, 1, 2, 3, TOP)}
    assert all_questions() == seen - {("Cupboard", 1)}
    assert api.next_question() == api.next_question()


def test_there_is_no_question_once_only_hidden_faces_are_open(yard):
    for name, face in all_questions():
        give(bpy.data.objects[name], [face], "Paint")
    assert api.next_question() is None


def test_nothing_stands_between_the_eye_and_the_surface(yard):
    for _ in range(14):
        obj, faces, surface = drain(next_question(None, skipping=True))
        target, direction, distance = current_session().analysis.visibility.viewpoint(surface)
        eye = Vector(target + direction * distance)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        *_, face, hit, _ = bpy.context.scene.ray_cast(depsgraph, eye, Vector(-direction))
        assert (hit, [face]) == (obj, faces)
        assert distance > 2
        assert eye.z > 0
