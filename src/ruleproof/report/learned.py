"""The page that `learn` shows."""

import math
from collections.abc import Iterator

from ruleproof.guarantees.memorising import memorises
from ruleproof.guarantees.occam import OCCAM
from ruleproof.model.classes import Family, class_named
from ruleproof.model.evidence import Excerpt, Verdict
from ruleproof.model.findings import Finding, LabelsOutcome, Outcome
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import name_text
from ruleproof.report.blocks import Block, Grid, Line, Tone
from ruleproof.report.rule_view import rule_blocks
from ruleproof.selection.ladder import LADDER, Inference, implied
from ruleproof.wording import counted, figure, percent, plural

_TONES: dict[Verdict, Tone] = {Verdict.FOUND: "found", Verdict.NONE: "none", Verdict.UNKNOWN: "unknown"}


def _size(finding: Finding) -> str:
    rule_class = class_named(finding.rule_class)
    terms = finding.terms or 0
    literals = finding.literals or 0
    if rule_class.one_term:
        return counted(literals, rule_class.literal)
    if rule_class.family is Family.LOOKUP:
        return counted(terms, rule_class.part)
    return f"{counted(terms, rule_class.part)}, {counted(literals, rule_class.literal)}"


def _classes(classes: tuple[Finding, ...], chosen: str) -> Iterator[Block]:
    tried, rows, tones = {finding.rule_class: finding for finding in classes}, [], []
    verdicts = {name: finding.verdict for name, finding in tried.items()}
    skipped: dict[Inference, list[str]] = {}
    for name in dict.fromkeys([*LADDER, *tried]):
        if (finding := tried.get(name)) is not None:
            detail = _size(finding) if finding.verdict is Verdict.FOUND else "not settled in its share of the time"
            detail = f"{counted(len(finding.witness.rows), 'row')} conflict" if finding.witness else detail
            rows.append((name, finding.verdict.value, detail + "  <- shown below" * (name == chosen)))
            tones.append(_TONES[finding.verdict])
        elif known := implied(name, verdicts):
            skipped.setdefault(known, []).append(name)
    yield Grid(
        ("class", "within limit" if classes[0].max_errors else "exact fit", ""), rows, "llw", tones, toned_column=1
    )
    for (verdict, because), names in skipped.items():
        yield Line(
            f"  As {because} "
            f"{'fits, so do' if verdict is Verdict.FOUND else 'does not fit, nor do'}{'es' * (len(names) == 1)}"
            f" {', '.join(names)}.",
            "dim",
        )
    yield Line()


def _tradeoff(finding: Finding) -> Iterator[Block]:
    points = finding.tradeoff
    kept = [
        point for at, point in enumerate(points) if point.chosen or point.exact or at % math.ceil(len(points) / 5) == 0
    ]
    rows = [
        (
            figure(p.literals),
            p.rule_class + " (exact)" * p.exact,
            percent(p.training_error),
            percent(p.held_out_error),
            "<- chosen" * p.chosen,
        )
        for p in kept
    ]
    yield Line("Size against errors, learning from three quarters of the rows", "title")
    yield Grid(
        ("conditions", "class", "errors seen", "held out", ""),
        rows,
        "rlrrl",
        ["title" if p.chosen else "plain" for p in kept],
    )
    yield Line()


def _excerpt(excerpt: Excerpt, target: str, total: int, most: int) -> Iterator[Block]:
    shown = excerpt.rows[:most]
    rows = [(row.place + f" ({row.identifier})" * bool(row.identifier), row.label, *row.cells) for row in shown]
    yield Grid(("", target, *excerpt.columns), rows, "l" * (2 + len(excerpt.columns)), fixed=2)
    if total > len(shown):
        yield Line(f"  ... and {counted(total - len(shown), 'more row')}; --json lists their positions", "dim")


