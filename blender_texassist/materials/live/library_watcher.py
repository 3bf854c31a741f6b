"""Reading the libraries in the background, once something shows them. Cheap to import."""

import bpy

from ...engine.progress import Steps
from ...runtime import scheduler
from ...runtime.state import state
from ...runtime.windows import is_dragging, is_playing
from ..library.catalogue import Catalogue, places_to_read, read_catalogue
from .changes import Changes


def shown_catalogue() -> Catalogue:
    """What has been read so far, for drawing. The rest is read in the background."""
    catalogue = state.of(Catalogue)
    catalogue.is_wanted = not bpy.app.background
    scheduler.wake(watcher)
    return catalogue


class LibraryWatcher(scheduler.Watcher):
    holds_blender_data = False

    def has_work(self) -> bool:
        catalogue = state.of(Catalogue)
        return catalogue.is_wanted and catalogue.places != places_to_read()

    def must_wait(self) -> bool:
        return is_dragging() or is_playing()

    def work(self) -> Steps[None]:
        if (yield from read_catalogue()).entries:
            state.of(Changes).pending = True  # so that the ranked list offers them

    def give_up(self, problem: str) -> None:
        catalogue = state.of(Catalogue)
        catalogue.places, catalogue.problems = places_to_read(), [problem]


watcher = LibraryWatcher()
