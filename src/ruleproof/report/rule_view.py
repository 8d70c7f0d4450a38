"""A rule laid out one condition a line, with the rows that each part covers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import assert_never

from ruleproof.errors import listing
from ruleproof.model.findings import Confusion, Finding, LabelsOutcome, deciding
from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Lookup, Nested, Rule, Scorecard, Tree, nested
from ruleproof.model.rules.conditions import phrases
from ruleproof.model.rules.expressions import AllOf
from ruleproof.model.rules.formulas import group_text
from ruleproof.model.rules.halfspace import decimal_text
from ruleproof.model.rules.words import name_text
from ruleproof.report.blocks import Block, Grid, Line
from ruleproof.report.shares import Share, is_weighted, risks_of, shares_of
from ruleproof.wording import counted, figure, rate

# A longer rule gets one part a line.
_STACKED_LINES = 24
_STACKED_PARTS = 6
_LEAST_RISK = 0.001  # further out, a fitted curve says more than the rows do

_Row = tuple[str, str, str, str]


def _unsettled(finding: Finding) -> Share:
    """The rows that no part settles, of a rule whose parts never settle the same row."""
    whole, parts = Share(finding.rows, finding.positives), shares_of(finding)
    if is_weighted(finding) and (counts := finding.confusion) is not None:
        positives = counts.true_positives + counts.false_negatives
        whole = Share(positives + counts.false_positives + counts.true_negatives, positives)
    return Share(whole.rows - sum(part.rows for part in parts), whole.positives - sum(part.positives for part in parts))


def _unit(finding: Finding) -> str:
    return "weight" if is_weighted(finding) else "rows"


def _rows_and_rate(part: Share) -> tuple[str, str]:
    return figure(part.rows), rate(part.positives / part.rows) if part.rows else ""


def _subject(finding: Finding) -> str:
    return f"{name_text(finding.target)} = {finding.positive}"


def _left_out(rule: Rule, most_parts: int | None) -> list[_Row]:
    if most_parts is None or rule.size.terms <= most_parts:
        return []
    return [("", f"... and {rule.size.terms - most_parts:,} more; --save or --json has them all", "", "")]


def _grid(rows: list[_Row], counted_rows: str, finding: Finding) -> Grid:
    return Grid(
        ("", "", counted_rows, label_heading(finding.positive)), rows, "rwrr", ["rule"] * len(rows), toned_column=1
    )


def label_heading(label: object) -> str:
    """Over a column of its shares."""
    return f"share {label}"


def _formula_blocks(finding: Finding, rule: Dnf | Cnf, most_parts: int | None) -> Iterator[Block]:
    is_dnf = isinstance(rule, Dnf)
    inner, outer = ("and", "OR") if is_dnf else ("or", "AND")
    lines = sum(len(list(phrases(part, inner))) for part in rule.parts)
    stacked = lines <= _STACKED_LINES and rule.size.terms <= _STACKED_PARTS
    rows: list[_Row] = []
    shown, counted_rows = shares_of(finding), _unit(finding) if is_dnf else f"{_unit(finding)} ruled out"
    if not is_dnf and len(shown) == 1:  # a plain OR is read by the rows that it picks
        shown, counted_rows = [_unsettled(finding)], _unit(finding)
    for at, (part, coverage) in enumerate(zip(rule.parts[:most_parts], shown, strict=False)):
        first, *rest = list(phrases(part, inner)) if stacked and part else [group_text(part, inner)]
        rows.append((outer if at else "", first, *_rows_and_rate(coverage)))
        rows += [("", f"  {inner} {phrase}", "", "") for phrase in rest]
    yield Line(f"{_subject(finding)} when", "title")
    yield _grid(rows + _left_out(rule, most_parts), counted_rows, finding)


def _nested_blocks(finding: Finding, rule: Nested, most_parts: int | None) -> Iterator[Block]:
    rows: list[_Row] = []
    for at, (branch, coverage) in enumerate(zip(rule.branches[:most_parts], shares_of(finding), strict=False)):
        first, *rest = (
            nested.phrases_of(branch) if isinstance(branch, AllOf) and branch.operands else [nested.text_of(branch)]
        )
        rows.append(("OR" if at else "", first, *_rows_and_rate(coverage)))
        rows += [("", f"  and {phrase}", "", "") for phrase in rest]
    yield Line(f"{_subject(finding)} when", "title")
    yield _grid(rows + _left_out(rule, most_parts), _unit(finding), finding)


def _list_blocks(finding: Finding, rule: DecisionList, most_parts: int | None) -> Iterator[Block]:
    labels = {True: finding.positive, False: finding.negative}
    rows: list[_Row] = []
    for at, (entry, coverage) in enumerate(zip(rule.entries[:most_parts], shares_of(finding), strict=False)):
        text = f"{group_text(entry.term, 'and')} then {labels[entry.positive]}"
        rows.append(("else if" if at else "if", text, *_rows_and_rate(coverage)))
    rows += _left_out(rule, most_parts)
    rows.append(("else", str(labels[rule.default]), *_rows_and_rate(_unsettled(finding))))
    yield Line(f"{name_text(finding.target)} is decided by the first line that applies", "title")
    yield _grid(rows, _unit(finding), finding)


def _mirrored(rule: Halfspace) -> Halfspace | None:
    """If every weight is negative: the same without the signs, to be read as a sum that is at most its bound."""
    if any(item.weight > 0 for item in rule.weights):
        return None
    weights = tuple(replace(item, weight=item.weight.copy_abs()) for item in rule.weights)
    return replace(rule, weights=weights, bound=rule.bound.copy_negate() if rule.bound else rule.bound)


def _halfspace_blocks(finding: Finding, rule: Halfspace) -> Iterator[Block]:
    rule, side = (mirrored, "less") if (mirrored := _mirrored(rule)) else (rule, "more")
    rows = []
    for item in rule.weights:
        sign = "+" if item.weight > 0 else ""
        rows.append((sign + decimal_text(item.weight), "*", str(item.feature)))
    yield Line(f"{_subject(finding)} when these add up to {decimal_text(rule.bound)} or {side}", "title")
    yield Grid(("", "", ""), rows, "rlw", ["rule"] * len(rows))
    accepted, share = _rows_and_rate(shares_of(finding)[0])
    yield Line(
        f"  {_unit(finding)} accepted: {accepted}" + (f", of which {share} are {finding.positive}" if share else ""),
        "dim",
    )


def _tree_blocks(finding: Finding, rule: Tree, most_parts: int | None) -> Iterator[Block]:
    labels, shares, leaves = {True: finding.positive, False: finding.negative}, shares_of(finding), 0
    rows: list[_Row] = []
    for path, node in rule.walk():
        if leaves == most_parts:
            break
        branch = "  " * len(path) + ("yes: " if path[-1].holds else "no:  ") if path else ""
        if isinstance(node, bool):
            rows.append(("", f"{branch}{labels[node]}", *_rows_and_rate(shares[leaves])))
            leaves += 1
        else:
            rows.append(("", f"{branch}{node}?", "", ""))
    yield Line(f"{name_text(finding.target)} is decided by this tree", "title")
    yield _grid(rows + _left_out(rule, most_parts), _unit(finding), finding)


def _risk_text(risk: float) -> str:
    if risk < _LEAST_RISK:
        return f"< {rate(_LEAST_RISK)}"
    return f"> {rate(1 - _LEAST_RISK)}" if risk > 1 - _LEAST_RISK else rate(risk)


def _scorecard_blocks(finding: Finding, rule: Scorecard, most_parts: int | None) -> Iterator[Block]:
    rows = [(f"{award.points:+}", str(award.condition)) for award in rule.awards[:most_parts]]
    if len(rows) < len(rule.awards):
        rows.append(("", f"... and {len(rule.awards) - len(rows):,} more; --save or --json has them all"))
    yield Line(f"{_subject(finding)} when the points add up to {rule.needed} or more", "title")
    yield Grid(("points", "if"), rows, "rw", ["rule"] * len(rows))
    if risks := risks_of(finding):
        reachable = rule.sums_of_points
        lines = [
            (str(own.total), _risk_text(own.risk), *_rows_and_rate(Share(own.rows, own.positives)))
            for own in risks
            if own.total in reachable
        ]
        yield from (Line(), Grid(("total", "risk", _unit(finding), label_heading(finding.positive)), lines, "rrrr"))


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
        case Nested():
            yield from _nested_blocks(finding, rule, most_parts)
        case DecisionList():
            yield from _list_blocks(finding, rule, most_parts)
        case Halfspace():
            yield from _halfspace_blocks(finding, rule)
        case Tree():
            yield from _tree_blocks(finding, rule, most_parts)
        case Scorecard():
            yield from _scorecard_blocks(finding, rule, most_parts)
        case _:
            assert_never(rule)


def _rule_lines(rule: Rule, most_parts: int | None) -> list[str]:
    """One term or clause a line."""
    if isinstance(rule, Halfspace) and (mirrored := _mirrored(rule)):
        return [f"{mirrored.sum_text} <= {decimal_text(mirrored.bound)}"]
    if not isinstance(rule, Dnf | Cnf) or len(rule.parts) == 1:
        return [str(rule)]
    inner, outer = ("and", "or") if isinstance(rule, Dnf) else ("or", "and")
    texts = [(group_text(part, inner), len(list(phrases(part, inner))) > 1) for part in rule.parts[:most_parts]]
    first, *rest = (f"({text})" if is_long else text for text, is_long in texts)
    return [first, *(f"  {outer} {text}" for text in rest), *(f"  {row[1]}" for row in _left_out(rule, most_parts))]


def label_list_blocks(outcome: LabelsOutcome, most_parts: int | None) -> Iterator[Block]:
    """The rows are those that each line takes."""
    in_order = [outcome.labels[at] for at in outcome.order]
    lines = [(finding, _rule_lines(rule, most_parts)) for finding, rule in deciding(in_order)]
    rows: list[tuple[str, ...]] = []
    for finding, (first, *rest) in [*lines, (in_order[-1], [""])]:
        keyword = "else" if finding is in_order[-1] else "else if" if rows else "if"
        counts = finding.confusion or Confusion(0, 0, 0, 0)
        taken = figure(counts.true_positives + counts.false_positives)
        rows.append(
            (keyword, first, str(finding.positive), taken, "" if counts.precision is None else rate(counts.precision))
        )
        rows += [("", text, "", "", "") for text in rest]
    yield Line(f"{name_text(outcome.target)} is given by the first line that applies", "title")
    yield Grid(
        ("", "", "then", "weight" if outcome.label_weights else "rows", "right"),
        rows,
        "rwlrr",
        ["rule"] * len(rows),
        toned_column=1,
    )
    if never := [finding.positive for finding in in_order[:-1] if not finding.literals]:
        if outcome.is_typed:
            yield Line(f"  No line is for {listing(never)}.", "dim")
        else:
            why = "was worth its length" if in_order[0].max_conditions is None else "was kept within the limit"
            yield Line(f"  No rule that was found for {listing(never)} {why}.", "dim")
