"""The chance of the positive label at each total of a scorecard."""

import numpy as np

from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.guarantees.logistic import RiskCurve, chance
from ruleproof.guarantees.memorising import memorises
from ruleproof.model.findings import Finding
from ruleproof.model.risk import Risk, RiskModel
from ruleproof.views.shares import shares_of


def own_risk_model(finding: Finding) -> RiskModel | None:
    """The risk model, if the rule is a scorecard with the same points."""
    model, rule = finding.risk_model, finding.rule
    return model if model is not None and isinstance(rule, Scorecard) and model.points == rule.points else None


def risks_of(finding: Finding) -> tuple[Risk, ...]:
    """For each total of a scorecard that has not too many, and does not memorise its rows."""
    rule, shares = finding.rule, shares_of(finding)
    if not isinstance(rule, Scorecard) or not rule.counted_totals or len(shares) != len(rule.counted_totals):
        return ()
    totals, (rows, positives) = np.array(rule.counted_totals), np.array(shares, float).T
    if (model := own_risk_model(finding)) is not None:
        risks = chance(model.scores(totals[None])[0])
    elif memorises(rule, finding.rows, finding.positives):
        return ()
    else:
        a_row = rows.sum() / finding.rows
        risks = RiskCurve.of(totals, (rows - positives) / a_row, positives / a_row).risks(totals)
    by_total = zip(rule.counted_totals, risks.tolist(), shares, strict=True)
    return tuple(Risk(total, risk, *share) for total, risk, share in by_total)
