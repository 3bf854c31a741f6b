"""Procedural materials for the presets. `size` is the width of what they are to cover."""

from collections.abc import Callable
from typing import Any

import bpy

from ..blender_io.material_content import node_tree
from ..blender_io.nodes.arranging import arrange
from ..blender_io.nodes.graph import Graph, Value

Inputs = dict[str, Any]  # of the Principled BSDF


def _bump(height: Value, depth: float, strength: float = 1.0) -> Value:
    return height.graph.node("Bump", {"Height": height, "Distance": depth, "Strength": strength})


def _cells(place: Value, scale: float, feature: str = "F1") -> Value:
    return place.graph.node("TexVoronoi", {"Vector": place, "Scale": scale}, feature=feature)


def _warped(place: Value, scale: float, amount: float) -> Value:
    return place + (place.graph.noise(place, scale, 2)["Color"] - 0.5) * amount


def _grass(g: Graph, place: Value, _size: float) -> Inputs:
    patches, tufts = g.noise(place, 14.0, 6, 0.72), g.noise(place, 260.0, 2, 0.7)
    stops = {0.38: (0.014, 0.03, 0.011), 0.48: (0.038, 0.066, 0.018), 0.56: (0.085, 0.11, 0.03)}
    colour = g.ramp(patches * 0.7 + tufts * 0.3, stops | {0.66: (0.19, 0.17, 0.07)})
    return {"Base Color": colour, "Roughness": 0.95, "Specular IOR Level": 0.1}


def _rock(g: Graph, place: Value, size: float) -> Inputs:
    strata = g.noise(place * (1.0, 1.0, 1.8), 60.0, 6, 0.7)
    stops = {0.33: (0.04, 0.037, 0.034), 0.5: (0.14, 0.125, 0.105), 0.68: (0.3, 0.27, 0.23)}
    surface = {"Roughness": 0.9, "Specular IOR Level": 0.2, "Normal": _bump(strata, size * 0.005)}
    return surface | {"Base Color": g.ramp(strata, stops)}


def _snow(g: Graph, place: Value, size: float) -> Inputs:
    drifts = g.noise(place, 110.0, 4, 0.65)
    colour = g.ramp(drifts, {0.3: (0.62, 0.66, 0.72), 0.7: (0.82, 0.83, 0.84)})
    return {"Base Color": colour, "Roughness": 0.6, "Normal": _bump(drifts, size * 0.002)}


def _sand(g: Graph, place: Value, size: float) -> Inputs:
    dunes, grains = g.noise(place, 12.0, 2), g.noise(place, 350.0, 1)
    colour = g.ramp(dunes * 0.5 + grains * 0.5, {0.35: (0.48, 0.34, 0.17), 0.65: (0.74, 0.6, 0.37)})
    relief = _bump(dunes + grains * 0.06, size * 0.012)
    return {"Base Color": colour, "Roughness": 0.9, "Normal": relief}


def _wet_sand(g: Graph, place: Value, size: float) -> Inputs:
    return _sand(g, place, size) | {"Base Color": (0.24, 0.16, 0.075), "Roughness": 0.3}


def _water(g: Graph, place: Value, size: float) -> Inputs:
    waves = _cells(_warped(place, 9.0, 0.08), 22.0, "SMOOTH_F1") + g.noise(place, 50.0, 2) * 0.4
    stops = {0.4: (0.002, 0.035, 0.1), 0.8: (0.005, 0.11, 0.21), 1.0: (0.04, 0.26, 0.34)}
    surface = {"Roughness": 0.07, "IOR": 1.33, "Normal": _bump(waves, size * 0.005)}
    return surface | {"Base Color": g.ramp(waves, stops)}


def _foam(g: Graph, place: Value, _size: float) -> Inputs:
    lace = g.noise(place, 70.0, 3, 0.7)
    colour = g.ramp(lace, {0.38: (0.05, 0.33, 0.38), 0.58: (0.8, 0.86, 0.86)})
    return {"Base Color": colour, "Roughness": 0.35}


def _stone(g: Graph, place: Value, size: float) -> Inputs:
    stains, grains = g.noise(place, 6.0, 5, 0.7), g.noise(place, 150.0, 2, 0.7)
    stops = {0.38: (0.07, 0.063, 0.055), 0.5: (0.2, 0.185, 0.16), 0.62: (0.37, 0.34, 0.29)}
    relief = _bump(stains + grains * 0.08, size * 0.03)
    colour = g.ramp(stains * 0.7 + grains * 0.3, stops)
    return {"Base Color": colour, "Roughness": 0.8, "Normal": relief}


def _damp_stone(g: Graph, place: Value, size: float) -> Inputs:
    stone = _stone(g, place, size)
    return stone | {"Base Color": stone["Base Color"] * (0.36, 0.4, 0.24), "Roughness": 0.55}


def _moss(g: Graph, place: Value, size: float) -> Inputs:
    cushions, fuzz = g.noise(place, 24.0, 3, 0.6), g.noise(place, 240.0, 1)
    stops = {0.36: (0.01, 0.028, 0.004), 0.5: (0.05, 0.115, 0.01), 0.66: (0.2, 0.27, 0.03)}
    return {
        "Base Color": g.ramp(cushions * 0.65 + fuzz * 0.35, stops),
        "Roughness": 1.0,
        "Specular IOR Level": 0.1,
        "Normal": _bump(cushions + fuzz * 0.25, size * 0.015),
    }


