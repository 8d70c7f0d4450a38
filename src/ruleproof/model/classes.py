"""The rule classes, by name. Each belongs to a family, which the registry names."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from ruleproof import limits, registry
from ruleproof.errors import DataError, OptionError, listing, unknown
from ruleproof.model.rules import Rule, Size
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.quantities import Quantity
from ruleproof.model.rules.words import name_text
from ruleproof.table.table import Column, Kind
from ruleproof.wording import counted

K = 0  # stands for the number in a class's name
TYPED = "typed"  # stands in for a class in what `check` finds; nothing searches it
KEPT = "kept"  # and in a rule that was given, with what `learn` added to it
JOINT = "joint"  # and in what a tree or points for several labels say of one
CAPPED = "capped"  # and for a rule that is held to a share of the rows, where its class has a better one that is not


class Capacity(NamedTuple):
    """How much a class can say of Boolean variables: the logarithm of its size, or else its VC dimension."""

    log_size: float = math.inf
    dimension: int | None = None


@dataclass(frozen=True)
class Family(ABC):
    """Classes that share a learner and a checker. Its other parts are modules beside the one that defines it."""

    name: ClassVar[str]
    forms: ClassVar[tuple[type[Rule], ...]] = ()  # of rule, for which it has a `view` module
    has_syntax: ClassVar[bool] = False  # whether a `syntax` module reads those from text
    termless: ClassVar[tuple[bool, ...]] = ()  # the constants that it writes with no term
    one_term: ClassVar[bool] = False  # each rule counts as one term
    spare_terms: ClassVar[int] = 0  # that a rule has beyond one for each literal, as a tree has a leaf
    linear: ClassVar[bool] = False  # its literals are weights on features, not conditions
    universal: ClassVar[bool] = False  # with no limit on size, it holds every function of the rows
    takes_directions: ClassVar[bool] = False  # whether a column can be confined to one direction
    takes_literal_limit: ClassVar[bool] = True
    seeks_sets: ClassVar[bool] = True  # or needs none; if not, rich conditions go untried wherever a set could matter

    @abstractmethod
    def classes(self) -> "Iterable[RuleClass]": ...

    def module(self, name: str) -> ModuleType:
        """Imported late, as a learner brings its solver along."""
        return import_module(f"..{name}", type(self).__module__)

    def learner(self, rule_class: "RuleClass") -> Any:
        return self.module("learner").LEARNER

    def narrowest_class(self, rule: Rule) -> "RuleClass":
        """For a rule of one of its forms."""
        return next(iter(self.classes()))

    def capacity(self, rule_class: "RuleClass", variables: int, literals: int | None) -> Capacity:
        """An upper bound, for rules of at most so many literals. The default is that of all functions."""
        return Capacity()

    def why_none_fits(self, rule_class: "RuleClass", covered: str, others: str, one_of_others: str) -> str:
        """For an irreducible witness. `covered` names the rows that terms must cover, or that clauses must reject."""
        return f"no {rule_class.described} tells {covered} from {others}."


class Signs(Enum):
    """Which conditions a class may use: the plain ones (`x`, `x = v`, `x > t`), their negations, or all.

    Where a plain and a negated condition say the same of a table, the one that comes first is written.
    """

    PLAIN_FIRST = auto()
    NEGATED_FIRST = auto()
    PLAIN_ONLY = auto()
    NEGATED_ONLY = auto()

    @property
    def has_plain(self) -> bool:
        return self is not Signs.NEGATED_ONLY

    @property
    def has_negated(self) -> bool:
        return self is not Signs.PLAIN_ONLY

    @property
    def has_all(self) -> bool:
        return self.has_plain and self.has_negated


_FEWEST_TO_HALVE = 4  # with fewer categories, a set parts the rows as some `=` does
_OPPOSITE_SIGNS = {Signs.PLAIN_FIRST: Signs.NEGATED_FIRST, Signs.PLAIN_ONLY: Signs.NEGATED_ONLY}


@dataclass(frozen=True)
class Restrictions:
    """What the user asks of a rule beyond its class. The verdict and every bound speak only of rules that comply."""

    max_conditions: int | None = None
    increasing: tuple[str, ...] = ()  # columns in which a higher value may only favour the positive label,
    decreasing: tuple[str, ...] = ()  # and only disfavour it

    @property
    def directed(self) -> tuple[str, ...]:
        return self.increasing + self.decreasing


Derived = Quantity | Condition  # a quantity to test like a column, or a test that is true or false of every row


@dataclass(frozen=True)
class DerivedConditions:
    """The rich conditions on one table: sets of values, and the tests on what is derived from its columns."""

    derived: tuple[Derived, ...] = ()  # that the search tries
    untried: bool = False  # whether there are more, so that no bound of the search holds for the class
    denominators: frozenset[str] = frozenset()  # the columns in which few numbers are 0 or below, if any
    with_zeros: frozenset[str] = frozenset()  # those of them that have some, where a ratio by them is missing


@dataclass(frozen=True)
class RuleClass:
    name: str
    family: Family
    part: str = "term"  # the word for what `terms` counts
    dual: bool = False  # its rules are the negations of those of `primal`: disjunctions and CNFs
    max_terms: int | None = None
    max_width: int | None = None
    max_depth: int | None = None
    signs: Signs = Signs.PLAIN_FIRST
    ordered_only: bool = False
    homogeneous: bool = False
    implies_best_fit: bool = False  # as people ask for it on rows that no rule fits
    max_literals: int | None = None
    increasing: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    rich: DerivedConditions | None = None

    @property
    def primal(self) -> "RuleClass":
        """For a dual class, that of its rules' negations. Any other class is its own."""
        if not self.dual:
            return self
        signs = _OPPOSITE_SIGNS[self.signs]
        return replace(self, dual=False, signs=signs, increasing=self.decreasing, decreasing=self.increasing)

    @property
    def directed(self) -> bool:
        return bool(self.increasing or self.decreasing)

    @property
    def described(self) -> str:
        """Its name, and whatever the user has restricted."""
        text = self.name
        if self.max_literals is not None and not self.name.startswith(f"{self.max_literals}-condition-"):
            text += f" of at most {counted(self.max_literals, self.literal)}"
        if self.rich is not None:
            text += " over rich conditions"
        ways = {"increasing": self.increasing, "decreasing": self.decreasing}
        directions = [f"{way} in {', '.join(map(name_text, names))}" for way, names in ways.items() if names]
        return f"{text} ({'; '.join(directions)})" if directions else text

    @property
    def most_terms(self) -> int | None:
        """No rule needs more terms than literals, but for the constant of one empty term."""
        if self.max_literals is None:
            return self.max_terms
        most = max(1, self.max_literals + self.family.spare_terms)
        return min(most, self.max_terms or most)

    def refusal(self, restrictions: Restrictions) -> str | None:
        """Why the class cannot honour them."""
        if restrictions.max_conditions is not None and not self.family.takes_literal_limit:
            return f"a {self.name} has no conditions to count, so it takes no --max-conditions"
        if restrictions.directed and not self.family.takes_directions:
            return (
                f"a {self.name} takes neither --increasing nor --decreasing; a conjunction, dnf, cnf or scorecard does"
            )
        if restrictions.decreasing and self.monotone:
            return f"a {self.name} increases in every column, so it takes no --decreasing"
        return None

    def under(self, restrictions: Restrictions) -> "RuleClass":
        if (refusal := self.refusal(restrictions)) is not None:
            raise OptionError(refusal)
        limits_given = [most for most in (self.max_literals, restrictions.max_conditions) if most is not None]
        return replace(
            self,
            max_literals=min(limits_given, default=None),
            increasing=restrictions.increasing,
            decreasing=restrictions.decreasing,
        )

    def limited_to(self, literals: int) -> "RuleClass":
        """A class of its own, whose name says so."""
        return replace(self.under(Restrictions(literals)), name=f"{literals}-condition-{self.name}")

    @property
    def is_a_sum(self) -> bool:
        """So that its rules cannot be joined to others by `or`."""
        return self.family.linear or self.family.name == "scorecard"

    @property
    def takes_rich(self) -> bool:
        return not self.monotone and not self.family.linear

    def over(self, rich: DerivedConditions | None, columns: Sequence[Column]) -> "RuleClass":
        """With these rich conditions, if it takes any."""
        if rich is None or not self.takes_rich:
            return replace(self, rich=None)
        sets_matter = any(column.kind is Kind.DATE or len(column.categories) >= _FEWEST_TO_HALVE for column in columns)
        is_whole = self.family.seeks_sets or not sets_matter
        return replace(self, rich=rich if is_whole else replace(rich, untried=True))

    @property
    def monotone(self) -> bool:
        return not self.signs.has_all

    @property
    def literal(self) -> str:
        """The word for what `literals` counts."""
        return "weight" if self.family.linear else "condition"

    @property
    def verb(self) -> str:
        """What a part of its rules does to a row."""
        return "rejects" if self.dual else "holds"

    @property
    def one_term(self) -> bool:
        return self.family.one_term

    @property
    def unrestricted(self) -> bool:
        """Whether the class fits every table without a contradiction."""
        has_limit = any(most is not None for most in (self.most_terms, self.max_width, self.max_depth))
        return self.family.universal and not has_limit and not self.directed

    def size(self, rule: Rule) -> Size:
        return Size(1, rule.size.literals) if self.one_term else rule.size

    def has_empty_rule(self, columns: Sequence[Column]) -> bool:
        """Whether a conjunction can be false on every possible row (dually, a disjunction true)."""
        signs = self.primal.signs
        if signs is Signs.PLAIN_ONLY:  # a category that no row has, or a threshold above all
            return any(column.kind is not Kind.BOOLEAN for column in columns)
        if signs is Signs.NEGATED_ONLY:  # `x <= t or missing` holds on a missing cell however low t is
            return any(column.kind in (Kind.NUMBER, Kind.DATE) and not column.has_missing for column in columns)
        return True

    def check_columns(self, columns: Sequence[Column]) -> None:
        check_directed_columns(self.increasing + self.decreasing, columns)
        if self.ordered_only and (names := [column.name for column in columns if column.kind is Kind.CATEGORICAL]):
            raise DataError(f"a box takes no categorical column: --ignore {listing(names)}, or use --class conjunction")
        if self.family.linear:
            features = sum(len(column.categories) or 1 + column.has_missing for column in columns)
            if features > limits.HALFSPACE_FEATURES:
                raise DataError(f"a half-space takes at most {limits.HALFSPACE_FEATURES:,} features, not {features:,}")


