"""Several labels: how their rules fare as one classifier."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ruleproof import limits
from ruleproof.api.applying import count_by_label_and_rule
from ruleproof.api.findings import finding_of, given_finding
from ruleproof.errors import OptionError, listing
from ruleproof.families.joint import rule_for
from ruleproof.guarantees import occam
from ruleproof.guarantees.methods import HELD_OUT
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.guarantees.promising import Behaviour, Promise
from ruleproof.model.amounts import amount
from ruleproof.model.bands import Band
from ruleproof.model.classes import JOINT
from ruleproof.model.findings import LISTED_EXCEPTIONS, Exceptions, Finding, LabelsFinding, list_text
from ruleproof.model.joint import Joint, LabelPoints
from ruleproof.model.rules import Rule
from ruleproof.model.rules.base import first_firing
from ruleproof.report import remarks
from ruleproof.report import witness as explain
from ruleproof.selection import band_counts
from ruleproof.selection.labels import LabelAnswers
from ruleproof.selection.risk_fitting import GradedLabels
from ruleproof.selection.tested_list import ListTest
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.table.labels import too_many_labels
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch, Schema


def _smoothed_precision(finding: Finding) -> float:
    counts = finding.confusion
    return (counts.true_positives + 1) / (counts.true_positives + counts.false_positives + 2) if counts else 0


def _order_by_precision(source: RowSource, findings: Sequence[Finding]) -> tuple[list[int], int]:
    """And the fallback: the commonest label where no rule fires."""
    count = len(findings)
    order = sorted(range(count), key=lambda at: -_smoothed_precision(findings[at]))
    rules = [rule for at in order if (rule := findings[at].rule) is not None]
    counts = count_by_label_and_rule(source, rules, weighted=True)[:count]
    return order, max(range(count), key=lambda at: (counts[at, -1], counts[at].sum()))


def _mistakes(rules: Sequence[Rule], answers: Sequence[int], batch: Batch) -> tuple[int, int, Array]:
    """Their weight and number, and the positions of the first."""
    weights = np.ones(batch.table.rows, np.int64) if batch.weights is None else batch.weights
    wrong = np.flatnonzero((np.array(answers)[first_firing(rules, batch.table)] != batch.labels) & (weights > 0))
    return int(weights[wrong].sum()), len(wrong), batch.table.positions_of(wrong[:LISTED_EXCEPTIONS])


def _promise(
    classifier: Classifier, mistakes: int, first: Finding, source: RowSource, request: Request, test: ListTest | None
) -> Promise:
    """Rules for each label against the rest have none together, unless they were typed."""
    if source.schema.weight is not None or (first.has_class and first.rows_left is None):
        return Promise()
    behaviour = Behaviour(classifier, source)
    if first.is_typed:
        return behaviour.promise([occam.test_bound(mistakes, source.rows, request.confidence)], mistakes)
    by_length = occam.occam_of_list(classifier.rules, mistakes, source.rows, source.schema, request.confidence)
    if test is None:
        return behaviour.promise([by_length], mistakes)
    tested = test.bound(classifier, source.schema, request.confidence)
    return behaviour.promise([by_length, tested], mistakes, test.split)


def together(
    source: RowSource,
    findings: Sequence[Finding],
    order: Sequence[int],
    fallback: int,
    request: Request,
    test: ListTest | None = None,
) -> LabelsFinding:
    """`findings` are in the order of the schema's labels."""
    schema = source.schema
    asked = {at: rule for at in order if (rule := findings[at].rule) is not None}
    rules, columns = list(asked.values()), [name for rule in asked.values() for name in rule.columns]
    parts = list(source.narrowed(columns).map(partial(_mistakes, rules, [*asked, fallback])))
    cost, mistakes = sum(part[0] for part in parts), sum(part[1] for part in parts)
    exceptions = None
    if mistakes:
        wrong = np.concatenate([part[2] for part in parts])[:LISTED_EXCEPTIONS]
        shown = explain.excerpt(source.fetch(wrong[: explain.SHOWN_ROWS]), schema, list(dict.fromkeys(columns)))
        exceptions = Exceptions(mistakes, tuple(wrong.tolist()), shown)
    guarantee, withheld = _promise(
        Classifier(tuple(asked.items()), fallback), mistakes, findings[0], source, request, test
    )
    weights = [] if schema.weight is None else source.label_weights()
    return LabelsFinding(
        target=schema.target,
        rows=source.rows,
        labels=tuple(findings),
        order=tuple(order),
        fallback=fallback,
        label_weights=tuple(amount(units, schema.weight_unit) for units in weights),
        errors=amount(cost, schema.weight_unit),
        conditions="rich" if any(finding.conditions == "rich" for finding in findings) else "basic",
        literals=sum(finding.literals or 0 for finding in findings),
        text=list_text(schema.target, [findings[at] for at in order], schema.labels[fallback]),
        exceptions=exceptions,
        guarantee=guarantee,
        withheld=withheld,
        held_out=test.draw if test and guarantee and guarantee.method == HELD_OUT else None,
        cut_short=any(finding.cut_short for finding in findings),
    )


