"""A weighted sum laid out one weight a line."""

from collections.abc import Iterator
from dataclasses import replace

from ruleproof.model.findings import Finding
from ruleproof.model.row_sets import Among, Rows
from ruleproof.model.rules.halfspace import Halfspace, decimal_text
from ruleproof.table.table import Table
from ruleproof.views.blocks import Block, Grid, Line
from ruleproof.views.rules import RuleView, rows_and_rate, subject_of, unit_of
from ruleproof.views.shares import shares_of


def _mirrored(rule: Halfspace) -> Halfspace | None:
    """If every weight is negative: the same without the signs, to be read as a sum that is at most its bound."""
    if any(item.weight > 0 for item in rule.weights):
        return None
    weights = tuple(replace(item, weight=item.weight.copy_abs()) for item in rule.weights)
    return replace(rule, weights=weights, bound=rule.bound.copy_negate() if rule.bound else rule.bound)


class HalfspaceView(RuleView[Halfspace]):
    def parts(self, finding: Finding, rule: Halfspace, most_parts: int | None) -> Iterator[Block]:
        rule, side = (mirrored, "less") if (mirrored := _mirrored(rule)) else (rule, "more")
        rows = []
        for item in rule.weights:
            sign = "+" if item.weight > 0 else ""
            rows.append((sign + decimal_text(item.weight), "*", str(item.feature)))
        yield Line(f"{subject_of(finding)} when these add up to {decimal_text(rule.bound)} or {side}", "title")
        yield Grid(("", "", ""), rows, "rlw", ["rule"] * len(rows))
        accepted, share = rows_and_rate(shares_of(finding)[0])
        of_which = f", of which {share} are {finding.positive}" if share else ""
        yield Line(
            f"  {unit_of(finding)} accepted: {accepted}{of_which}", "dim", rows=Rows.of(Among.GIVEN, finding.positive)
        )

    def lines(self, rule: Halfspace, most_parts: int | None) -> list[str]:
        mirrored = _mirrored(rule)
        return [str(rule) if mirrored is None else f"{mirrored.sum_text} <= {decimal_text(mirrored.bound)}"]

    def reasons(self, rule: Halfspace, table: Table) -> list[str]:
        bound = decimal_text(rule.bound)
        verdicts = zip(rule.sums(table), rule.evaluate(table), strict=True)
        return [f"score {total:.12g} {'>=' if accepted else '<'} {bound}" for total, accepted in verdicts]


VIEW = HalfspaceView()