def check_directed_columns(names: Sequence[str], columns: Sequence[Column]) -> None:
    if not names:
        return
    kinds = {column.name: column.kind for column in columns}
    for name in names:
        if name not in kinds:
            raise unknown("column to give a direction to", name, kinds)
        if kinds[name] is Kind.CATEGORICAL:
            raise OptionError(f"column {name!r} holds categories, which have no direction to increase or decrease in")


def family_of(rule: Rule) -> Family:
    """The one that defines its form."""
    family: Family = next(family for family in registry.families() if isinstance(rule, family.forms))
    return family


def classes_by_name() -> dict[str, RuleClass]:
    return {entry.name: entry for family in registry.families() for entry in family.classes()}


def class_with(template: str, k: int) -> RuleClass:
    """The template has K in the place of its number, as in K-term-dnf."""
    entry = replace(classes_by_name()[template], name=template.replace("K", str(k)))
    if entry.max_depth is not None:
        return replace(entry, max_depth=k)
    return replace(entry, max_width=k) if entry.max_terms is None else replace(entry, max_terms=k)


def class_named(name: str) -> RuleClass:
    key = str(name).strip().lower().replace("_", "-").replace("half-space", "halfspace")
    classes = classes_by_name()
    if key in classes:
        return classes[key]
    if (limited := re.fullmatch(r"([0-9]{1,9})-condition-(?![0-9]+-condition)(.+)", key)) is not None:
        return class_named(limited[2]).limited_to(int(limited[1]))
    match = re.fullmatch(r"(depth-|)([0-9]{1,9}|k)(-.+)", key)
    if match is None or (entry := classes.get(f"{match[1]}K{match[3]}")) is None:
        raise unknown("rule class", name, ["auto", *classes], most=1 + len(classes))
    most = limits.WIDTH if entry.max_terms is None else limits.TERMS
    if match[2] == "k" or not 1 <= (k := int(match[2])) <= most:
        raise OptionError(f"K in {entry.name} is a number from 1 to {most:,}, as in {entry.name.replace('K', '2')}")
    return class_with(entry.name, k)
