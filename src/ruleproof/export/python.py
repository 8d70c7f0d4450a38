"""A model as one Python function that needs only the standard library, and is exact."""

from collections.abc import Iterator, Mapping
from typing import assert_never

from ruleproof.export.formats import fallback, rules_in_order
from ruleproof.export.obstacles import Export, Obstacle, conditions_by_column, in_any_language
from ruleproof.export.python_readers import Readers, reader_name
from ruleproof.model.findings import LabelsOutcome, Outcome
from ruleproof.model.rules.conditions import Condition, Member, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf, SumAtLeast
from ruleproof.model.rules.quantities import CALENDAR, WEEKDAYS, Derivation, Quantity
from ruleproof.table.aliases import aliases_of
from ruleproof.table.numbers import number_text
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait

_DIFFERENCE = """    def difference(a, b):
        return None if a is None or b is None else a - b
"""
_RATIO = """    def ratio(a, b):
        return None if a is None or b is None or b <= 0 else a / b
"""
_CALENDAR = """    def calendar(name):
        days = day(name, in_utc={in_utc})
        if days is None:
            return dict.fromkeys(["weekday", "hour", "month", "day"])
        # Monday is 0. The calendar repeats every 146,097 days.
        moment = datetime(1970, 1, 1) + timedelta(hours=days % 146_097 * 24 // 1)
        return dict(weekday=moment.weekday(), hour=moment.hour, month=moment.month, day=moment.day)
"""
_DERIVING = {Derivation.DIFFERENCE: _DIFFERENCE, Derivation.RATIO: _RATIO} | dict.fromkeys(CALENDAR, _CALENDAR)
_OPERATORS = {Op.AT: "==", Op.NOT_AT: "!="}


def _cell(name: str) -> str:
    return f"x[{name!r}]"


def _quantity(quantity: Quantity) -> str:
    """None where it is missing."""
    cells = ", ".join(map(_cell, quantity.columns))
    if quantity.derived is None:
        return cells
    if quantity.is_pair:
        return f"{quantity.derived}({cells})"
    return f"calendar({quantity.column!r})[{quantity.derived.value!r}]"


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
            prefix = str(condition.value)
            if aliases_of(columns[condition.column].categories).has_other_case(prefix):
                return f"({cell} is not None and {cell}.startswith({prefix!r}))"
            return f"({cell} is not None and {cell}.casefold().startswith({prefix.casefold()!r}))"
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


def _obstacles(column: Column, tests: list[Condition], schema: Schema) -> Iterator[Obstacle]:
    yield from in_any_language(column, tests, schema)
    if column.kind is Kind.DATE and Trait.SPELLED in (schema.traits or {}).get(column.name, ()):
        yield Obstacle("has dates that are not in ISO form", "pass them as dates or as ISO text")


def _categories_named(tests: list[Condition]) -> set[str]:
    return {value for test in tests for value in test.members or (test.value,) if isinstance(value, str)}


def to_python(outcome: Outcome | LabelsOutcome) -> Export:
    schema, rules = outcome.schema, rules_in_order(outcome)
    columns, used = {column.name: column for column in schema.columns}, conditions_by_column(rules, schema)
    readers = Readers([column for column, _ in used], schema)
    cells = "".join(f"        {column.name!r}: {reader_name(column)}({column.name!r}),\n" for column, _ in used)
    deriving = dict.fromkeys(_DERIVING[own.derived] for _, rule in rules for own in rule.conditions if own.derived)
    functions = [*readers.functions(), *(own.format(in_utc=not schema.reading.as_written) for own in deriving)]
    tests = "".join(
        f"    if {_expression(rule.expression(columns), columns)}:\n        return {finding.positive!r}\n"
        for finding, rule in rules
    )
    code = (
        f"{readers.preamble({column.name: _categories_named(own) for column, own in used})}\n\n\ndef predict(row):\n"
        '    """The label for a mapping from column names to cells: Python values, or text with ISO dates."""\n\n'
        + "\n".join(functions)
        + f"\n    x = {{\n{cells}    }}\n{tests}    return {fallback(outcome)!r}"
    )
    return Export(code, [obstacle.of(column) for column, own in used for obstacle in _obstacles(column, own, schema)])