def _scorch(g: Graph, place: Value, size: float) -> Inputs:
    ash = g.noise(place, 55.0, 4, 0.7)
    colour = g.ramp(ash, {0.4: (0.006, 0.005, 0.005), 0.75: (0.045, 0.035, 0.03)})
    return {"Base Color": colour, "Roughness": 0.9, "Normal": _bump(ash, size * 0.008)}


def _lava(g: Graph, place: Value, size: float) -> Inputs:
    cracks = _cells(_warped(place, 14.0, 0.07), 17.0, "DISTANCE_TO_EDGE")
    crust = cracks * 2.2 + (g.noise(place, 9.0, 4, 0.7) - 0.42) * 1.8
    stops = {0.0: (1.0, 0.38, 0.02), 0.14: (0.9, 0.1, 0.003), 0.36: (0.16, 0.004, 0.0)}
    return {
        "Base Color": (0.014, 0.01, 0.009),
        "Roughness": 0.7,
        "Specular IOR Level": 0.2,
        "Emission Color": g.ramp(crust, stops | {0.55: (0.0, 0.0, 0.0)}),
        "Emission Strength": 2.2,
        "Normal": _bump(crust, size * 0.005),
    }


def _paint(g: Graph, place: Value, _size: float) -> Inputs:
    wear = g.noise(place, 8.0, 5, 0.7)
    colour = g.ramp(wear, {0.3: (0.015, 0.08, 0.25), 0.7: (0.03, 0.14, 0.36)})
    return {"Base Color": colour, "Roughness": wear * 0.4 + 0.12}


def _metal(g: Graph, place: Value, _size: float) -> Inputs:
    tarnish = g.noise(place, 40.0, 4, 0.7)
    colour = g.ramp(tarnish, {0.3: (0.28, 0.26, 0.24), 0.6: (0.6, 0.6, 0.6)})
    return {"Base Color": colour, "Metallic": 1.0, "Roughness": tarnish * 0.3 + 0.27}


def _rust(g: Graph, place: Value, size: float) -> Inputs:
    flakes = g.noise(place, 24.0, 6, 0.8)
    stops = {0.33: (0.03, 0.011, 0.006), 0.5: (0.17, 0.045, 0.014), 0.68: (0.42, 0.15, 0.03)}
    surface = {"Roughness": 0.9, "Specular IOR Level": 0.2, "Normal": _bump(flakes, size * 0.008)}
    return surface | {"Base Color": g.ramp(flakes, stops)}


def _holes(_g: Graph, _place: Value, _size: float) -> Inputs:
    return {"Base Color": (0.03, 0.011, 0.006), "Alpha": 0.0}


# With each one's colour in the solid viewport.
_LOOKS: dict[str, tuple[Callable[[Graph, Value, float], Inputs], tuple[float, float, float]]] = {
    "Grass": (_grass, (0.06, 0.12, 0.02)),
    "Rock": (_rock, (0.17, 0.14, 0.11)),
    "Snow": (_snow, (0.85, 0.87, 0.9)),
    "Sand": (_sand, (0.6, 0.47, 0.27)),
    "Wet Sand": (_wet_sand, (0.24, 0.16, 0.075)),
    "Water": (_water, (0.005, 0.11, 0.21)),
    "Foam": (_foam, (0.6, 0.75, 0.75)),
    "Stone": (_stone, (0.27, 0.26, 0.24)),
    "Damp Stone": (_damp_stone, (0.1, 0.1, 0.06)),
    "Moss": (_moss, (0.05, 0.115, 0.01)),
    "Scorch": (_scorch, (0.02, 0.015, 0.015)),
    "Lava": (_lava, (0.9, 0.1, 0.003)),
    "Paint": (_paint, (0.02, 0.11, 0.3)),
    "Bare Metal": (_metal, (0.5, 0.5, 0.5)),
    "Rust": (_rust, (0.17, 0.045, 0.014)),
    "Holes": (_holes, (0.0, 0.0, 0.0)),
}


def make_look(name: str, size: float, object_scale: float | None = None) -> bpy.types.Material:
    """Make a preset's material: in world space, or with `object_scale` in its object's own."""
    formula, colour = _LOOKS[name]
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1.0)
    g = Graph(tree := node_tree(material))
    if object_scale is None:
        place = g.geometry("Position") / size
    else:
        place = g.node("TexCoord")["Object"] / (size / object_scale)
    place.node.label = "Size"
    g.feed_all(principled(material), formula(g, place, size))
    arrange(tree)
    return material


def principled(material: bpy.types.Material) -> bpy.types.Node:
    """Find a new material's Principled BSDF, whose name is in the language of the interface."""
    return next(x for x in node_tree(material).nodes if x.type == "BSDF_PRINCIPLED")


def plain_material(name: str, colour: Any) -> bpy.types.Material:
    """Make a matt material of a linear RGB colour, or of an image."""
    material = bpy.data.materials.new(name)
    g = Graph(tree := node_tree(material))
    if isinstance(colour, bpy.types.Image):
        colour = g.node("TexImage", image=colour)
    else:
        material.diffuse_color = (*colour, 1.0)
    g.feed_all(principled(material), {"Base Color": colour, "Roughness": 0.9})
    arrange(tree)
    return material
