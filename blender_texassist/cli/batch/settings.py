"""What a batch is asked to do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Batch:
    output: Path
    sources: tuple[Path, ...] = ()
    library: Path | None = None
    replace: bool = False
    format: str | None = None
    method: str | None = None
    threshold: float | None = None
    jobs: int = 1
    dry_run: bool = False
    contact_sheet: bool = False
    resume: bool = False
    overwrite: bool = False
    allow_loss: bool = False
    verbose: bool = False
