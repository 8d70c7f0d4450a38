"""Names for the rows behind a figure, so that a page can lead from one to the other."""

from enum import StrEnum, auto
from typing import NamedTuple


class Among(StrEnum):
    """Each says what its keys are."""

    ALL = auto()
    WRONG = auto()
    WITNESS = auto()
    LABELLED = auto()  # a label
    GIVEN = auto()  # an answer
    LABELLED_AND_GIVEN = auto()  # a label and an answer
    MISSED = auto()  # a label
    WRONGLY_GIVEN = auto()  # an answer
    PART = auto()  # its place in the rule; the place after the last stands for the rows that no part settles
    LEAF = auto()  # its place in a tree of several labels
    BAND = auto()  # its place in a scorecard
    TOTALS = auto()  # the least and the most points
    RISK_BAND = auto()  # as those two, in the risk model
    RISK_TOTALS = auto()
    SEGMENT = auto()  # its place in the list
    CHANGED = auto()  # whose answer an edit changed


class Rows(NamedTuple):
    among: Among
    keys: tuple[str, ...] = ()

    @classmethod
    def of(cls, among: Among, *keys: object) -> "Rows":
        return cls(among, tuple(map(str, keys)))
