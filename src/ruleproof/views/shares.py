"""The rows that each part of a rule settles."""

from typing import NamedTuple

from ruleproof.model.amounts import Amount
from ruleproof.model.findings import Finding


class Share(NamedTuple):
    """Some rows and the positive ones among them, by weight if the table has weights."""

    rows: Amount
    positives: Amount


def is_weighted(finding: Finding) -> bool:
    return any(part.weight is not None for part in finding.coverage)


def shares_of(finding: Finding) -> list[Share]:
    if is_weighted(finding):
        return [Share(part.weight or 0, part.positive_weight or 0) for part in finding.coverage]
    return [Share(part.rows, part.positives) for part in finding.coverage]
