"""What backs an answer: the verdict, the witness, the bounds, and under `auto` the rivals."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from ruleproof.model.classes import Restrictions, RuleClass
from ruleproof.model.evidence import Excerpt, Verdict
from ruleproof.model.findings import Finding, LabelsOutcome
from ruleproof.model.row_sets import Among, Rows
from ruleproof.report.merits import size_text
from ruleproof.selection.ladder import LADDER, Inference, implied
from ruleproof.views.blocks import Block, Grid, Heading, Line, Tone
from ruleproof.views.shares import is_weighted
from ruleproof.wording import counted, errors_text, figure, plural, rate

_TONES: dict[Verdict, Tone] = {Verdict.FOUND: "found", Verdict.NONE: "none", Verdict.UNKNOWN: "unknown"}
_PLAIN_NAMES = {
    "conjunction": "AND of conditions",
    "disjunction": "OR of conditions",
    "halfspace": "weighted sum",
    "monotone-conjunction": "AND of flags that are set",
    "monotone-disjunction": "OR of flags that are set",
    "homogeneous-halfspace": "weighted sum with no constant",
    "box": "AND of ranges",
    "lookup": "table of combinations",
}
_SIZES_ON_SCREEN = 6
_RULE_WIDTH = 48
_TELLING_BOUND = 0.25  # a lower bound below this share of the value says nothing of use
# Exceptions may be slips in the labels if they are at most
_SUSPECT_SHARE = 0.05  # this share of the rows,
_SUSPECT_ROWS = 3  # or so many,
_SUSPECT_OF_CONSTANT = 0.25  # and this share of a constant's errors


def verdict_text(finding: Finding, *, technical: bool = True) -> str:
    rule_class = finding.asked_class if technical else in_plain_words(finding.asked_class)
    name, rows = rule_class.described if finding.has_class else "rule", counted(finding.rows, "row")
    if finding.max_errors:
        fit = f"is within {counted(finding.max_errors, 'error')} on the {rows}"
    elif is_weighted(finding):
        fit = "fits every row whose weight is above 0"
    else:
        fit = f"fits all {rows}" if finding.rows > 1 else "fits the row"
    if finding.untried and finding.verdict is Verdict.UNKNOWN:
        return f"There are too many conditions to try them all, so it is not settled whether some {name} {fit}."
    why = "Time ran out" if finding.cut_short else "The search gave up"
    if finding.interrupted:
        why = "Interrupted"
    return {
        Verdict.FOUND: f"This {name} {fit}.",
        Verdict.NONE: f"No {name} {fit}.",
        Verdict.UNKNOWN: f"{why} before it was settled whether some {name} {fit}.",
    }[finding.verdict]


def headline(finding: Finding, *, technical: bool = True) -> Line:
    return Line(verdict_text(finding, technical=technical), _TONES[finding.verdict], finding.verdict.value.upper())


def excerpt_blocks(excerpt: Excerpt, target: str, total: int, most: int, more: str, of: Rows) -> Iterator[Block]:
    shown = excerpt.rows[:most]
    if excerpt.has_cells:
        places = [f"{row.place} ({row.identifier})" if row.identifier else row.place for row in shown]
        rows = [(place, row.label or "", *row.cells) for place, row in zip(places, shown, strict=True)]
        yield Grid(("", target, *excerpt.columns), rows, "l" * (2 + len(excerpt.columns)), fixed=2)
    else:
        yield Line(f"  {', '.join(row.place for row in shown)}")
    if total > len(shown):
        yield Line(f"  ... and {counted(total - len(shown), 'more row')}; {more}", "dim", rows=of)
    if not excerpt.has_cells:
        yield Line("  Their cells are left out, so that this can be shared; --show-rows puts them on a page.", "dim")


def witness_rows(finding: Finding) -> Rows:
    return Rows.of(Among.WITNESS, finding.positive)


def witness_blocks(finding: Finding, most_rows: int) -> Iterator[Block]:
    if (witness := finding.witness) is None or witness.excerpt is None:
        return
    size = "This set was not shown to be minimal."
    if witness.irreducible:
        which = {1: "That row is enough", 2: "Both rows are needed"}.get(
            len(witness.rows), "All of these rows are needed"
        )
        size = f"{which} to show this. There may be other conflicts."
    yield Line()
    yield from excerpt_blocks(
        witness.excerpt,
        finding.target,
        len(witness.rows),
        most_rows,
        "--json lists their positions",
        witness_rows(finding),
    )
    yield from (Line(), Line(f"{witness.reason} {size}", rows=witness_rows(finding)))


def stand_in_hint(finding: Finding) -> Iterator[Block]:
    rule_class = finding.asked_class
    if (
        rule_class.family.name == "dnf"
        and rule_class.max_terms
        and not finding.max_errors
        and rule_class.max_literals is None
    ):
        other = f"{rule_class.max_terms}-{'dnf' if rule_class.dual else 'cnf'}"
        text = f"Every {rule_class.name} can be written as a {other}, a larger class that is quick to decide"
        yield Line(f"{text}: try --class {other}.", "dim")


def _as_rounded(finding: Finding) -> str:
    return ", under the rounded weights" if finding.rounding else ""


def _is_telling(bound: float | None, value: float | None) -> bool:
    return bound is not None and value is not None and bound > 1 and bound >= _TELLING_BOUND * value


def in_plain_words(rule_class: RuleClass) -> RuleClass:
    """The same class, under a name that needs no manual."""
    name = _PLAIN_NAMES.get(rule_class.name, rule_class.name)
    if rule_class.family.name == "dnf":
        limit = "" if rule_class.max_terms is None else f"at most {rule_class.max_terms} "
        width = "" if rule_class.max_width is None else f" of at most {rule_class.max_width} conditions"
        name = f"AND of {limit}ORs{width}" if rule_class.dual else f"OR of {limit}ANDs{width}"
    elif rule_class.family.name == "list":
        name = f"if / else-if list with at most {counted(rule_class.max_width or 0, 'condition')} a line"
    elif rule_class.max_depth is not None:
        name = f"tree of depth {rule_class.max_depth}"
    return replace(rule_class, name=name)


def size_line(finding: Finding, rule_class: RuleClass) -> Line:
    bounds, size = finding.lower_bounds, size_text(finding)
    rivals = f" with so few errors{_as_rounded(finding)}" if finding.errors or finding.max_errors else ""
    if (bounds.terms, bounds.literals) == (finding.terms, finding.literals):
        return Line(f"{size}: proved the simplest {rule_class.described}{rivals}.")
    if bounds.terms != finding.terms:
        is_telling = _is_telling(bounds.terms, finding.terms)
        needed = f"at least {counted(bounds.terms or 0, rule_class.part)} needed{rivals}"
        return Line(f"{size}; {needed}." if is_telling else f"{size}.")
    proved = [] if rule_class.one_term or finding.terms == 1 else [f"the fewest {plural(rule_class.part)}"]
    if _is_telling(bounds.literals, finding.literals):
        proved.append(f"at least {counted(bounds.literals or 0, rule_class.literal)} needed")
    return Line(f"{size}: {', and '.join(proved)}{rivals}." if proved else f"{size}.")


def is_proved(finding: Finding) -> bool:
    """Whether no rule of its class errs less, and none that errs as little is smaller."""
    bounds = finding.lower_bounds
    errs_least = finding.verdict is Verdict.FOUND or finding.errors == bounds.errors
    return errs_least and (bounds.terms, bounds.literals) == (finding.terms, finding.literals)


def error_lines(finding: Finding, rule_class: RuleClass, *, weighted: bool) -> Iterator[Block]:
    errors, least, name = finding.errors or 0, finding.lower_bounds.errors, rule_class.described
    has_costs = weighted or finding.balanced or finding.miss_cost is not None
    text = errors_text(errors, weighted=has_costs)
    if errors == least:
        yield Line(f"{text}: the fewest errors of any {name}{_as_rounded(finding)}.")
    elif _is_telling(least, errors) and least > finding.forced_errors:
        yield Line(f"{text}; at least {figure(least)} for any {name}.")
    if finding.rounding:
        yield Line(
            "The weights were rounded, and errors and bounds speak of the rounded ones. "
            f"That moves any rule's errors by at most {figure(finding.rounding)}."
        )
    if finding.forced_errors >= _TELLING_BOUND * errors:
        yield Line(
            "Some rows differ in label but in nothing that these rules can test, which forces "
            f"{errors_text(finding.forced_errors, weighted=has_costs)}."
        )


def exact_rival_lines(finding: Finding, *, technical: bool) -> Iterator[Block]:
    exact = [other for other in finding.classes or () if other.verdict is Verdict.FOUND]
    if exact and finding.errors and not finding.max_errors:
        shortest = min(exact, key=lambda other: other.literals or 0)
        size = size_text(shortest) if technical else counted(shortest.literals or 0, "condition")
        what = shortest.rule_class if technical else "rule"
        way = f"--class {shortest.rule_class} gives one" if technical else "--verbose names its class"
        yield Line(
            f"An exact {what} exists, but the one found ({size}) is so long that it more likely "
            f"memorises the rows than explains them; {way}."
        )


def exception_blocks(outcome: Finding | LabelsOutcome, most: int, *, whole: bool) -> Iterator[Block]:
    """On a screen, only where they are few enough to look through."""
    exceptions, target = outcome.exceptions, outcome.target
    if exceptions is None or exceptions.excerpt is None or not outcome.literals:
        return
    counts = (
        outcome.schema.counts
        if isinstance(outcome, LabelsOutcome)
        else (outcome.positives, outcome.rows - outcome.positives)
    )
    errors_of_a_constant = outcome.rows - max(counts)
    are_few = exceptions.count <= max(_SUSPECT_SHARE * outcome.rows, _SUSPECT_ROWS)
    are_suspect = are_few and exceptions.count <= _SUSPECT_OF_CONSTANT * errors_of_a_constant
    more = "--exceptions OUT.csv writes them all"
    if are_suspect or whole or exceptions.count <= most:
        yield Heading("Rows that the rule gets wrong" + ("; check their labels" if are_suspect else ""))
        yield from excerpt_blocks(exceptions.excerpt, target, exceptions.count, most, more, Rows(Among.WRONG))
    else:
        yield Line(f"--exceptions OUT.csv writes the {counted(exceptions.count, 'row')} that it gets wrong.", "dim")


def tradeoff_blocks(finding: Finding, *, whole: bool) -> Iterator[Block]:
    points = finding.tradeoff
    if len(points) < 2:
        return
    step = 1 if whole else math.ceil(len(points) / _SIZES_ON_SCREEN)
    kept = [point for at, point in enumerate(points) if point.chosen or at % step == 0 or point is points[-1]]
    constants = {"true": f"always {finding.positive}", "false": f"always {finding.negative}"}
    rows = [
        (
            figure(point.literals),
            rate(point.training_error) if point.errors is None else figure(point.errors),
            "" if point.held_out_error is None else rate(point.held_out_error),
            "<- chosen" if point.chosen else constants.get(text := str(point.rule or point.rule_class), text),
        )
        for point in kept
    ]
    yield Heading("Size against errors; --max-conditions N gives the rule of that size")
    tones: list[Tone] = ["title" if point.chosen else "plain" for point in kept]
    if not whole:
        rows = [(*row[:-1], textwrap.shorten(row[-1], _RULE_WIDTH, placeholder=" ...")) for row in rows]
    yield Grid(
        ("conditions", "errors", "" if points[0].held_out_error is None else "held out", "rule"), rows, "rrrw", tones
    )


def class_blocks(finding: Finding) -> Iterator[Block]:
    if not finding.classes:
        return
    tried, rows, tones = {of_class.rule_class: of_class for of_class in finding.classes}, [], list[Tone]()
    verdicts = {name: of_class.verdict for name, of_class in tried.items()}
    skipped: dict[Inference, list[str]] = {}
    for name in dict.fromkeys([*LADDER, *tried]):
        if (of_class := tried.get(name)) is not None:
            detail = size_text(of_class) if of_class.verdict is Verdict.FOUND else "not settled"
            detail = f"{counted(len(of_class.witness.rows), 'row')} conflict" if of_class.witness else detail
            rows.append(
                (
                    name,
                    of_class.verdict.value,
                    detail + ("  <- the rule above" if of_class.asked_class == finding.asked_class else ""),
                )
            )
            tones.append("found" if of_class.verdict is Verdict.FOUND else "plain")
        elif finding.restrictions == Restrictions() and (known := implied(name, verdicts)):
            skipped.setdefault(known, []).append(name)
    are_basic = finding.classes[0].conditions == "basic"
    question = "Which classes are within the limit" if finding.max_errors else "Which classes fit every row"
    yield Heading(question + (", with basic conditions alone" if are_basic and finding.conditions == "rich" else ""))
    yield Grid(("", "", ""), rows, "llw", tones, toned_column=1)
    for (verdict, because), names in skipped.items():
        verb = "does" if len(names) == 1 else "do"
        link = f"fits, so {verb}" if verdict is Verdict.FOUND else f"does not fit, nor {verb}"
        yield Line(f"  As {because} {link} {', '.join(names)}.", "dim")
