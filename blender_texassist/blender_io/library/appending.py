"""Bringing a library's materials into the open file, each once."""

from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np

from ...engine.errors import TexAssistError
from ..errors import naming_the_cause
from ..files.borrowing import adopt_materials
from ..images import pixels_of, removed_after
from ..material_content import has_stock_colour
from .entries import Asset, Entry
from .set_materials import make_materials
from .texture_sets import TextureSet


def appended() -> dict[str, bpy.types.Material]:
    """The open file's materials that came from a library, by their entries' keys."""
    # A copy that the artist made is newer than the material that it was made from.
    materials = sorted(bpy.data.materials, key=lambda material: -material.session_uid)
    own = (x for x in materials if not (x.library or x.texassist.is_stand_in))
    return {key: material for material in own if (key := material.texassist.library_key)}


def append_all(entries: Sequence[Entry], problems: list[str]) -> dict[str, bpy.types.Material]:
    """Their materials, by key. Saving keeps only those that come to be used."""
    present = appended()
    missing = {entry.key: entry for entry in entries if entry.key not in present}
    sets = {key: x.source for key, x in missing.items() if isinstance(x.source, TextureSet)}
    new = dict(zip(sets, make_materials(list(sets.values()), problems), strict=True))
    by_file: dict[Path, list[str]] = {}
    for key, entry in missing.items():
        if isinstance(entry.source, Asset):
            by_file.setdefault(entry.source.file, []).append(key)
    for file, keys in by_file.items():
        new |= zip(
            keys, _append_assets(file, [x.removeprefix(f"{file}/") for x in keys]), strict=True
        )
    for key, material in new.items():
        if material is not None:
            material.texassist.library_key = key
            material.texassist.tags = "\n".join(missing[key].traits.tags)
            present[key] = material
    return {entry.key: present[entry.key] for entry in entries if entry.key in present}


def _append_assets(file: Path, names: Sequence[str]) -> list[bpy.types.Material | None]:
    ours = set(bpy.data.materials)
    with naming_the_cause(f"{file} cannot be read"):
        materials = adopt_materials(file, names)
    for material in set(materials) - ours - {None}:
        material.asset_clear()  # or this file would offer it as a library of its own
        material.use_fake_user = False
    return list(materials)


def append(entry: Entry, problems: list[str]) -> bpy.types.Material:
    """One material, for use at once."""
    if (material := append_all([entry], problems).get(entry.key)) is None:
        gone = f'"{entry.traits.name}" is no longer in its library.'
        raise TexAssistError(problems[-1] if problems else gone)
    show_in_solid_shading(material)
    return material


def show_in_solid_shading(material: bpy.types.Material) -> None:
    """Give a texture set's material the mean of its colour map, which reads that image."""
    is_set = material.texassist.library_key and material.node_tree and not material.library
    node = material.node_tree.nodes.get("colour") if is_set else None
    if node is None or node.image is None or not has_stock_colour(material):
        return
    with removed_after(node.image.copy()) as image:
        if image.size[0]:
            image.scale(8, 8)
            mean = pixels_of(image)[..., :3].mean(axis=(0, 1))
            material.diffuse_color[:3] = mean if image.is_float else np.power(mean, 2.2)
