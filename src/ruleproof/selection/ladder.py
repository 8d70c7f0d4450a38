"""The classes that `auto` tries, from simple to rich, and what one verdict says about the others."""

from collections.abc import Mapping
from typing import NamedTuple

from ruleproof.model.evidence import Verdict

LADDER = (
    "conjunction", "disjunction", "halfspace", "1-decision-list", "2-dnf", "2-cnf", "2-term-dnf", "2-clause-cnf",
    "2-decision-list", "3-dnf", "3-cnf", "dnf", "cnf",
)  # fmt: skip
# A rule grows when it is rewritten for a richer class, so under restrictions no verdict follows from another.
RESTRICTED_LADDER = ("conjunction", "disjunction", "halfspace", "dnf", "cnf")
_NEXT_RICHER = {
    "conjunction": ("1-decision-list", "2-term-dnf"),
    "disjunction": ("1-decision-list", "2-clause-cnf"),
    "halfspace": ("dnf",),
    "1-decision-list": ("2-decision-list",),
    "2-term-dnf": ("2-cnf",),
    "2-clause-cnf": ("2-dnf",),
    "2-dnf": ("2-decision-list", "3-dnf"),
    "2-cnf": ("2-decision-list", "3-cnf"),
    "2-decision-list": ("dnf",),
    "3-dnf": ("dnf",),
    "3-cnf": ("dnf",),
    "dnf": ("cnf",),
    "cnf": ("dnf",),
}


class Inference(NamedTuple):
    verdict: Verdict
    because_of: str


def _richer_than(name: str) -> set[str]:
    """The classes that fit every table that this one does."""
    found, waiting = set[str](), [name]
    while waiting:
        fresh = set(_NEXT_RICHER.get(waiting.pop(), ())) - found
        found |= fresh
        waiting += fresh
    return found


def implied(name: str, verdicts: Mapping[str, Verdict]) -> Inference | None:
    """The verdict that follows for a class from the latest known one that settles it."""
    for other, verdict in reversed(list(verdicts.items())):
        if verdict is Verdict.FOUND and name in _richer_than(other):
            return Inference(verdict, other)
        if verdict is Verdict.NONE and other in _richer_than(name):
            return Inference(verdict, other)
    return None
