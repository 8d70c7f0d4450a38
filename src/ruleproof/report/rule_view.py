"""A rule laid out one condition a line, with the rows that each part covers."""

from collections.abc import Iterator

from ruleproof.model.findings import Coverage, Finding
from ruleproof.model.rules import Cnf, DecisionList, Halfspace, Lookup, Rule
from ruleproof.model.rules.conditions import name_text, phrases
from ruleproof.model.rules.formulas import group_text
from ruleproof.model.rules.halfspace import decimal_text
from ruleproof.report.blocks import Block, Grid, Line
from ruleproof.wording import counted, figure

_STACKED_LINES = 24  # a longer rule gets one part a line


def _covers(part: Coverage, positive: bool) -> str:
    wrong = part.rows - part.positives if positive else part.positives
    return f"{figure(part.rows)}{f' ({figure(wrong)} wrong)' * bool(wrong)}"


def rule_blocks(finding: Finding, rule: Rule, most_parts: int | None) -> Iterator[Block]:
    subject = f"{name_text(finding.target)} is {finding.positive}"
    if isinstance(rule, Lookup):
        yield Line(f"{subject} on the {counted(len(rule.rows), 'row')} memorised, and {finding.negative} on any other.")
        return
    if not rule.size[1]:
        yield Line(
            f"The rule is the constant {rule}: it {'always' if str(rule) == 'true' else 'never'} says "
            f"{finding.positive}."
        )
        return
    if isinstance(rule, Halfspace):
        yield Line(f"{subject} when these add up to {decimal_text(rule.bound)} or more", "title")
        weights = [
            ("+" * (item.weight > 0) + decimal_text(item.weight), "*", str(item.feature)) for item in rule.weights
        ]
        yield Grid(("", "", ""), weights, "rlw", ["rule"] * len(weights))
        yield Line(f"  rows accepted: {_covers(finding.coverage[0], True)}", "dim")
        return
    rows, clauses = [], isinstance(rule, Cnf)
    inner, outer = ("or", "and") if clauses else ("and", "or")
    stacked = sum(len(list(phrases(part, inner))) for part in rule.parts) <= _STACKED_LINES and rule.size[0] <= 6
    for at, (part, coverage) in enumerate(list(zip(rule.parts, finding.coverage, strict=False))[:most_parts]):
        if isinstance(rule, DecisionList):
            answer = rule.entries[at].positive
            text = f"{group_text(part, 'and')} then {finding.positive if answer else finding.negative}"
            rows.append(("else if" if at else "if", text, _covers(coverage, answer)))
            continue
        first, *rest = list(phrases(part, inner)) if stacked and part else [group_text(part, inner)]
        rows.append((outer.upper() if at else "", first, _covers(coverage, not clauses)))
        rows += [("", f"  {inner} {phrase}", "") for phrase in rest]
    if most_parts is not None and rule.size[0] > most_parts:
        rows.append(("", f"... and {rule.size[0] - most_parts:,} more; --save or --json has them all", ""))
    if isinstance(rule, DecisionList):
        left = finding.rows - sum(part.rows for part in finding.coverage)
        rows.append(("else", str(finding.positive if rule.default else finding.negative), figure(left)))
    yield Line(
        f"{name_text(finding.target)} is decided by the first line that applies"
        if isinstance(rule, DecisionList)
        else f"{subject} when",
        "title",
    )
    yield Grid(("", "", "rows ruled out" if clauses else "rows"), rows, "rwr", ["rule"] * len(rows), toned_column=1)
