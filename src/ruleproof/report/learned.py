"""The page that `learn` shows: the rule, how well it does and how far to trust it, and then the evidence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Finding, LabelsOutcome, Outcome, findings_in
from ruleproof.model.rules import Rule
from ruleproof.model.rules.words import name_text
from ruleproof.report import evidence, merits, risks
from ruleproof.report.evidence import in_plain_words
from ruleproof.report.parts import added_blocks, part_blocks, step_blocks
from ruleproof.report.remarks import PAST
from ruleproof.report.review import review_blocks
from ruleproof.report.trust import guarantee_line, relation_lines
from ruleproof.table.schema import Relations
from ruleproof.views.blocks import Block, Grid, Heading, Line, Picture
from ruleproof.views.joint import joint_blocks
from ruleproof.views.rules import label_list_blocks, rule_blocks
from ruleproof.wording import counted, figure

_PARTS_ON_SCREEN = 30
_PARTS_OF_A_LINE_ON_SCREEN = 12
_ROWS_ON_PAGE = 40
_SAMPLE_ROWS_ON_PAGE = 12
_WITNESS_ROWS_ON_SCREEN = 16
_EXCEPTIONS_ON_SCREEN = 10
_JOINT_NAMES = {"tree": "tree", "points": "scorecard"}


@dataclass(frozen=True)
class _Layout:
    weighted: bool
    relations: Relations
    whole: bool  # a page, which leaves nothing out for the sake of a screen
    alone: bool = True  # and not one label's part of it
    technical: bool = True  # it names classes and methods, and lists the classes tried
    risks: tuple[Block, ...] = ()  # of the risk model
    leads_with_risks: bool = False

    @property
    def witness_rows(self) -> int:
        return _ROWS_ON_PAGE if self.whole else _WITNESS_ROWS_ON_SCREEN

    @property
    def exception_rows(self) -> int:
        return _SAMPLE_ROWS_ON_PAGE if self.whole else _EXCEPTIONS_ON_SCREEN


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def _no_pattern(fallback: object, most_conditions: int | None) -> Line:
    if most_conditions == 0:
        return Line(f"With no conditions allowed, the best is always to say {fallback}.", "title")
    rules = "rules" if most_conditions is None else f"rules of at most {counted(most_conditions, 'condition')}"
    text = (
        f"No pattern was found. Of the {rules} that the search tried, none beats always saying {fallback} by enough "
        "to pay for its length."
    )
    return Line(text, "title")


def _only_a_constant(fallback: object, max_share: float | None) -> Line:
    advice = "give --max-share" if max_share is None else "raise --max-share"
    return Line(f"As a yes or no, the rule always says {fallback}. To flag the riskiest rows, {advice}.", "title")


def _nothing_yet(fallback: object, *, interrupted: bool) -> Line:
    why = "The search was interrupted" if interrupted else "Time ran out"
    text = f"{why} before a rule was found to replace always saying {fallback}."
    return Line(f"{text} There may still be one; raise --time-limit.", "unknown", "UNKNOWN")


def _rule_or_its_absence(finding: Finding, rule: Rule, layout: _Layout) -> Iterator[Block]:
    constant = finding.positive if str(rule) == "true" else finding.negative
    if layout.leads_with_risks and layout.alone:
        yield from (*layout.risks, Line(), _only_a_constant(constant, finding.max_share))
    elif finding.no_pattern:
        yield _no_pattern(constant, finding.max_conditions)
    elif finding.offers_nothing:
        yield _nothing_yet(constant, interrupted=finding.interrupted)
    else:
        yield from rule_blocks(finding, rule, None if layout.whole else _PARTS_ON_SCREEN)


def _answer(finding: Finding, rule: Rule, layout: _Layout) -> Iterator[Block]:
    yield from _rule_or_its_absence(finding, rule, layout)
    yield Line()
    if finding.verdict is Verdict.FOUND:
        yield evidence.headline(finding)
    if finding.confusion is not None and not (layout.whole and layout.alone):  # a page's summary says it
        yield Line(_sentence(merits.accuracy_text(finding, finding.confusion, weighted=layout.weighted)))
    if finding.errors:
        yield from merits.precision_lines(finding, weighted=layout.weighted)
    if not finding.offers_nothing and (layout.alone or not finding.is_typed):
        yield from merits.trust_lines(finding, layout.relations, weighted=layout.weighted, technical=layout.technical)


def _proofs(finding: Finding, layout: _Layout) -> Iterator[Block]:
    if not finding.has_class:
        return
    rule_class = finding.asked_class if layout.technical or not finding.classes else in_plain_words(finding.asked_class)
    if finding.literals:
        yield evidence.size_line(finding, rule_class)
    if finding.untried and (finding.classes or finding.verdict is not Verdict.UNKNOWN):
        yield Line("Only the most promising conditions were tried, so no minimum is claimed.")
    if finding.errors:
        yield from evidence.error_lines(finding, rule_class, weighted=layout.weighted)
        yield from evidence.exact_rival_lines(finding, technical=layout.technical)
    if finding.verdict is not Verdict.FOUND and not finding.classes:
        yield Line(evidence.verdict_text(finding))
    if layout.whole or not finding.classes:
        if finding.classes and finding.witness:
            yield Line(evidence.verdict_text(finding))
        yield from evidence.witness_blocks(finding, layout.witness_rows)


def _without_rule(finding: Finding, layout: _Layout) -> Iterator[Block]:
    yield evidence.headline(finding)
    yield from evidence.witness_blocks(finding, layout.witness_rows)
    yield from evidence.stand_in_hint(finding)
    yield from map(Line, finding.remarks)
    yield from evidence.class_blocks(finding)
    if layout.alone:
        yield Picture("overview")


def _finding_blocks(finding: Finding, layout: _Layout) -> Iterator[Block]:
    if finding.rule is None and finding.is_typed:
        yield Line("No line gives this label.")
        return
    if finding.rule is None:
        yield from _without_rule(finding, layout)
        return
    is_page = layout.whole and layout.alone
    yield from _answer(finding, finding.rule, layout)
    yield from map(Line, finding.remarks)
    if layout.alone and not finding.offers_nothing:
        yield from merits.segments_hint(finding)
        cut_short = finding.cut_short and not finding.no_pattern and not evidence.is_proved(finding)
        yield from merits.search_lines(
            finding.rows, finding.sampled, cut_short=cut_short, interrupted=finding.interrupted
        )
    if is_page and finding.confusion is not None:
        yield from (Heading("How it fares"), merits.confusion_grid(finding, finding.confusion), Line())
    if layout.alone:
        yield from (Picture("tree"), Picture("columns"))
        yield from () if layout.leads_with_risks else layout.risks
    if proofs := list(_proofs(finding, layout)):
        yield from (Heading("Evidence") if is_page else Line(), *proofs)
    if layout.alone:
        yield from (*added_blocks(finding.added, finding.positive), *part_blocks(finding.parts, finding.positive))
        yield from review_blocks(finding, weighted=layout.weighted or finding.balanced or finding.miss_cost is not None)
        yield from evidence.exception_blocks(finding, layout.exception_rows, whole=layout.whole)
        yield from evidence.tradeoff_blocks(finding, whole=layout.whole)
        yield Picture("overview")
        if layout.technical:
            yield from evidence.class_blocks(finding)


def _first_lines(text: str, relations: Relations) -> Iterator[Block]:
    yield Line(text, "dim")
    yield from relation_lines(relations.group, relations.time_name, has_copies=relations.has_copies)
    yield Line()


def _one_label(outcome: Outcome, layout: _Layout, size: str) -> Iterator[Block]:
    if layout.whole and outcome.confusion is not None and outcome.literals:
        accuracy = merits.accuracy_text(outcome, outcome.confusion, weighted=layout.weighted)
        length = counted(outcome.literals, outcome.asked_class.literal)
        yield Line(f"A rule of {length} predicts {outcome.target} = {outcome.positive}. It is {accuracy}", "summary")
    negatives = figure(outcome.rows - outcome.positives)
    sides = f"{outcome.positive} ({figure(outcome.positives)}) against {outcome.negative} ({negatives})"
    yield from _first_lines(f"Target {name_text(outcome.target)}: positive label {sides}; {size}.", layout.relations)
    yield from step_blocks(outcome.steps)
    yield from _finding_blocks(outcome, layout)


def _joint_guarantee(outcome: LabelsOutcome, layout: _Layout) -> Line:
    return guarantee_line(
        outcome.guarantee, outcome.withheld, layout.relations, weighted=layout.weighted, technical=layout.technical
    )


def _list_answer(outcome: LabelsOutcome, layout: _Layout, *, interrupted: bool) -> Iterator[Block]:
    fallback = outcome.labels[outcome.fallback]
    if layout.leads_with_risks:
        yield from (
            *layout.risks,
            Line(),
            Line(f"No rule was found to beat always saying {fallback.positive}.", "title"),
        )
    elif outcome.offers_nothing:
        yield _nothing_yet(fallback.positive, interrupted=interrupted)
    elif outcome.joint is not None:
        yield from joint_blocks(outcome, outcome.joint, None if layout.whole else _PARTS_ON_SCREEN)
    elif not outcome.literals and not outcome.is_typed:
        yield _no_pattern(fallback.positive, fallback.max_conditions)
    else:
        yield from label_list_blocks(outcome, None if layout.whole else _PARTS_OF_A_LINE_ON_SCREEN)
    yield Line()
    if not layout.whole:
        yield Line(f"{counted(outcome.literals, 'condition')}, {merits.labels_accuracy_text(outcome)}")
    if not outcome.errors and outcome.complete:
        yield merits.WHOLE_FUNCTION
    else:
        yield _joint_guarantee(outcome, layout)
    of_the_past = (remark for at in outcome.order for remark in outcome.labels[at].remarks if remark.startswith(PAST))
    yield from map(Line, (*of_the_past, *outcome.remarks))


def _each_label(outcome: LabelsOutcome, layout: _Layout) -> Iterator[Block]:
    order = ", ".join(str(outcome.labels[at].positive) for at in outcome.order)
    if any(finding.rule is not None for finding in outcome.labels):
        yield Line(f"Together the rules are {merits.labels_accuracy_text(outcome)}", "title")
        fallback = outcome.labels[outcome.fallback].positive
        yield Line(f"Where several fire, the first of {order} wins; where none does, {fallback}.")
    if outcome.is_typed:
        yield _joint_guarantee(outcome, layout)
    for finding in outcome.labels:
        yield Heading(f"{name_text(outcome.target)} = {finding.positive} ({counted(finding.positives, 'row')})")
        yield from _finding_blocks(finding, replace(layout, alone=False))


def _several_labels(outcome: LabelsOutcome, layout: _Layout, size: str) -> Iterator[Block]:
    interrupted, count = any(finding.interrupted for finding in outcome.labels), len(outcome.labels)
    if layout.whole and outcome.is_one_classifier:
        form = "list" if outcome.joint is None else _JOINT_NAMES[outcome.joint.form]
        subject = (
            f"A {form} of {counted(outcome.literals, 'condition')} predicts {outcome.target}, which has {count} labels."
        )
        yield Line(f"{subject} It is {merits.labels_accuracy_text(outcome)}", "summary")
    what = f"{count} labels" if outcome.is_one_classifier else f"one rule for each of {count} labels"
    yield from _first_lines(f"Target {name_text(outcome.target)}: {what}; {size}.", layout.relations)
    yield from (
        _list_answer(outcome, layout, interrupted=interrupted)
        if outcome.is_one_classifier
        else _each_label(outcome, layout)
    )
    if not outcome.offers_nothing:
        is_proved = all(map(evidence.is_proved, outcome.labels)) and not (outcome.is_one_classifier and outcome.errors)
        cut_short = outcome.cut_short and not is_proved
        yield from merits.search_lines(outcome.rows, outcome.sampled, cut_short=cut_short, interrupted=interrupted)
    if layout.whole and outcome.is_one_classifier:
        yield from (Heading("How it fares"), merits.labels_grid(outcome), Line())
    yield Picture("columns")
    yield from () if layout.leads_with_risks and outcome.is_one_classifier else layout.risks
    yield from review_blocks(outcome, weighted=layout.weighted)
    yield from evidence.exception_blocks(outcome, layout.exception_rows, whole=layout.whole)
    if not outcome.is_one_classifier:
        yield Picture("overview")


def _next_steps(outcome: Outcome | LabelsOutcome, layout: _Layout) -> Iterator[Block]:
    """For a newcomer, who has named no class."""
    is_default = outcome.is_one_classifier if isinstance(outcome, LabelsOutcome) else outcome.classes is not None
    if layout.whole or not is_default or all(one.is_typed for one in findings_in(outcome)):
        return
    if not outcome.literals and not layout.leads_with_risks:
        return
    steps = [
        ("--save model.json", f"keep the {'rule' if outcome.literals else 'model'}, for predict, export and verify"),
        ("--report page.html", "write a page to share"),
    ]
    if outcome.errors and isinstance(outcome, Outcome) and outcome.miss_cost is None and outcome.max_share is None:
        steps.append(("--miss-cost 3", f"find more of the rows labelled {outcome.positive}, with more false alarms"))
    if not layout.technical:
        steps.append(("--verbose", "see the kinds of rule that were tried, and the methods"))
    yield from (Heading("What to try next"), Grid(("", ""), steps, "lw"))


def outcome_blocks(outcome: Outcome | LabelsOutcome, *, whole: bool = False, verbose: bool = False) -> list[Block]:
    """`whole` lays out a page, which leaves nothing out for the sake of a screen."""
    is_technical = whole or verbose or not outcome.errors  # with no errors, the answer is about exact fits
    schema = outcome.schema
    layout = _Layout(
        weighted=schema.weight is not None,
        relations=schema.relations,
        whole=whole,
        technical=is_technical,
        risks=tuple(risks.risk_blocks(outcome, whole=whole)),
        leads_with_risks=risks.leads_with_risks(outcome),
    )
    model = outcome.risk_model
    summary = [Line(risks.summary_of(outcome, model), "summary")] if model and whole and layout.leads_with_risks else []
    size = f"{counted(outcome.rows, 'row')}, {counted(len(schema.columns), 'column')}"
    if schema.untried_columns:
        size += f" that say most, of {len(schema.columns) + schema.untried_columns:,}"
    if left_out := set(schema.names) - {
        *schema.label_names,
        schema.weight,
        *(column.name for column in schema.columns),
    }:
        size += f" (and {len(left_out):,} left out)"
    if isinstance(outcome, Outcome):
        return [*summary, *_one_label(outcome, layout, size), *_next_steps(outcome, layout)]
    return [*summary, *_several_labels(outcome, layout, size), *_next_steps(outcome, layout)]
