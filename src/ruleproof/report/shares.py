"""The rows that each part of a rule settles, and from those a scorecard's risks."""

from typing import NamedTuple

import numpy as np

from ruleproof.guarantees.logistic import RiskCurve
from ruleproof.model.findings import Amount, Finding
from ruleproof.model.rules import Scorecard


class Share(NamedTuple):
    """Some rows and the positive ones among them, by weight if the table has weights."""

    rows: Amount
    positives: Amount


class Risk(NamedTuple):
    total: int
    risk: float
    rows: Amount
    positives: Amount


def is_weighted(finding: Finding) -> bool:
    return any(part.weight is not None for part in finding.coverage)


def shares_of(finding: Finding) -> list[Share]:
    if is_weighted(finding):
        return [Share(part.weight or 0, part.positive_weight or 0) for part in finding.coverage]
    return [Share(part.rows, part.positives) for part in finding.coverage]


def risks_of(finding: Finding) -> tuple[Risk, ...]:
    """For each total of a scorecard that has not too many."""
    rule, shares = finding.rule, shares_of(finding)
    if not isinstance(rule, Scorecard) or not rule.counted_totals or len(shares) != len(rule.counted_totals):
        return ()
    totals, (rows, positives) = np.array(rule.counted_totals), np.array(shares, float).T
    a_row = rows.sum() / finding.rows
    risks = RiskCurve.of(totals, (rows - positives) / a_row, positives / a_row).risks(totals)
    return tuple(
        Risk(total, risk, *share)
        for total, risk, share in zip(rule.counted_totals, risks.tolist(), shares, strict=True)
    )
