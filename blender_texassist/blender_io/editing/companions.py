"""The buffers and images that go with an edited file, so that it can be handed on."""

import filecmp
import itertools
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from ..files.scene_files import textures_folder


class Companions:
    """Puts files beside a draft. Paths that it returns are relative to that, with slashes."""

    def __init__(
        self, original: Path, draft: Path, result: Path, may_replace: Callable[[Path], bool]
    ) -> None:
        self.draft = draft
        self.result = result
        self.own_folder = textures_folder(draft, result)
        self._original_folder = original.parent
        self._may_replace = may_replace
        self._carried: dict[Path, str] = {}

    def carry(self, file: Path) -> str:
        """Copy a file that the original refers to.

        It keeps its path, unless that leads out of the original's folder or is taken.
        """
        file = Path(os.path.normpath(file))
        if file not in self._carried:
            if self._can_keep_its_path(file):
                copy = self.draft.parent / file.relative_to(self._original_folder)
            else:
                copy = self._unused(file.name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
            self._carried[file] = self._relative(copy)
        return self._carried[file]

    def add(self, name: str, content: bytes) -> str:
        self.own_folder.mkdir(exist_ok=True)
        (file := self._unused(name)).write_bytes(content)
        return self._relative(file)

    def _can_keep_its_path(self, file: Path) -> bool:
        if not file.is_relative_to(self._original_folder):
            return False
        place = self.result.parent / file.relative_to(self._original_folder)
        if not os.path.lexists(place):
            return True
        return place.is_file() and (filecmp.cmp(file, place, False) or self._may_replace(place))

    def _unused(self, name: str) -> Path:
        folders = (self.own_folder / str(number or "") for number in itertools.count())
        return next(folder / name for folder in folders if not (folder / name).exists())

    def _relative(self, file: Path) -> str:
        return file.relative_to(self.draft.parent).as_posix()
