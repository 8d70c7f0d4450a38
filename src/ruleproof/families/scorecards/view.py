"""A scorecard laid out band by band, with the risk at each total."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from ruleproof import limits
from ruleproof.families.scorecards.risks import own_risk_model, risks_of
from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.model.amounts import Amount
from ruleproof.model.findings import Finding
from ruleproof.model.row_sets import Among
from ruleproof.table.schema import Schema
from ruleproof.table.table import Table
from ruleproof.views.blocks import Block, Grid, Line
from ruleproof.views.points import bands_grid, totals_grid
from ruleproof.views.rules import RuleView, subject_of, unit_of

_SHORT_CARD = 10
_TOTALS_ON_SCREEN = 24


def _awards_grid(rule: Scorecard, most_parts: int | None) -> Grid:
    """For a card that is too long for its bands to be shown, or that an earlier release saved without them."""
    rows = [(f"{award.points:+}", str(award.condition)) for award in rule.awards[:most_parts]]
    if len(rows) < len(rule.awards):
        rows.append(("", f"... and {len(rule.awards) - len(rows):,} more; --save or --json has them all"))
    return Grid(("points", "if"), rows, "rw", ["rule"] * len(rows))


class ScorecardView(RuleView[Scorecard]):
    def parts(self, finding: Finding, rule: Scorecard, most_parts: int | None) -> Iterator[Block]:
        yield Line(f"{subject_of(finding)} when the points add up to {rule.needed} or more", "title")
        if finding.bands and (most_parts is None or len(rule.awards) <= most_parts):
            yield bands_grid(finding.bands, finding.positive, unit_of(finding), Among.BAND)
        else:
            yield _awards_grid(rule, most_parts)
        has_other_risks = finding.risk_model is not None and own_risk_model(finding) is None
        if not has_other_risks and (risks := risks_of(finding)):
            reachable = {risk.total for risk in risks if risk.rows} if finding.risk_model else rule.sums_of_points
            lines = [risk for risk in risks if risk.total in reachable]
            yield from (
                Line(),
                totals_grid(lines, finding.positive, unit_of(finding), Among.TOTALS, most_parts and _TOTALS_ON_SCREEN),
            )

    def reasons(self, rule: Scorecard, table: Table) -> list[str]:
        texts = [f"{award.points:+} for {award.condition}" for award in rule.awards]
        met = np.array([award.condition.evaluate(table) for award in rule.awards]).T
        return [
            f"total {total} {'>=' if total >= rule.needed else '<'} {rule.needed}: "
            + ("; ".join(compress(texts, row_met)) or "no condition is met")
            for total, row_met in zip(rule.totals(table).tolist(), met, strict=True)
        ]

    def remarks(self, rule: Scorecard, errors: Amount | None, schema: Schema) -> Iterator[str]:
        if not rule.awards and errors:
            yield "No condition was found that pays for its place on a card."
        if len(rule.awards) > limits.SHORT_RULE or any(abs(award.points) > limits.POINTS for award in rule.awards):
            yield f"For a short card with small points and its risks, try --max-conditions {_SHORT_CARD}."


VIEW = ScorecardView()
