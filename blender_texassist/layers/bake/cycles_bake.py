"""Baking colour through Cycles, on throw-away copies in a scene of their own."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ...blender_io.errors import naming_the_cause
from ...blender_io.files.borrowing import leaving_no_trace
from ...blender_io.images import new_image, pixels_of
from ...blender_io.meshes.mesh_values import faces_down, matrix_of, read_values, write_values
from ...blender_io.meshes.uv_maps import read_corner_values
from ...blender_io.nodes.copying import has_nodes
from ...engine.arrays import Floats
from ..looks import plain_material
from .unlit import make_unlit

_TARGET = "Bake Target"


def _unlit(material: bpy.types.Material | None) -> bpy.types.Material:
    if material is not None and has_nodes(material):
        copy = material.original.copy()
    else:
        copy = plain_material("Plain", material.diffuse_color[:3] if material else (0.8, 0.8, 0.8))
    make_unlit(copy.node_tree)
    copy.cycles.emission_sampling = "NONE"
    copy.displacement_method = "BUMP"
    return copy


@contextmanager
def unlit_twin(evaluated: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """Give a copy of the object that emits its colours, selected and alone in the scene."""
    with leaving_no_trace():
        mesh = bpy.data.meshes.new_from_object(
            evaluated,
            preserve_all_data_layers=True,
            depsgraph=bpy.context.evaluated_depsgraph_get(),
        )
        own = evaluated.original.data  # Generated coordinates span the mesh before its modifiers
        mesh.use_auto_texspace = False
        mesh.texspace_location = own.texspace_location
        mesh.texspace_size = own.texspace_size
        if faces_down(mesh, matrix_of(evaluated)):
            mesh.flip_normals()
        shown = [slot.material for slot in evaluated.material_slots] or [None]
        copies = {material: _unlit(material) for material in set(shown)}
        for index, material in enumerate(shown):
            if index == len(mesh.materials):
                mesh.materials.append(None)
            mesh.materials[index] = copies[material]
        twin = bpy.data.objects.new("Twin", mesh)
        twin.matrix_world = evaluated.matrix_world
        twin.color = evaluated.color
        scene = bpy.data.scenes.new("Bake")
        scene.collection.objects.link(twin)
        scene.render.engine = "CYCLES"
        scene.cycles.samples = 1
        scene.cycles.use_denoising = False
        scene.frame_current = bpy.context.scene.frame_current
        layer = scene.view_layers[0]
        with bpy.context.temp_override(
            scene=scene,
            view_layer=layer,
            **dict.fromkeys(("active_object", "object"), twin),
            **{name: [twin] for name in ("selected_objects", "selected_editable_objects")},
        ):
            layer.update()
            twin.select_set(True)
            layer.objects.active = twin
            yield twin


def aim_at_image(twin: bpy.types.Object, size: int) -> bpy.types.Image:
    image = new_image(_TARGET, size, size, "COLOR")
    for material in set(twin.data.materials):
        nodes = material.node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image = image
        nodes.active.select = True
    return image


def bake_emission(**options: str) -> None:
    with naming_the_cause("Cycles could not bake"):
        bpy.ops.object.bake(type="EMIT", margin=0, use_selected_to_active=False, **options)


def cycles_pixels(
    evaluated: bpy.types.Object, uv_name: str, square: tuple[int, ...], size: int
) -> Floats:
    with unlit_twin(evaluated) as twin:
        if any(square):
            moved: Floats = read_corner_values(twin.data, uv_name) - np.array(square, np.float32)
            uv_name = twin.data.attributes.new(_TARGET, "FLOAT2", "CORNER").name
            twin.data.attributes[uv_name].data.foreach_set("vector", moved.ravel())
        image = aim_at_image(twin, size)
        bake_emission(target="IMAGE_TEXTURES", uv_layer=uv_name)
        return pixels_of(image)


def cycles_corner_colours(evaluated: bpy.types.Object) -> Floats:
    with unlit_twin(evaluated) as twin:
        write_values(twin.data, _TARGET, "CORNER", np.ones((len(twin.data.loops), 4)))
        twin.data.color_attributes.active_color_name = _TARGET
        bake_emission(target="VERTEX_COLORS")
        colours = read_values(twin.data, _TARGET)
        assert colours is not None
        return colours
