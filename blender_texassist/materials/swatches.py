"""The materials on the Assign tool's number keys. Cheap to import."""

import math

import bpy

from ..blender_io.material_content import is_placeholder

KEYS = ("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "ZERO")


def _usable() -> list[bpy.types.Material]:
    """In the order in which they came, so that a new one moves no other."""
    materials = sorted(bpy.data.materials, key=lambda material: material.session_uid)
    return [
        material
        for material in materials
        if not (material.is_grease_pencil or material.texassist.is_stand_in)
        and not is_placeholder(material)
    ]


def swatches(current: bpy.types.Material | None) -> list[bpy.types.Material]:
    """One material for each key: the page that has the current one."""
    usable = _usable()
    first = usable.index(current) // len(KEYS) * len(KEYS) if current in usable else 0
    return usable[first : first + len(KEYS)]


def page_of(current: bpy.types.Material | None) -> tuple[int, int]:
    """The number of that page, from 1, and how many there are."""
    usable = _usable()
    place = usable.index(current) if current in usable else 0
    return place // len(KEYS) + 1, math.ceil(len(usable) / len(KEYS))


def neighbour(current: bpy.types.Material | None, step: int) -> bpy.types.Material | None:
    """The material so many places on, over all pages."""
    usable = _usable()
    if current not in usable:
        return next(iter(usable), None)
    return usable[(usable.index(current) + step) % len(usable)]


def first_of_page(current: bpy.types.Material | None, step: int) -> bpy.types.Material | None:
    """The first material of the page that is so many pages on."""
    page, pages = page_of(current)
    return _usable()[(page - 1 + step) % pages * len(KEYS)] if pages else None
