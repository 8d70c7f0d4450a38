"""Why a rule gave each row its label."""

from typing import assert_never

import numpy as np

from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Lookup, Rule
from ruleproof.model.rules.formulas import group_text
from ruleproof.model.rules.halfspace import decimal_text
from ruleproof.table.table import Table


def _nearest_parts(rule: Dnf | Cnf | DecisionList, table: Table, *, blocking: bool) -> list[tuple[int, str]]:
    """For each row, the first part with the fewest conditions whose value is `blocking`, and those conditions."""
    blocks = [
        np.array([condition.evaluate(table) == blocking for condition in part], bool).reshape(len(part), table.rows)
        for part in rule.parts
    ]
    distances = np.array([part.sum(axis=0) for part in blocks])
    nearest = []
    for row, at in enumerate(distances.argmin(axis=0).tolist()):
        conditions = zip(rule.parts[at], blocks[at][:, row], strict=True)
        nearest.append((at, "; ".join(str(condition) for condition, in_the_way in conditions if in_the_way)))
    return nearest


def _term_reasons(rule: Dnf | DecisionList, table: Table, noun: str) -> list[str]:
    texts = [f"{noun} {at}: {group_text(part, 'and')}" for at, part in enumerate(rule.parts, 1)]
    return [
        f"nothing fired; nearest is {texts[at]}; failed: {failed}" if failed else texts[at]
        for at, failed in _nearest_parts(rule, table, blocking=False)
    ]


def _clause_reasons(rule: Cnf, table: Table) -> list[str]:
    texts = [f"clause {at}: {group_text(part, 'or')}" for at, part in enumerate(rule.parts, 1)]
    return [
        f"every clause holds; nearest to failing is {texts[at]}; held by: {held}" if held else f"failed {texts[at]}"
        for at, held in _nearest_parts(rule, table, blocking=True)
    ]


def _score_reasons(rule: Halfspace, table: Table) -> list[str]:
    bound = decimal_text(rule.bound)
    verdicts = zip(rule.sums(table), rule.evaluate(table), strict=True)
    return [f"score {total:.12g} {'>=' if accepted else '<'} {bound}" for total, accepted in verdicts]


def reasons(rule: Rule, table: Table) -> list[str]:
    """The part that fired, or the nearest one with the conditions that stood in the way."""
    match rule:
        case Dnf() | Cnf() | DecisionList() if not rule.parts:
            return [f"the rule is the constant {rule}"] * table.rows
        case Dnf():
            return _term_reasons(rule, table, "term")
        case DecisionList():
            return _term_reasons(rule, table, "entry")
        case Cnf():
            return _clause_reasons(rule, table)
        case Halfspace():
            return _score_reasons(rule, table)
        case Lookup():
            return ["memorised" if seen else "not among the memorised rows" for seen in rule.evaluate(table)]
        case _:
            assert_never(rule)
