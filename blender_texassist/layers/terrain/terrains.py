"""Terrain: materials by height and slope, given as bands, in one click, or fitted to examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import degrees, radians

import bpy
import numpy as np

from ...blender_io import stored
from ...blender_io.material_content import is_placeholder
from ...blender_io.meshes.attributes import ObjectModeFaces, main_slot
from ...blender_io.meshes.mesh_values import (
    all_evaluated,
    editable_meshes,
    evaluated,
    in_world,
    matrix_of,
)
from ...engine.arrays import Floats
from ...engine.errors import TexAssistError
from ...engine.terrain.bands import HEIGHT, SLOPE, fit_bands, tent
from ...stand_ins.slots import own_materials
from .. import editing, masks
from ..looks import make_look
from ..masks import Mask, Sliders
from ..model import layers_of, settings_of
from ..relief import Relief, measure_relief, slopes

_BACKGROUND = 0.8  # a slot with more of the faces than this was not assigned face by face
_MAPPINGS = ("OWN", "TOP", "TRIPLANAR")


@dataclass(frozen=True)
class TerrainLayer:
    """A material and where it lies. Its masks multiply, and a mask left out allows everything."""

    material: bpy.types.Material
    height: tuple[float, float, float] | None = None  # min, optimal and max, in world Z
    slope: tuple[float, float] | None = None  # from and to, in degrees
    facing: tuple[float, float, float] | None = None  # a world direction
    curvature: tuple[float, float] | None = None  # from and to; -1 is a hollow and 1 a ridge
    noise: float = 0.0  # how far its borders wander; 1 is far
    cover: bool = False  # lie over the layers before it, and do not share with them
    mapping: str | None = None  # OWN, TOP or TRIPLANAR; by default OWN where there are UVs


def _check(layer: TerrainLayer) -> None:
    if not isinstance(layer, TerrainLayer):
        raise TexAssistError(f"Expected a TerrainLayer, and got {layer!r}.")
    editing.check_material(layer.material)
    owner = f'of the layer "{layer.material.name}"'
    for name, parts, least, most in (
        ("height", ("min", "optimal", "max"), -1e9, 1e9),
        ("slope", ("from", "to"), 0, 180),
        ("curvature", ("from", "to"), -1, 1),
        ("facing", ("x", "y", "z"), -1e9, 1e9),
        ("noise", ("amount",), 0, 10),
    ):
        if (given := getattr(layer, name)) is None:
            continue
        try:
            values = np.array(given, np.float64).reshape(len(parts))
        except (TypeError, ValueError):
            raise TexAssistError(
                f"The {name} {owner} must be ({', '.join(parts)}), not {given!r}."
            ) from None
        if not ((values >= least) & (values <= most)).all():
            raise TexAssistError(
                f"The {name} {owner} must be from {least:g} to {most:g}, not {given!r}."
            )
        if name != "facing" and (np.diff(values) < 0).any():
            raise TexAssistError(
                f"The {name} band {owner} is out of order: {given!r} must be {' <= '.join(parts)}."
            )
    if layer.mapping not in (None, *_MAPPINGS):
        raise TexAssistError(f"The mapping {owner} must be one of {', '.join(_MAPPINGS)}.")


def add_terrain(
    objects: Sequence[bpy.types.Object], layers: Sequence[TerrainLayer] | None
) -> bpy.types.Material:
    """Replace the objects' terrain layers, and keep what spreads over them."""
    objects = editable_meshes(objects)
    relief = measure_relief(objects)
    layers = _grass_rock_and_snow(objects, relief) if layers is None else list(layers)
    if not layers:
        raise TexAssistError("A terrain needs at least one layer.")
    for layer in layers:
        _check(layer)
    optima = [x.height[1] for x in layers if x.height is not None and not x.cover]
    ends = (min(optima), max(optima)) if optima else (None, None)
    holds = [
        [x.height is not None and not x.cover and x.height[1] == end for end in ends]
        for x in layers
    ]
    return _lay(objects, relief, layers, holds)


def _lay(
    objects: Sequence[bpy.types.Object],
    relief: Relief,
    layers: Sequence[TerrainLayer],
    holds: Sequence[Sequence[bool]],
) -> bpy.types.Material:
    old = {obj.texassist.stack for obj in objects} - {None}
    editing.check_room(len(layers) + sum(x.field != 0 for own in old for x in layers_of(own)))
    stack = editing.stack_over(objects, "Terrain")
    _clear_guesses(objects)
    settings = settings_of(stack)
    editing.drop_layers(stack, {x.number for x in settings.layers if not x.field})
    for place, (given, (below, above)) in enumerate(zip(layers, holds, strict=True)):
        layer = editing.append_layer(
            stack, given.material, "COVER" if given.cover else "SHARE", given.mapping
        )
        for mask, sliders in _sliders_of(given, hold_below=below, hold_above=above).items():
            editing.add_mask(layer, mask, sliders, relief)
        settings.layers.move(len(settings.layers) - 1, place)
    settings.active_layer = 0
    editing.solve_stale_fields(stack)
    editing.rebuild(stack, afresh=True)
    shown = objects[0].material_slots[main_slot(objects[0])].material
    shown.diffuse_color = layers[0].material.diffuse_color
    return shown


