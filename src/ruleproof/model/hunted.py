"""What a hunt found."""

from dataclasses import dataclass
from typing import Literal

from ruleproof.model.answers import Row
from ruleproof.model.rules import Dnf


@dataclass(frozen=True)
class Twin:
    """Two causes that no run which can be made tells apart."""

    cause: str
    other: str


@dataclass(frozen=True)
class Hunted:
    status: Literal["found", "no-failure", "undecided"]
    text: str
    rule: Dnf
    literals: int
    runs: int
    failed: int
    skipped: int
    flaky: float
    strength: int
    failing: Row | None  # the smallest failing run
    passing: Row | None  # and the passing one nearest to it
    alternatives: tuple[Twin, ...] = ()
    excluded: tuple[str, ...] = ()  # the least combinations that no run can have,
    only_skipped: tuple[str, ...] = ()  # and that every run skipped
    intermittent: bool = False  # runs failed, but none did so reliably
    interrupted: bool = False
    notes: tuple[str, ...] = ()
    # Of a command
    failing_command: str | None = None
    passing_command: str | None = None
    output: str | None = None  # the end of what a failing run printed
