"""Why a rule gave each row its label."""

from collections.abc import Sequence
from itertools import compress
from typing import assert_never

import numpy as np

from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Lookup, Nested, Rule, Scorecard, Tree, nested
from ruleproof.model.rules.expressions import AllOf, Expression, holds_on
from ruleproof.model.rules.formulas import group_text
from ruleproof.model.rules.halfspace import decimal_text
from ruleproof.model.rules.quantities import Quantity
from ruleproof.table.table import Table


def _nearest_parts(parts: Sequence[Sequence[Expression]], table: Table, *, blocking: bool) -> list[tuple[int, str]]:
    """For each row, the first part with the fewest conditions whose value is `blocking`, and those conditions."""
    blocks = [
        np.array([holds_on(condition, table) == blocking for condition in part], bool).reshape(len(part), table.rows)
        for part in parts
    ]
    texts = [list(map(nested.text_of, part)) for part in parts]
    distances = np.array([part.sum(axis=0) for part in blocks])
    nearest = []
    for row, at in enumerate(distances.argmin(axis=0).tolist()):
        nearest.append((at, "; ".join(compress(texts[at], blocks[at][:, row]))))
    return nearest


def _fired_or_nearest(texts: Sequence[str], nearest: Sequence[tuple[int, str]]) -> list[str]:
    return [
        f"nothing fired; nearest is {texts[at]}; failed: {failed}" if failed else texts[at] for at, failed in nearest
    ]


def _term_reasons(rule: Dnf | DecisionList, table: Table, noun: str) -> list[str]:
    texts = [f"{noun} {at}: {group_text(part, 'and')}" for at, part in enumerate(rule.parts, 1)]
    return _fired_or_nearest(texts, _nearest_parts(rule.parts, table, blocking=False))


def _clause_reasons(rule: Cnf, table: Table) -> list[str]:
    texts = [f"clause {at}: {group_text(part, 'or')}" for at, part in enumerate(rule.parts, 1)]
    return [
        f"every clause holds; nearest to failing is {texts[at]}; held by: {held}" if held else f"failed {texts[at]}"
        for at, held in _nearest_parts(rule.parts, table, blocking=True)
    ]


def _branch_reasons(rule: Nested, table: Table) -> list[str]:
    """A branch's operands stand in for a term's conditions."""
    texts = [f"term {at}: {nested.text_of(branch)}" for at, branch in enumerate(rule.branches, 1)]
    parts = [branch.operands if isinstance(branch, AllOf) else (branch,) for branch in rule.branches]
    return _fired_or_nearest(texts, _nearest_parts(parts, table, blocking=False))


def _score_reasons(rule: Halfspace, table: Table) -> list[str]:
    bound = decimal_text(rule.bound)
    verdicts = zip(rule.sums(table), rule.evaluate(table), strict=True)
    return [f"score {total:.12g} {'>=' if accepted else '<'} {bound}" for total, accepted in verdicts]


def _leaf_reasons(rule: Tree, table: Table) -> list[str]:
    gapped = {name for name in rule.columns if Quantity(name).missing(table).any()}
    ways = (" and ".join(str(step.test(gapped)) for step in path) for path in rule.paths)
    texts = [f"leaf {at}: {way}" for at, way in enumerate(ways, 1)]
    return [texts[leaf] for leaf in rule.leaves(table).tolist()]


def _point_reasons(rule: Scorecard, table: Table) -> list[str]:
    texts = [f"{award.points:+} for {award.condition}" for award in rule.awards]
    met = np.array([award.condition.evaluate(table) for award in rule.awards]).T
    return [
        f"total {total} {'>=' if total >= rule.needed else '<'} {rule.needed}: "
        + ("; ".join(compress(texts, own)) or "no condition is met")
        for total, own in zip(rule.totals(table).tolist(), met, strict=True)
    ]


def reasons(rule: Rule, table: Table) -> list[str]:
    """The part that fired, or the nearest one with the conditions that stood in the way."""
    match rule:
        case Dnf() | Cnf() | DecisionList() | Nested() if not rule.size.terms:
            return [f"the rule is the constant {rule}"] * table.rows
        case Tree() | Scorecard() if not rule.size.literals:
            return [f"the rule is the constant {rule}"] * table.rows
        case Tree():
            return _leaf_reasons(rule, table)
        case Scorecard():
            return _point_reasons(rule, table)
        case Dnf():
            return _term_reasons(rule, table, "term")
        case DecisionList():
            return _term_reasons(rule, table, "entry")
        case Cnf():
            return _clause_reasons(rule, table)
        case Nested():
            return _branch_reasons(rule, table)
        case Halfspace():
            return _score_reasons(rule, table)
        case Lookup():
            return ["memorised" if seen else "not among the memorised rows" for seen in rule.evaluate(table)]
        case _:
            assert_never(rule)
