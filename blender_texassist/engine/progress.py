"""Long work is a generator that says what it is doing: a window steps it, a script drains it."""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    stage: str
    done: float = 0.0  # share of this stage


Steps = Generator[Progress, None, T]


def drain(steps: Steps[T], watch: Callable[[Progress], None] = lambda _: None) -> T:
    while True:
        try:
            watch(next(steps))
        except StopIteration as end:
            result: T = end.value
            return result


def batches(stage: str, count: int, size: int) -> Generator[tuple[Progress, slice], None, None]:
    for first in range(0, count, size):
        yield Progress(stage, first / count), slice(first, min(first + size, count))
