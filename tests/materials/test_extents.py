"""What a click of the Assign tool takes, and the materials on its keys."""

import bpy
import pytest
from mathutils import Matrix

from blender_texassist import api
from blender_texassist.materials.current import current_session
from blender_texassist.materials.extents import faces_around
from tests.building import box, cut_window, material, primitive


def taken(obj, face, extent):
    """The number of faces of each object."""
    api.analyze()
    session = current_session()
    survey = session.survey
    faces = faces_around(session, survey.face_number(obj, face), extent)
    counts = {survey.objects[uid].name: faces[x.faces].sum() for uid, x in survey.owners.items()}
    return {name: count for name, count in counts.items() if count}


@pytest.mark.parametrize(
    ("extent", "expected"),
    [
        ("SURFACE", {"Chair": 1}),
        ("PART", {"Chair": 6}),
        ("OBJECT", {"Chair": 12}),
        ("COPIES", {"Chair": 12, "Import 7": 12}),
        ("NAMESAKES", {"Chair": 12, "Chair.001": 12, "chair_2": 6}),
    ],
)
def test_each_extent_takes_what_it_says(extent, expected):
    chair = box("Chair", copies=2)
    box("Import 7", (9, 0, 0), copies=2).data.transform(Matrix.Rotation(0.5, 4, "Z"))
    box("Chair", (18, 0, 0), copies=2).scale.z = 2
    box("chair_2", (27, 0, 0)), box("Chairman", (36, 0, 0))
    assert taken(chair, 0, extent) == expected


@pytest.mark.parametrize("extent", ["PART", "OBJECT"])
def test_a_wall_and_its_cut_faces_are_one(extent):
    wall = box("Wall", size=(6, 0.3, 3))
    cutter = cut_window(wall, (0, 0, 1))
    assert taken(wall, 3, extent) == taken(cutter, 4, extent) == {"Wall": 6, "Cutter": 4}


def test_a_surface_is_a_whole_curved_side_but_a_patch_of_a_ball():
    drum = primitive("cylinder", vertices=96)
    assert taken(drum, 0, "SURFACE") == {"Cylinder": 96}
    ball = primitive("ico_sphere", at=(0, 0, 0), subdivisions=5)
    assert taken(ball, 0, "SURFACE")["Icosphere"] < len(ball.data.polygons) / 10


def test_the_keys_keep_their_materials_and_turn_pages(settings):
    material("Grey").texassist.role = "PLACEHOLDER"
    made = [material(name) for name in "ZYXWVUTSRQPO"]
    bpy.ops.texassist.choose_swatch(place=9)
    assert settings.material == made[9]
    bpy.ops.texassist.choose_swatch(step=1)
    bpy.ops.texassist.choose_swatch(place=1)
    bpy.ops.texassist.choose_swatch(place=5)
    assert settings.material == made[11]
    bpy.ops.texassist.choose_swatch(pages=1)
    assert settings.material == made[0]
