"""What the checkers of conjunctions, DNFs and decision lists share."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ruleproof.checkers import conditions
from ruleproof.checkers.claims import NotChecked, Refuted, require
from ruleproof.checkers.sample import Limits, Sample, most_literals, strictest
from ruleproof.checkers.sat import SatFormula, costs_at_least
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Cnf, Dnf, Rule, Size
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.runtime.budget import Budget, TooLarge
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Kind

_MOST_LITERALS = 30_000_000
_MOST_TOTALS = 2_000_000
_RISING = (Op.TRUE, Op.GT, Op.GE)
_FALLING = (Op.FALSE, Op.LT, Op.LE)
_BASIC = (*_RISING, *_FALLING, Op.EQ, Op.NE, Op.MISSING, Op.PRESENT)


def _is_plain(condition: Condition, column: Column) -> bool:
    if condition.op is Op.MISSING:  # missing is one more category
        return column.kind is Kind.CATEGORICAL
    return condition.op in (Op.TRUE, Op.EQ, Op.GT, Op.GE) and not condition.or_missing


def _literals_in(part: Sequence[Condition]) -> int:
    return sum(len(condition.value) if isinstance(condition.value, tuple) else 1 for condition in part)


def _is_allowed(condition: Condition, rule_class: RuleClass) -> bool:
    if condition.derived is None and condition.op in _BASIC:
        return True
    if rule_class.rich is None:
        return False
    if not {condition.column, condition.other}.isdisjoint((*rule_class.increasing, *rule_class.decreasing)):
        return False
    return conditions.checker_for(condition).is_rich_condition(condition, rule_class.rich)


def size_of_parts(parts: Sequence[Sequence[Condition]], rule_class: RuleClass, columns: Sequence[Column]) -> Size:
    """Raises Refuted if the class does not allow these terms, clauses or entries."""
    by_name = {column.name: column for column in columns}
    require(rule_class.max_terms is None or len(parts) <= rule_class.max_terms, f"it has {len(parts)} parts")
    require(parts or rule_class.has_empty_rule(columns), "the class lacks this constant")
    for part in parts:
        width = _literals_in(part)
        require(rule_class.max_width is None or width <= rule_class.max_width, f"a part has {width} literals")
        for condition in part:
            column = by_name[condition.column]
            require(_is_allowed(condition, rule_class), f"it uses {condition}, which the class lacks")
            if rule_class.monotone and not _is_plain(condition, column):
                raise Refuted(f"it uses {condition}, which is not monotone")
            if rule_class.ordered_only and column.kind is Kind.CATEGORICAL:
                raise Refuted(f"it uses {condition}, on a categorical column")
            if (column.name in rule_class.increasing and condition.op in _FALLING) or (
                column.name in rule_class.decreasing and condition.op in _RISING
            ):
                raise Refuted(f"it uses {condition}, against the direction asked for")
    return Size(len(parts), sum(map(_literals_in, parts)))


def size_of_formula(rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
    if isinstance(rule, Dnf) and not rule_class.dual:
        return size_of_parts(rule.terms, rule_class, columns)
    if isinstance(rule, Cnf) and rule_class.dual:
        return size_of_parts(rule.clauses, rule_class, columns)
    raise Refuted(f"it has the form {rule.form}")


def _can_exclude(excluding: Mask, width: int, budget: Budget) -> bool:
    """`excluding` says which features exclude each row. Whether `width` features exclude them all."""
    if not len(excluding):
        return True
    if width <= 1:
        return width == 1 and bool(excluding.all(axis=0).any())
    budget.check()
    hardest = excluding[excluding.sum(axis=1).argmin()]  # some feature must exclude this row, so try each that does
    return any(_can_exclude(excluding[~excluding[:, at]], width - 1, budget) for at in np.flatnonzero(hardest))


def has_narrow_term(sample: Sample, row: int, others: Array, width: int, budget: Budget) -> bool:
    """Whether a term of at most `width` literals covers the row and none of `others`. Each cut may as well be tight."""
    return _can_exclude(sample.ranks[others] > sample.ranks[row], width, budget)


class TermFormula(SatFormula):
    """A direct encoding of a number of terms over all the rows of a sample.

    ("excludes", term, feature, rank) says that the term's cut on the feature is below that rank. `wrong[row]` may be
    true to excuse a row.
    """

    def __init__(self, sample: Sample, terms: int, budget: Budget) -> None:
        if terms * sample.ranks.size > _MOST_LITERALS:
            raise TooLarge
        super().__init__(budget)
        self.sample = sample
        self.wrong = [self.variable("wrong", row) for row in range(len(sample))]
        self._literals: list[int] = []
        for term in range(terms):
            self._add_term(term)
        if sample.rule_class.max_literals is not None:
            self.at_most(self._literals, sample.rule_class.max_literals)

    def legend(self) -> Iterator[str]:
        yield "excludes T F R: term T fails the rows whose rank on feature F is R or more"
        yield "covers T I: term T holds on row I. wrong I: row I may be labelled wrongly. on T: term T is in the rule"
        yield "says positive T, default is positive: a list's answers. is a set, written: they count a set's literals"
        yield "For a CNF the labels are swapped, and the terms are the negations of its clauses."
        yield f"rows, by their positions in the table: {' '.join(map(str, self.sample.examples.table.positions))}"
        for feature, subject in enumerate(self.sample.subjects):
            yield f"feature {feature}: {json.dumps(subject)}"

    def _add_term(self, term: int) -> None:
        literals = {}
        for feature, ranks in enumerate(self.sample.ranks.T):
            excludes = [self.variable("excludes", term, feature, rank) for rank in np.unique(ranks[ranks > 0]).tolist()]
            self.clauses += [[-lower, higher] for lower, higher in pairwise(excludes)]
            if excludes:  # a term has a literal on a feature just if it excludes the highest rank
                literals[feature] = excludes[-1]
        for features in self.sample.exclusions:
            is_set = self.variable("is a set", term, features.start)
            for feature in features:  # a value is written if it is in the set, or with no set if it is excluded
                excluded, literals[feature] = literals[feature], self.variable("written", term, feature)
                self.clauses += [[-is_set, excluded, literals[feature]], [is_set, -excluded, literals[feature]]]
        if self.sample.rule_class.max_width is not None:
            self.at_most(list(literals.values()), self.sample.rule_class.max_width)
        self._literals += literals.values()

    def exclusions(self, term: int, row: int) -> list[int]:
        """The term misses the row just if one of these is true."""
        ranks = self.sample.ranks[row].tolist()
        return [self.variable("excludes", term, feature, rank) for feature, rank in enumerate(ranks) if rank]

    def covers(self, term: int, row: int) -> int:
        """A variable that can be true only if the term covers the row."""
        covers = self.variable("covers", term, row)
        self.clauses += [[-covers, -excludes] for excludes in self.exclusions(term, row)]
        return covers

    def has_solution_within(self, limits: Limits) -> bool:
        weights = self.sample.examples.weights.tolist()
        if limits.literals is not None:
            self.at_most(self._literals, limits.literals)
        if limits.errors * len(weights) > _MOST_TOTALS:  # MaxSAT needs no variable for each running total
            return not costs_at_least(self, self.wrong, weights, limits.errors + 1)
        self.weigh_at_most(self.wrong, weights, limits.errors)
        return self.satisfiable()


def most_terms(sample: Sample, limits: Limits) -> int:
    """No rule needs more terms than literals, but for the constant of one empty term."""
    literals = most_literals(sample, limits)
    by_literals = None if literals is None else max(1, literals)
    if (terms := strictest(limits.terms, sample.rule_class.max_terms, by_literals)) is None:
        raise NotChecked("the number of terms has no limit")
    return terms


def dnf_formula(sample: Sample, terms: int, budget: Budget, incompatible: Sequence[int] = ()) -> TermFormula:
    """A term counts only if it is ("on", term). The incompatible positives go to the first terms in turn."""
    formula = TermFormula(sample, terms, budget)
    on = [formula.variable("on", term) for term in range(terms)]
    for row in range(len(sample)):
        budget.check()
        if sample.positive[row]:
            covers = [formula.covers(term, row) for term in range(terms)]
            formula.clauses.append([formula.wrong[row], *covers])
            formula.clauses += [[-covers[term], on[term]] for term in range(terms)]
        else:
            for term in range(terms):
                formula.clauses.append([formula.wrong[row], -on[term], *formula.exclusions(term, row)])
    formula.clauses += [[formula.variable("covers", term, row)] for term, row in enumerate(incompatible[:terms])]
    if not sample.rule_class.has_empty_rule(sample.examples.table.columns):
        formula.clauses.append(on)
    return formula


def dnf_errs_at_most(sample: Sample, terms: int, errors: int, budget: Budget) -> bool:
    formula = dnf_formula(sample, terms, budget)
    return not costs_at_least(formula, formula.wrong, sample.examples.weights.tolist(), errors + 1)
