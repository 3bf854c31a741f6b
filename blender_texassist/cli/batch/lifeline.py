"""How workers learn that their batch has gone, however it ended.

The batch holds a lock, which the system frees when a process ends. SQLite's works the same on
every system. A process's parent does not: on Windows its number stays when it has ended.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

_LOCK = "lifeline"
_SECONDS_TO_FINISH = 2.0


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    with closing(sqlite3.connect(folder / _LOCK)) as lock:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
        yield


def watch(folder: Path) -> threading.Event:
    """Return an event that is set when the batch has gone. Shortly after, this process ends."""
    has_gone = threading.Event()

    def wait() -> None:
        with closing(sqlite3.connect(folder / _LOCK, timeout=2e6)) as lock:
            lock.execute("PRAGMA schema_version")
        has_gone.set()
        time.sleep(_SECONDS_TO_FINISH)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
    return has_gone
