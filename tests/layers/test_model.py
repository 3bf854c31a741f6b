"""The types of layers/model.py and the table of masks, against what Blender really has."""

import bpy
import numpy as np
import pytest

from blender_texassist import api, properties
from blender_texassist.layers import model
from blender_texassist.layers.masks import MASKS
from blender_texassist.layers.stack import masks_of, sliders
from tests.layers.test_terrain import hills
from tests.looking import ground

PYTHON_TYPES = {"BOOLEAN": bool, "INT": int, "FLOAT": float, "STRING": str, "ENUM": str}


@pytest.mark.parametrize(
    ("protocol", "group"),
    [
        (model.Layer, properties.layers.Layer),
        (model.Source, properties.layers.Source),
        (model.Field, properties.layers.Field),
        (model.StackSettings, properties.Stack),
    ],
)
def test_the_types_match_the_registered_properties(protocol, group):
    built_in = {"rna_type", "name", "id_data"}
    registered = {x.identifier: x.type for x in group.bl_rna.properties}
    assert protocol.__annotations__.keys() - built_in == registered.keys() - built_in
    for name, kind in registered.items():
        if kind in PYTHON_TYPES and name not in built_in:
            assert protocol.__annotations__[name] is PYTHON_TYPES[kind]


@pytest.mark.parametrize("mask", [x for x in MASKS if x.is_optional], ids=lambda x: x.name)
def test_each_mask_of_the_table_is_added_baked_and_removed(tmp_path, mask):
    obj = ground(hills, 9)
    bpy.context.view_layer.objects.active = obj
    api.add_terrain([obj])
    bpy.ops.texassist.add_layer()
    layer = model.settings_of(obj.texassist.stack).active()
    layer.material = model.layers_of(obj.texassist.stack)[0].material

    bpy.ops.texassist.add_mask(kind=mask.name)
    node = masks_of(layer)[mask]
    assert node.outputs["Mask"].is_linked
    assert [x.name for x in sliders(node)] == [x.name for x in mask.ports if x.description]
    assert np.all(np.diff([node.inputs[name].default_value for name in mask.ascending]) >= 0)
    assert bool(obj.modifiers) == mask.reads_curvature
    assert api.bake(
        [obj], tmp_path, "SPLAT", size=8
    )  # which fails on a node that only Cycles knows

    bpy.ops.texassist.remove_mask(kind=mask.name)
    assert not masks_of(layer)
    assert not obj.modifiers
