"""Where each row stands in its file."""

from bisect import bisect_right
from dataclasses import dataclass

from ruleproof.table.numbers import Array


@dataclass(frozen=True)
class Places:
    """Turns a row's position among the data rows into the place where its user would look."""

    unit: str = "row"
    first: int = 0
    numbers: Array | None = None
    files: tuple[str, ...] = ()
    starts: tuple[int, ...] = ()

    def name(self, position: int) -> str:
        if self.numbers is not None:
            return f"{self.unit} {self.numbers[position]}"
        if not self.files:
            return f"{self.unit} {position + self.first}"
        index = bisect_right(self.starts, position) - 1
        return f"{self.files[index]} {self.unit} {position - self.starts[index] + self.first}"
