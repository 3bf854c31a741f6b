"""Anything that the artist can choose: a material of the file, or an entry of a library."""

from typing import TypeAlias

import bpy

from ...blender_io.library.appending import append
from ...blender_io.library.entries import Entry
from ...blender_io.material_content import material_named
from ...runtime.state import state
from .catalogue import Catalogue

Choice: TypeAlias = bpy.types.Material | Entry


def title_of(choice: Choice) -> str:
    return choice.traits.name if isinstance(choice, Entry) else str(choice.name)


def identifier_of(choice: Choice) -> str:
    """What an operator is given."""
    return choice.key if isinstance(choice, Entry) else str(choice.name_full)


def choice_named(identifier: str) -> Choice:
    return state.of(Catalogue).entries.get(identifier) or material_named(identifier)


def material_of(choice: Choice) -> bpy.types.Material:
    """An entry is appended now."""
    return append(choice, state.of(Catalogue).problems) if isinstance(choice, Entry) else choice
