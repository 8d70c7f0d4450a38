"""The prior over rules behind the Occam bound. docs/guarantees.md lists its factors, which sum to at most 1.

A saved guarantee names the version of its prior, and `verify` recomputes it. So a released version must never change: a
new form of rule or kind of condition needs a version of its own, with the weights shared out anew.
"""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal

from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.code_lengths import BIT, Description, count_nats, decimal_nats, ordering_nats
from ruleproof.model.rules.conditions import PREFIXES, SAMENESS, Condition, Op
from ruleproof.model.rules.quantities import CALENDAR
from ruleproof.table import dates
from ruleproof.table.numbers import number_text
from ruleproof.table.spellings import date

# The share of each form, by version
_FORMS = {
    1: {"dnf": 1 / 4, "cnf": 1 / 4, "list": 1 / 4, "halfspace": 1 / 4},
    2: {"dnf": 1 / 4, "cnf": 1 / 4, "list": 1 / 8, "halfspace": 1 / 8, "tree": 1 / 8, "scorecard": 1 / 8},
}
_COMMON_TESTS = {Op.EQ: 0.15, Op.NE: 0.15, Op.LE: 0.15, Op.GT: 0.15, Op.TRUE: 0.1, Op.FALSE: 0.1}
_RARE_TEST = 0.02  # there are ten others
_DAY_PLACES = 30
# The kinds of condition in version 2
_BASIC = 0.8
_EACH_PAIR = 0.04  # a difference; a ratio
_OTHER_KIND = 0.03  # a part of a date; `same as`; a prefix; a set
_CALENDAR_TESTS = 14  # four comparisons, each with and without `or missing`, and three pairs of opposites
_CALENDAR_VALUES = 32


def _threshold(condition: Condition) -> Decimal | None:
    """As the prior spells it. None for no value, and for a category or level, which is named by pointing at a row."""
    if condition.value is None or isinstance(condition.value, tuple) or condition.op in (Op.EQ, Op.NE):
        return None
    if not isinstance(condition.value, str):
        return Decimal(number_text(condition.value))
    if condition.quantity.is_pair:
        return Decimal(condition.value)
    if (moment := date(condition.value)) is None:
        return None
    if dates.fits_float_days(moment):
        return Decimal(number_text(moment / dates.DAY))
    # No two moments may share a spelling, so this one ends in a digit further out than any float's.
    return Decimal(f"{moment * 10**_DAY_PLACES // dates.DAY}1e-{_DAY_PLACES + 1}")


def _condition(condition: Condition, columns: int) -> float:
    test = _RARE_TEST if condition.or_missing else _COMMON_TESTS.get(condition.op, _RARE_TEST)
    nats = math.log(columns) - math.log(test)
    return nats if (threshold := _threshold(condition)) is None else nats + decimal_nats(threshold)


def _basic_pointers(condition: Condition) -> int:
    return 1 if condition.value is not None and _threshold(condition) is None else 0


def _form(rule: Rule, version: int) -> float:
    return -math.log(_FORMS[version][rule.form]) if rule.form in _FORMS[version] else math.inf


def _version_1(rule: Rule, columns: int, rows: int) -> Description:
    if not rule.is_basic:
        return Description(math.inf, 0)
    pointers = 1 + sum(map(_basic_pointers, rule.conditions))
    conditions = sum(_condition(condition, columns) for condition in rule.conditions)
    return Description(_form(rule, 1) + rule.structure_nats(columns) + conditions + pointers * math.log(rows), pointers)


def _on_calendar(condition: Condition) -> float:
    """The part, the test and its values. A weekday, hour, month or day is a whole number below 32, or missing."""
    values = condition.members or (condition.value,)
    if not all(value is None or isinstance(value, str) or value in range(_CALENDAR_VALUES) for value in values):
        return math.inf
    how_many = count_nats(len(values)) - ordering_nats(values) if condition.members else 0
    return math.log(len(CALENDAR) * _CALENDAR_TESTS) + how_many + len(values) * math.log(_CALENDAR_VALUES + 1)


def _any_condition(condition: Condition, columns: int) -> Description:
    """Its kind, and then the rest of it. The pointers are not yet paid for."""
    column = math.log(columns)
    if condition.is_basic:
        return Description(_condition(condition, columns) - math.log(_BASIC), _basic_pointers(condition))
    if condition.op in (Op.AT, Op.NOT_AT):
        return Description(math.inf, 0)
    if condition.quantity.is_pair:
        return Description(_condition(condition, columns) + column - math.log(_EACH_PAIR), 0)
    if condition.derived is not None:
        return Description(column + _on_calendar(condition) - math.log(_OTHER_KIND), 0)
    either_way = column + BIT - math.log(_OTHER_KIND)
    if condition.op in SAMENESS:
        return Description(either_way + column, 0)
    if condition.op in PREFIXES:  # of the category in the row pointed at, up to so many separators
        return Description(either_way + count_nats(sum(not letter.isalnum() for letter in str(condition.value))), 1)
    return Description(
        either_way + count_nats(condition.literals) - ordering_nats(condition.members), condition.literals
    )


def _version_2(rule: Rule, columns: int, rows: int) -> Description:
    conditions = [_any_condition(condition, columns) for condition in rule.conditions]
    pointers = 1 + sum(own.pointers for own in conditions)
    nats = _form(rule, 2) + rule.structure_nats(columns) + sum(own.nats for own in conditions)
    return Description(nats + pointers * math.log(rows), pointers)


PRIORS: dict[int, Callable[[Rule, int, int], Description]] = {1: _version_1, 2: _version_2}
LATEST_PRIOR = max(PRIORS)


def list_description(version: int, rules: Sequence[Rule], columns: int, rows: int) -> Description:
    """The number of lines, and each one's rule with its label. The last is the fallback, and lines of `false` go."""
    lines = [PRIORS[version](rule, columns, rows) for rule in rules if rule != Dnf(())]
    return Description(count_nats(len(lines)) + sum(line.nats for line in lines), sum(line.pointers for line in lines))
