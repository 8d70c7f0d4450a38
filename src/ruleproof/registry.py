"""Every family of rules and every kind of condition, each with its checker. docs/contributing.md says how to add one.

They are named as text and imported on first use, so that shared code depends on none of them.
"""

from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple


class Listing(NamedTuple):
    """Two classes, each as module:name. A leading dot stands for this package."""

    definition: str
    checker: str


FAMILIES = (
    Listing(".families.conjunctions.family:Conjunctions", ".checkers.families.conjunctions:ConjunctionChecker"),
    Listing(".families.halfspaces.family:Halfspaces", ".checkers.families.halfspaces:HalfspaceChecker"),
    Listing(".families.dnfs.family:Dnfs", ".checkers.families.dnfs:DnfChecker"),
    Listing(".families.lists.family:Lists", ".checkers.families.lists:ListChecker"),
    Listing(".families.trees.family:Trees", ".checkers.families.trees:TreeChecker"),
    Listing(".families.scorecards.family:Scorecards", ".checkers.families.scorecards:ScorecardChecker"),
    Listing(".families.lookups.family:Lookups", ".checkers.families.lookups:LookupChecker"),
)

# Of equally good conditions, one of an earlier kind is preferred.
CONDITIONS = (
    Listing(".conditions.basic:Basic", ".checkers.conditions.values:ValueChecker"),
    Listing(".conditions.sets:Sets", ".checkers.conditions.values:ValueChecker"),
    Listing(".conditions.bands:Bands", ".checkers.conditions.values:ValueChecker"),
    Listing(".conditions.sameness:Sameness", ".checkers.conditions.sameness:SamenessChecker"),
    Listing(".conditions.pairs:Differences", ".checkers.conditions.values:ValueChecker"),
    Listing(".conditions.prefixes:Prefixes", ".checkers.conditions.prefixes:PrefixChecker"),
    Listing(".conditions.containing:Containing", ".checkers.conditions.containing:ContainingChecker"),
    Listing(".conditions.calendar:CalendarParts", ".checkers.conditions.values:ValueChecker"),
    Listing(".conditions.pairs:Ratios", ".checkers.conditions.values:ValueChecker"),
)


@cache
def instance(name: str) -> Any:
    return resolve_name(__package__ + name if name.startswith(".") else name)()


def definitions(entries: tuple[Listing, ...]) -> list[Any]:
    return [instance(entry.definition) for entry in entries]


def families() -> list[Any]:
    return definitions(FAMILIES)


def checker_of(definition: Any, entries: tuple[Listing, ...]) -> Any:
    """None if the family or kind is not among the entries."""
    return next((instance(entry.checker) for entry in entries if instance(entry.definition) == definition), None)
