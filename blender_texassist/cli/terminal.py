"""What the command line shows: its own lines, and a progress bar. Needs no bpy."""

import os
import shutil
import sys
import time
import traceback
from contextlib import suppress
from datetime import timedelta
from typing import TextIO

from ..engine.errors import TexAssistError

_own: dict[int, TextIO] = {}  # by the descriptor that each was


def take_over(*, with_chatter: bool) -> None:
    """Keep the terminal for say() and warn(), for as long as the process lasts.

    Blender prints from C as well, so the descriptors themselves are led away.
    """
    for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
        stream.flush()
        _own[descriptor] = os.fdopen(
            os.dup(descriptor), "w", encoding=stream.encoding, errors="backslashreplace"
        )
        if not with_chatter:
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _write(text: str, descriptor: int) -> None:
    stream = _own.get(descriptor) or (sys.stdout if descriptor == 1 else sys.stderr)
    with suppress(BrokenPipeError):  # the work goes on when nobody reads
        print(text, end="", file=stream, flush=True)


def say(line: object) -> None:
    _write(f"{line}\n", 1)


def warn(line: object) -> None:
    _write(f"{line}\n", 2)


def describe(error: Exception) -> str:
    """An error in a user's words. That of a fault in TexAssist leaves its trace in the chatter."""
    if isinstance(error, TexAssistError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this file."
    traceback.print_exception(error)
    return f"Unexpected {error!r}. This is a fault in TexAssist; --verbose shows where."


class ProgressBar:
    """On a terminal, it stays under the lines that are printed. Elsewhere it shows nothing."""

    def __init__(self, sizes: list[int]) -> None:
        """`sizes` say how long each file will take, against the others."""
        self._count, self._total = len(sizes), sum(sizes)
        self._done: list[tuple[float, int]] = []  # when, and the size
        self._is_wanted = (_own.get(2) or sys.stderr).isatty()
        self._shown = ""

    def advance(self, size: int) -> None:
        self._done.append((time.monotonic(), size))

    def text(self, now: float) -> str:
        done = sum(size for _, size in self._done)
        filled = 24 * done // max(self._total, 1)
        text = f"[{'#' * filled:-<24}] {len(self._done)}/{self._count}"
        if len(self._done) < 2:  # the first file's time includes Blender's start
            return text
        (start, first), (last, _) = self._done[0], self._done[-1]
        left = (last - start) / (done - first) * (self._total - done) - (now - last)
        return f"{text}, {timedelta(seconds=max(round(left), 1))} left"

    def show(self) -> None:
        self._draw(self.text(time.monotonic())[: shutil.get_terminal_size().columns - 1])

    def hide(self) -> None:
        self._draw("")

    def _draw(self, text: str) -> None:
        if self._is_wanted and text != self._shown:
            _write(f"\r{' ' * len(self._shown)}\r{text}", 2)
            self._shown = text
