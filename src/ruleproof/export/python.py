"""A model as one Python function that needs only the standard library, and is exact."""

from collections.abc import Mapping
from typing import assert_never

from ruleproof.export.formats import fallback, rules_in_order
from ruleproof.model.findings import LabelsOutcome, Outcome
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf, SumAtLeast
from ruleproof.table.numbers import number_text
from ruleproof.table.table import Column, Kind

_READERS = {
    Kind.CATEGORICAL: """    def word(name):
        cell = row[name]
        if isinstance(cell, float) and cell.is_integer():
            cell = int(cell)
        text = "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell).strip()
        null = not isinstance(cell, str) and text in ("nan", "NaT", "<NA>")
        return None if null or not text or text in MISSING else text
""",
    Kind.BOOLEAN: """    def flag(name):
        words = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0, "": None}
        return words[value(name).lower().removesuffix(".0")]
""",
    Kind.NUMBER: """    def number(name):
        text = value(name)
        return Fraction(text if text.lstrip("+-").isdigit() else repr(float(text))) if text else None
""",
    Kind.DATE: """    def day(name):
        return days(value(name)) if value(name) else None

    def days(text):
        moment = datetime.fromisoformat(text)
        elapsed = moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta()) - datetime(1970, 1, 1)
        return Fraction(repr(elapsed // timedelta(microseconds=1) / 86_400_000_000))
""",
}
_VALUE = """    def value(name):
        text = word(name) or ""
        return "" if text.casefold() in map(str.casefold, MISSING) else text
"""
_READER_NAMES = {Kind.CATEGORICAL: "word", Kind.BOOLEAN: "flag", Kind.NUMBER: "number", Kind.DATE: "day"}


def _condition(condition: Condition, columns: Mapping[str, Column]) -> str:
    cell, op = f"x[{condition.column!r}]", condition.op
    if op in (Op.MISSING, Op.PRESENT):
        return f"{cell} is {'not ' * (op is Op.PRESENT)}None"
    if op in (Op.EQ, Op.NE):
        return f"{cell} {'==' if op is Op.EQ else '!='} {condition.value!r}"
    if op not in COMPARISONS:
        return f"{cell} != {int(op is Op.FALSE)}" if condition.or_missing else f"{cell} == {int(op is Op.TRUE)}"
    dated = columns[condition.column].kind is Kind.DATE
    test = f"{cell} {op} " + (
        f"days({condition.value!r})" if dated else f"Fraction({number_text(condition.threshold)!r})"
    )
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
    used = dict.fromkeys(name for _, rule in rules for name in rule.columns)
    kinds = {columns[name].kind for name in used}
    readers = [_READERS[Kind.CATEGORICAL], *[_VALUE] * bool(kinds - {Kind.CATEGORICAL})]
    readers += [text for kind, text in _READERS.items() if kind in kinds - {Kind.CATEGORICAL}]
    cells = "".join(f"        {name!r}: {_READER_NAMES[columns[name].kind]}({name!r}),\n" for name in used)
    tests = "".join(
        f"    if {_expression(rule.expression(columns), columns)}:\n        return {finding.positive!r}\n"
        for finding, rule in rules
    )
    imports = "from datetime import datetime, timedelta\n" * (Kind.DATE in kinds) + "from fractions import Fraction\n"
    return (
        f"{imports}\nMISSING = {outcome.schema.reading.missing!r}\n\n\ndef predict(row):\n"
        '    """The label for a mapping from column names to cells: Python values, or text with ISO dates."""\n\n'
        + "\n".join(readers)
        + f"\n    x = {{\n{cells}    }}\n{tests}    return {fallback(outcome)!r}"
    )
