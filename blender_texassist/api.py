"""The Python API. Every call is synchronous, works in background mode and needs no earlier step.

`objects=None` means the visible meshes of the current scene. `objects` limits which faces are
changed; examples anywhere in the visible scene count. Bad input raises TexAssistError.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import register
from .blender_io.images import absolute
from .blender_io.library.appending import append_all
from .blender_io.library.entries import read_library
from .blender_io.meshes.mesh_values import out_of_edit_mode, visible_meshes
from .engine.errors import TexAssistError
from .engine.progress import drain
from .layers import editing
from .layers.bake import baking
from .layers.spread import distances, spreads
from .layers.spread.spreads import Spread
from .layers.terrain import terrains
from .layers.terrain.terrains import TerrainLayer
from .materials import (
    decisions,
    finishing,
    placeholders,
    propagation,
    questions,
    selection,
    suggesting,
    suggestions,
    variants,
)
from .materials.library import styles
from .materials.live import updating
from .materials.report import Report
from .runtime.state import flush_updates, suppress_updates
from .stretch import baking as stretch_baking
from .stretch import offset_wiring
from .stretch.baking import StretchReport

__all__ = [
    "Report",
    "Spread",
    "StretchReport",
    "TerrainLayer",
    "TexAssistError",
    "add_spread",
    "add_terrain",
    "analyze",
    "bake",
    "clear_guesses",
    "compensate_stretch",
    "confirm",
    "finish",
    "fit_terrain",
    "load_library",
    "make_placeholders",
    "next_question",
    "propagate",
    "rank",
    "refresh_layers",
    "remove_layers",
    "remove_stretch",
    "replace_material",
    "save_style",
    "suggest",
    "surface_distance",
    "transfer",
]

Objects = Iterable[bpy.types.Object] | None
FilePath = str | os.PathLike[str]


@contextmanager
def _call() -> Iterator[None]:
    register()
    flush_updates()  # live mode reacts to what came before, and not to what follows
    with suppress_updates():
        yield


def _listed(objects: Objects) -> list[bpy.types.Object] | None:
    if objects is None:
        return None
    listed = [objects] if isinstance(objects, bpy.types.Object) else list(objects)
    for item in listed:
        if not isinstance(item, bpy.types.Object):
            raise TexAssistError(f"Expected Blender objects, and got {item!r}.")
    return listed


@_call()
def analyze(objects: Objects = None) -> int:
    """Do the work that does not depend on the examples, and return the number of surfaces.

    The result is kept until the geometry, a name or a placeholder changes.
    """
    return drain(propagation.analyze(_listed(objects)))


@_call()
def propagate(objects: Objects = None) -> Report:
    """Give every target its best material."""
    return drain(propagation.propagate(_listed(objects)))


@_call()
def transfer(source: FilePath | Iterable[FilePath], objects: Objects = None) -> Report:
    """As propagate(), with the examples of one or more scene files or style files as well."""
    paths = [source] if isinstance(source, str | os.PathLike) else source
    return drain(propagation.transfer([Path(path) for path in paths], _listed(objects)))


@_call()
def load_library(path: FilePath, *, problems: list[str] | None = None) -> list[bpy.types.Material]:
    """The materials of a .blend, or of a folder of such files or of texture sets.

    Each is made once, and a saved file keeps only those that are used. What cannot be read is
    left out, with a line in `problems` or else on standard error.
    """
    found = [] if problems is None else problems
    materials = append_all(drain(read_library(absolute(path), found)), found)
    if not materials:
        raise TexAssistError(f"No material of {path} can be read. {found[-1]}")
    for problem in found if problems is None else ():
        print(f"TexAssist: {problem}", file=sys.stderr)
    return list(dict.fromkeys(materials.values()))


@_call()
def suggest(materials: Iterable[bpy.types.Material], objects: Objects = None) -> Report:
    """As propagate(), but it needs no example: these materials may be guessed by their kind."""
    listed = [materials] if isinstance(materials, bpy.types.Material | str) else list(materials)
    for item in listed:
        if not isinstance(item, bpy.types.Material):
            raise TexAssistError(f"Expected Blender materials, and got {item!r}.")
    return drain(suggesting.suggest(listed, _listed(objects)))


@_call()
def save_style(path: FilePath, *, overwrite: bool = False) -> int:
    """Save the scene's look, guesses included, as a .blend for transfer(). Count the materials."""
    return styles.save_style(
        Path(bpy.path.abspath(os.fspath(path))).absolute(), overwrite=overwrite
    )


@_call()
def rank(obj: bpy.types.Object, face: int) -> list[tuple[bpy.types.Material, float]]:
    """The materials that fit a face, with their confidences, best first. Changes no face."""
    _listed([obj])
    return drain(suggestions.rank(obj, face))


@_call()
def next_question(
    objects: Objects = None, *, skip: bool = False
) -> tuple[bpy.types.Object, list[int]] | None:
    """The object and faces of the surface in sight whose answer should mend the most.

    None when done. Calls with `skip` pass over the surfaces that such calls named before.
    """
    question = drain(questions.next_question(_listed(objects), skipping=skip))
    return None if question is None else (question.obj, question.faces)