def _headline(finding: Finding) -> Line:
    name, rows = finding.rule_class, counted(finding.rows, "row")
    fit = (
        f"is within {counted(finding.max_errors, 'error')} on the {rows}"
        if finding.max_errors
        else f"fits all {rows}"
        if finding.rows > 1
        else "fits the row"
    )
    why = "Interrupted" if finding.interrupted else "Time ran out"
    text = {
        Verdict.FOUND: f"This {name} {fit}.",
        Verdict.NONE: f"No {name} {fit}.",
        Verdict.UNKNOWN: f"{why} before it was settled whether some {name} {fit}.",
    }
    return Line(text[finding.verdict], _TONES[finding.verdict], finding.verdict.value.upper())


def _as_rounded(finding: Finding) -> str:
    return ", under the rounded weights" if finding.rounding else ""


def _standing(finding: Finding) -> str:
    bounds, rule_class = finding.lower_bounds, class_named(finding.rule_class)
    if (bounds.terms, bounds.literals) == (finding.terms, finding.literals):
        rivals = f" with so few errors{_as_rounded(finding)}" if finding.errors or finding.max_errors else ""
        return f"{_size(finding)}: proved the simplest {finding.rule_class}{rivals}."
    if finding.prefer != "simplest" or (finding.errors and (bounds.literals or 0) <= 1 and (bounds.terms or 0) <= 1):
        return f"{_size(finding)}."
    if bounds.terms != finding.terms:
        return f"{_size(finding)}; at least {counted(bounds.terms or 0, rule_class.part)} needed."
    fewest = "" if rule_class.one_term else f"the fewest {plural(rule_class.part)}, and "
    return f"{_size(finding)}: {fewest}at least {counted(bounds.literals or 0, rule_class.literal)} needed."


def _errors(finding: Finding, weighted: bool) -> Iterator[Block]:
    errors, least = finding.errors or 0, finding.lower_bounds.errors
    text = counted(errors, "weighted error" if weighted or finding.balanced else "error")
    if finding.exceptions:
        text += f" ({percent(finding.exceptions.count / finding.rows)} of rows)"
    text += (
        f": the fewest errors of any {finding.rule_class}{_as_rounded(finding)}."
        if errors == least
        else f"; at least {figure(least)} for any {finding.rule_class}."
        if least
        else "."
    )
    shares = [
        f"{name} {percent(share)}"
        for name, share in (("precision", finding.precision), ("recall", finding.recall))
        if share is not None
    ]
    yield Line(f"{text} {', '.join(shares).capitalize()}{'.' * bool(shares)}")
    if finding.rounding:
        yield Line(
            "The weights were rounded, and errors and bounds speak of the rounded ones. "
            f"That moves any rule's errors by at most {figure(finding.rounding)}."
        )
    if finding.forced_errors:
        yield Line(
            f"Equal rows with different labels force {counted(finding.forced_errors, 'error')} on any rule at all."
        )


def _trust(finding: Finding, rule: Rule, weighted: bool) -> Iterator[Block]:
    if guarantee := finding.guarantee:
        bound = (
            math.ceil(guarantee.error_at_most * 1000) / 1000
            if guarantee.error_at_most >= 0.001
            else guarantee.error_at_most
        )
        shown = percent(bound) if bound >= 0.001 else f"{100 * bound:.4g}%"
        how = "Occam bound" if guarantee.method == OCCAM else f"{guarantee.rows:,} held-out rows"
        yield Line(
            f"With {100 * guarantee.confidence:g}% confidence, the error on new rows from the same source is "
            f"at most {shown} ({how}; assumes independent rows from one distribution)."
        )
    else:
        why = "weighted rows are not independent draws" if weighted else "too few rows for this length and accuracy"
        yield Line(f"No guarantee for new rows: {why}.")
    if not finding.errors and memorises(rule, finding.rows, finding.positives):
        yield Line(
            "This rule is nearly as long as its data. It memorises the rows and may predict nothing.",
            "warning",
            "Warning:",
        )


