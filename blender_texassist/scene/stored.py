"""Everything that TexAssist saves in a user's file. See docs/stored-data.md.

Settings are the registered property `texassist` of scenes, collections, objects and
materials; the rest is named here.
"""

from typing import Any

from ..engine.errors import TexAssistError

VERSION = 1

# Integer face attributes. A missing one reads as 0 everywhere.
SLOT = "material_index"  # Blender's own
SURFACE = "texassist_surface"  # supplied by the artist, never written
GUESS = ".texassist_guess"  # the stamp of the material that was guessed
ORIGIN = ".texassist_origin"  # the slot that a guessed face had before
FLAGS = ".texassist_flags"
REJECTED = ".texassist_rejected"  # the stamp of the materials that the artist turned down
MADE_UV = ".texassist_made_uv"  # a checksum of the UVs that TexAssist made
STEP = ".texassist_step"  # which Edit Mode undo step this is; means nothing once saved

OLD_UV = ".texassist_old_uv"  # a vector on face corners: the UVs without area that those replaced

# Bits of FLAGS.
IGNORED = 1  # neither an example nor a target
FROZEN = 2  # a guess that stays as it is

# Custom properties.
MESH_RECORD = "texassist_record"
OWN_STAMPS = "texassist_examples"  # on an object: stamps that mark only its copies' guesses
STYLE = "texassist_style"  # on the scene of a style file


def check_version(record: Any, owner: str) -> None:
    if record["version"] > VERSION:
        raise TexAssistError(f"{owner} was saved by a newer TexAssist. Update the add-on.")
