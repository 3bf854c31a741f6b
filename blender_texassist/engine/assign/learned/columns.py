"""Names for the columns of a network's input. They are saved with the weights."""

from collections.abc import Iterable, Mapping

import numpy as np

from ...arrays import Floats

Measures = dict[str, Floats]  # by name: one value for each item


class Columns:
    def __init__(self, *names: str) -> None:
        self.names = names
        self._index = {name: index for index, name in enumerate(names)}
        if len(self._index) < len(names):
            raise ValueError(f"A column is named twice in {names}.")

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, name: str) -> int:
        return self._index[name]

    def at(self, *names: str) -> list[int]:
        return [self._index[name] for name in names]

    def stack(self, measures: Mapping[str, Floats]) -> Floats:
        """These columns of `measures` as one float32 table, with the columns on its last axis."""
        rows = np.array([measures[name] for name in self.names], np.float32)
        return np.ascontiguousarray(np.moveaxis(rows, 0, -1))

    def split(self, table: Floats, prefix: str = "") -> Measures:
        """The reverse of `stack`, for a table of two axes."""
        return {prefix + name: column for name, column in zip(self.names, table.T, strict=True)}


def each(subjects: Iterable[str], measures: Iterable[str]) -> list[str]:
    """The name "subject.measure" for each measure of each subject."""
    listed = list(measures)
    return [f"{subject}.{measure}" for subject in subjects for measure in listed]


def xyz(name: str) -> list[str]:
    return each([name], "xyz")


def numbered(name: str, count: int) -> list[str]:
    return each([name], map(str, range(count)))
