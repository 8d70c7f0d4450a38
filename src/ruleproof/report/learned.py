"""The screen that `learn` shows: the rule, how well it does and how far to trust it, and then the evidence."""

from collections.abc import Iterator
from dataclasses import replace

from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Finding, LabelsOutcome, Outcome, findings_in, has_rule
from ruleproof.model.rules import Rule
from ruleproof.report import evidence, merits, sections
from ruleproof.report.parts import step_blocks
from ruleproof.report.review import review_blocks
from ruleproof.report.sections import Layout
from ruleproof.views.blocks import Block, Grid, Heading, Line, Picture
from ruleproof.wording import counted


def _answer(finding: Finding, rule: Rule, layout: Layout) -> Iterator[Block]:
    yield from sections.rule_or_its_absence(finding, rule, layout)
    yield Line()
    if finding.verdict is Verdict.FOUND:
        yield evidence.headline(finding)
    if finding.confusion is not None:
        accuracy = merits.accuracy_text(finding, weighted=layout.weighted)
        yield Line(accuracy[0].upper() + accuracy[1:])
    if finding.errors:
        yield from merits.precision_lines(finding, weighted=layout.weighted)
    if not finding.offers_nothing and (layout.alone or not finding.is_typed):
        yield from merits.trust_lines(finding, layout.relations, weighted=layout.weighted, technical=layout.technical)
    yield from map(Line, finding.remarks)


def _proofs(finding: Finding, layout: Layout) -> list[Block]:
    proofs = list(sections.proofs(finding, layout))
    return [Line(), *proofs] if proofs else []


def _one_label(outcome: Outcome, layout: Layout) -> Iterator[Block]:
    yield from step_blocks(outcome.steps)
    if outcome.rule is None:
        yield from sections.without_rule(outcome, layout)
        return
    yield from _answer(outcome, outcome.rule, layout)
    yield from () if outcome.offers_nothing else merits.segments_hint(outcome)
    yield from (*sections.search_lines(outcome), Picture("tree"), Picture("columns"))
    yield from () if layout.leads_with_risks else layout.risks
    yield from (*_proofs(outcome, layout), *sections.details(outcome, layout))


def _list_answer(outcome: LabelsOutcome, layout: Layout) -> Iterator[Block]:
    yield from (*sections.list_or_its_absence(outcome, layout), Line())
    yield Line(f"{counted(outcome.literals, 'condition')}, {merits.accuracy_text(outcome, weighted=layout.weighted)}")
    yield sections.joint_trust_line(outcome, layout)
    yield from map(Line, sections.joint_remarks(outcome))


def _each_label(outcome: LabelsOutcome, layout: Layout) -> Iterator[Block]:
    if has_rule(outcome):
        yield Line(f"Together the rules are {merits.accuracy_text(outcome, weighted=layout.weighted)}", "title")
        yield sections.order_line(outcome)
    if outcome.is_typed:
        yield sections.joint_trust_line(outcome, layout)
    for finding in outcome.labels:
        yield sections.heading_for(finding)
        if finding.rule is not None:
            yield from (*_answer(finding, finding.rule, layout), *_proofs(finding, layout))
        else:
            yield from [sections.NO_LINE] if finding.is_typed else sections.without_rule(finding, layout)


def _several_labels(outcome: LabelsOutcome, layout: Layout) -> Iterator[Block]:
    if outcome.is_one_classifier:
        yield from _list_answer(outcome, layout)
    else:
        yield from _each_label(outcome, replace(layout, alone=False))
    yield from (*sections.search_lines(outcome), Picture("columns"))
    yield from () if layout.leads_with_risks and outcome.is_one_classifier else layout.risks
    yield from review_blocks(outcome, weighted=layout.weighted)
    yield from evidence.exception_blocks(outcome, layout.exception_rows, whole=False)
    if not outcome.is_one_classifier:
        yield Picture("overview")


def _next_steps(outcome: Outcome | LabelsOutcome, layout: Layout) -> Iterator[Block]:
    """For a newcomer, who has named no class."""
    is_default = outcome.is_one_classifier if isinstance(outcome, LabelsOutcome) else outcome.classes is not None
    if not is_default or all(one.is_typed for one in findings_in(outcome)):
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


def outcome_blocks(outcome: Outcome | LabelsOutcome, *, verbose: bool = False) -> list[Block]:
    is_technical = verbose or not outcome.errors  # with no errors, the answer is about exact fits
    layout = Layout.of(outcome, whole=False, technical=is_technical)
    answer = _one_label(outcome, layout) if isinstance(outcome, Outcome) else _several_labels(outcome, layout)
    return [*sections.first_lines(outcome), Line(), *answer, *_next_steps(outcome, layout)]
