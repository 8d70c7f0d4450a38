"""A formula laid out one condition a line."""

from collections.abc import Iterator

from ruleproof.model.findings import Finding
from ruleproof.model.rules import nested
from ruleproof.model.rules.conditions import phrases
from ruleproof.model.rules.expressions import AllOf
from ruleproof.model.rules.formulas import Cnf, Dnf, Term, group_text
from ruleproof.model.rules.nested import Nested
from ruleproof.table.table import Table
from ruleproof.views.blocks import Block, Line
from ruleproof.views.reasons import fired_or_nearest, nearest_parts, term_reasons
from ruleproof.views.rules import (
    PartRow,
    RuleView,
    parts_grid,
    parts_left_out,
    rows_and_rate,
    subject_of,
    unit_of,
    unsettled_rows,
)
from ruleproof.views.shares import shares_of

# A longer rule gets one part a line.
_STACKED_LINES = 24
_STACKED_PARTS = 6


def _shared(rule: Dnf | Cnf) -> tuple[Term, list[Term]]:
    """The conditions that every part has, and what is left of each part. None are taken out if a part has no other."""
    first, *others = rule.parts
    shared = tuple(condition for condition in first if others and all(condition in part for part in others))
    rests = [tuple(condition for condition in part if condition not in shared) for part in rule.parts]
    return (shared, rests) if all(rests) else ((), list(rule.parts))


def _formula_blocks(finding: Finding, rule: Dnf | Cnf, most_parts: int | None) -> Iterator[Block]:
    is_dnf, (shared, parts) = isinstance(rule, Dnf), _shared(rule)
    inner, outer = ("and", "OR") if is_dnf else ("or", "AND")
    lines = sum(len(list(phrases(part, inner))) for part in parts)
    stacked = lines <= _STACKED_LINES and rule.size.terms <= _STACKED_PARTS
    rows: list[PartRow] = []
    shown, counted_rows = shares_of(finding), unit_of(finding) if is_dnf else f"{unit_of(finding)} ruled out"
    places = range(len(shown))
    if not is_dnf and len(shown) == 1:  # a plain OR is read by the rows that it picks
        shown, counted_rows, places = [unsettled_rows(finding)], unit_of(finding), range(1, 2)
    for at, (part, coverage) in enumerate(zip(parts[:most_parts], shown, strict=False)):
        first, *rest = list(phrases(part, inner)) if stacked and part else [group_text(part, inner)]
        rows.append((outer if at else "", first, *rows_and_rate(coverage)))
        rows += [("", f"  {inner} {phrase}", "", "") for phrase in rest]
    ending = "and one of these holds" if is_dnf else "or all of these hold"
    yield Line(f"{subject_of(finding)} when" + (f" {group_text(shared, inner)}, {ending}" if shared else ""), "title")
    yield parts_grid(rows + parts_left_out(rule, most_parts), counted_rows, finding, places)


def _nested_blocks(finding: Finding, rule: Nested, most_parts: int | None) -> Iterator[Block]:
    rows: list[PartRow] = []
    for at, (branch, coverage) in enumerate(zip(rule.branches[:most_parts], shares_of(finding), strict=False)):
        first, *rest = (
            nested.phrases_of(branch) if isinstance(branch, AllOf) and branch.operands else [nested.text_of(branch)]
        )
        rows.append(("OR" if at else "", first, *rows_and_rate(coverage)))
        rows += [("", f"  and {phrase}", "", "") for phrase in rest]
    yield Line(f"{subject_of(finding)} when", "title")
    yield parts_grid(rows + parts_left_out(rule, most_parts), unit_of(finding), finding, range(len(rule.branches)))


def _clause_reasons(rule: Cnf, table: Table) -> list[str]:
    texts = [f"clause {at}: {group_text(part, 'or')}" for at, part in enumerate(rule.parts, 1)]
    return [
        f"every clause holds; nearest to failing is {texts[at]}; held by: {held}" if held else f"failed {texts[at]}"
        for at, held in nearest_parts(rule.parts, table, blocking=True)
    ]


def _branch_reasons(rule: Nested, table: Table) -> list[str]:
    """A branch's operands stand in for a term's conditions."""
    texts = [f"term {at}: {nested.text_of(branch)}" for at, branch in enumerate(rule.branches, 1)]
    parts = [branch.operands if isinstance(branch, AllOf) else (branch,) for branch in rule.branches]
    return fired_or_nearest(texts, nearest_parts(parts, table, blocking=False))


class FormulaView(RuleView[Dnf | Cnf | Nested]):
    def parts(self, finding: Finding, rule: Dnf | Cnf | Nested, most_parts: int | None) -> Iterator[Block]:
        if isinstance(rule, Nested):
            return _nested_blocks(finding, rule, most_parts)
        return _formula_blocks(finding, rule, most_parts)

    def lines(self, rule: Dnf | Cnf | Nested, most_parts: int | None) -> list[str]:
        if isinstance(rule, Nested) or len(rule.parts) == 1:
            return [str(rule)]
        inner, outer = ("and", "or") if isinstance(rule, Dnf) else ("or", "and")
        shared, parts = _shared(rule)
        texts = [(group_text(part, inner), len(list(phrases(part, inner))) > 1) for part in parts[:most_parts]]
        first, *rest = (f"({text})" if is_long else text for text, is_long in texts)
        lines = [
            first,
            *(f"  {outer} {text}" for text in rest),
            *(f"  {row[1]}" for row in parts_left_out(rule, most_parts)),
        ]
        if not shared:
            return lines
        return [
            group_text(shared, inner),
            f"  {inner} ({lines[0]}",
            *(f"  {line}" for line in lines[1:-1]),
            f"  {lines[-1]})",
        ]

    def reasons(self, rule: Dnf | Cnf | Nested, table: Table) -> list[str]:
        if isinstance(rule, Dnf):
            return term_reasons(rule, table, "term")
        return _clause_reasons(rule, table) if isinstance(rule, Cnf) else _branch_reasons(rule, table)


VIEW = FormulaView()
