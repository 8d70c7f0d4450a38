"""A scorecard laid out one condition a line, with the risk at each total."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from ruleproof import limits
from ruleproof.families.scorecards.risks import risks_of
from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.model.amounts import Amount
from ruleproof.model.findings import Finding
from ruleproof.table.schema import Schema
from ruleproof.table.table import Table
from ruleproof.views.blocks import Block, Grid, Line
from ruleproof.views.rules import RuleView, label_heading, rows_and_rate, subject_of, unit_of
from ruleproof.views.shares import Share
from ruleproof.wording import rate

_LEAST_RISK = 0.001  # further out, a fitted curve says more than the rows do
_SHORT_CARD = 10


def _risk_text(risk: float) -> str:
    if risk < _LEAST_RISK:
        return f"< {rate(_LEAST_RISK)}"
    return f"> {rate(1 - _LEAST_RISK)}" if risk > 1 - _LEAST_RISK else rate(risk)


class ScorecardView(RuleView[Scorecard]):
    def parts(self, finding: Finding, rule: Scorecard, most_parts: int | None) -> Iterator[Block]:
        rows = [(f"{award.points:+}", str(award.condition)) for award in rule.awards[:most_parts]]
        if len(rows) < len(rule.awards):
            rows.append(("", f"... and {len(rule.awards) - len(rows):,} more; --save or --json has them all"))
        yield Line(f"{subject_of(finding)} when the points add up to {rule.needed} or more", "title")
        yield Grid(("points", "if"), rows, "rw", ["rule"] * len(rows))
        if risks := risks_of(finding):
            reachable = rule.sums_of_points
            lines = [
                (str(risk.total), _risk_text(risk.risk), *rows_and_rate(Share(risk.rows, risk.positives)))
                for risk in risks
                if risk.total in reachable
            ]
            yield Line()
            yield Grid(("total", "risk", unit_of(finding), label_heading(finding.positive)), lines, "rrrr")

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
            yield "No card was found that makes the rarer label the likelier. --balanced gives one that grades risk."
        if len(rule.awards) > limits.SHORT_RULE or any(abs(award.points) > limits.POINTS for award in rule.awards):
            yield f"For a short card with small points and its risks, try --best-fit --max-conditions {_SHORT_CARD}."


VIEW = ScorecardView()
