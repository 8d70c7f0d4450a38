"""How well a rule does beside always giving the commonest label, and how far to trust it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruleproof.guarantees.memorising import lists_rows, memorises
from ruleproof.model.findings import Confusion, Finding, LabelsOutcome
from ruleproof.model.row_sets import Among, Rows
from ruleproof.report.trust import guarantee_line, held_out_lines, rate_lines
from ruleproof.table.schema import Relations
from ruleproof.views.blocks import Block, Grid, Line
from ruleproof.wording import counted, errors_text, figure, rate

WHOLE_FUNCTION = Line("The table lists every combination of its columns' values, so the rule is the whole function.")
_RARE = 0.25  # of the rows
_LITTLE_RECALL = 0.5


def size_text(finding: Finding) -> str:
    rule_class = finding.asked_class
    terms, literals = counted(finding.terms or 0, rule_class.part), counted(finding.literals or 0, rule_class.literal)
    if rule_class.one_term:
        return literals
    return terms if rule_class.family.name == "lookup" else f"{terms}, {literals}"


class Accuracy(NamedTuple):
    """In rows, or by their weights."""

    wrong: float
    total: float
    commonest: object  # label
    commonest_share: float

    @property
    def right(self) -> float:
        return 1 - self.wrong / self.total


def fit_of(outcome: Finding | LabelsOutcome) -> Accuracy | None:
    """None with no rule, and for weighted labels of format 1, which kept only the weight of the errors."""
    if isinstance(outcome, LabelsOutcome):
        if outcome.errors and outcome.schema.weight is not None and not outcome.label_weights:
            return None
        weights = outcome.label_weights or outcome.schema.counts
        commonest = outcome.schema.labels[weights.index(max(weights))]
        return Accuracy(outcome.errors, sum(weights), commonest, max(weights) / sum(weights))
    if (counts := outcome.confusion) is None:
        return None
    positives = counts.true_positives + counts.false_negatives
    negatives = counts.false_positives + counts.true_negatives
    commonest, total = outcome.positive if positives > negatives else outcome.negative, positives + negatives
    return Accuracy(
        counts.false_positives + counts.false_negatives, total, commonest, max(positives, negatives) / total
    )


def accuracy_text(outcome: Finding | LabelsOutcome, *, weighted: bool) -> str:
    """It starts in lower case, to follow a subject."""
    if (fit := fit_of(outcome)) is None:
        return f"wrong on rows that weigh {figure(outcome.errors or 0)}."
    which = counted(outcome.rows, "row") + (", by weight" if weighted else "")
    text = (
        f"right on {rate(fit.right)} of the {which} ({errors_text(fit.wrong, weighted=weighted)})"
        if fit.wrong
        else f"right on all {which}"
    )
    if not outcome.literals:
        return f"{text}."
    return f"{text}; always saying {fit.commonest} is right on {rate(fit.commonest_share)}."


def precision_lines(finding: Finding, *, weighted: bool) -> Iterator[Block]:
    """In words, for a reader who has not met the two terms."""
    if finding.precision is not None and finding.recall is not None and finding.literals:
        subject = "By weight, it" if weighted else "It"
        yield Line(
            f"{subject} finds {rate(finding.recall)} of the rows labelled {finding.positive} (recall), "
            f"and {rate(finding.precision)} of those that it picks are so labelled (precision)."
        )
    if finding.max_share is not None and finding.confusion is not None:
        flagged = rate(finding.confusion.flagged_share)
        yield Line(f"It flags {flagged} of the rows, and at most {100 * finding.max_share:g}% were allowed.")
    costs = ["both labels weigh the same"] if finding.balanced else []
    costs += [f"a miss costs {figure(finding.miss_cost)}"] if finding.miss_cost is not None else []
    if costs:
        yield Line(f"Where {' and '.join(costs)}, as asked, its errors cost {figure(finding.errors or 0)}.")


def segments_hint(finding: Finding) -> Iterator[Block]:
    """A classifier is the wrong tool where the label is rare and mostly stays the minority."""
    is_rare = 0 < finding.positives < _RARE * finding.rows
    if (
        is_rare
        and finding.recall is not None
        and finding.recall < _LITTLE_RECALL
        and finding.rows_left is None
        and finding.max_share is None
    ):
        yield Line(
            f"{finding.positive} is rare, and most of it is missed. 'ruleproof segments' shows where it concentrates."
        )


def confusion_links(labels: Sequence[object]) -> dict[tuple[int, int], Rows]:
    """For a grid with a row for each label, and after its name a column for each answer."""
    return {
        (row, column): Rows.of(Among.LABELLED_AND_GIVEN, label, answer)
        for row, label in enumerate(labels)
        for column, answer in enumerate(labels, 1)
    }


def confusion_grid(finding: Finding, counts: Confusion) -> Grid:
    rows = [
        (f"is {finding.positive}", figure(counts.true_positives), figure(counts.false_negatives)),
        (f"is {finding.negative}", figure(counts.false_positives), figure(counts.true_negatives)),
    ]
    header = ("", f"rule says {finding.positive}", f"rule says {finding.negative}")
    return Grid(header, rows, "lrr", links=confusion_links([finding.positive, finding.negative]))


def labels_grid(outcome: LabelsOutcome) -> Grid:
    """For a list, in which a line's rows are all the rows that get its label."""
    totals, rows = outcome.label_weights or outcome.schema.counts, list[tuple[str, ...]]()
    links: dict[tuple[int, int], Rows] = {}
    for at in outcome.order:
        label = outcome.labels[at].positive
        counted_rows = (
            Rows.of(Among.LABELLED, label),
            Rows.of(Among.LABELLED_AND_GIVEN, label, label),
            Rows.of(Among.MISSED, label),
            Rows.of(Among.WRONGLY_GIVEN, label),
        )
        links |= {(len(rows), column): each for column, each in enumerate(counted_rows, 1)}
        counts = outcome.labels[at].confusion or Confusion(0, 0, 0, 0)
        figures = totals[at], counts.true_positives, totals[at] - counts.true_positives, counts.false_positives
        rows.append((str(label), *map(figure, figures)))
    return Grid(
        (outcome.target, "weight" if outcome.label_weights else "rows", "found", "missed", "wrongly given"),
        rows,
        "lrrrr",
        links=links,
    )


def _may_memorise(finding: Finding) -> bool:
    """The specific rule is made from the rows that it covers alone, however few the others are."""
    if finding.errors or finding.rule is None:
        return False
    if finding.prefer != "specific" or not finding.asked_class.one_term:
        return memorises(finding.rule, finding.rows, finding.positives)
    covered = finding.rows - finding.positives if finding.asked_class.dual else finding.positives
    return lists_rows(finding.rule, covered)


def trust_lines(finding: Finding, relations: Relations, *, weighted: bool, technical: bool) -> Iterator[Block]:
    if finding.complete:
        yield WHOLE_FUNCTION
        return
    yield from held_out_lines(finding, relations)
    yield guarantee_line(finding.guarantee, finding.withheld, relations, weighted=weighted, technical=technical)
    yield from rate_lines(finding.guarantee)
    if _may_memorise(finding):
        text = "This rule is long for so few rows. If it only memorises them, it predicts nothing."
        yield Line(text, "warning", "Warning:")
