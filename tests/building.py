"""Small scenes for tests, and ways to see what is in them."""

import zlib

import bpy
import bmesh
import numpy as np
from mathutils import Matrix

from blender_texassist.blender_io import stored
from blender_texassist.blender_io.material_content import node_tree


def material(name, colour=None):
    made = bpy.data.materials.get(name) or bpy.data.materials.new(name)
    if colour:
        node_tree(made).nodes["Principled BSDF"].inputs["Base Color"].default_value = (*colour, 1)
    return made


def textured(name, path, size=(8, 8)):
    image = bpy.data.images.new(path.name, *size)
    image.pixels.foreach_set(np.random.default_rng(0).random(4 * size[0] * size[1], np.float32))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(filepath=str(path))
    bpy.data.images.remove(image)
    tree = node_tree(made := material(name))
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(path))
    tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return made


def link(name, data, at=(0, 0, 0)):
    obj = bpy.data.objects.new(name, data)
    obj.location = at
    bpy.context.scene.collection.objects.link(obj)
    return obj


def from_bmesh(name, mesh, at=(0, 0, 0)):
    obj = link(name, bpy.data.meshes.new(name), at)
    mesh.to_mesh(obj.data)
    mesh.free()
    return obj


def box(name="Box", at=(0, 0, 0), size=(2, 2, 3), copies=1):
    """Faces 0 to 3 are the walls, 4 the bottom and 5 the top."""
    mesh = bmesh.new()
    for copy in range(copies):
        place = Matrix.LocRotScale((0, 4 * copy, size[2] / 2), None, size)
        bmesh.ops.create_cube(mesh, size=1, matrix=place)
    return from_bmesh(name, mesh, at)


def primitive(kind, scale=(1, 1, 1), at=(9, 0, 0), **options):
    """From the Add menu, with the UVs that it comes with."""
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=at, **options)
    bpy.context.object.scale = scale
    return bpy.context.object


def give(obj, faces, name):
    """As Assign does in Object Mode, keeping slot 0 for the faces that have nothing."""
    slots = obj.data.materials
    if not slots:
        slots.append(None)
    wanted = material(name) if isinstance(name, str) else name
    if wanted not in list(slots):
        slots.append(wanted)
    for face in faces:
        obj.data.polygons[face].material_index = list(slots).index(wanted)
    return obj


def house(name="House", at=(0, 0, 0)):
    return give(give(box(name, at), range(4), "Brick"), [4, 5], "Tile")


HOUSE = ["Brick"] * 4 + ["Tile"] * 2
BLANK = [None] * 6


def shown(obj):
    """The name of the material that Blender shows on each face."""
    if obj.data.is_editmode:
        indices = [face.material_index for face in bmesh.from_edit_mesh(obj.data).faces]
    else:
        indices = [face.material_index for face in obj.data.polygons]
    slots = [slot.material and slot.material.name for slot in obj.material_slots] or [None]
    return [slots[min(index, len(slots) - 1)] for index in indices]


def drawn(obj):
    """The name of the material on each face that the modifiers leave."""
    seen = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    slots = [slot.material and slot.material.name for slot in seen.material_slots] or [None]
    names = [slots[min(face.material_index, len(slots) - 1)] for face in seen.to_mesh().polygons]
    seen.to_mesh_clear()
    return names


def slot_names(obj):
    return [slot.name or None for slot in obj.material_slots]


def select(*objects):
    """The first becomes the active one."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def join(*objects):
    select(*objects)
    bpy.ops.object.join()


def move_slot(obj, slot, direction):
    select(obj)
    obj.active_material_index = slot
    bpy.ops.object.material_slot_move(direction=direction)


def apply(obj, faces, name):
    """Choose a material in the panel for these faces."""
    edit(obj, faces=faces)
    bpy.ops.texassist.apply_material(material=material(name).name)
    bpy.ops.object.mode_set(mode="OBJECT")


def cut_window(wall, at, size=(1, 1, 1)):
    """Return the cutter of a new Boolean."""
    cutter = box("Cutter", at, size)
    cutter.display_type = "WIRE"
    wall.modifiers.new("Window", "BOOLEAN").object = cutter
    return cutter


def guessed(obj):
    from blender_texassist.materials.faces.mesh_state import MeshState
    from blender_texassist.materials.faces.palette import Codes
    from blender_texassist.materials.faces.stamps import Ledger

    state = MeshState(obj.data, [obj], Ledger(Codes()))
    return state.shown(state.looks[obj.session_uid]).guess.tolist()


def edit(*objects, faces=()):
    """Enter Edit Mode, with only these faces of the first object selected."""
    if bpy.context.mode == "OBJECT":
        select(*objects)
        bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.tool_settings.mesh_select_mode = (False, False, True)
    bpy.ops.mesh.select_all(action="DESELECT")
    mesh = bmesh.from_edit_mesh(objects[0].data)
    mesh.faces.ensure_lookup_table()
    for face in faces:
        mesh.faces[face].select_set(True)
        mesh.faces.active = mesh.faces[face]
    bmesh.update_edit_mesh(objects[0].data, destructive=False)


def press_assign(obj, name):
    names = [slot.name for slot in obj.material_slots]
    if name not in names:
        obj.data.materials.append(material(name))
        bpy.context.view_layer.update()
    obj.active_material_index = [slot.name for slot in obj.material_slots].index(name)
    bpy.ops.object.material_slot_assign()


def uvs(obj):
    values = np.zeros((len(obj.data.loops), 2), np.float32)
    if obj.data.uv_layers:
        obj.data.uv_layers[0].uv.foreach_get("vector", values.ravel())
    return values


def repeats(obj):
    """How often a texture repeats in a metre, along the edge from each corner."""
    bpy.context.view_layer.update()
    mesh = obj.data
    following = np.concatenate([np.roll(face.loop_indices, -1) for face in mesh.polygons])
    points = np.array([obj.matrix_world @ mesh.vertices[x.vertex_index].co for x in mesh.loops])
    mapped, real = (np.linalg.norm(x[following] - x, axis=1) for x in (uvs(obj), points))
    return mapped / real


def snapshot():
    """Everything that TexAssist could have changed in the meshes."""
    return {
        obj.name: (
            obj.data.name,
            [(slot.link, slot.name) for slot in obj.material_slots],
            [face.material_index for face in obj.data.polygons],
            sorted(
                {a.name for a in obj.data.attributes if "texassist" in a.name} - {stored.SURFACE}
            ),
            [layer.name for layer in obj.data.uv_layers],
            zlib.crc32(uvs(obj).tobytes()),
            sorted({*obj.keys(), *obj.data.keys()} - {"texassist"}),
        )
        for obj in bpy.data.objects
        if obj.type == "MESH"
    }


def save(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects
