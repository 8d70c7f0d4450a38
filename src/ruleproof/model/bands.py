"""Points as people read them: for each column, bands that part its rows, each with its points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ruleproof.model.amounts import Amount
from ruleproof.model.points import Factor
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.model.rules.quantities import Quantity
from ruleproof.model.rules.stored import StoredRule
from ruleproof.model.rules.words import word_text
from ruleproof.table.numbers import Array, exact
from ruleproof.table.table import Column, Kind, Table

_FEW_CATEGORIES = 10  # of which none is so rare as to be withheld
_NAMES = {Op.TRUE: "yes", Op.FALSE: "no", Op.MISSING: "missing"}


@dataclass(frozen=True)
class Band:
    """The bands of one subject stand together, and every row is in at most one of them."""

    subject: str
    name: str
    rule: StoredRule | None  # None for all the rows that the subject's other bands leave
    points: tuple[int, ...]  # for each score
    counts: tuple[Amount, ...] = ()  # of its rows, by label; of two, the negative is first


class _Cut(NamedTuple):
    """Cuts sort from the lowest up."""

    threshold: Fraction
    is_threshold_below: bool


def _cut_of(condition: Condition, columns: Mapping[str, Column]) -> _Cut:
    quantity, is_below = condition.quantity, condition.op in (Op.LE, Op.GT)
    if quantity.is_pair:
        return _Cut(condition.exact_threshold, is_below)
    return _Cut(exact(condition.threshold_on(quantity.described(columns.__getitem__))), is_below)


def _name_of(condition: Condition) -> str:
    if condition.op in _NAMES:
        return _NAMES[Op(condition.op)]
    return str(condition).removeprefix(f"{condition.quantity} ").removeprefix("= ")


def _sum_of(factors: Sequence[Factor], scores: int) -> tuple[int, ...]:
    return tuple(sum(factor.points[score] for factor in factors) for score in range(scores))


def _ordered_bands(tests: Mapping[Condition, Factor], columns: Mapping[str, Column], scores: int) -> Iterator[Band]:
    """Between thresholds, and last the missing cells."""
    cuts = {test: _cut_of(test, columns) for test in tests if test.op in COMPARISONS}
    below = {
        cut: replace(test, op=Op.LE if cut.is_threshold_below else Op.LT, or_missing=False)
        for test, cut in cuts.items()
    }
    edges, subject = sorted(below), str(next(iter(tests)).quantity)

    def holds_in(test: Condition, place: int) -> bool:
        if test not in cuts:
            return test.op is Op.PRESENT
        return (place <= edges.index(cuts[test])) == (test.op in (Op.LE, Op.LT))

    for place in range(len(edges) + 1):
        lower = [below[edges[place - 1]].negated(has_missing=False)] if place else []
        term = (*lower, *(below[edge] for edge in edges[place : place + 1]))
        points = _sum_of([factor for test, factor in tests.items() if holds_in(test, place)], scores)
        yield Band(subject, " and ".join(map(_name_of, term)), Dnf((term,)), points)
    on_missing = [factor for test, factor in tests.items() if test.or_missing or test.op is Op.MISSING]
    yield Band(subject, "missing", None, _sum_of(on_missing, scores))


def _value_bands(tests: Mapping[Condition, Factor], column: Column, scores: int) -> Iterator[Band]:
    """For tests of which no two hold on one row."""
    quantity, nothing = next(iter(tests)).quantity, (0,) * scores
    for test, factor in tests.items():
        yield Band(str(quantity), _name_of(test), factor.rule, factor.points)
    operators = {test.op for test in tests}
    if column.has_missing and Op.MISSING not in operators:
        yield Band(str(quantity), "missing", Dnf(((Condition(column.name, Op.MISSING),),)), nothing)
    others = [_NAMES[op] for op in (Op.TRUE, Op.FALSE) if op not in operators] if column.kind is Kind.BOOLEAN else []
    unnamed = set(column.categories) - {None, *(test.value for test in tests)}
    if len(unnamed) == 1 and len(column.categories) <= _FEW_CATEGORIES and not column.stem_parts:
        others = [word_text(str(*unnamed))]
    rest = "not missing" if operators == {Op.MISSING} else " or ".join(others) or "any other"
    yield Band(str(quantity), rest, None, nothing)


def _merged(factors: Sequence[Factor], scores: int) -> list[Factor]:
    """A typed scorecard may repeat a condition."""
    rules = dict.fromkeys(factor.rule for factor in factors)
    return [Factor(rule, _sum_of([each for each in factors if each.rule == rule], scores)) for rule in rules]


def bands_of(factors: Sequence[Factor], columns: Mapping[str, Column]) -> list[Band]:
    """With no counts. A factor that is not a plain test of one quantity is a subject of its own."""
    scores = len(factors[0].points) if factors else 1
    tests = [test for factor in factors if (test := factor.condition) is not None]
    with_thresholds = {test.quantity for test in tests if test.op in COMPARISONS and not test.is_comparison}
    ordered, by_value = dict[Quantity, dict[Condition, Factor]](), dict[Quantity, dict[Condition, Factor]]()
    of_rules = []
    for factor in _merged(factors, scores):
        test = factor.condition
        if test is not None and test.quantity in with_thresholds and test.op in (*COMPARISONS, Op.MISSING, Op.PRESENT):
            ordered.setdefault(test.quantity, {})[test] = factor
        elif (
            test is not None
            and test.op in (Op.EQ, *_NAMES)
            and test.quantity not in with_thresholds
            and (not test.or_missing)
        ):
            by_value.setdefault(test.quantity, {})[test] = factor
        else:
            subject = str(factor.rule)
            of_rules += [Band(subject, "yes", factor.rule, factor.points), Band(subject, "no", None, (0,) * scores)]
    of_columns = [(quantity, _ordered_bands(each, columns, scores)) for quantity, each in ordered.items()]
    of_columns += [
        (quantity, _value_bands(each, columns[quantity.column], scores)) for quantity, each in by_value.items()
    ]
    places = {name: at for at, name in enumerate(columns)}
    of_columns.sort(key=lambda pair: places[pair[0].column])
    return [*of_rules, *(band for _, bands in of_columns for band in bands)]


def by_subject(bands: Sequence[Band]) -> list[list[Band]]:
    return [list(of_one) for _, of_one in groupby(bands, lambda band: band.subject)]


def places_in(bands: Sequence[Band], table: Table) -> Array:
    """For each row, the place of its band among those of one subject, whose last takes the rest."""
    places = np.full(table.rows, len(bands) - 1)
    for at, band in enumerate(bands):
        if band.rule is not None:
            places[band.rule.evaluate(table)] = at
    return places
