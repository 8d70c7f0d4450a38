"""A risk model as SQL."""

import numpy as np

from ruleproof.export.sql.expression import Writer
from ruleproof.guarantees.logistic import chance
from ruleproof.model.risk import RiskFormula


def _sum(base: int, points: list[int], tests: list[str]) -> str:
    pairs = zip(points, tests, strict=True)
    earned = "".join(f"\n  + CASE WHEN {test} THEN {each} ELSE 0 END" for each, test in pairs if each)
    return f"({base}{earned})"


def risk_by_total(formula: RiskFormula, writer: Writer) -> str:
    """Of one score. The risks are listed, as not every database has EXP."""
    points, totals = formula.points, formula.points.possible_totals
    tests = [writer.rule(factor.rule) for factor in points.factors]
    risks = chance(formula.scores(np.array([totals]))[0]).tolist()
    cases = "".join(f"\n  WHEN {total} THEN {writer.label(risk)}" for total, risk in zip(totals, risks, strict=True))
    return f"CASE {_sum(points.base[0], [factor.points[0] for factor in points.factors], tests)}{cases}\nEND"


def chances_by_label(formula: RiskFormula, writer: Writer) -> list[str]:
    """Each is 1 over the sum of all the labels' odds against it."""
    points, scores = formula.points, range(len(formula.offsets))
    tests = [writer.rule(factor.rule) for factor in points.factors]

    def odds(other: int, own: int) -> str:
        leads = [factor.points[other] - factor.points[own] for factor in points.factors]
        total = _sum(points.base[other] - points.base[own], leads, tests)
        offset = formula.offsets[other] - formula.offsets[own]
        return f"EXP({writer.label(formula.step)} * {total} + ({writer.label(offset)}))"

    return [
        "1e0 / (1e0" + "".join(f"\n + {odds(other, own)}" for other in scores if other != own) + ")" for own in scores
    ]
