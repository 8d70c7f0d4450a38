"""The rule classes, by name. Everything else learns about a class from its entry here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from ruleproof import limits
from ruleproof.errors import DataError, OptionError, listing, unknown
from ruleproof.model.rules import Rule
from ruleproof.table.table import Column, Kind


class Family(Enum):
    CONJUNCTION = auto()
    DNF = auto()
    LIST = auto()
    HALFSPACE = auto()
    LOOKUP = auto()


@dataclass(frozen=True)
class RuleClass:
    name: str
    family: Family
    dual: bool = False  # the negation of a rule of the family: a disjunction or a CNF
    max_terms: int | None = None
    max_width: int | None = None
    monotone: bool = False
    ordered_only: bool = False
    homogeneous: bool = False

    @property
    def part(self) -> str:
        """What `terms` counts."""
        return {Family.LIST: "entry", Family.LOOKUP: "row"}.get(self.family, "clause" if self.dual else "term")

    @property
    def unrestricted(self) -> bool:
        """Whether the class fits every table without a contradiction."""
        return self.family in (Family.DNF, Family.LOOKUP) and self.max_terms is None and self.max_width is None

    def size(self, rule: Rule) -> tuple[int, int]:
        terms, literals = rule.size
        return (1 if self.family is Family.CONJUNCTION else terms), literals

    def has_empty_rule(self, columns: Sequence[Column]) -> bool:
        """Whether a conjunction can be false on every possible row (dually, a disjunction true)."""
        if not self.monotone:
            return True
        if self.dual:
            return any(column.kind in (Kind.NUMBER, Kind.DATE) and not column.has_missing for column in columns)
        return any(column.kind is not Kind.BOOLEAN for column in columns)

    def check_columns(self, columns: Sequence[Column]) -> None:
        if self.ordered_only and (names := [column.name for column in columns if column.kind is Kind.CATEGORICAL]):
            raise DataError(f"a box takes no categorical column: --ignore {listing(names)}, or use --class conjunction")
        if self.family is Family.HALFSPACE:
            features = sum(len(column.categories) or 1 + column.has_missing for column in columns)
            if features > limits.HALFSPACE_FEATURES:
                raise DataError(f"a half-space takes at most {limits.HALFSPACE_FEATURES:,} features, not {features:,}")


_CLASSES = {
    entry.name: entry
    for entry in (
        RuleClass("monotone-conjunction", Family.CONJUNCTION, max_terms=1, monotone=True),
        RuleClass("monotone-disjunction", Family.CONJUNCTION, max_terms=1, monotone=True, dual=True),
        RuleClass("conjunction", Family.CONJUNCTION, max_terms=1),
        RuleClass("disjunction", Family.CONJUNCTION, max_terms=1, dual=True),
        RuleClass("box", Family.CONJUNCTION, max_terms=1, ordered_only=True),
        RuleClass("halfspace", Family.HALFSPACE),
        RuleClass("homogeneous-halfspace", Family.HALFSPACE, homogeneous=True),
        RuleClass("K-cnf", Family.DNF, max_width=0, dual=True),
        RuleClass("K-dnf", Family.DNF, max_width=0),
        RuleClass("K-term-dnf", Family.DNF, max_terms=0),
        RuleClass("K-clause-cnf", Family.DNF, max_terms=0, dual=True),
        RuleClass("dnf", Family.DNF),
        RuleClass("cnf", Family.DNF, dual=True),
        RuleClass("K-decision-list", Family.LIST, max_width=0),
        RuleClass("lookup", Family.LOOKUP),
    )
}
CLASS_NAMES = ("auto", *_CLASSES)


def class_named(name: str) -> RuleClass:
    key = str(name).strip().lower().replace("_", "-").replace("half-space", "halfspace")
    if key in _CLASSES:
        return _CLASSES[key]
    match = re.fullmatch(r"([0-9]{1,9}|k)(-.+)", key)
    if match is None or (entry := _CLASSES.get(f"K{match[2]}")) is None:
        raise unknown("rule class", name, CLASS_NAMES, most=len(CLASS_NAMES))
    most = limits.WIDTH if entry.max_terms is None else limits.TERMS
    if match[1] == "k" or not 1 <= (k := int(match[1])) <= most:
        raise OptionError(f"K in {entry.name} is a number from 1 to {most:,}, as in 2{match[2]}")
    entry = replace(entry, name=f"{k}{match[2]}")
    return replace(entry, max_width=k) if entry.max_terms is None else replace(entry, max_terms=k)
