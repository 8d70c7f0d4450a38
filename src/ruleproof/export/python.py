"""A model as one Python function that needs only the standard library, and is exact."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import assert_never

from ruleproof.export.formats import fallback, rules_in_order
from ruleproof.model.findings import LabelsOutcome, Outcome
from ruleproof.model.rules.conditions import Condition, Member, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf, SumAtLeast
from ruleproof.model.rules.quantities import CALENDAR, WEEKDAYS, Derivation, Quantity
from ruleproof.table import dates
from ruleproof.table.casting import missing_marks
from ruleproof.table.numbers import number_text
from ruleproof.table.options import ReadOptions
from ruleproof.table.table import Column, Kind

_WORD = """    def word(name):
        cell = row[name]
        if isinstance(cell, timedelta):
            cell = cell.total_seconds()
        if isinstance(cell, float) and cell.is_integer():
            cell = int(Fraction(repr(float(cell))))
        text = "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell).strip()
        null = not isinstance(cell, str) and text in ("nan", "NaN", "NaT", "<NA>")
        return None if null or not text or (text in MISSING and text not in DECLARED.get(name, ())) else {text}
"""
_VALUE = """    def value(name):
        text = word(name) or ""
        return "" if text.casefold() in map(str.casefold, MISSING) else text
"""
_FLAG = """    def flag(name):
        words = {"true": 1, "yes": 1, "false": 0, "no": 0}
        return words[value(name).lower()] if value(name).lower() in words else number(name)
"""
_NUMBER = """    def number(name):
        text = value(name)
        exact = Fraction(text if text.lstrip("+-").isdigit() else repr(float(text))) if text else None
        return None if exact in MISSING_NUMBERS else exact
"""
_RANK = """    def rank(name):
        return None if word(name) is None else DECLARED[name].index(word(name))
"""
_DAY = """    def day(name):
        return days(value(name)) if value(name) else None

    def days(text):
        if text.endswith("infinity"):
            return {before_all} if text.startswith("-") else {after_all}
        moment = datetime.fromisoformat(text)
        elapsed = moment.replace(tzinfo=None) - datetime(1970, 1, 1) - (moment.utcoffset() or timedelta())
        finer = re.search(r"[.,]\\d{{6}}(\\d+)", text)
        microseconds = elapsed // timedelta(microseconds=1) + Fraction("0." + (finer[1] if finer else "0"))
        return {days}
"""
_DIFFERENCE = """    def difference(a, b):
        return None if a is None or b is None else a - b
"""
_RATIO = """    def ratio(a, b):
        return None if a is None or b is None or b <= 0 else a / b