def _sliders_of(given: TerrainLayer, *, hold_below: bool, hold_above: bool) -> dict[Mask, Sliders]:
    sliders: dict[Mask, Sliders] = {}
    if given.height is not None:
        low, optimal, high = given.height
        band: Sliders = {"Min": low, "Optimal": optimal, "Max": high}
        sliders[masks.HEIGHT] = band | {
            "Hold Below": bool(hold_below),
            "Hold Above": bool(hold_above),
        }
    if given.slope is not None:
        sliders[masks.SLOPE] = {"From": radians(given.slope[0]), "To": radians(given.slope[1])}
    if given.facing is not None:
        sliders[masks.FACING] = {"Direction": given.facing}
    if given.curvature is not None:
        sliders[masks.CURVATURE] = {"From": given.curvature[0], "To": given.curvature[1]}
    if given.noise:
        sliders[masks.NOISE] = {"Amount": given.noise}
    return sliders


def _clear_guesses(objects: Sequence[bpy.types.Object]) -> None:
    """Clear the objects' guesses, which would stay in view as the artist's own materials do."""
    if guessed := [obj for obj in objects if stored.GUESS in obj.data.attributes]:
        from ...materials.decisions import clear_guesses

        settings = bpy.context.scene.texassist
        was_live = settings.live
        clear_guesses(guessed)
        settings.live = was_live


def _grass_rock_and_snow(objects: Sequence[bpy.types.Object], relief: Relief) -> list[TerrainLayer]:
    grass, rock, snow = (make_look(name, relief.size) for name in ("Grass", "Rock", "Snow"))
    steepness = np.degrees(
        np.concatenate([slopes(obj, "vertex_normals") for obj in all_evaluated(objects)])
    )
    cliff = float(np.clip(np.nanquantile(steepness, 0.9), 22.0, 50.0))
    level = relief.level
    return [
        TerrainLayer(grass, (level(0.0), level(0.6), level(0.76)), noise=0.5),
        TerrainLayer(rock, (level(0.6), level(0.76), level(0.88)), noise=1.0),
        TerrainLayer(snow, (level(0.84), level(0.87), level(1.0)), noise=1.0),
        TerrainLayer(rock, slope=(cliff, 180.0), noise=0.5, cover=True),
    ]


def fit_terrain(objects: Sequence[bpy.types.Object]) -> list[TerrainLayer]:
    """Lay the bands that the faces with materials of their own suggest, and return them."""
    objects = editable_meshes(objects)
    materials: list[bpy.types.Material] = []
    found, background = zip(*(_examples(obj, materials) for obj in objects), strict=True)
    examples = np.concatenate(found)
    examples = examples[np.isfinite(examples).all(axis=1)]
    if len(np.unique(examples[:, 2])) < 2:
        passed_over = next(filter(None, background), None)
        raise TexAssistError(
            "Fitting needs examples of at least two materials. Assign each to a few faces."
            + (
                f' "{passed_over}" covers nearly everything: assign it from a second slot.'
                if passed_over
                else ""
            )
        )
    relief = measure_relief(objects)
    bands = fit_bands(examples[:, :2], examples[:, 2].astype(int))
    layers = []
    holds = []
    for band in bands:
        low, high = np.isinf(band.low), np.isinf(band.high)
        slope = degrees(max(band.low[SLOPE], 0.0)), min(degrees(band.high[SLOPE]), 180.0)
        height = None if low[HEIGHT] and high[HEIGHT] else tent(band, relief.lowest, relief.highest)
        layers.append(
            TerrainLayer(
                materials[band.label], height, None if low[SLOPE] and high[SLOPE] else slope
            )
        )
        holds.append((low[HEIGHT], high[HEIGHT]))
    _lay(objects, relief, layers, holds)
    return layers


def _examples(obj: bpy.types.Object, materials: list[bpy.types.Material]) -> tuple[Floats, str]:
    """Rows of (height, slope, place in `materials`), and the name of a material passed over."""
    mesh = evaluated(obj).data
    passed_over = ""
    faces = ObjectModeFaces(mesh)
    own = [None if x is None or is_placeholder(x) else x for x in own_materials(obj)]
    slots = faces.read(stored.SLOT).clip(0, len(own) - 1)
    is_given = faces.read(stored.GUESS) == 0
    main = int((counts := np.bincount(slots, is_given)).argmax())
    if counts[main] > _BACKGROUND * faces.count and (background := own[main]) is not None:
        passed_over = background.name
        own[main] = None
    materials += [x for x in dict.fromkeys(own) if x is not None and x not in materials]
    labels = np.array([materials.index(x) if x else -1 for x in own])[slots]
    chosen = np.flatnonzero((labels >= 0) & is_given)
    centres = np.empty((faces.count, 3), np.float32)
    mesh.polygons.foreach_get("center", centres.ravel())
    heights = in_world(centres[chosen], matrix_of(obj))[:, 2]
    return np.column_stack(
        [heights, slopes(evaluated(obj), "polygon_normals")[chosen], labels[chosen]]
    ), passed_over
