"""What the library says while it works."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Self


class Stage(Enum):
    SEARCHING = auto()
    COMPILING = auto()
    SCANNING = auto()


class Status(str):
    """A line of status. Users' functions take it as text; a front end can act on its stage instead.

    `headline` is the part of the line that stays the same while one piece of work goes on.
    """

    stage: Stage
    headline: str

    def __new__(cls, headline: str, stage: Stage = Stage.SEARCHING, detail: str = "") -> Self:
        status = super().__new__(cls, f"{headline}: {detail}" if detail else headline)
        status.stage = stage
        status.headline = headline
        return status


Progress = Callable[[Status], None]
COMPILING = Status(
    "compiling kernels for this machine (first run only; not charged to the time limit)", Stage.COMPILING
)
