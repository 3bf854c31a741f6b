"""Doing long work a slice at a time, for operators and watchers alike."""

import time
from dataclasses import dataclass, field
from typing import Generic

from ..engine.errors import TexAssistError
from ..engine.progress import Progress, Steps, T
from .kernels import START_UP_STAGES, Kernels
from .state import state, suppress_updates


@dataclass
class Status:
    """What the panels show of the work in the background."""

    progress: dict[Kernels | None, Progress] = field(default_factory=dict)
    # Why an object or a node group could not be brought up to date, by its session_uid.
    problems: dict[int, str] = field(default_factory=dict)


class Job(Generic[T]):
    """A generator of steps, with how far it has got and how it ended."""

    def __init__(self, steps: Steps[T], kernels: Kernels | None) -> None:
        """Take steps whose progress is to show in the panel of the tool that has `kernels`."""
        self._steps = steps
        self._kernels = kernels
        self.progress: Progress | None = None  # None when it is not under way
        self.result: T | None = None
        self.problem = ""  # the message of the TexAssistError that ended it

    def advance(self, seconds: float) -> None:
        """Work for about this long. Any error but a TexAssistError ends the job and is raised."""
        progress = None
        try:
            with suppress_updates():
                progress = self._step_until(time.perf_counter() + seconds)
        except TexAssistError as error:
            self.problem = str(error)
        finally:
            self._show(progress)

    def _step_until(self, deadline: float) -> Progress | None:
        while True:
            try:
                progress = next(self._steps)
            except StopIteration as end:
                self.result = end.value
                return None
            # While kernels start up, the window must get its turn to say so.
            if progress in START_UP_STAGES or time.perf_counter() >= deadline:
                return progress

    def stop(self) -> None:
        self._show(None)
        self._steps.close()

    def _show(self, progress: Progress | None) -> None:
        self.progress = progress
        shown = state.of(Status).progress
        if progress is None:
            shown.pop(self._kernels, None)
        else:
            shown[self._kernels] = progress
