"""A rule laid out one condition a line, with the rows that each part covers."""

from collections.abc import Iterator
from typing import assert_never

from ruleproof.model.findings import Coverage, Finding
from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Lookup, Rule
from ruleproof.model.rules.conditions import name_text, phrases
from ruleproof.model.rules.formulas import group_text
from ruleproof.model.rules.halfspace import decimal_text
from ruleproof.report.blocks import Block, Grid, Line
from ruleproof.wording import counted, figure

# A longer rule gets one part a line.
_STACKED_LINES = 24
_STACKED_PARTS = 6

_Row = tuple[str, str, str]


def _covers(part: Coverage, *, answer: bool) -> str:
    wrong = part.rows - part.positives if answer else part.positives
    return f"{figure(part.rows)} ({figure(wrong)} wrong)" if wrong else figure(part.rows)


def _subject(finding: Finding) -> str:
    return f"{name_text(finding.target)} is {finding.positive}"


def _left_out(rule: Rule, most_parts: int | None) -> list[_Row]:
    if most_parts is None or rule.size.terms <= most_parts:
        return []
    return [("", f"... and {rule.size.terms - most_parts:,} more; --save or --json has them all", "")]


def _grid(rows: list[_Row], counted_rows: str) -> Grid:
    return Grid(("", "", counted_rows), rows, "rwr", ["rule"] * len(rows), toned_column=1)


def _formula_blocks(finding: Finding, rule: Dnf | Cnf, most_parts: int | None) -> Iterator[Block]:
    is_dnf = isinstance(rule, Dnf)
    inner, outer = ("and", "OR") if is_dnf else ("or", "AND")
    lines = sum(len(list(phrases(part, inner))) for part in rule.parts)
    stacked = lines <= _STACKED_LINES and rule.size.terms <= _STACKED_PARTS
    rows: list[_Row] = []
    for at, (part, coverage) in enumerate(zip(rule.parts[:most_parts], finding.coverage, strict=False)):
        first, *rest = list(phrases(part, inner)) if stacked and part else [group_text(part, inner)]
        rows.append((outer if at else "", first, _covers(coverage, answer=is_dnf)))
        rows += [("", f"  {inner} {phrase}", "") for phrase in rest]
    yield Line(f"{_subject(finding)} when", "title")
    yield _grid(rows + _left_out(rule, most_parts), "rows" if is_dnf else "rows ruled out")


def _list_blocks(finding: Finding, rule: DecisionList, most_parts: int | None) -> Iterator[Block]:
    labels = {True: finding.positive, False: finding.negative}
    rows: list[_Row] = []
    for at, (entry, coverage) in enumerate(zip(rule.entries[:most_parts], finding.coverage, strict=False)):
        text = f"{group_text(entry.term, 'and')} then {labels[entry.positive]}"
        rows.append(("else if" if at else "if", text, _covers(coverage, answer=entry.positive)))
    rows += _left_out(rule, most_parts)
    undecided = finding.rows - sum(part.rows for part in finding.coverage)
    rows.append(("else", str(labels[rule.default]), figure(undecided)))
    yield Line(f"{name_text(finding.target)} is decided by the first line that applies", "title")
    yield _grid(rows, "rows")


def _halfspace_blocks(finding: Finding, rule: Halfspace) -> Iterator[Block]:
    rows: list[_Row] = []
    for item in rule.weights:
        sign = "+" if item.weight > 0 else ""
        rows.append((sign + decimal_text(item.weight), "*", str(item.feature)))
    yield Line(f"{_subject(finding)} when these add up to {decimal_text(rule.bound)} or more", "title")
    yield Grid(("", "", ""), rows, "rlw", ["rule"] * len(rows))
    yield Line(f"  rows accepted: {_covers(finding.coverage[0], answer=True)}", "dim")


def rule_blocks(finding: Finding, rule: Rule, most_parts: int | None) -> Iterator[Block]:
    match rule:
        case Lookup():
            memorised = counted(len(rule.rows), "row")
            yield Line(f"{_subject(finding)} on the {memorised} memorised, and {finding.negative} on any other.")
        case _ if not rule.size.literals:
            how_often = "always" if str(rule) == "true" else "never"
            yield Line(f"The rule is the constant {rule}: it {how_often} says {finding.positive}.")
        case Dnf() | Cnf():
            yield from _formula_blocks(finding, rule, most_parts)
        case DecisionList():
            yield from _list_blocks(finding, rule, most_parts)
        case Halfspace():
            yield from _halfspace_blocks(finding, rule)
        case _:
            assert_never(rule)