def _choice(finding: Finding) -> Iterator[Block]:
    exact = [
        other
        for other in finding.classes or ()
        if other.verdict is Verdict.FOUND and other.rule_class != finding.rule_class
    ]
    if finding.errors and not finding.max_errors:
        text = "This is an approximate rule, chosen to predict well."
        if exact:
            shortest = min(exact, key=lambda other: other.literals or 0)
            text += (
                f" An exact {shortest.rule_class} exists ({_size(shortest)}) but shows no sign of predicting "
                f"better; --class {shortest.rule_class} prints it."
            )
        yield Line(text)
    elif finding.tradeoff:
        own = min((point.held_out_error for point in finding.tradeoff if point.chosen), default=0.0)
        if any(point.held_out_error < own for point in finding.tradeoff):
            yield Line("This is an exact rule. An approximate one did better on held-out rows, as the table shows.")
        else:
            yield Line("This is an exact rule, and on held-out rows no approximate one did better.")


def finding_blocks(finding: Finding, weighted: bool, whole: bool, ladder: bool = True) -> Iterator[Block]:
    if finding.classes and ladder:
        yield from _classes(finding.classes, finding.rule_class)
    if finding.tradeoff and ladder:
        yield from _tradeoff(finding)
    yield _headline(finding)
    if (witness := finding.witness) and witness.excerpt and (whole or not finding.classes or finding.rule is None):
        size = (
            f"Drop any one and {'that no longer holds' if finding.max_errors else 'a rule fits the rest'}."
            if witness.irreducible
            else "This set was not shown to be minimal."
        )
        yield from (
            Line(),
            *_excerpt(witness.excerpt, finding.target, len(witness.rows), 40 if whole else 16),
            Line(),
            Line(f"{witness.reason} {size}"),
        )
    if finding.rule is not None:
        yield from (
            Line(),
            *rule_blocks(finding, finding.rule, None if whole else 30),
            Line(),
            Line(_standing(finding)),
        )
        if finding.errors:
            yield from _errors(finding, weighted)
        if finding.classes:
            yield from _choice(finding)
        yield from _trust(finding, finding.rule, weighted)
    elif (
        (rule_class := class_named(finding.rule_class)).family is Family.DNF
        and rule_class.max_terms
        and not finding.max_errors
    ):
        other = f"{rule_class.max_terms}-{'dnf' if rule_class.dual else 'cnf'}"
        yield Line(
            f"Every {rule_class.name} can be written as a {other}, a larger class that is quick to decide: "
            f"try --class {other}.",
            "dim",
        )
    yield from (Line(remark) for remark in finding.remarks)
    if finding.exceptions and finding.exceptions.excerpt:
        yield from (Line(), Line("Rows that the rule gets wrong; check their labels", "title"))
        yield from _excerpt(
            finding.exceptions.excerpt,
            finding.target,
            finding.exceptions.count,
            40 if whole else 5 if finding.classes else 20,
        )


def outcome_blocks(outcome: Outcome | LabelsOutcome, whole: bool = False) -> list[Block]:
    """`whole` leaves nothing out for the sake of a screen."""
    weighted, target = outcome.schema.weight is not None, name_text(outcome.target)
    size = f"{counted(outcome.rows, 'row')}, {counted(len(outcome.schema.columns), 'column')}"
    if isinstance(outcome, Outcome):
        sides = (
            f"{outcome.positive} ({figure(outcome.positives)}) against {outcome.negative} "
            f"({figure(outcome.rows - outcome.positives)})"
        )
        return [
            Line(f"Target {target}: positive label {sides}; {size}.", "dim"),
            Line(),
            *finding_blocks(outcome, weighted, whole),
        ]
    blocks: list[Block] = [Line(f"Target {target}: one rule for each of {len(outcome.labels)} labels; {size}.", "dim")]
    for finding in outcome.labels:
        blocks += [Line(), Line(f"{target} = {finding.positive} ({counted(finding.positives, 'row')})", "title")]
        blocks += finding_blocks(finding, weighted, whole, ladder=whole)
    order = ", ".join(str(outcome.labels[at].positive) for at in outcome.order)
    fallback = outcome.labels[outcome.fallback].positive
    return [
        *blocks,
        Line(),
        Line(
            f"Together: {counted(outcome.errors, 'error')}. Where several rules fire, the first of {order} "
            f"wins; where none does, {fallback}.",
            "title",
        ),
    ]
