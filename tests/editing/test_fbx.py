"""An FBX is written back element by element."""

import bpy
import numpy as np
import pytest
from io_scene_fbx import parse_fbx

from blender_texassist.blender_io.editing.editors import editing
from blender_texassist.blender_io.files.scene_files import open_file
from tests.building import HOUSE, box, give, link, repeats, shown, textured
from tests.editing.running import attempt, done, finished_source


def facts(element, path=()):
    """Each element with its values and the way to it, but for those about materials."""
    here = (*path, element.id, *map(repr, element.props))
    if element.id not in (b"LayerElementMaterial", b"Count"):
        yield here
        for child in element.elems:
            yield from facts(child, here)


def assert_nothing_is_lost(original, result):
    before, after = (list(facts(parse_fbx.parse(str(x))[0])) for x in (original, result))
    remaining = iter(after)
    assert all(fact in remaining for fact in before)  # in their order


def slide(obj, axis):
    obj.keyframe_insert("location", frame=1)
    obj.location[axis] += 3
    obj.keyframe_insert("location", frame=20)


def test_it_keeps_every_element_and_gets_materials_with_uvs(tmp_path):
    source = finished_source(tmp_path)
    door, lift = box("Door", (9, 0, 0)), box("Lift", (20, 0, 0))
    slide(door, 0), slide(lift, 2)
    link("Twin", door.data, (0, 30, 0))
    give(
        box("Own", (0, -90, 0), (1, 9, 0.1)),
        range(6),
        textured("Oak", tmp_path / "in/maps/oak.png"),
    )
    original = tmp_path / "in/a.fbx"
    bpy.ops.export_scene.fbx(filepath=str(original), path_mode="RELATIVE")
    done(original, result := tmp_path / "out/a.fbx", source)
    assert_nothing_is_lost(original, result)
    (tmp_path / "in").rename(tmp_path / "gone")
    open_file(result)
    objects = bpy.data.objects
    assert [shown(objects[x])[:4] for x in ("Door", "Lift", "Twin")] == [HOUSE[:4]] * 3
    assert shown(objects["Own"]) == ["Oak"] * 6
    assert [image.size[:] for image in bpy.data.images] == [(8, 8)] * 2
    assert repeats(objects["Lift"])[:16] == pytest.approx(
        1 / bpy.data.materials[0].texassist.tile_size
    )


def test_faces_that_stay_unassigned_show_no_other_material(tmp_path):
    source = finished_source(tmp_path)
    box("Same"), box("Odd", (30, 0, 0), (9, 0.1, 0.3))
    bpy.ops.export_scene.fbx(filepath=str(original := tmp_path / "a.fbx"))
    report = done(original, result := tmp_path / "out/a.fbx", source, threshold=0.9)
    open_file(result)
    names = [name for obj in bpy.data.objects for name in shown(obj)]
    assert sum(name in (None, "Unassigned") for name in names) == report["unassigned"] > 0


@pytest.mark.parametrize("suffix", ["fbx", "glb", "obj", "usda"])
def test_meshes_stand_where_blenders_importer_puts_them(tmp_path, suffix):
    rng = np.random.default_rng(0)
    parent = link("Parent", None, (1, 2, 3))
    parent.rotation_euler, parent.scale = (0.3, 0.5, 1), (2, 2, 2)
    for number in range(3):
        obj = box(f"Box{number}", rng.normal(size=3) * 5)
        obj.parent, obj.rotation_euler = parent, rng.normal(size=3)
    path = tmp_path / f"a.{suffix}"
    {
        "fbx": lambda: bpy.ops.export_scene.fbx(filepath=str(path), axis_forward="X", axis_up="Y"),
        "glb": lambda: bpy.ops.export_scene.gltf(filepath=str(path)),
        "obj": lambda: bpy.ops.wm.obj_export(filepath=str(path)),
        "usda": lambda: bpy.ops.wm.usd_export(filepath=str(path), convert_orientation=True),
    }[suffix]()

    def corners():
        bpy.context.view_layer.update()
        meshes = (x for x in bpy.data.objects if x.type == "MESH")
        found = {x.name: [x.matrix_world @ v.co for v in x.data.vertices] for x in meshes}
        return {name: np.append(np.min(x, axis=0), np.max(x, axis=0)) for name, x in found.items()}

    open_file(path)
    imported = corners()
    with editing(path):
        staged = corners()
    assert staged.keys() == imported.keys()
    assert all(staged[name] == pytest.approx(imported[name], abs=1e-3) for name in staged)


def test_a_text_fbx_is_converted_only_when_asked(tmp_path):
    source = finished_source(tmp_path)
    (original := tmp_path / "a.fbx").write_text(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\n FBXVersion: 7400\n}\nObjects: {\n"
        ' Geometry: 7, "Geometry::Roof", "Mesh" {\n'
        "  Vertices: *12 {\n   a: 0,0,0,200,0,0,200,0,200,0,0,200\n  }\n"
        "  PolygonVertexIndex: *4 {\n   a: 0,1,2,-4\n  }\n }\n"
        ' Model: 8, "Model::Roof", "Mesh" {\n }\n}\nConnections: {\n C: "OO",8,0\n C: "OO",7,8\n}\n'
    )
    assert "text FBX" in attempt(original, tmp_path / "out/a.fbx", source)["error"]
    assert not (tmp_path / "out/a.fbx").exists()
    assert done(original, tmp_path / "out/a.fbx", source, allow_loss=True)["guessed"] == 1
    assert done(original, tmp_path / "out/a.blend", source)["guessed"] == 1