"""
_CALENDAR = """    def calendar(days):
        if days is None:
            return dict.fromkeys(["weekday", "hour", "month", "day"])
        # Monday is 0. The calendar repeats every 146,097 days.
        moment = datetime(1970, 1, 1) + timedelta(hours=days % 146_097 * 24 // 1)
        return {"weekday": moment.weekday(), "hour": moment.hour, "month": moment.month, "day": moment.day}
"""
_DERIVING = {Derivation.DIFFERENCE: _DIFFERENCE, Derivation.RATIO: _RATIO} | dict.fromkeys(CALENDAR, _CALENDAR)
_OPERATORS = {Op.AT: "==", Op.NOT_AT: "!="}
_EXACT_DAYS = "microseconds / 86_400_000_000"
_FLOAT_DAYS = f"Fraction(repr(float({_EXACT_DAYS})))"
_READER_NAMES = {Kind.CATEGORICAL: "word", Kind.BOOLEAN: "flag", Kind.NUMBER: "number", Kind.DATE: "day"}


def _reader_name(column: Column) -> str:
    return "rank" if column.levels else _READER_NAMES[column.kind]


def _readers(used: Sequence[Column], options: ReadOptions) -> Iterator[str]:
    """The functions that these columns' cells need."""
    needed = set(map(_reader_name, used))
    yield _WORD.format(text='normalize("NFC", text)' if options.normalise else "text")
    if needed & {"flag", "number", "day"}:
        yield _VALUE
    if needed & {"flag", "number"}:
        yield _NUMBER
    if "flag" in needed:
        yield _FLAG
    if "rank" in needed:
        yield _RANK
    if "day" in needed:
        in_floats = any(column.kind is Kind.DATE and column.ticks_a_day == dates.FLOAT_DAYS for column in used)
        yield _DAY.format(
            before_all=dates.BEFORE_ALL // dates.DAY,
            after_all=dates.AFTER_ALL // dates.DAY,
            days=_FLOAT_DAYS if in_floats else _EXACT_DAYS,
        )


def _preamble(used: Sequence[Column], options: ReadOptions) -> str:
    lines = ["from datetime import timedelta"]
    if any(column.kind is Kind.DATE for column in used):
        lines = ["import re", "from datetime import datetime, timedelta"]
    lines.append("from fractions import Fraction")
    if options.normalise:
        lines.append("from unicodedata import normalize")
    kept = {own.name: own.levels or tuple(word for word in own.categories if word in options.missing) for own in used}
    marks = ", ".join(
        f"Fraction({number_text(mark)!r})" for mark in missing_marks(options.missing) if abs(mark) < math.inf
    )
    lines += ["", f"MISSING = {options.missing!r}", f"MISSING_NUMBERS = [{marks}]"]
    lines.append(f"DECLARED = { {name: words for name, words in kept.items() if words}!r}")
    return "\n".join(lines)


def _cell(name: str) -> str:
    return f"x[{name!r}]"


def _quantity(quantity: Quantity) -> str:
    """None where it is missing."""
    cells = ", ".join(map(_cell, quantity.columns))
    if quantity.derived is None:
        return cells
    return f"{quantity.derived}({cells})" if quantity.is_pair else f"calendar({cells})[{quantity.derived.value!r}]"


def _threshold(condition: Condition, columns: Mapping[str, Column]) -> str:
    column = condition.quantity.described(columns.__getitem__)
    if column.kind is Kind.DATE:
        return f"days({condition.value!r})"
    if condition.quantity.is_pair and isinstance(condition.value, str):
        return f"Fraction({condition.value!r})"
    return f"Fraction({number_text(condition.threshold_on(column))!r})"


def _member(member: Member, condition: Condition) -> str:
    return repr(WEEKDAYS.index(member) if condition.derived is Derivation.WEEKDAY and member in WEEKDAYS else member)


def _same(one: str, other: str, columns: Mapping[str, Column]) -> str:
    equal = f"{_cell(one)} == {_cell(other)}"
    return f"({equal})" if columns[one].kind is Kind.CATEGORICAL else f"({_cell(one)} is not None and {equal})"


def _condition(condition: Condition, columns: Mapping[str, Column]) -> str:
    cell, op = _quantity(condition.quantity), condition.op
    match op:
        case Op.MISSING | Op.PRESENT:
            return f"{cell} is None" if op is Op.MISSING else f"{cell} is not None"
        case Op.EQ | Op.NE:
            value = condition.value if isinstance(condition.value, int) else str(condition.value)
            return f"{cell} {'==' if op is Op.EQ else '!='} {_member(value, condition)}"
        case Op.IN | Op.NOT_IN:
            return f"{cell} {op} [{', '.join(_member(member, condition) for member in condition.members)}]"
        case Op.DIFFERS | Op.NOT_STARTS:
            return f"not {_condition(condition.complement, columns)}"
        case Op.SAME:
            return _same(condition.column, condition.columns[-1], columns)
        case Op.STARTS:
            return f"({cell} is not None and {cell}.startswith({condition.value!r}))"
        case Op.TRUE | Op.FALSE:
            return f"{cell} != {int(op is Op.FALSE)}" if condition.or_missing else f"{cell} == {int(op is Op.TRUE)}"
        case _:
            test = f"{cell} {_OPERATORS.get(op, op)} {_threshold(condition, columns)}"
            return f"({cell} is None or {test})" if condition.or_missing else f"({cell} is not None and {test})"


def _listed(items: list[str]) -> str:
    return "[\n" + "".join(f"        {item},\n" for item in items) + "    ]"


def _operands(operands: tuple[Expression, ...], joiner: str, columns: Mapping[str, Column]) -> str:
    """Conditions go on one line, and anything longer gets a line each."""
    texts = [_expression(operand, columns) for operand in operands]
    if all(isinstance(operand, Condition) for operand in operands):
        return f" {joiner} ".join(texts) or str(joiner == "and")
    return f"{'all' if joiner == 'and' else 'any'}({_listed(texts)})"


def _expression(expression: Expression, columns: Mapping[str, Column]) -> str:
    match expression:
        case Condition():
            return _condition(expression, columns)
        case AllOf(operands):
            return _operands(operands, "and", columns)
        case AnyOf(operands):
            return _operands(operands, "or", columns)
        case FirstOf(cases, otherwise):
            entries = [f"({_expression(test, columns)}, {answer})" for test, answer in cases]
            return f"next((answer for applies, answer in {_listed(entries)} if applies), {otherwise})"
        case SumAtLeast(products, bound):
            terms = []
            for weight, factor in products:
                cell = f"x[{factor!r}] or 0" if isinstance(factor, str) else _condition(factor, columns)
                terms.append(f"Fraction('{weight}') * ({cell})")
            return f"sum({_listed(terms)}) >= Fraction('{bound}')"
        case _:
            assert_never(expression)


def to_python(outcome: Outcome | LabelsOutcome) -> str:
    columns = {column.name: column for column in outcome.schema.columns}
    rules = rules_in_order(outcome)
    used = [columns[name] for name in dict.fromkeys(name for _, rule in rules for name in rule.columns)]
    cells = "".join(f"        {column.name!r}: {_reader_name(column)}({column.name!r}),\n" for column in used)
    deriving = dict.fromkeys(_DERIVING[own.derived] for _, rule in rules for own in rule.conditions if own.derived)
    tests = "".join(
        f"    if {_expression(rule.expression(columns), columns)}:\n        return {finding.positive!r}\n"
        for finding, rule in rules
    )
    return (
        f"{_preamble(used, outcome.schema.reading)}\n\n\ndef predict(row):\n"
        '    """The label for a mapping from column names to cells: Python values, or text with ISO dates."""\n\n'
        + "\n".join([*_readers(used, outcome.schema.reading), *deriving])
        + f"\n    x = {{\n{cells}    }}\n{tests}    return {fallback(outcome)!r}"
    )