def as_line(finding: Finding, source: RowSource) -> Finding:
    """Of a finding on the rows that reach one line of a list. Those depend on the others, so it has no guarantee."""
    classes = finding.classes and tuple(as_line(tried, source) for tried in finding.classes)
    positives = source.schema.counts[source.schema.labels.index(finding.positive)]
    return replace(
        finding,
        rows=source.rows,
        positives=positives,
        rows_left=finding.rows,
        guarantee=None,
        withheld=None,
        no_pattern=False,
        classes=classes,
    )


def check_suits_several_labels(schema: Schema, request: Request) -> None:
    if (count := len(schema.labels)) > limits.LABELS:
        raise too_many_labels(schema.target, count)
    if request.miss_cost is not None or request.seeks_recall or request.restrictions.directed:
        raise OptionError(
            "--miss-cost, --min-precision, --max-share, --increasing and --decreasing speak of one label; "
            f"choose it with --positive from {listing(schema.labels)}"
        )


def _bands(joint: Joint, source: RowSource) -> tuple[Band, ...]:
    graded = GradedLabels.of(source.schema, None)
    if isinstance(joint, LabelPoints):
        return band_counts.counted(joint.points, source, graded, with_totals=False).bands
    return band_counts.counted_leaves(joint, source, graded)


def joint_finding(
    joint: Joint, source: RowSource, request: Request, origin: str, test: ListTest | None = None
) -> LabelsFinding:
    """`origin` stands in for the class of each label's rule."""
    schema, order = source.schema, range(len(source.schema.labels))
    is_basic = all(condition.is_basic for condition in joint.conditions)
    plain = Request(None, conditions="basic" if is_basic else "rich")
    findings = [given_finding(rule_for(joint, at), schema.labels[at], source, plain, origin) for at in order]
    return replace(
        together(source, findings, order, order[-1], request, test),
        joint=joint,
        bands=_bands(joint, source),
        literals=joint.literals,
        text=joint.text(schema.target, schema.labels),
    )


def _of_the_answers(answers: LabelAnswers, source: RowSource, request: Request) -> LabelsFinding:
    learned = answers.learned
    if learned is not None and learned.joint is not None:
        return joint_finding(learned.joint, source, request, JOINT, learned.test)
    findings = [finding_of(answers.by_label[at], label, request) for at, label in enumerate(source.schema.labels)]
    if learned is None:
        return together(source, findings, *_order_by_precision(source, findings), request)
    order = list(answers.by_label)
    return together(source, [as_line(finding, source) for finding in findings], order, order[-1], request, learned.test)


def labels_finding_of(answers: LabelAnswers, source: RowSource, request: Request) -> LabelsFinding:
    whole = _of_the_answers(answers, source, request)
    if answers.learned is None:
        return whole
    status = answers.learned.status
    return replace(
        whole,
        remarks=tuple(remarks.on_leak(answers.leak)),
        complete=answers.complete and not any(finding.errors for finding in whole.labels),
        cut_short=whole.cut_short or not status.ended,
        sampled=None if status.searched_rows == source.rows else status.searched_rows,
    )
