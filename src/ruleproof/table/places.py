"""Where each row stands in its file."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ruleproof.table.numbers import Array


@dataclass(frozen=True, eq=False)
class Numbering:
    """The numbers of one file's rows, held as runs in which they go up by one."""

    unit: str = "row"
    numbers: Array = field(default_factory=lambda: np.zeros(1, np.int64))  # of the first row of each run,
    starts: Array = field(default_factory=lambda: np.zeros(1, np.int64))  # and its position
    file: str = ""  # where the table has several

    @classmethod
    def of(cls, unit: str, numbers: Sequence[int] | Array, first_position: int = 0) -> "Numbering":
        numbers = np.asarray(numbers, np.int64)
        starts = np.flatnonzero(np.diff(numbers, prepend=numbers[:1]) != 1)
        return cls(unit, numbers[starts], starts + first_position)

    @classmethod
    def joined(cls, unit: str, pieces: Sequence["Numbering"]) -> "Numbering":
        numbers = np.concatenate([np.zeros(0, np.int64), *(piece.numbers for piece in pieces)])
        starts = np.concatenate([np.zeros(0, np.int64), *(piece.starts for piece in pieces)])
        leads = numbers - starts
        breaks = np.flatnonzero(np.diff(leads, prepend=leads[:1] - 1))
        return cls(unit, numbers[breaks], starts[breaks])

    def name(self, position: int) -> str:
        run = int(np.searchsorted(self.starts, position, side="right")) - 1
        return f"{self.file} {self.unit} {self.numbers[run] + position - self.starts[run]}".lstrip()


@dataclass(frozen=True)
class Places:
    """Turns a row's position among the data rows into the place where its user would look."""

    numberings: tuple[Numbering, ...] = (Numbering(),)
    firsts: tuple[int, ...] = (0,)  # the position of each file's first row

    @classmethod
    def of(cls, unit: str, numbers: Sequence[int] | Array) -> "Places":
        return cls((Numbering.of(unit, numbers),))

    @classmethod
    def of_files(cls, names: Sequence[str], places: Sequence["Places"], firsts: Sequence[int]) -> "Places":
        named = (replace(place.numberings[0], file=name) for name, place in zip(names, places, strict=True))
        return cls(tuple(named), tuple(firsts))

    @property
    def names_files(self) -> bool:
        return bool(self.numberings[0].file)

    def name(self, position: int) -> str:
        file = bisect_right(self.firsts, position) - 1
        return self.numberings[file].name(position - self.firsts[file])

    def before_first_gap(self) -> str | None:
        """The last row before one that is not on the next line."""
        for numbering in self.numberings:
            if len(numbering.starts) > 1 and numbering.unit != "minterm":
                return numbering.name(int(numbering.starts[1]) - 1)
        return None
