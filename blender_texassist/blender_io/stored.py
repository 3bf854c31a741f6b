"""Everything that TexAssist saves in a user's file. See docs/stored-data.md.

Settings are the registered property `texassist` of scenes, collections, objects and
materials; the rest is named here.
"""

from typing import Any

from ..engine.errors import TexAssistError

VERSION = 1
RECORD_VERSION = 2  # of MESH_RECORD and LEDGER

# Integer face attributes. A missing one reads as 0 everywhere.
SLOT = "material_index"  # Blender's own
SURFACE = "texassist_surface"  # supplied by the artist, never written
GUESS = ".texassist_guess"  # the stamp of the material that was guessed
ORIGIN = ".texassist_origin"  # the slot that a guessed face had before
BEFORE = ".texassist_before"  # the stamp of the placeholder in that slot
FLAGS = ".texassist_flags"
REJECTED = ".texassist_rejected"  # the stamp of the materials that the artist turned down
PLACEHOLDER = ".texassist_placeholder"  # the stamp of the placeholder that a face came with
OBJECT = ".texassist_object"  # in a style file: its place in the list of names
MADE_UV = ".texassist_made_uv"  # a checksum of the UVs that TexAssist made
FACE_NOTES = (GUESS, ORIGIN, BEFORE, FLAGS, REJECTED, PLACEHOLDER, MADE_UV)
STEP = ".texassist_step"  # which Edit Mode undo step this is; means nothing once saved

OLD_UV = ".texassist_old_uv"  # a vector on face corners: the UVs that those replaced

# Bits of FLAGS.
IGNORED = 1  # neither an example nor a target
FROZEN = 2  # a guess that stays as it is
GIVEN = 4  # an example that was made with TexAssist, which so looks after its UVs

# Attributes that shaders read. {} is the number of a layer, a field or a source.
PAINT = "texassist_paint_{}"  # a colour: white forces the layer
SPEED = "texassist_speed_{}"  # a colour: the speed map that the panel makes
SEAM_NORMAL = "texassist_seam_normal"  # what a tile's border lacks of the mean of all tiles there
SEAM_CURVATURE = "texassist_seam_curvature"
CURVATURE = "texassist_curvature"  # made by a modifier, and never saved
ANCHOR = "texassist_anchor"  # likewise: the position before posing
DISTANCE = "texassist_distance_{}"  # in scene units
FLOW = "texassist_flow_{}"  # the world direction in which the distance grows
ATLAS = "texassist_atlas_{}"  # on corners: the place in the field's image, with Z 1 if it has one
SOLVED_POSITION = "texassist_position"  # when the fields were solved, for noise to stick to
PAGE = "texassist_page"  # on faces: what takes a UV to its place in the offset images
PREVIEW_PAGE = "texassist_preview_page"
IN_VIEWPORT = "texassist_in_viewport"  # 1, from a modifier that renders leave out
BAKED_COLOUR = "texassist_color"
SELECTED = {x: f".texassist_source_{{}}_{x.lower()}" for x in ("POINT", "EDGE", "FACE")}

MID_GREY = 0.214  # linear: the colour of a speed map that changes nothing
UNREACHED = 1e9  # the distance stored where no front arrives; shaders cannot blend infinity

# The kind of a node group whose modifier reads carried values, and so comes after their own.
CURVATURE_GROUP = "Measure Curvature"

# Custom properties.
GROUP = "texassist_group"  # on a node group that many use: its kind and version
MARKER = "texassist_source"  # on an empty that was made as a source: its version
OFFSETS = "texassist_offsets"  # on an offset image: its version, and how a UV finds its place
PRIVATE = "texassist_copy"  # on a node or node group that is made again at will: its version
MESH_RECORD = "texassist_record"
LEDGER = "texassist_stamps"  # on a scene
OWN_STAMPS = "texassist_examples"  # on an object: stamps that mark only its copies' guesses
STYLE = "texassist_style"  # on the scene of a style file


def check_version(record: Any, owner: str, newest: int = VERSION) -> None:
    if record["version"] > newest:
        raise TexAssistError(f"{owner} was saved by a newer TexAssist. Update the add-on.")