@_call()
def confirm(objects: Objects = None, faces: Iterable[int] | None = None) -> int:
    """Turn guesses into examples, and count them. `faces` picks among the faces of each object."""
    listed = _listed(objects)
    session = decisions.fresh_session()
    count = decisions.confirm(session, selection.named_faces(session.survey, listed, faces))
    updating.follow_up(set())
    return count


@_call()
def make_placeholders(objects: Objects = None) -> list[bpy.types.Material]:
    """Mark the objects' flat-coloured materials as placeholders, and return them."""
    marked = placeholders.make_placeholders(_listed(objects))
    updating.follow_up(None)
    return marked


@_call()
def clear_guesses(objects: Objects = None) -> int:
    """Give the guessed faces back what they had before, and count them."""
    return decisions.clear_guesses(_listed(objects))


@_call()
@out_of_edit_mode()
def finish(objects: Objects = None) -> int:
    """Make the guesses examples, count them, and remove all that TexAssist kept for itself."""
    return finishing.finish(_listed(objects))


@_call()
@out_of_edit_mode()
def replace_material(
    old: bpy.types.Material, new: bpy.types.Material, objects: Objects = None
) -> int:
    """Show `new` on every face that shows `old`, and count them. Guesses stay guesses."""
    count = variants.replace_material(old, new, _listed(objects))
    updating.follow_up(None)
    return count


def _meshes(objects: Objects) -> list[bpy.types.Object]:
    listed = _listed(objects)
    return visible_meshes() if listed is None else listed


@_call()
@out_of_edit_mode()
def add_terrain(
    objects: Objects, layers: Iterable[TerrainLayer] | None = None
) -> bpy.types.Material:
    """Blend the layers' materials over the objects, and return the material that shows them.

    Without `layers`, it is grass, rock and snow, fitted to the heights and slopes of the meshes.
    """
    return terrains.add_terrain(_meshes(objects), None if layers is None else list(layers))


@_call()
@out_of_edit_mode()
def fit_terrain(objects: Objects = None) -> list[TerrainLayer]:
    """As add_terrain(), with bands fitted to the faces that have materials. Returns those."""
    return terrains.fit_terrain(_meshes(objects))


@_call()
@out_of_edit_mode()
def surface_distance(
    obj: bpy.types.Object, points: ArrayLike, *, gap: float = 0.0, after_modifiers: bool = False
) -> NDArray[np.float64]:
    """For each vertex, the distance along the surface from the nearest of the world points.

    It is infinite where no path leads. The surface is as modifiers and scale leave it, and each
    point starts at the nearest place on it. `gap` is the widest that is crossed between loose
    parts. With `after_modifiers`, the vertices are those of the evaluated mesh.
    """
    _listed([obj])
    return distances.surface_distance(obj, points, gap, after_modifiers=after_modifiers)


@_call()
@out_of_edit_mode()
def add_spread(
    objects: Objects,
    sources: Iterable[spreads.Given],
    look: bpy.types.Material | str = "MOSS",
    *,
    reach: float | None = None,
    gap: float = 0.0,
) -> Spread:
    """Spread a material, or the preset MOSS, SAND, LAVA, WATER or RUST, over the objects.

    A source is a world point, an empty, a curve, a mesh that touches the surface, a material,
    or "SELECTION".
    """
    return spreads.add_spread(_meshes(objects), sources, look, reach, gap)


@_call()
@out_of_edit_mode()
def compensate_stretch(
    obj: bpy.types.Object,
    mask: bpy.types.Image,
    frames: Iterable[int] | int,
    *,
    rest_frame: int | None = None,
    folder: FilePath | None = None,
) -> StretchReport:
    """Bake offsets that keep the white of `mask` rigid, and wire them into the object's materials.

    `frames` lists every frame, as range(1, 101) does. The rest pose is the undeformed mesh, or
    `rest_frame`. The files go beside the .blend, or into `folder`.
    """
    _listed([obj])
    return drain(
        stretch_baking.compensate_stretch(
            obj, mask, frames, rest_frame, None if folder is None else absolute(folder)
        )
    )


@_call()
@out_of_edit_mode()
def remove_stretch(objects: Objects = None) -> int:
    """Give the objects back their materials without offsets, and count those that had any."""
    return offset_wiring.remove_stretch(_meshes(objects))


@_call()
@out_of_edit_mode()
def refresh_layers(objects: Objects = None) -> None:
    """Catch up with changes to the layers' materials, the surface and the sources."""
    for stack in {editing.stack_of(obj) for obj in _meshes(objects) if obj.texassist.stack}:
        drain(editing.refresh(stack))


@_call()
@out_of_edit_mode()
def remove_layers(objects: Objects = None) -> int:
    """Take terrain and spread off the objects, and count those that had any."""
    return editing.remove_layers(_meshes(objects))


@_call()
@out_of_edit_mode()
def bake(
    objects: Objects,
    folder: FilePath | None = None,
    kinds: str | Iterable[str] = "COLOR",
    *,
    size: int = 2048,
    margin: int = 16,
    overwrite: bool = False,
) -> list[Path]:
    """Bake COLOR, SPLAT or FIELDS images, or a colour ATTRIBUTE. Returns the files written."""
    listed = [kinds] if isinstance(kinds, str) else list(kinds)
    options = baking.Bake(
        listed, None if folder is None else absolute(folder), size, margin, overwrite
    )
    return drain(baking.bake(_meshes(objects), options))
