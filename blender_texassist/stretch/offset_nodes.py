"""Wiring offset images into a copy of a material, so that its textures follow them."""

from collections.abc import Sequence

import bpy

from ..blender_io import stored
from ..blender_io.nodes.arranging import arrange
from ..blender_io.nodes.attribute_nodes import with_attribute
from ..blender_io.nodes.graph import (
    Graph,
    Port,
    Value,
    group_output,
    private_group,
    shared_group,
    source_of,
)
from ..blender_io.nodes.rerouting import (
    green_sign,
    input_of,
    is_tangent_normal_map,
    replace_uvs,
    rewire,
    uv_map_read_by,
)

LAST_FRAME = 1_048_574  # Blender's limit
_STRAIN_COLOURS = {
    0.0: (0.02, 0.08, 0.8),
    0.15: (0.02, 0.6, 0.3),
    0.45: (0.9, 0.75, 0.02),
    1.0: (0.9, 0.02, 0.02),
}
_REDDEST = 0.3


@shared_group("Preview", Port("Geometry", "Geometry"), kind="Geometry")
def viewport_flag(g: Graph, given: Value) -> dict[str, Value]:
    """Mark a mesh as seen in the viewport. Renders leave its modifier out, and so the preview."""
    return {"Geometry": with_attribute(given, stored.IN_VIEWPORT, g.math("ADD", 1.0, 0.0), "FLOAT")}


def _look_up(g: Graph, images: Sequence[bpy.types.Image], attribute: str) -> tuple[Value, Value]:
    """Read colour and alpha from whichever atlas a face is in. The edges of the others are 0."""
    layout = images[0][stored.OFFSETS]
    shift = g.vector(*layout["shift"]) if "shift" in layout else g.attribute(attribute)["Vector"]
    scaled = g.node("UVMap", uv_map=layout["uv_map"]) * (*layout["scale"], 0.0)
    place = scaled + shift * (1.0, 1.0, 0.0)
    total = None
    for image in images:
        atlas = place - (2.0 * image[stored.OFFSETS]["book"], 0.0, 0.0)
        texel = g.node("TexImage", {"Vector": atlas}, image=image, extension="EXTEND")
        frames = texel.node.image_user
        frames.frame_start, frames.frame_offset = 1, 0  # so that a file's number is its frame
        frames.frame_duration = LAST_FRAME
        frames.use_auto_refresh = True
        total = texel if total is None else total + texel
    assert total is not None
    # A frame that was not baked reads as magenta, and is shown without offsets.
    is_there = shift.parts()[2] * (total.parts()[0] < 0.9)
    return total * is_there, texel["Alpha"] * is_there


def offsets_group(
    name: str,
    baked: Sequence[bpy.types.Image],
    preview: bpy.types.Image | None,
    *,
    shows_strain: bool,
) -> bpy.types.NodeTree:
    outputs = [Port("Offset", "Vector"), Port("Twist")]
    if shows_strain:
        outputs += [Port("Strain", "Shader"), Port("Show Strain")]
    tree = private_group(f"{name} offsets", (), outputs)
    tree[stored.OFFSETS] = {"uv_map": (preview or baked[0])[stored.OFFSETS]["uv_map"]}
    g = Graph(tree)
    results = {}
    values = _look_up(g, baked, stored.PAGE)[0] if baked else g.vector(0.0, 0.0, 0.0)
    if preview is not None:
        in_viewport = g.attribute(stored.IN_VIEWPORT)["Fac"]
        live, strain = _look_up(g, [preview], stored.PREVIEW_PAGE)
        values = g.mix(in_viewport, values, live)
        if shows_strain:
            heat = g.ramp((strain - 1.0) / _REDDEST, _STRAIN_COLOURS)
            colour = g.mix(strain > 0.75, (0.25, 0.25, 0.25), heat, "RGBA")
            results = {
                "Strain": g.node("BsdfDiffuse", {"Color": colour}),
                "Show Strain": in_viewport,
            }
    results |= {"Offset": values * (1.0, 1.0, 0.0), "Twist": values.parts()[2]}
    g.feed_all(group_output(tree), results)
    arrange(tree)
    return tree


def reads_map(node: bpy.types.Node, uv_map: str) -> bool:
    return uv_map_read_by(node, [uv_map]) in ("", uv_map)


def wire_offsets(tree: bpy.types.NodeTree, offsets: bpy.types.NodeTree) -> None:
    uv_map = offsets[stored.OFFSETS]["uv_map"]

    def is_wanted(node: bpy.types.Node) -> bool:
        if is_tangent_normal_map(node):
            return node.uv_map in ("", uv_map) and node.inputs["Color"].is_linked
        return reads_map(node, uv_map)

    def change(node: bpy.types.Node, _supply: object) -> None:
        g = Graph(node.id_data)
        count = len(node.id_data.nodes)
        found = g.group(offsets)
        if is_tangent_normal_map(node):
            # A feature turns against the tangents, and its normals must too.
            inputs = {
                0: input_of(node.inputs["Color"]),
                "Center": 0.5,
                "Angle": found["Twist"] * green_sign(node),
            }
            g.feed(node.inputs["Color"], g.node("VectorRotate", inputs, rotation_type="Z_AXIS"))
        else:
            replace_uvs(node, lambda uv: uv + found)
        for number, added in enumerate(g.tree.nodes[count:]):
            added.hide = True
            added.parent = node.parent
            added.location = node.location.x - 220, node.location.y + 40 * (number + 1)

    rewire(tree, is_wanted, change)
    if "Strain" in offsets.interface.items_tree:
        g = Graph(tree)
        for output in [x for x in tree.nodes if x.type == "OUTPUT_MATERIAL"]:
            found = g.group(offsets)
            surface = output.inputs["Surface"]
            g.feed(
                surface, g.mix_shaders(found["Show Strain"], source_of(surface), found["Strain"])
            )
