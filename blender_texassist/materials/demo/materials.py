"""Procedural materials for the demo's roles."""

import bpy

from ...blender_io.material_content import node_tree

Colour = tuple[float, float, float]

# Name, two colours, the size of the mottling, and the bricks' width and height if it has any.
_MATERIALS: dict[str, tuple[str, Colour, Colour, float, tuple[float, float] | None]] = {
    "ground": ("Grass", (0.07, 0.14, 0.03), (0.20, 0.24, 0.07), 0.7, None),
    "wall": ("Sandstone", (0.50, 0.34, 0.18), (0.66, 0.50, 0.30), 1.2, (1.2, 0.6)),
    "floor": ("Paving", (0.22, 0.25, 0.28), (0.38, 0.40, 0.42), 1.0, (1.0, 1.0)),
    "tread": ("Pale Stone", (0.52, 0.50, 0.46), (0.68, 0.66, 0.60), 3.0, None),
    "riser": ("Blue Tile", (0.03, 0.12, 0.28), (0.06, 0.24, 0.40), 4.0, (0.3, 0.257)),
    "pillar": ("Marble", (0.60, 0.58, 0.56), (0.85, 0.83, 0.78), 2.5, None),
    "trim": ("Red Porphyry", (0.22, 0.03, 0.03), (0.38, 0.08, 0.05), 9.0, None),
    "roof": ("Roof Tile", (0.36, 0.09, 0.04), (0.55, 0.20, 0.08), 2.0, (0.45, 0.5)),
    "rock": ("Granite", (0.13, 0.13, 0.13), (0.40, 0.38, 0.35), 3.0, None),
}
ROLES = tuple(_MATERIALS)


def make_material(role: str) -> bpy.types.Material:
    name, dark, light, scale, brick = _MATERIALS[role]
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*light, 1.0)
    material.texassist.tile_size = 1.0
    tree = node_tree(material)
    shader = tree.nodes["Principled BSDF"]
    link = tree.links.new
    shader.inputs["Roughness"].default_value = 0.75

    def add(kind: str, x: float, y: float) -> bpy.types.Node:
        node = tree.nodes.new(kind)
        node.location = x, y
        return node

    place = add("ShaderNodeTexCoord", -1100, 200)
    mottle = add("ShaderNodeTexNoise", -850, 300)
    ramp = add("ShaderNodeValToRGB", -650, 300)
    mottle.inputs["Scale"].default_value = scale
    mottle.inputs["Detail"].default_value = 6.0
    for stop, position, colour in zip(
        ramp.color_ramp.elements, (0.3, 0.7), (dark, light), strict=True
    ):
        stop.position = position
        stop.color = (*colour, 1.0)
    link(place.outputs["Object"], mottle.inputs["Vector"])
    link(mottle.outputs[0], ramp.inputs[0])
    colour_output = ramp.outputs["Color"]
    if brick is not None:
        bricks = add("ShaderNodeTexBrick", -300, 200)
        values = {
            "Scale": 1.0,
            "Mortar Size": 0.015,
            "Brick Width": brick[0],
            "Row Height": brick[1],
        }
        for key, value in (
            values | {"Color2": (*dark, 1.0), "Mortar": (0.08, 0.06, 0.05, 1.0)}
        ).items():
            bricks.inputs[key].default_value = value
        link(place.outputs["UV"], bricks.inputs["Vector"])
        link(colour_output, bricks.inputs["Color1"])
        colour_output = bricks.outputs["Color"]
    link(colour_output, shader.inputs["Base Color"])
    return material
