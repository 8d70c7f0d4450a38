"""Every family of rules and every kind of condition, each with its checker. docs/contributing.md says how to add one.

They are named as text and imported on first use, so that shared code depends on none of them.
"""

from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """Two classes, each as module:name. A leading dot stands for this package."""

    definition: str
    checker: str


FAMILIES = (
    Entry(".families.conjunctions.family:Conjunctions", ".checkers.families.conjunctions:ConjunctionChecker"),
    Entry(".families.halfspaces.family:Halfspaces", ".checkers.families.halfspaces:HalfspaceChecker"),
    Entry(".families.dnfs.family:Dnfs", ".checkers.families.dnfs:DnfChecker"),
    Entry(".families.lists.family:Lists", ".checkers.families.lists:ListChecker"),
    Entry(".families.trees.family:Trees", ".checkers.families.trees:TreeChecker"),
    Entry(".families.scorecards.family:Scorecards", ".checkers.families.scorecards:ScorecardChecker"),
    Entry(".families.lookups.family:Lookups", ".checkers.families.lookups:LookupChecker"),
)

# Of equally good conditions, one of an earlier kind is preferred.
CONDITIONS = (
    Entry(".conditions.basic:Basic", ".checkers.conditions.values:ValueChecker"),
    Entry(".conditions.sets:Sets", ".checkers.conditions.values:ValueChecker"),
    Entry(".conditions.sameness:Sameness", ".checkers.conditions.sameness:SamenessChecker"),
    Entry(".conditions.pairs:Differences", ".checkers.conditions.values:ValueChecker"),
    Entry(".conditions.prefixes:Prefixes", ".checkers.conditions.prefixes:PrefixChecker"),
    Entry(".conditions.calendar:CalendarParts", ".checkers.conditions.values:ValueChecker"),
    Entry(".conditions.pairs:Ratios", ".checkers.conditions.values:ValueChecker"),
)


@cache
def instance(name: str) -> Any:
    return resolve_name(__package__ + name if name.startswith(".") else name)()


def definitions(entries: tuple[Entry, ...]) -> list[Any]:
    return [instance(entry.definition) for entry in entries]


def families() -> list[Any]:
    return definitions(FAMILIES)


def checker_of(definition: Any, entries: tuple[Entry, ...]) -> Any:
    """None if the family or kind is not among the entries."""
    return next((instance(entry.checker) for entry in entries if instance(entry.definition) == definition), None)
