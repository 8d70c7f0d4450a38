"""Why a rule gave each row its label."""

import numpy as np

from ruleproof.model.rules import Cnf, DecisionList, Halfspace, Lookup, Rule
from ruleproof.model.rules.formulas import group_text
from ruleproof.model.rules.halfspace import decimal_text
from ruleproof.table.table import Table


def reasons(rule: Rule, table: Table) -> list[str]:
    """The part that fired, or the nearest one with the conditions that stood in the way."""
    if isinstance(rule, Lookup):
        return ["memorised" if seen else "not among the memorised rows" for seen in rule.evaluate(table)]
    if isinstance(rule, Halfspace):
        sums = sum(
            (float(w.weight) * w.feature.values(table).astype(float) for w in rule.weights), np.zeros(table.rows)
        )
        verdicts = zip(sums, rule.evaluate(table), strict=True)
        return [
            f"score {total:.12g} {'>=' if accepted else '<'} {decimal_text(rule.bound)}" for total, accepted in verdicts
        ]
    clauses = isinstance(rule, Cnf)
    noun, joiner = ("clause", "or") if clauses else ("entry" if isinstance(rule, DecisionList) else "term", "and")
    texts = [f"{noun} {at}: {group_text(part, joiner)}" for at, part in enumerate(rule.parts, 1)]
    blocking = [
        np.array([c.evaluate(table) == clauses for c in part], bool).reshape(len(part), table.rows)
        for part in rule.parts
    ]
    if not blocking:
        return [f"the rule is the constant {rule}"] * table.rows
    distances, result = np.array([rows.sum(axis=0) for rows in blocking]), []
    for row, at in enumerate(distances.argmin(axis=0).tolist()):
        blockers = "; ".join(str(c) for c, blocks in zip(rule.parts[at], blocking[at][:, row], strict=True) if blocks)
        if clauses:
            result.append(
                f"every clause holds; nearest to failing is {texts[at]}; held by: {blockers}"
                if blockers
                else f"failed {texts[at]}"
            )
        else:
            result.append(f"nothing fired; nearest is {texts[at]}; failed: {blockers}" if blockers else texts[at])
    return result
