"""The Python API. Every call is synchronous, works in background mode and needs no earlier step.

`objects=None` means the visible meshes of the current scene. `objects` limits which faces are
changed; examples anywhere in the visible scene count. Bad input raises TexAssistError.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from . import register
from .engine.errors import TexAssistError
from .engine.progress import drain
from .workflows import decisions, live, propagation, selection, styles, suggestions
from .workflows.changes import changes
from .workflows.report import Report

__all__ = [
    "Report",
    "TexAssistError",
    "analyze",
    "clear_guesses",
    "confirm",
    "next_question",
    "propagate",
    "rank",
    "save_style",
    "transfer",
]

Objects = Iterable[bpy.types.Object] | None
FilePath = str | os.PathLike[str]


@contextmanager
def _call() -> Iterator[None]:
    register()
    bpy.context.view_layer.update()  # live mode hears what came before, and not what follows
    with changes.unheard():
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
    """Do the work that depends only on geometry, and return the number of surfaces.

    The result is kept until the geometry changes.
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
def save_style(path: FilePath, *, overwrite: bool = False) -> int:
    """Save the scene's examples as a .blend for transfer(), and count the materials."""
    return styles.save_style(
        Path(bpy.path.abspath(os.fspath(path))).absolute(), overwrite=overwrite
    )


@_call()
def rank(obj: bpy.types.Object, face: int) -> list[tuple[bpy.types.Material, float]]:
    """The materials that fit a face, with their confidences, best first. Changes no face."""
    _listed([obj])
    return drain(suggestions.rank(obj, face))


@_call()
def next_question(objects: Objects = None) -> tuple[bpy.types.Object, list[int]] | None:
    """The object and faces of the surface whose answer should mend the most; None when done."""
    return drain(suggestions.next_question(_listed(objects)))


@_call()
def confirm(objects: Objects = None, faces: Iterable[int] | None = None) -> int:
    """Turn guesses into examples, and count them. `faces` picks among the faces of each object."""
    listed, session = _listed(objects), decisions.fresh_session()
    count = decisions.confirm(session, selection.named_faces(session.survey, listed, faces))
    live.follow_up(set())
    return count


@_call()
def clear_guesses(objects: Objects = None) -> int:
    """Give the guessed faces back what they had before, and count them."""
    return decisions.clear_guesses(_listed(objects))
