"""Turning Blender's and the system's errors into ones that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..engine.errors import TexAssistError


@contextmanager
def naming_the_cause(problem: str) -> Iterator[None]:
    """Raise a failure in the block as a TexAssistError that gives `problem` and then its cause."""
    try:
        yield
    except TexAssistError:
        raise
    except (RuntimeError, OSError) as error:
        # Blender reports a failed operator as a RuntimeError, at times with a whole traceback.
        lines = [x for x in str(error).strip().splitlines() if not x.startswith("Location:")]
        raise TexAssistError(f"{problem}: {lines[-1].removeprefix('Error: ')}") from error
