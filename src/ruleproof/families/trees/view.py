"""A tree laid out one node a line."""

from collections.abc import Iterator
from typing import Any

from ruleproof.families.trees.plot import tree_figure
from ruleproof.families.trees.rule import Tree
from ruleproof.model.amounts import Amount
from ruleproof.model.findings import Finding
from ruleproof.model.rules.conditions import Op
from ruleproof.model.rules.words import name_text, target_text
from ruleproof.table.schema import Schema
from ruleproof.table.table import Kind, Table
from ruleproof.views.blocks import Block, Line
from ruleproof.views.rules import PartRow, RuleView, parts_grid, parts_left_out, rows_and_rate, unit_of
from ruleproof.views.shares import shares_of
from ruleproof.views.trees import branches, ways_to_leaves


class TreeView(RuleView[Tree]):
    def parts(self, finding: Finding, rule: Tree, most_parts: int | None) -> Iterator[Block]:
        labels, shares, leaves = {True: finding.positive, False: finding.negative}, shares_of(finding), 0
        rows: list[PartRow] = []
        for branch, node in branches(rule.nodes):
            if leaves == most_parts:
                break
            if isinstance(node, bool):
                rows.append(("", f"{branch}{labels[node]}", *rows_and_rate(shares[leaves])))
                leaves += 1
            else:
                rows.append(("", f"{branch}{node}?", "", ""))
        yield Line(f"{target_text(finding.target)} is decided by this tree", "title")
        yield parts_grid(rows + parts_left_out(rule, most_parts), unit_of(finding), finding, range(leaves))

    def reasons(self, rule: Tree, table: Table) -> list[str]:
        return ways_to_leaves(rule.nodes, table)

    def remarks(self, rule: Tree, errors: Amount | None, schema: Schema) -> Iterator[str]:
        gapped = {each.name for each in schema.columns if each.has_missing and each.kind is not Kind.CATEGORICAL}
        asked = (test for test in rule.conditions if not test.or_missing and test.op is not Op.MISSING)
        if names := list(dict.fromkeys(name for condition in asked for name in condition.columns if name in gapped)):
            columns = " or ".join(map(name_text, names))
            yield f"Where {columns} is missing, a question that does not say so is answered no."

    def figure(self, finding: Finding, rule: Tree) -> Any:
        return tree_figure(finding, rule)


VIEW = TreeView()
