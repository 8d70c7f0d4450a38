"""A lookup is too long to show."""

from collections.abc import Iterator

from ruleproof.families.lookups.rule import Lookup
from ruleproof.model.findings import Finding
from ruleproof.table.table import Table
from ruleproof.views.blocks import Block, Line
from ruleproof.views.rules import RuleView, subject_of
from ruleproof.wording import counted


class LookupView(RuleView[Lookup]):
    def parts(self, finding: Finding, rule: Lookup, most_parts: int | None) -> Iterator[Block]:
        memorised = counted(len(rule.rows), "row")
        yield Line(f"{subject_of(finding)} on the {memorised} memorised, and {finding.negative} on any other.")

    def reasons(self, rule: Lookup, table: Table) -> list[str]:
        return ["memorised" if seen else "not among the memorised rows" for seen in rule.evaluate(table)]


VIEW = LookupView()
