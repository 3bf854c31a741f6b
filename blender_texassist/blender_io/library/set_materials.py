"""Making Principled materials of texture sets. No image is read beyond its header."""

from collections.abc import Collection, Sequence

import bpy

from ..material_content import node_tree
from ..nodes.arranging import arrange
from ..nodes.graph import Graph, Value
from .texture_sets import TextureSet

_COLOURS = {"colour", "emission"}
_SHADER, _OUTPUT = "Principled BSDF", "Material Output"
_RELIEF = 0.01  # metres from a height map's black to its white


def make_materials(
    sets: Sequence[TextureSet], problems: list[str]
) -> list[bpy.types.Material | None]:
    """None for a set whose colour cannot be read. Each unreadable image adds to `problems`."""
    metre = 1.0 / bpy.context.scene.unit_settings.scale_length
    # Blender goes through all the file's materials after each change that reaches an output. So
    # each is copied from a template, and its shader is linked last.
    templates: dict[frozenset[str], bpy.types.Material] = {}
    made: list[bpy.types.Material | None] = []
    for textures in sets:
        if not (images := _images(textures, problems)):
            made.append(None)
            continue
        if (roles := frozenset(images)) not in templates:
            templates[roles] = _template(roles, metre)
        material = templates[roles].copy()
        material.name = textures.name
        nodes = material.node_tree.nodes
        for role, image in images.items():
            nodes[role].image = image
        material.node_tree.links.new(nodes[_SHADER].outputs[0], nodes[_OUTPUT].inputs[0])
        if textures.width > 0:
            material.texassist.tile_size = textures.width * metre
        made.append(material)
    bpy.data.batch_remove(templates.values())
    return made


def _images(textures: TextureSet, problems: list[str]) -> dict[str, bpy.types.Image]:
    images = {}
    for role, path in textures.maps.items():
        if (image := _open(path)) is None:
            outcome = "was left out" if role == "colour" else "goes without it"
            problems.append(f'The image {path} cannot be read. "{textures.name}" {outcome}.')
            if role == "colour":
                return {}
            continue
        if role not in _COLOURS:
            image.colorspace_settings.is_data = True
        images[role] = image
    return images


def _open(path: str) -> bpy.types.Image | None:
    try:
        image = bpy.data.images.load(path)
    except RuntimeError:
        return None
    if not image.colorspace_settings.name:  # Blender found no header that it knows
        bpy.data.images.remove(image)
        return None
    return image


def _template(roles: Collection[str], metre: float) -> bpy.types.Material:
    material = bpy.data.materials.new(".TexAssist template")
    tree = node_tree(material)
    g = Graph(tree)
    shader, output = tree.links[0].from_node, tree.links[0].to_node
    shader.name, output.name = _SHADER, _OUTPUT  # Blender may have translated them
    place = g.node("Mapping", {"Vector": g.node("TexCoord")["UV"]})
    maps: dict[str, Value] = {}
    for role in sorted(roles):
        label = {"packed": "ARM", "normal_dx": "Normal (DirectX)"}.get(role, role.title())
        maps[role] = g.node("TexImage", {"Vector": place}, name=role, label=label)

    inputs: dict[str, Value | float | None] = {"Base Color": maps["colour"]}
    if "packed" in maps:  # its red is occlusion, which a renderer works out for itself
        channels = g.node("SeparateColor", {0: maps["packed"]})
        inputs |= {"Roughness": channels[1], "Metallic": channels[2]}
    if "gloss" in maps:
        inputs["Roughness"] = g.node("Invert", {"Color": maps["gloss"]})
    plain = {"roughness": "Roughness", "metallic": "Metallic", "opacity": "Alpha"}
    inputs |= {socket: maps[role] for role, socket in plain.items() if role in maps}
    if "emission" in maps:
        inputs |= {"Emission Color": maps["emission"], "Emission Strength": 1.0}
    if "normal_dx" in maps:
        maps["normal"] = g.math("MULTIPLY_ADD", maps["normal_dx"], (1, -1, 1), (0, 1, 0))
        maps["normal"].node.label = "Flip Green"
    if "normal" in maps:
        inputs["Normal"] = g.node("NormalMap", {"Color": maps["normal"]})
    g.feed_all(shader, inputs)
    if (height := maps.get("height") or maps.get("bump")) is not None:
        relief = g.node("Displacement", {"Height": height, "Scale": _RELIEF * metre})
        g.feed_all(output, {"Displacement": relief})

    arrange(tree)
    tree.links.remove(output.inputs[0].links[0])
    tree.nodes.active = maps["colour"].node  # Solid shading shows the active texture
    return material
