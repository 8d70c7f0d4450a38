"""A rule as one SQL expression that is never NULL, for DuckDB and SQLite alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import assert_never

from ruleproof.errors import OptionError
from ruleproof.export.literals import quoted, sql_literal
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf, SumAtLeast
from ruleproof.table import dates
from ruleproof.table.table import Column, Kind


def _joined(parts: Sequence[str], joiner: str) -> str:
    if len(parts) > 50:  # SQLite limits the depth of an expression
        return _joined([_joined(parts[: len(parts) // 2], joiner), _joined(parts[len(parts) // 2 :], joiner)], joiner)
    return parts[0] if len(parts) == 1 else f"({f' {joiner} '.join(parts)})" if parts else sql_literal(joiner == "AND")


@dataclass(frozen=True)
class Sql:
    columns: Mapping[str, Column]
    missing: Sequence[str]

    def _comparison(self, condition: Condition, name: str) -> str:
        if self.columns[condition.column].kind is not Kind.DATE:
            return f"{name} {condition.op} {sql_literal(condition.threshold)}"
        # As text a date sorts before its own midnight, so compare strictly with the first moment that is too late.
        late = dates.from_ticks(condition.threshold, 1) + (condition.op in (Op.LE, Op.GT)) * dates.MICROSECOND
        moment = text.rstrip("0") if "." in (text := dates.date_text(late)) else text
        return (
            f"REPLACE(CAST({name} AS VARCHAR), 'T', ' ') {'<' if condition.op in (Op.LE, Op.LT) else '>='} '{moment}'"
        )

    def condition(self, condition: Condition) -> str:
        name = quoted(condition.column)
        op = condition.op
        kind = self.columns[condition.column].kind
        text = f"TRIM(CAST({name} AS VARCHAR))"
        absent = f"{name} IS NULL"
        if kind in (Kind.CATEGORICAL, Kind.BOOLEAN):
            absent = f"COALESCE({text} IN ({', '.join(map(sql_literal, dict.fromkeys(('', *self.missing))))}), TRUE)"
        if op in (Op.MISSING, Op.PRESENT):
            return f"({'NOT ' * (op is Op.PRESENT)}{absent})"
        if op in (Op.EQ, Op.NE):
            sign = "=" if op is Op.EQ else "<>"
            return f"COALESCE({text} {sign} {sql_literal(condition.value)}, {sql_literal(op is Op.NE)})"
        if op in COMPARISONS:
            test = self._comparison(condition, name)
        else:
            words = "'1', '1.0', 'true', 'yes'" if op is Op.TRUE else "'0', '0.0', 'false', 'no'"
            test = f"LOWER({text}) IN ({words})"
        return f"({absent} OR {test})" if condition.or_missing else f"({name} IS NOT NULL AND {test})"

    def _factor(self, factor: Condition | str) -> str:
        if isinstance(factor, str):
            kind = self.columns[factor].kind
            if kind is Kind.DATE:
                raise OptionError(f"SQL has no portable way to weigh the date column {factor!r}; export to python")
            if kind is not Kind.BOOLEAN:
                return f"COALESCE({quoted(factor)}, 0)"
            factor = Condition(factor, Op.TRUE)
        return f"CASE WHEN {self.condition(factor)} THEN 1 ELSE 0 END"

    def expression(self, expression: Expression) -> str:
        match expression:
            case Condition():
                return self.condition(expression)
            case AllOf(operands):
                return _joined([self.expression(operand) for operand in operands], "AND")
            case AnyOf(operands):
                return _joined([self.expression(operand) for operand in operands], "OR")
            case FirstOf(cases, otherwise):
                branches = "".join(
                    f"WHEN {self.expression(test)} THEN {sql_literal(answer)} " for test, answer in cases
                )
                return f"CASE {branches}ELSE {sql_literal(otherwise)} END" if cases else sql_literal(otherwise)
            case SumAtLeast(products, bound):
                terms = [f"{weight:f}e0 * {self._factor(factor)}" for weight, factor in products]
                return f"({_joined(terms or ['0'], '+')} >= {bound:f}e0)"
            case _:
                assert_never(expression)

    def rule(self, rule: Rule) -> str:
        return self.expression(rule.expression(self.columns))
