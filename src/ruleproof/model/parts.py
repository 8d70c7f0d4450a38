"""The records of a rule that has named parts, of what was added to one, and of an algorithm's steps."""

from dataclasses import dataclass

from ruleproof.model.amounts import Amount


@dataclass(frozen=True)
class Overlap:
    name: str
    rows: Amount


@dataclass(frozen=True)
class Part:
    """With weights, rows are counted by them."""

    name: str
    text: str
    rows: Amount
    positives: Amount
    only_rows: Amount  # that no other part accepts
    only_positives: Amount
    precision: float | None
    overlaps: tuple[Overlap, ...] = ()  # with the parts that share most of its rows
    # Proved of all possible rows
    never_fires: bool = False
    implies: str | None = None  # a part that accepts all that it does


@dataclass(frozen=True)
class Unseen:
    """How an added rule fares on held-out rows, of those that the kept rule leaves."""

    rows: Amount
    positives: Amount
    accepted: Amount
    caught: Amount
    by_stand_in: bool  # they are the figures of a rule that was learned like it, without those rows


@dataclass(frozen=True)
class Added:
    text: str
    literals: int
    rows: Amount  # that it accepts, of those that the kept rule leaves
    positives: Amount
    unseen: Unseen | None


@dataclass(frozen=True)
class Step:
    rows: tuple[int, ...]  # that it looks at
    place: str
    says: str
    text: str | None = None  # of the rule, if this step changes it
    fails: bool = False
