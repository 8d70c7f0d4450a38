"""The rules that `--prefer specific` asks for."""

from collections.abc import Iterator

import numpy as np

from ruleproof import limits
from ruleproof.errors import OptionError
from ruleproof.features import decoding
from ruleproof.features.encoding import Cuts, Encoding
from ruleproof.features.ordinal import EQUAL, UNEQUAL, UP, UP_OR_MISSING, OrdinalFeatures
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule, formulas
from ruleproof.model.rules.conditions import Condition, Op, category_test
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import date_text, plain
from ruleproof.table.table import Cell, Column, Kind, Table


def _categories(column: Column, seen: list[Cell], plain_only: bool, negated_only: bool) -> Iterator[Condition]:
    if len(seen) <= 1 and not negated_only:
        yield from (category_test(column.name, value) for value in column.categories if value in seen)
    elif not plain_only:
        yield from (
            category_test(column.name, value).negated(has_missing=False)
            for value in column.categories
            if value not in seen
        )


def _bounds(column: Column, seen: list[Cell], plain_only: bool, negated_only: bool) -> Iterator[Condition]:
    numbers, gaps = [cell for cell in seen if isinstance(cell, int | float)], None in seen
    or_missing = gaps or (negated_only and column.has_missing)
    if column.kind is Kind.BOOLEAN:
        always = [op for op, other in ((Op.TRUE, 0), (Op.FALSE, 1)) if other not in numbers]
        if gaps and not numbers and not plain_only and not negated_only:
            yield Condition(column.name, Op.MISSING)
            return
        allowed = [] if plain_only and gaps else [Op.TRUE] if plain_only else [Op.FALSE] if negated_only else always
        yield from (Condition(column.name, op, None, or_missing) for op in always if op in allowed)
        if column.has_missing and not (gaps or always or plain_only or negated_only):
            yield Condition(column.name, Op.PRESENT)
    elif numbers:
        low, high = (date_text(n) if column.kind is Kind.DATE else n for n in (min(numbers), max(numbers)))
        if not negated_only and not (plain_only and gaps):
            yield Condition(column.name, Op.GE, low, gaps)
        if not plain_only:
            yield Condition(column.name, Op.LE, high, or_missing)
    elif not plain_only and not negated_only:
        yield Condition(column.name, Op.MISSING)


def _column_conditions(column: Column, seen: list[Cell], rule_class: RuleClass) -> Iterator[Condition]:
    tightest = _categories if column.kind is Kind.CATEGORICAL else _bounds
    return tightest(column, seen, rule_class.monotone and not rule_class.dual, rule_class.monotone and rule_class.dual)


def tightest_term(rows: Table, rule_class: RuleClass, whole: Table | None = None) -> formulas.Term:
    """Every condition of the class that all these rows meet, less those that others imply."""
    term: list[Condition] = []
    for column, cells in zip(rows.columns, rows.values, strict=True):
        if column.kind is Kind.CATEGORICAL:
            seen: list[Cell] = [column.categories[code] for code in np.unique(cells)]
        else:
            present = cells[cells == cells]
            seen = [plain(present.min()), plain(present.max())] if len(present) else []
            if rule_class.monotone and rule_class.dual and not seen and column.kind is not Kind.BOOLEAN:
                term += _below_all(column, whole)
            seen += [None] * (len(present) < len(cells))
        term += _column_conditions(column, seen, rule_class)
    return tuple(term)


def _below_all(column: Column, whole: Table | None) -> Iterator[Condition]:
    """The nearest that a monotone class comes to `is missing`."""
    if numbers := [cell for cell in (whole.cell_list(column.name) if whole else []) if isinstance(cell, int | float)]:
        yield Condition(column.name, Op.LT, date_text(min(numbers)) if column.kind is Kind.DATE else min(numbers), True)


def full_terms(rows: Table, rule_class: RuleClass, budget: Budget) -> tuple[formulas.Term, ...]:
    """For each row, the term that holds it alone."""
    terms = []
    for cells in zip(*(rows.cell_list(column.name) for column in rows.columns), strict=True):
        budget.check()
        pairs = zip(rows.columns, cells, strict=True)
        terms.append(tuple(c for column, cell in pairs for c in _column_conditions(column, [cell], rule_class)))
    return tuple(terms)


def _satisfiable(term: Cuts, features: OrdinalFeatures, columns: tuple[Column, ...]) -> bool:
    """Whether some row, seen or not, meets a term whose ordered conditions are open."""
    used = np.flatnonzero(term < features.top)
    for column in set(features.columns[used].tolist()):
        own = used[features.columns[used] == column]
        kinds, values = features.kinds[own], features.values[own]
        if kinds[0] in (EQUAL, UNEQUAL):
            equal = set(values[kinds == EQUAL].tolist())
            unequal = set(values[kinds == UNEQUAL].tolist())
            if len(equal) > 1 or equal & unequal or (columns[column].kind is Kind.BOOLEAN and len(unequal) == 3):
                return False
        elif (kinds < UP_OR_MISSING).any():
            rising = np.isin(kinds, (UP, UP_OR_MISSING))
            if term[own[rising]].min(initial=values[0]) + term[own[~rising]].min(initial=values[0]) < values[0]:
                return False
    return True


def every_pure_term(examples: Examples, rule_class: RuleClass, budget: Budget) -> Rule:
    """All terms of the class that hold no negative row, less those that a shorter or looser one contains."""
    from ruleproof.families.dnfs.pricing import Weighting

    encoding, nobody = Encoding(examples, rule_class, every=True), np.zeros(0, np.int64)
    most = min(limits.SPECIFIC_CLAUSES, 100_000_000 // len(encoding.top))
    listed, _, complete = Weighting(encoding, nobody, nobody, 0).terms(0, 1 << 62, most, budget, any_rows=True)
    if len(listed) == most:
        raise OptionError(
            f"the most specific {rule_class.name} has over {most:,} {rule_class.part}s; use --prefer simplest"
        )
    if not complete:
        raise TimeUp
    terms = []
    for term in listed:
        budget.check()
        if _satisfiable(term, encoding.features, examples.table.columns):
            terms.append(decoding.conditions(encoding, term, "open"))
    return decoding.oriented(encoding, formulas.Dnf(tuple(terms)))
