"""The parts of an answer that the screen and the shared page both have."""

from collections.abc import Iterator
from dataclasses import dataclass

from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Finding, LabelsOutcome, Model, Outcome, findings_in
from ruleproof.model.rules import Rule
from ruleproof.model.rules.words import target_text
from ruleproof.report import evidence, merits, risks
from ruleproof.report.evidence import in_plain_words
from ruleproof.report.parts import added_blocks, part_blocks
from ruleproof.report.remarks import PAST
from ruleproof.report.review import review_blocks
from ruleproof.report.trust import guarantee_line, relation_lines
from ruleproof.table.schema import Relations
from ruleproof.views.blocks import Block, Heading, Line, Picture
from ruleproof.views.joint import joint_blocks
from ruleproof.views.rules import label_list_blocks, rule_blocks
from ruleproof.wording import counted, figure

_PARTS_ON_SCREEN = 30
_PARTS_OF_A_LINE_ON_SCREEN = 12
_ROWS_ON_PAGE = 40
_SAMPLE_ROWS_ON_PAGE = 12
_WITNESS_ROWS_ON_SCREEN = 16
_EXCEPTIONS_ON_SCREEN = 10
NO_LINE = Line("No line gives this label.")


@dataclass(frozen=True)
class Layout:
    weighted: bool
    relations: Relations
    whole: bool  # a page, which leaves nothing out for the sake of a screen
    alone: bool = True  # and not one label's part of it
    technical: bool = True  # it names classes and methods, and lists the classes tried
    risks: tuple[Block, ...] = ()  # of the risk model
    leads_with_risks: bool = False

    @classmethod
    def of(cls, outcome: Model, *, whole: bool, technical: bool) -> "Layout":
        return cls(
            weighted=outcome.schema.weight is not None,
            relations=outcome.schema.relations,
            whole=whole,
            technical=technical,
            risks=tuple(risks.risk_blocks(outcome, whole=whole)),
            leads_with_risks=risks.leads_with_risks(outcome),
        )

    @property
    def witness_rows(self) -> int:
        return _ROWS_ON_PAGE if self.whole else _WITNESS_ROWS_ON_SCREEN

    @property
    def exception_rows(self) -> int:
        return _SAMPLE_ROWS_ON_PAGE if self.whole else _EXCEPTIONS_ON_SCREEN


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


def rule_or_its_absence(finding: Finding, rule: Rule, layout: Layout) -> Iterator[Block]:
    constant = finding.positive if str(rule) == "true" else finding.negative
    if layout.leads_with_risks and layout.alone:
        yield from (*layout.risks, Line(), _only_a_constant(constant, finding.max_share))
    elif finding.no_pattern:
        yield _no_pattern(constant, finding.max_conditions)
    elif finding.offers_nothing:
        yield _nothing_yet(constant, interrupted=finding.interrupted)
    else:
        yield from rule_blocks(finding, rule, None if layout.whole else _PARTS_ON_SCREEN)


def list_or_its_absence(outcome: LabelsOutcome, layout: Layout) -> Iterator[Block]:
    """Of labels whose rules were made together."""
    fallback = outcome.labels[outcome.fallback]
    if layout.leads_with_risks:
        yield from (
            *layout.risks,
            Line(),
            Line(f"No rule was found to beat always saying {fallback.positive}.", "title"),
        )
    elif outcome.offers_nothing:
        yield _nothing_yet(fallback.positive, interrupted=_was_interrupted(outcome))
    elif outcome.joint is not None:
        yield from joint_blocks(outcome, outcome.joint, None if layout.whole else _PARTS_ON_SCREEN)
    elif not outcome.literals and not outcome.is_typed:
        yield _no_pattern(fallback.positive, fallback.max_conditions)
    else:
        yield from label_list_blocks(outcome, None if layout.whole else _PARTS_OF_A_LINE_ON_SCREEN)


def _was_interrupted(outcome: Model) -> bool:
    return any(finding.interrupted for finding in findings_in(outcome))


def first_lines(outcome: Model) -> Iterator[Block]:
    """What was learned, from how much, and how its rows belong together."""
    schema = outcome.schema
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
        negatives = figure(outcome.rows - outcome.positives)
        what = (
            f"positive label {outcome.positive} ({figure(outcome.positives)}) against {outcome.negative} ({negatives})"
        )
    else:
        what = f"{'' if outcome.is_one_classifier else 'one rule for each of '}{len(outcome.labels)} labels"
    yield Line(f"Target {target_text(outcome.target)}: {what}; {size}.", "dim")
    relations = schema.relations
    yield from relation_lines(relations.group, relations.time_name, has_copies=relations.has_copies)


def search_lines(outcome: Model) -> Iterator[Block]:
    """What kept the search from doing all that it could."""
    if outcome.offers_nothing:
        return
    is_settled = all(map(evidence.is_proved, findings_in(outcome)))
    if isinstance(outcome, Outcome):
        is_settled = is_settled or outcome.no_pattern
    elif outcome.is_one_classifier and outcome.errors:
        is_settled = False
    if outcome.sampled is not None:
        yield Line(f"The search used a sample of {outcome.sampled:,} rows. All {outcome.rows:,} are counted.")
    if _was_interrupted(outcome):
        yield Line("The search was interrupted, so this is the best found so far.", "warning", "Note:")
    elif outcome.cut_short and not is_settled:
        yield Line("The time limit cut the search short; a longer --time-limit may do better.", "warning", "Note:")


def joint_trust_line(outcome: LabelsOutcome, layout: Layout) -> Line:
    if not outcome.errors and outcome.complete:
        return merits.WHOLE_FUNCTION
    return guarantee_line(
        outcome.guarantee, outcome.withheld, layout.relations, weighted=layout.weighted, technical=layout.technical
    )


def joint_remarks(outcome: LabelsOutcome) -> list[str]:
    of_the_past = (remark for at in outcome.order for remark in outcome.labels[at].remarks if remark.startswith(PAST))
    return [*of_the_past, *outcome.remarks]


def order_line(outcome: LabelsOutcome) -> Line:
    """Of labels that each have a rule against the rest."""
    order = ", ".join(str(outcome.labels[at].positive) for at in outcome.order)
    fallback = outcome.labels[outcome.fallback].positive
    return Line(f"Where several fire, the first of {order} wins; where none does, {fallback}.")


def heading_for(finding: Finding) -> Heading:
    return Heading(f"{target_text(finding.target)} = {finding.positive} ({counted(finding.positives, 'row')})")


def proofs(finding: Finding, layout: Layout) -> Iterator[Block]:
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


def without_rule(finding: Finding, layout: Layout) -> Iterator[Block]:
    yield evidence.headline(finding)
    yield from evidence.witness_blocks(finding, layout.witness_rows)
    yield from evidence.stand_in_hint(finding)
    yield from map(Line, finding.remarks)
    yield from evidence.class_blocks(finding)
    if layout.alone:
        yield Picture("overview")


def details(finding: Finding, layout: Layout) -> Iterator[Block]:
    yield from (*added_blocks(finding.added, finding.positive), *part_blocks(finding.parts, finding.positive))
    yield from review_blocks(finding, weighted=layout.weighted or finding.balanced or finding.miss_cost is not None)
    yield from evidence.exception_blocks(finding, layout.exception_rows, whole=layout.whole)
    yield from evidence.tradeoff_blocks(finding, whole=layout.whole)
    yield Picture("overview")
    if layout.technical:
        yield from evidence.class_blocks(finding)
