"""Tells live mode that a setting changed, which the depsgraph does not."""

from collections.abc import Callable

listeners: list[Callable[[], None]] = []


def announce(_self: object = None, _context: object = None) -> None:
    for listener in listeners:
        listener()
