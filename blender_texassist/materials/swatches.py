"""The materials on the Assign tool's number keys. Cheap to import."""

import bpy

from ..blender_io.library.appending import appended
from ..blender_io.library.entries import Entry
from ..blender_io.material_content import is_placeholder
from ..runtime.state import state
from .display import Display
from .library.catalogue import Catalogue
from .library.choices import Choice

KEYS = ("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE", "ZERO")


def chosen() -> Choice | None:
    """The tool's material. An entry of a library is chosen until the header shows another."""
    material = bpy.context.scene.texassist.material
    entry = state.of(Catalogue).entries.get(state.of(Display).chosen_entry)
    is_entry = entry and (material is None or material.texassist.library_key == entry.key)
    return entry if is_entry else material


def choose(choice: Choice) -> None:
    """An entry is not appended until it is given to a face."""
    key = choice.key if isinstance(choice, Entry) else ""
    state.of(Display).chosen_entry = key
    bpy.context.scene.texassist.material = appended().get(key) if key else choice


def pages() -> list[list[Choice]]:
    """The file's materials as they came, so that a new one moves no other; then the library's."""
    materials = [
        material
        for material in sorted(bpy.data.materials, key=lambda material: material.session_uid)
        if not (material.is_grease_pencil or material.texassist.is_stand_in)
        and not is_placeholder(material)
    ]
    lists = materials, list(state.of(Catalogue).entries.values())
    return [x[first : first + len(KEYS)] for x in lists for first in range(0, len(x), len(KEYS))]


def open_page(all_pages: list[list[Choice]]) -> int:
    """The number of the page that has the chosen one, from 0."""
    current = chosen()
    return next((number for number, page in enumerate(all_pages) if current in page), 0)


def press_key(place: int) -> None:
    if (listed := pages()) and place < len(page := listed[open_page(listed)]):
        choose(page[place])


def turn_page(step: int) -> None:
    if listed := pages():
        choose(listed[(open_page(listed) + step) % len(listed)][0])


def go_on(step: int) -> None:
    """Choose the material so many places on, over all pages."""
    if listed := [choice for page in pages() for choice in page]:
        current = chosen()
        choose(listed[(listed.index(current) + step) % len(listed) if current in listed else 0])
