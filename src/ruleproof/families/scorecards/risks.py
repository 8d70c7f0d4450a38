"""The chance of the positive label at each total."""

from typing import NamedTuple

import numpy as np

from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.guarantees.logistic import RiskCurve
from ruleproof.model.amounts import Amount
from ruleproof.model.findings import Finding
from ruleproof.views.shares import shares_of


class Risk(NamedTuple):
    total: int
    risk: float
    rows: Amount
    positives: Amount


def risks_of(finding: Finding) -> tuple[Risk, ...]:
    """For each total of a scorecard that has not too many."""
    rule, shares = finding.rule, shares_of(finding)
    if not isinstance(rule, Scorecard) or not rule.counted_totals or len(shares) != len(rule.counted_totals):
        return ()
    totals, (rows, positives) = np.array(rule.counted_totals), np.array(shares, float).T
    a_row = rows.sum() / finding.rows
    risks = RiskCurve.of(totals, (rows - positives) / a_row, positives / a_row).risks(totals)
    by_total = zip(rule.counted_totals, risks.tolist(), shares, strict=True)
    return tuple(Risk(total, risk, *share) for total, risk, share in by_total)
