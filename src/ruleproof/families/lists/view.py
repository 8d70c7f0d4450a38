"""A decision list laid out one entry a line."""

from collections.abc import Iterator

from ruleproof.model.findings import Finding
from ruleproof.model.rules.formulas import DecisionList, group_text
from ruleproof.model.rules.words import target_text
from ruleproof.table.table import Table
from ruleproof.views.blocks import Block, Line
from ruleproof.views.reasons import term_reasons
from ruleproof.views.rules import PartRow, RuleView, parts_grid, parts_left_out, rows_and_rate, unit_of, unsettled_rows
from ruleproof.views.shares import shares_of


class ListView(RuleView[DecisionList]):
    def parts(self, finding: Finding, rule: DecisionList, most_parts: int | None) -> Iterator[Block]:
        labels = {True: finding.positive, False: finding.negative}
        rows: list[PartRow] = []
        for at, (entry, coverage) in enumerate(zip(rule.entries[:most_parts], shares_of(finding), strict=False)):
            text = f"{group_text(entry.term, 'and')} then {labels[entry.positive]}"
            rows.append(("else if" if at else "if", text, *rows_and_rate(coverage)))
        rows += parts_left_out(rule, most_parts)
        rows.append(("else", str(labels[rule.default]), *rows_and_rate(unsettled_rows(finding))))
        yield Line(f"{target_text(finding.target)} is decided by the first line that applies", "title")
        places = [*range(len(rule.entries))[:most_parts], len(rule.entries)]
        yield parts_grid(rows, unit_of(finding), finding, places)

    def reasons(self, rule: DecisionList, table: Table) -> list[str]:
        return term_reasons(rule, table, "entry")


VIEW = ListView()
