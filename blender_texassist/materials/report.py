"""What a run did."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Report:
    """What a run did. Counts are of faces in scope, but `examples` counts the whole scene's."""

    examples: int
    guessed: int
    changed: int
    unassigned: int
    confidence: float  # the mean over the guessed area
    materials: dict[str, int] = field(default_factory=dict)  # guessed faces by material name
    skipped: list[tuple[str, str]] = field(default_factory=list)  # object name and reason

    def __str__(self) -> str:
        text = (
            f"Guessed {self.guessed:,} faces, {self.confidence:.0%} sure; {self.changed:,} changed"
        )
        if self.unassigned:
            text += f", {self.unassigned:,} left unassigned"
        if self.skipped:
            name, reason = self.skipped[0]
            more = f" (and {len(self.skipped) - 1} more)" if self.skipped[1:] else ""
            text += f'. Skipped "{name}": {reason}{more}'
        return text
