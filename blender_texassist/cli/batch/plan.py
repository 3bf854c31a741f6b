"""Which files a batch reads, and where each result goes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...blender_io.files.formats import EXPORTERS, READABLE
from ...engine.errors import TexAssistError


class Job(NamedTuple):
    input: Path
    output: Path

    def beside_output(self, ending: str) -> Path:
        return self.output.with_name(f"{self.output.name}.{ending}")


def scene_files(paths: Iterable[Path], output: Path) -> dict[Path, Path]:
    """Each file, with its name below the folder that it was given by."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.is_dir():
            found.setdefault(path.absolute(), Path(path.name))
            continue
        # Earlier results inside an input folder are not inputs.
        results = output.resolve() if output.resolve() != path.resolve() else None
        files = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in READABLE
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and not (
                results
                and results.is_relative_to(path.resolve())
                and file.resolve().is_relative_to(results)
            )
        ]
        if not files:
            raise TexAssistError(
                f"The folder {path} has no scene files in it ({', '.join(READABLE)})."
            )
        for file in files:
            found.setdefault(file.absolute(), file.relative_to(path))
    return found


def plan_jobs(paths: Sequence[Path], output: Path, suffix: str | None) -> list[Job]:
    """Give each input file an output of its own.

    Files that would share a name keep their type in it, then as much of their path as needed.
    """
    named = {file.resolve(): (file, name) for file, name in scene_files(paths, output).items()}

    def output_name(real: Path, attempt: int) -> Path:
        file, name = named[real]
        ending = suffix or (name.suffix if name.suffix.lower() in EXPORTERS else ".blend")
        namesakes = (
            [x for x in named if x.parent == real.parent and x.stem == real.stem] if attempt else []
        )
        stem = name.name if len(namesakes) > 1 and ending != file.suffix else name.stem
        above = real.parts[1 : -len(name.parts)]
        folders = above[max(len(above) - attempt + 1, 0) :] if attempt else ()
        return Path(*folders, name.parent, stem + ending)

    attempts = dict.fromkeys(named, 0)
    names = {real: output_name(real, 0) for real in named}
    for _ in range(max(len(real.parts) for real in named) + 1):
        uses = Counter(str(name).casefold() for name in names.values())
        if not (
            clashing := [real for real, name in names.items() if uses[str(name).casefold()] > 1]
        ):
            return [Job(named[real][0], output.absolute() / name) for real, name in names.items()]
        for real in clashing:
            attempts[real] += 1
            names[real] = output_name(real, attempts[real])
    raise TexAssistError(f"These names differ only in case: {', '.join(map(str, clashing))}.")
